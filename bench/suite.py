#!/usr/bin/env python3
"""Measures libaccel beside other runtimes, and writes CSV files and an HTML report."""

import argparse
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import peers
import regressions
import report
import tables
from case import SETS, SIZES
from experiment import Context, Device, Experiment, Row
from experiments import (
    amg,
    check,
    cores,
    cuda,
    growth,
    kernels,
    libraries,
    nbody,
    overhead,
    remote,
    roofline,
    rv32,
    streams,
    twins,
)
from runtime import Method, Setup
from yardstick import add_method_options

EXPERIMENTS = {
    module.EXPERIMENT.name: module.EXPERIMENT
    for module in (
        twins,
        streams,
        nbody,
        roofline,
        kernels,
        cuda,
        overhead,
        cores,
        growth,
        libraries,
        remote,
        check,
        amg,
        rv32,
    )
}
DEVICE_COLUMNS = ("name", "model", "architecture", "compute_units", "driver_version")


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
    add("--device", action="append", help="libaccel's device (default: cpu and each cuda device)")
    add("--peer", action="append", metavar="ICD", help="an OpenCL library or .icd file to measure"
        " against (default: each that is installed and has a device of the same kind)")  # fmt: skip
    add("--peers", type=Path, metavar="DIR", help="a folder of conda environments that hold more"
        " peers (default: BUILD/peers)")  # fmt: skip
    add("--size", choices=SIZES, action="append", help="default: small and large, or gpu on a GPU")
    add("--avx2", action="store_true", help="hold libaccel and the CPU peers to AVX2")
    add("--out", type=Path, metavar="DIR", help="default: BUILD/results")
    add("--no-plots", action="store_true", help="only measure, which needs no matplotlib")
    add("--plots-only", action="store_true", help="only draw, from the CSV files in --out")
    add("--example", action="append", choices=[twin.example for twin in twins.TWINS],
        metavar="NAME", help="for twins: just this example")  # fmt: skip
    add("--compare", type=Path, metavar="OLD.csv", help="fail if a figure is worse than in an"
        " earlier run's results.csv")  # fmt: skip
    add(
        "--tolerance", type=float, default=10, metavar="PERCENT", help="for --compare (default: 10)"
    )
    add_method_options(parser)
    options = parser.parse_args()
    if unknown := set(options.experiments) - set(EXPERIMENTS):
        parser.error(f"no such experiment: {', '.join(sorted(unknown))}")
    if not options.tolerance >= 0:
        parser.error("--tolerance takes a percentage of 0 or more")
    options.out = options.out or options.build / ("results-avx2" if options.avx2 else "results")
    options.peers = options.peers or options.build / "peers"
    return options


def find_device(devices: Sequence[Device], name: str) -> Device:
    for device in devices:
        if device["name"] in (name, f"{name}:0"):
            return device
    sys.exit(
        f"there is no device '{name}'; the devices are: {' '.join(d['name'] for d in devices)}"
    )


def choose_devices(options: argparse.Namespace) -> tuple[list[Device], list[Device]]:
    """Those to measure one by one, and those for the experiments on the whole machine."""
    listed: Sequence[Device] = peers.list_devices(options.build, {})
    real = [device for device in listed if device["kind"] != "simulated"]
    if not real:
        sys.exit("there is no device to measure; 'accel devices' says why")
    if not options.device:
        return [device for device in real if device["backend"] != "opencl"] or real, real
    chosen = [find_device(listed, name) for name in options.device]
    kinds = {device["kind"] for device in chosen}
    alike = [d for d in real if d["backend"] == "opencl" and d["kind"] in kinds and d not in chosen]
    return chosen, chosen + alike


def make_context(options: argparse.Namespace, device: Device, devices: Sequence[Device]) -> Context:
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
        devices=devices,
        peers=found,
        method=Method(options.build, options.seconds, options.timeout),
        sets=options.set or SETS,
        sizes=options.size or (["gpu"] if device["kind"] == "gpu" else ["small", "large"]),
        sizes_given=bool(options.size),
        only=options.only,
        examples=options.example,
    )


def rows_of(experiment: Experiment, contexts: Sequence[Context]) -> list[Row]:
    if experiment.whole_machine:
        return list(experiment.measure(contexts[0]))
    rows: list[Row] = []
    for context in contexts:
        name = context.device["name"]
        if experiment.cpu_only and context.device["backend"] != "cpu":
            print(f"\n{experiment.name}: skipped on {name}, as it measures the cpu device")
        else:
            rows += ({"device": name, **row} for row in experiment.measure(context))
    return rows


def measure(options: argparse.Namespace, chosen: Sequence[Experiment]) -> list[str]:
    """Writes the CSV files, and returns what failed."""
    each, devices = choose_devices(options)
    contexts = [make_context(options, device, devices) for device in each]
    described = [{column: device[column] for column in DEVICE_COLUMNS} for device in devices]
    tables.save(described, options.out / "devices.csv")
    for experiment in chosen:
        path = options.out / f"{experiment.name}.csv"
        if rows := rows_of(experiment, contexts):
            tables.save(rows, path)
        else:
            print(f"{experiment.name}: nothing was measured")
            path.unlink(missing_ok=True)
    return sorted({failure for context in contexts for failure in context.failures})


def run(options: argparse.Namespace) -> int:
    chosen = [EXPERIMENTS[name] for name in options.experiments or EXPERIMENTS]
    old = regressions.load(options.compare) if options.compare else None  # it may be overwritten
    failures = [] if options.plots_only else measure(options, chosen)

    paths = {experiment: options.out / f"{experiment.name}.csv" for experiment in chosen}
    results = {experiment: tables.load(path) for experiment, path in paths.items() if path.exists()}
    if options.plots_only and not results:
        sys.exit(f"{options.out} holds no results to draw")
    scores = regressions.scores_of(results)
    if scores and not options.plots_only:
        tables.save(regressions.rows_of(scores), options.out / "results.csv")
    worse = regressions.find(old, scores, options.tolerance) if old else None
    if not options.no_plots:
        devices = options.out / "devices.csv"
        report.write(options.out, tables.load(devices) if devices.exists() else [], results, worse)
    if failures:
        print(f"failed: {', '.join(failures)}", file=sys.stderr)
    return 1 if failures or worse else 0


if __name__ == "__main__":
    try:
        sys.exit(run(parse_options()))
    except subprocess.CalledProcessError as error:
        sys.exit(f"{error}\n{error.stderr or ''}".strip())
    except OSError as error:
        sys.exit(str(error))
