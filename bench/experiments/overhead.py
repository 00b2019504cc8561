"""What a launch, a buffer and a process's first result cost, from the overhead programs."""

import csv
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from experiment import OURS, THEIRS, Context, Experiment, Figure, Row, SavedRow, Score, group_by
from runtime import Setup, vendors_folder
from yardstick import format_row

REPEATS = 5
Figures = dict[tuple[str, str], float]  # by name and unit


def first_result(program: Path, environment: Mapping[str, str]) -> tuple[float, float]:
    """A whole process's milliseconds and peak megabytes."""
    # A child of this process would inherit its peak, so a small parent goes between.
    command = ["time", "--format=%M", str(program), "first-result"]
    start = time.perf_counter()
    run = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    return (time.perf_counter() - start) * 1e3, int(run.stderr.split()[-1]) / 1024


def measure_once(program: Path, setup: Setup) -> Figures:
    with tempfile.TemporaryDirectory() as folder:
        caches = {"XDG_CACHE_HOME": folder, "CUDA_CACHE_PATH": f"{folder}/cuda"}
        environment = {**os.environ, **setup.environment, **caches}
        if setup.kind == "opencl":
            environment["OCL_ICD_VENDORS"] = vendors_folder(setup.device, Path(folder))
        else:
            environment["ACCEL_DEVICE"] = setup.device
        figures: Figures = {}
        for cache in ("cold", "cached"):
            ms, mb = first_result(program, environment)
            figures |= {(f"first result, {cache}", "ms"): ms, (f"peak memory, {cache}", "MB"): mb}
        output = subprocess.check_output([program], env=environment, text=True)
    return figures | {
        (name, unit): float(value) for name, value, unit in csv.reader(output.splitlines())
    }


def measure(context: Context) -> Iterator[Row]:
    setups = [*context.peers, context.ours]
    if context.device["backend"] == "cuda":
        setups.insert(0, Setup("cuda:", "CUDA driver"))
    runs: dict[str, list[Figures]] = {setup.label: [] for setup in setups}
    for _ in range(REPEATS):
        for setup in setups:
            program = context.method.build / "bench" / f"overhead_{setup.kind}"
            runs[setup.label].append(measure_once(program, setup))

    print("\n" + format_row(f"median of {REPEATS}", list(runs), name_width=36))
    for name, unit in dict.fromkeys(key for figures in runs.values() for key in figures[0]):
        medians = {
            label: statistics.median(run[name, unit] for run in figures)
            for label, figures in runs.items()
            if (name, unit) in figures[0]
        }
        cells = [f"{medians[label]:.4g}" if label in medians else "-" for label in runs]
        print(format_row(f"{name}, {unit}", cells, name_width=36))
        for label, value in medians.items():
            yield {"figure": name, "unit": unit, "runtime": label, "value": value}


def plot(rows: Sequence[SavedRow], figure: Figure) -> None:
    by_figure = group_by(rows, "figure")
    lines = -(-len(by_figure) // 2)
    most = len(group_by(rows, "runtime"))
    figure.set_size_inches(11, 1.7 * lines)
    for index, (name, chosen) in enumerate(by_figure.items(), 1):
        axes = figure.add_subplot(lines, 2, index)
        labels = [row["runtime"] for row in chosen]
        colours = [OURS if label.startswith("libaccel") else THEIRS for label in labels]
        bars = axes.barh(labels, [float(row["value"]) for row in chosen], color=colours)
        axes.bar_label(bars, fmt="%.4g", padding=3)
        axes.set(title=f"{name}, {chosen[0]['unit']}", xticks=[], ylim=(-0.6, most - 0.4))
        axes.margins(x=0.2)


def score(row: SavedRow) -> Score | None:
    is_ours = row["runtime"].startswith("libaccel")
    return Score(row["figure"], float(row["value"]), row["unit"]) if is_ours else None


EXPERIMENT = Experiment(
    "overhead", "launches, buffers and start-up, beside the peers", measure, plot, score=score
)
