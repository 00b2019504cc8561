"""Time and memory at ten times the size, on kernels whose work is proportional to their size."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from case import Job, is_scalable
from experiment import OURS, THEIRS, Context, Experiment, Figure, Row, SavedRow
from measure import Result
from runtime import compare
from yardstick import format_row, print_now

SCALE = 10
KERNELS = (
    "partition", "reduce_tree", "scan_block", "histogram_global", "bitonic_local", "kmeans_assign",
    "merge_ranks", "fir_filter", "dct8x8", "substring_search", "edit_distance", "max_pool",
)  # fmt: skip


def run_alone(context: Context, job: Job) -> Result:
    """In a new process, as memory pooled for an earlier job would hide this one's."""
    [(_, [result])] = compare([job], [context.ours], context.method)
    return result


def measure(context: Context) -> Iterator[Row]:
    print("\n" + format_row(f"size 1 and {SCALE}", ["ms", "growth", "MB", "growth"]))
    for job in filter(is_scalable, context.chosen(KERNELS)):
        results = [run_alone(context, replace(job, scale=scale)) for scale in (1, SCALE)]
        times = context.times_of(job, results)
        if not times:
            continue
        memory = [result.added_mb or 0 for result in results]
        row: dict[str, object] = {"kernel": job.kernel}
        cells = []
        for name, unit, (before, after) in (("time", "ms", times), ("memory", "mb", memory)):
            growth = after / before if before > 0 else float("nan")
            row |= {unit: before, f"scaled_{unit}": after, f"{name}_growth": growth}
            cells += [f"{before:.1f}, {after:.1f}", f"{growth:.1f}"]
        print_now(format_row(job.kernel, cells))
        yield row


def plot(rows: Sequence[SavedRow], figure: Figure) -> None:
    axes = figure.add_subplot()
    for name, shift, colour in (("time", -0.2, OURS), ("memory", 0.2, THEIRS)):
        growth = [float(row[f"{name}_growth"]) for row in rows]
        axes.barh([i + shift for i in range(len(rows))], growth, 0.4, color=colour, label=name)
    axes.axvline(SCALE, color="black", linewidth=0.8, label="linear")
    axes.set_yticks(range(len(rows)), [row["kernel"] for row in rows])
    axes.invert_yaxis()
    axes.set(xlabel="growth", title=f"At {SCALE} times the size")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))


EXPERIMENT = Experiment(
    "growth", "time and memory at ten times the size", measure, plot, cpu_only=True
)
