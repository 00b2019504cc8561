"""The tuned examples beside the vendors' libraries, in one process and on the same buffers."""

import os
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from experiment import LOSS, OURS, Context, Experiment, Figure, Row, SavedRow, Score
from programs import Timing, run_program
from yardstick import format_row

REPEATS = {"cuda": 50, "cpu": 20}
# OpenBLAS is given vectors as wide as ours, whatever it would detect or the environment says.
OPENBLAS_CORES = {"avx512": "SkylakeX", "avx2": "Haswell"}


@dataclass(frozen=True)
class Contest:
    example: str
    options: str
    variants: str
    rival: str  # what its name starts with, and {} is the variant's; the fastest such counts
    goal: float


STREAM = "copy,scale,add,triad"
CONTESTS = {
    "cuda": [
        Contest("stream", "--size 67108864", STREAM, "cudaMemcpy", 0.9),
        Contest("transpose", "--size 8192", "tiled", "cudaMemcpy", 0.9),
        Contest("reduce", "--size 268435456", "tuned", "CUB", 0.9),
        Contest("scan", "--size 134217728", "single-pass", "CUB", 0.9),
        Contest("histogram", "--size 536870912", "tuned", "CUB", 0.9),
        Contest("spmv", "--level 11", "blocks", "cuSPARSE", 1),
        Contest("dgemm", "--size 4096", "tensor", "cuBLAS", 0.8),
        Contest("atax", "--rows 16384 --columns 8192", "fused", "cuBLAS", 1.7),
        Contest("bicg", "--rows 16384 --columns 8192", "fused", "cuBLAS", 1.7),
    ],
    "cpu": [
        Contest("stream", "--size 33554432", STREAM, "OpenMP {}", 1),
        Contest("dgemm", "--size 2048", "packed", "OpenBLAS", 0.7),
    ],
}


def run_contest(context: Context, contest: Contest, module: Path) -> dict[str, Timing]:
    # OpenBLAS's threads spin when idle, so it gets them only for its own contest.
    threads = str(context.device["compute_units"])
    variables = {"OMP_NUM_THREADS": threads}
    variables["OPENBLAS_NUM_THREADS"] = threads if contest.rival == "OpenBLAS" else "1"
    level = {**os.environ, **context.ours.environment}.get("ACCEL_CPU_LEVEL")
    if core := OPENBLAS_CORES.get(level or context.device["architecture"]):
        variables["OPENBLAS_CORETYPE"] = core
    words = [*contest.options.split(), "--device", context.device["name"], "--library", module]
    words += ["--variant", contest.variants, "--repeat", REPEATS[context.device["backend"]]]
    return run_program(context, f"examples/{contest.example}", *words, variables=variables)


def build_module(context: Context) -> Path | None:
    target = f"bench/libraries/{context.device['backend']}.so"
    ninja = ["ninja", "-C", str(context.method.build)]
    if subprocess.run([*ninja, "-t", "query", target], capture_output=True, check=False).returncode:
        print("\nlibraries: skipped; cuda needs nvcc, and cpu needs OpenBLAS and OpenMP")
        return None
    subprocess.run([*ninja, target], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=True)
    return context.method.build.resolve() / target


def measure(context: Context) -> Iterator[Row]:
    module = build_module(context)
    if not module:
        return
    print("\n" + format_row("", ["ours", "library", "ratio", "goal"], name_width=44))
    rates: dict[str, float] = {}  # transpose is held against the copy that stream measured
    for contest in CONTESTS[context.device["backend"]]:
        results = run_contest(context, contest, module)
        rates = {name: value for name, value in rates.items() if name == "cudaMemcpy"}
        rates |= {name: timing.rate for name, timing in results.items()}
        for variant in contest.variants.split(","):
            rivals = [name for name in rates if name.startswith(contest.rival.format(variant))]
            if variant not in rates or not rivals:
                print(f"{contest.example} {variant}: nothing to compare")
                continue
            rival = max(rivals, key=rates.__getitem__)
            ours, theirs = rates[variant], rates[rival]
            unit = results[variant].unit
            cells = [f"{ours:.1f}", f"{theirs:.1f}", f"{ours / theirs:.2f}", f"{contest.goal:.2f}"]
            print(format_row(f"{contest.example} {variant}, {rival}, {unit}", cells, name_width=44))
            yield {
                "example": contest.example,
                "variant": variant,
                "options": contest.options,
                "library": rival,
                "unit": unit,
                "rate": ours,
                "library_rate": theirs,
                "ratio": ours / theirs,
                "goal": contest.goal,
            }


def plot(rows: Sequence[SavedRow], figure: Figure) -> None:
    axes = figure.add_subplot()
    labels = [f"{row['example']} {row['variant']} / {row['library']}" for row in rows]
    ratios, goals = ([float(row[column]) for row in rows] for column in ("ratio", "goal"))
    colours = [OURS if ratio >= goal else LOSS for ratio, goal in zip(ratios, goals, strict=True)]
    axes.bar_label(axes.barh(labels, ratios, color=colours), fmt="%.2f", padding=3)
    axes.scatter(goals, labels, marker="|", s=200, color="black", zorder=3, label="goal")
    axes.set(xlabel="speed over the library's")
    axes.invert_yaxis()
    axes.margins(x=0.1)
    axes.legend()


def score(row: SavedRow) -> Score | None:
    return Score(f"{row['example']} {row['variant']}", float(row["rate"]), row["unit"])


EXPERIMENT = Experiment(
    "libraries", "the tuned examples, beside the vendors' libraries", measure, plot, score=score
)
