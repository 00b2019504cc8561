#!/usr/bin/env python3
"""Measures libaccel beside other runtimes, and writes a CSV file and a plot per experiment."""

import argparse
import csv
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import peers
from case import SETS, SIZES
from experiment import Context, Experiment, Row
from experiments import cores, cuda, growth, kernels, libraries, overhead
from runtime import Method, Setup
from yardstick import add_method_options

EXPERIMENTS = {
    module.EXPERIMENT.name: module.EXPERIMENT
    for module in (kernels, cuda, overhead, cores, growth, libraries)
}


def parse_options() -> argparse.Namespace:
    listing = "".join(f"\n  {name:<10} {entry.summary}" for name, entry in EXPERIMENTS.items())
    parser = argparse.ArgumentParser(
        prog="./dev bench",
        description=__doc__,
        epilog=f"experiments:{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("experiments", nargs="*", metavar="EXPERIMENT", help="default: each of them")
    add("--device", default="cpu", help="libaccel's device (default: cpu)")
    add("--peer", action="append", metavar="ICD", help="an OpenCL library or .icd file to measure"
        " against (default: each that is installed and has a device of the same kind)")  # fmt: skip
    add("--peers", type=Path, metavar="DIR", help="a folder of conda environments that hold more"
        " peers (default: BUILD/peers)")  # fmt: skip
    add("--size", choices=SIZES, action="append", help="default: small and large, or gpu on a GPU")
    add("--avx2", action="store_true", help="hold libaccel and the CPU peers to AVX2")
    add("--out", type=Path, metavar="DIR", help="default: BUILD/results/DEVICE")
    add("--no-plots", action="store_true", help="only measure, which needs no matplotlib")
    add("--plots-only", action="store_true", help="only draw, from the CSV files in --out")
    add_method_options(parser)
    options = parser.parse_args()
    if unknown := set(options.experiments) - set(EXPERIMENTS):
        parser.error(f"no such experiment: {', '.join(sorted(unknown))}")
    folder = options.device.replace("/", "-") + ("-avx2" if options.avx2 else "")
    options.out = options.out or options.build / "results" / folder
    options.peers = options.peers or options.build / "peers"
    return options


def find_device(build: Path, name: str) -> Mapping[str, Any]:
    devices = peers.list_devices(build, {})
    for device in devices:
        if device["name"] in (name, f"{name}:0"):
            return device
    sys.exit(
        f"there is no device '{name}'; the devices are: {' '.join(d['name'] for d in devices)}"
    )


def make_context(options: argparse.Namespace) -> Context:
    device = find_device(options.build, options.device)
    environment = peers.HOLD_TO_AVX2 if options.avx2 else {}
    if options.peer:
        found = peers.named_peers(options.build, options.peer, environment)
    else:
        found = peers.installed_peers(options.build, options.peers, device["kind"], environment)
        if device["kind"] == "cpu":
            peers.advise(found, options.peers)
    print(f"{device['name']}: {device['model']}, {device['compute_units']} compute units")
    return Context(
        ours=Setup(f"accel:{device['name']}", f"libaccel {device['name']}", environment),
        device=device,
        peers=found,
        method=Method(options.build, options.seconds, options.timeout),
        sets=options.set or SETS,
        sizes=options.size or (["gpu"] if device["kind"] == "gpu" else ["small", "large"]),
        only=options.only,
    )


def save(rows: Sequence[Row], path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
    print(f"wrote {path}")


def draw(experiment: Experiment, table: Path) -> None:
    from matplotlib.figure import Figure

    with table.open(newline="", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    figure = Figure(figsize=(7, 4.5), layout="constrained")
    experiment.plot(rows, figure)
    if figure.axes:
        figure.savefig(table.with_suffix(".png"), dpi=110)
        print(f"wrote {table.with_suffix('.png')}")


def run(options: argparse.Namespace) -> int:
    chosen = [EXPERIMENTS[name] for name in options.experiments or EXPERIMENTS]
    tables = {experiment: options.out / f"{experiment.name}.csv" for experiment in chosen}
    if options.plots_only:
        present = [experiment for experiment in chosen if tables[experiment].exists()]
        for experiment in present:
            draw(experiment, tables[experiment])
        return 0 if present else sys.exit(f"{options.out} holds no results to draw")

    context = make_context(options)
    for experiment in chosen:
        if experiment.cpu_only and context.device["backend"] != "cpu":
            print(f"\n{experiment.name}: skipped, as it measures the cpu device")
        elif rows := list(experiment.measure(context)):
            save(rows, tables[experiment])
            if not options.no_plots:
                draw(experiment, tables[experiment])
        else:
            print(f"{experiment.name}: nothing was measured")
    if context.failures:
        print(f"failed: {', '.join(sorted(set(context.failures)))}", file=sys.stderr)
    return 1 if context.failures else 0


if __name__ == "__main__":
    try:
        sys.exit(run(parse_options()))
    except subprocess.CalledProcessError as error:
        sys.exit(f"{error}\n{error.stderr or ''}".strip())
    except OSError as error:
        sys.exit(str(error))
