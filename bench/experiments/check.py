"""The check device beside Oclgrind, which looks for the same bugs, and the memory that it takes."""

import statistics
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from case import M, jobs_of
from experiment import OURS, Context, Experiment, Figure, Row, SavedRow
from runtime import Setup, compare
from yardstick import format_row, print_now

OCLGRIND = Path("/usr/lib/oclgrind/liboclgrind-rt-icd.so")
# What `oclgrind --data-races --uninitialized` sets.
OCLGRIND_CHECKS = {"OCLGRIND_DATA_RACES": "1", "OCLGRIND_UNINITIALIZED": "1"}


def measure(context: Context) -> Iterator[Row]:
    if not OCLGRIND.exists():
        print(f"\ncheck: skipped, as there is no {OCLGRIND}; Debian's package is oclgrind")
        return
    setups = [
        Setup(f"opencl:{OCLGRIND}", "Oclgrind", OCLGRIND_CHECKS),
        Setup("accel:check", "libaccel check"),
    ]
    method = replace(context.method, once=True)
    print("\n" + format_row("ms (MB added)", ["buffers' MB", "Oclgrind", "check"], "ratio"))
    ratios = []
    for job in jobs_of(["yardstick"], "small", context.only):
        # New processes each time, so that no launch finds the memory that another freed.
        [(_, results)] = compare([job], setups, method)
        if not context.times_of(job, results[1:]) or not results[0].passed:
            continue  # Oclgrind crashes on some, which is no failure of ours
        times = context.times_of(job, results)
        buffers = sum(arg.nbytes for arg in job.make().args if isinstance(arg, np.ndarray)) / M
        ratios.append(times[0] / times[1])
        cells = [f"{result.best_ms:.1f} ({result.added_mb:.1f})" for result in results]
        print_now(format_row(job.kernel, [f"{buffers:.1f}", *cells], f"{ratios[-1]:.0f}"))
        yield {
            "kernel": job.kernel,
            "oclgrind_ms": times[0],
            "check_ms": times[1],
            "ratio": ratios[-1],
            "buffers_mb": buffers,
            "oclgrind_added_mb": results[0].added_mb,
            "check_added_mb": results[1].added_mb,
        }
    if ratios:
        print(f"geomean {statistics.geometric_mean(ratios):.0f}, worst {min(ratios):.0f}")


def plot(rows: Sequence[SavedRow], figure: Figure) -> None:
    ratios = {row["kernel"]: ratio_of(row) for row in sorted(rows, key=ratio_of)}
    axes = figure.add_subplot()
    axes.barh(list(ratios), list(ratios.values()), color=OURS, log=True)
    axes.set(xlabel="Oclgrind's time over check's", xlim=(1, None))
    axes.set_title(f"Geometric mean {statistics.geometric_mean(ratios.values()):.0f}")
    axes.grid(axis="x", alpha=0.3)


def ratio_of(row: SavedRow) -> float:
    return float(row["ratio"])


EXPERIMENT = Experiment("check", "the check device beside Oclgrind", measure, plot, cpu_only=True)
