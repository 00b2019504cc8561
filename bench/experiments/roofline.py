"""The examples' GFLOP/s on each device, under the roofs that stream and peak measure there."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from experiment import Axes, Context, Device, Experiment, Figure, Row, SavedRow, Score, panels
from programs import GIGA, repeat, run_example, sizes_for
from yardstick import format_row, print_now

ROOFS = {"float": "--", "double": "-"}


@dataclass(frozen=True)
class Point:
    """The fastest variant that these options allow."""

    example: str
    options: str
    cpu: range  # exponents of the sizes
    gpu: range
    bytes: Callable[[int], int] | None = None  # the least, where the example counts none


POINTS = [
    Point("stream", "--size {} --variant triad", range(15, 25), range(16, 27)),
    Point("spmv", "--level {1}", range(7, 12), range(8, 12)),
    Point("stencil", "--size {} --variant star", range(8, 13), range(9, 14)),
    Point("atax", "--rows {0} --columns {0}", range(8, 13), range(9, 14)),
    Point("dgemm", "--size {}", range(6, 10), range(8, 13), lambda order: 3 * 8 * order**2),
    Point(
        "nbody", "--size {} --variant naive,tiled", range(9, 13), range(11, 18), lambda n: 32 * n
    ),
]


def measure_device(context: Context, device: Device) -> Iterator[tuple[str, float, float | None]]:
    """Names, GFLOP/s, and operations for each byte, which a roof has none of."""
    for name, timing in run_example(context, "peak", device, *repeat(context, 30)).items():
        yield name, timing.rate, None
    for point in POINTS:
        size = sizes_for(context, device, point.cpu, point.gpu)[-1]
        words = point.options.format(size, size.bit_length() - 1).split()
        timings = run_example(context, point.example, device, *words, *repeat(context, 5))
        if timings:
            best = min(timings.values(), key=lambda timing: timing.seconds)
            traffic = point.bytes(size) if point.bytes else best.bytes
            yield f"{point.example} {size}", best.flops / best.seconds / GIGA, best.flops / traffic


def measure(context: Context) -> Iterator[Row]:
    print("\n" + format_row("roofline", ["device", "GFLOP/s"]))
    for device in context.devices:
        for name, rate, intensity in measure_device(context, device):
            print_now(format_row(name, [device["name"], f"{rate:.1f}"]))
            case = {"device": device["name"], "name": name}
            yield {**case, "gflop_per_s": rate, "flop_per_byte": intensity}


def plot_device(rows: Sequence[SavedRow], axes: Axes) -> None:
    rates = {row["name"].split()[0]: float(row["gflop_per_s"]) for row in rows}
    places = {
        row["name"].split()[0]: float(row["flop_per_byte"]) for row in rows if row["flop_per_byte"]
    }
    if "stream" in places:
        bandwidth = rates["stream"] / places["stream"]
        left, right = min(places.values()) / 2, max(places.values()) * 4
        for name in (name for name in ROOFS if name in rates):
            peak = rates[name]
            corners = [left, peak / bandwidth, max(right, peak / bandwidth)]
            label = f"{name}: {peak:,.0f} GFLOP/s"
            axes.plot(corners, [left * bandwidth, peak, peak], "k" + ROOFS[name], lw=1, label=label)
        axes.plot([], [], " ", label=f"memory: {bandwidth:,.0f} GB/s")
    for name, place in places.items():
        axes.plot(place, rates[name], "s" if name == "nbody" else "o", label=name)
    axes.set(xscale="log", yscale="log", xlabel="operations for each byte", ylabel="GFLOP/s")
    axes.legend(loc="lower right", fontsize="small")


def plot(rows: Sequence[SavedRow], figure: Figure) -> None:
    for axes, chosen in panels(rows, figure):
        plot_device(chosen, axes)


def score(row: SavedRow) -> Score:
    return Score(row["name"], float(row["gflop_per_s"]), "GFLOP/s")


EXPERIMENT = Experiment(
    "roofline",
    "GFLOP/s on each device, under its measured roofline",
    measure,
    plot,
    score=score,
    whole_machine=True,
    figure_for_each=None,
)
