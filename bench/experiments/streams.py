"""The partition example: what overlapping copies with kernels gains."""

from collections.abc import Iterator, Sequence

from experiment import OURS, THEIRS, Context, Experiment, Figure, Row, SavedRow, Score, group_by
from programs import repeat, run_example, sizes_for
from yardstick import format_row, print_now

STREAMS = (2, 4, 8)


def measure(context: Context) -> Iterator[Row]:
    print("\n" + format_row("partition", ["device", "ms", "GB/s"]))
    for device in context.devices:
        size = sizes_for(context, device, range(16, 24), range(19, 26))[-1]
        words = ("--size", size, *repeat(context, 5))
        runs = {
            n: run_example(context, "partition", device, *words, "--streams", n) for n in STREAMS
        }
        ways = {
            "whole, pageable": runs[STREAMS[0]].get("pageable"),
            "1 stream": runs[STREAMS[0]].get("one-stream"),
            **{f"{count} streams": run.get("streams") for count, run in runs.items()},
        }
        for way, timing in ways.items():
            if timing:
                print_now(
                    format_row(way, [device["name"], f"{timing.ms:.3f}", f"{timing.rate:.1f}"])
                )
                case = {"device": device["name"], "way": way, "size": size}
                yield {**case, "best_ms": timing.ms, "gb_per_s": timing.rate}


def plot(rows: Sequence[SavedRow], figure: Figure) -> None:
    by_device = group_by(rows, "device")
    figure.set_size_inches(1.2 + 3.4 * len(by_device), 2.8)
    panels = figure.subplots(1, len(by_device), sharey=True, squeeze=False)[0]
    for axes, (device, chosen) in zip(panels, by_device.items(), strict=True):
        ways = [row["way"] for row in chosen]
        colours = [OURS if way.endswith("streams") else THEIRS for way in ways]
        bars = axes.barh(ways, [float(row["gb_per_s"]) for row in chosen], color=colours)
        axes.bar_label(bars, fmt="%.3g", padding=3)
        axes.set(title=device, xlabel="GB/s, there and back")
        axes.margins(x=0.2)
    panels[0].invert_yaxis()


def score(row: SavedRow) -> Score:
    return Score(f"{row['way']} {row['size']}", float(row["best_ms"]), "ms")


EXPERIMENT = Experiment(
    "streams",
    "partition on one stream and on several",
    measure,
    plot,
    score=score,
    whole_machine=True,
    figure_for_each=None,
)
