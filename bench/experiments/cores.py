"""How the cpu device's speed grows with the cores that it may use."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from experiment import Context, Experiment, Figure, Row, SavedRow, Score, group_by
from runtime import compare
from yardstick import format_row, print_now

COMPUTE_BOUND = ("mandelbrot", "nbody", "dgemm_tiled", "hash_rounds", "asian_option", "ray_spheres")
MEMORY_BOUND = ("triad", "stencil_3d7")


def cpus_by_core() -> list[int]:
    """The allowed CPUs, with one from each core before any core's second thread."""
    threads_seen: Counter[str] = Counter()
    rank = {}
    for cpu in sorted(os.sched_getaffinity(0)):
        siblings = Path(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list")
        core = siblings.read_text() if siblings.exists() else str(cpu)
        rank[cpu] = threads_seen[core]
        threads_seen[core] += 1
    return sorted(rank, key=rank.__getitem__)


def measure(context: Context) -> Iterator[Row]:
    cpus = cpus_by_core()
    most = context.device["compute_units"]  # which a container's quota may hold below len(cpus)
    counts = [*(1 << power for power in range((most - 1).bit_length())), most]
    # A background compile would take half of the first core, and flatter every other count.
    environment = {**context.ours.environment, "ACCEL_SPECIALIZE": "0"}
    general = replace(context.ours, environment=environment)
    setups = [replace(general, cpus=frozenset(cpus[:count])) for count in counts]
    print("\n" + format_row("ms (speed-up)", [f"{count} cores" for count in counts]))
    for job, results in compare(
        context.chosen(COMPUTE_BOUND + MEMORY_BOUND), setups, context.method
    ):
        times = context.times_of(job, results)
        if not times:
            continue
        print_now(format_row(job.kernel, [f"{ms:.3f} ({times[0] / ms:.2f})" for ms in times]))
        for count, ms in zip(counts, times, strict=True):
            yield {"kernel": job.kernel, "cores": count, "best_ms": ms, "speedup": times[0] / ms}


def plot(rows: Sequence[SavedRow], figure: Figure) -> None:
    axes = figure.add_subplot()
    counts = sorted({int(row["cores"]) for row in rows})
    axes.plot(counts, counts, color="black", linewidth=0.8, label="ideal")
    for kernel, chosen in group_by(rows, "kernel").items():
        speedups = [float(row["speedup"]) for row in chosen]
        axes.plot(counts, speedups, "o--" if kernel in MEMORY_BOUND else "o-", label=kernel)
    axes.set(xlabel="cores", ylabel="speed-up over one core", xticks=counts)
    axes.set_title("Core scaling (dashed: bound by memory)")
    axes.grid(alpha=0.3)
    axes.legend()


def score(row: SavedRow) -> Score | None:
    return Score(f"{row['kernel']} on {row['cores']}", float(row["best_ms"]), "ms")


EXPERIMENT = Experiment(
    "cores", "from one core to all of them", measure, plot, score=score, cpu_only=True
)
