"""Each kernel of each set, beside the peers."""

import statistics
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from case import jobs_of
from experiment import LOSS, OURS, Axes, Context, Experiment, Figure, Row, SavedRow, Score, group_by
from yardstick import failures, ratio, run_table


def measure(context: Context) -> Iterator[Row]:
    setups = [*context.peers, context.ours]
    for set_name in context.sets:
        for size in context.sizes:
            jobs = jobs_of([set_name], size, context.only)
            if not jobs:
                continue
            print(f"\n{set_name}, {size}")
            table = run_table(jobs, setups, context.method)
            context.failures += failures(table)
            for kernel, results in table.items():
                case = {"set": set_name, "size": size, "kernel": kernel}
                for setup, result in zip(setups, results, strict=True):
                    lead = ratio(results) if setup is context.ours else None
                    yield {**case, "runtime": setup.label, **asdict(result), "ratio": lead}


def plot_set(name: str, rows: Sequence[SavedRow], axes: Axes) -> None:
    by_size = group_by(rows, "size")
    kernels = [row["kernel"] for row in sorted(list(by_size.values())[-1], key=ratio_of)]
    height = 0.8 / len(by_size)
    for index, (size, chosen) in enumerate(reversed(by_size.items())):
        chosen = [row for row in chosen if row["kernel"] in kernels]
        values = [ratio_of(row) for row in chosen]
        places = [kernels.index(row["kernel"]) + 0.4 - (index + 0.5) * height for row in chosen]
        label = f"{size}: geometric mean {statistics.geometric_mean(values):.2f}"
        colours = [OURS if value >= 1 else LOSS for value in values]
        lengths = [value - 1 for value in values]
        axes.barh(places, lengths, height, left=1, color=colours, alpha=1 / (index + 1))
        axes.fill([], [], color=OURS, alpha=1 / (index + 1), label=label)
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.use_sticky_edges = False
    axes.margins(0.05, 0.01)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_yticks(range(len(kernels)), kernels)
    axes.set(title=name, xlabel="the fastest peer's time over libaccel's")
    axes.grid(axis="x", alpha=0.3)
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.07), ncols=2, frameon=False)


def ratio_of(row: SavedRow) -> float:
    return float(row["ratio"])


def plot(rows: Sequence[SavedRow], figure: Figure) -> None:
    by_set = group_by([row for row in rows if row["ratio"]], "set")
    figure.set_size_inches(6 * max(len(by_set), 1), 7.5)
    for index, (name, chosen) in enumerate(by_set.items(), 1):
        plot_set(name, chosen, figure.add_subplot(1, len(by_set), index))


def score(row: SavedRow) -> Score | None:
    case = f"{row['kernel']} {row['size']}"
    is_ours = row["runtime"].startswith("libaccel") or row["runtime"] == "CUDA C++"
    return Score(case, float(row["best_ms"]), "ms") if is_ours and row["best_ms"] else None


EXPERIMENT = Experiment(
    "kernels", "each kernel of each set, beside the peers", measure, plot, score=score
)
