"""Seven examples beside native CUDA and OpenCL programs that run the same kernel files."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from experiment import Axes, Context, Device, Experiment, Figure, Row, SavedRow, Score, group_by
from programs import Timing, repeat, run_example, run_program, sizes_for
from yardstick import format_row, print_now

NATIVE = {"cuda": "native CUDA", "opencl": "native OpenCL"}
COLOURS = {"cuda": "#1a7f37", "opencl": "#bf8700", "cpu": "#1f6feb"}
CPU_REPEATS = 5


@dataclass(frozen=True)
class Twin:
    example: str
    options: str  # {0} is the size, and {1} its logarithm
    cpu: range  # exponents of the sizes
    gpu: range
    gpu_repeats: int
    plotted: Sequence[str]


TWINS = [
    Twin("stream", "--size {0}", range(15, 25, 3), range(16, 26, 3), 200, ["triad"]),
    Twin("dgemm", "--size {0} --variant naive,tiled", range(6, 10), range(8, 12), 40, ["tiled"]),
    Twin("transpose", "--size {0}", range(8, 12), range(9, 13), 200, ["tiled"]),
    Twin("stencil", "--size {0}", range(8, 12), range(9, 13), 200, ["star"]),
    Twin("spmv", "--level {1} --variant rows", range(7, 11), range(8, 12), 200, ["rows"]),
    Twin("partition", "--size {0}", range(16, 24, 2), range(19, 26, 2), 10, ["pageable"]),
    Twin("mandelbrot", "--width {0} --height {0} --output=", range(6, 10), range(8, 12), 30,
         ["float", "pageable"]),
]  # fmt: skip


def run_native(
    context: Context, twin: Twin, device: Device, *words: object
) -> dict[str, Timing] | None:
    program = f"bench/twins/twin_{device['backend']}"
    if not (context.method.build / program).exists():
        return None
    model = ("--model", device["model"])
    return run_program(context, program, "--example", twin.example, *model, *words)


def measure_case(context: Context, twin: Twin, device: Device, size: int) -> Iterator[Row]:
    runs = repeat(context, CPU_REPEATS if device["kind"] == "cpu" else twin.gpu_repeats)
    level = size.bit_length() - 1
    ours = run_example(
        context, twin.example, device, *twin.options.format(size, level).split(), *runs
    )
    native_size = level if twin.example == "spmv" else size
    native = run_native(context, twin, device, "--size", native_size, *runs) or {}
    for variant, timing in ours.items():
        native_ms = native[variant].ms if variant in native else None
        ratio = native_ms / timing.ms if native_ms else None
        cells = [device["name"], f"{timing.ms:.4f}", f"{native_ms:.4f}" if native_ms else "-"]
        name = f"{twin.example} {variant} {size}"
        print_now(format_row(name, cells, f"{ratio:.2f}" if ratio else "", name_width=32))
        yield {
            **{key: device[key] for key in ("kind", "backend")},
            "device": device["name"],
            "example": twin.example,
            "variant": variant,
            "size": size,
            "best_ms": timing.ms,
            "native_ms": native_ms,
            "ratio": ratio,
            "rate": timing.rate,
            "unit": timing.unit,
        }


def measure(context: Context) -> Iterator[Row]:
    print("\n" + format_row("ms", ["device", "libaccel", "native"], "ratio", name_width=32))
    for twin in TWINS:
        if context.examples and twin.example not in context.examples:
            continue
        for device in context.devices:
            for size in sizes_for(context, device, twin.cpu, twin.gpu):
                yield from measure_case(context, twin, device, size)


def plot_variant(rows: Sequence[SavedRow], axes: Axes) -> None:
    for device, chosen in group_by(rows, "device").items():
        backend = chosen[0]["backend"]
        style = {"color": COLOURS.get(backend)}
        sizes, rates = ([float(row[column]) for row in chosen] for column in ("size", "rate"))
        axes.plot(sizes, rates, "o-", markersize=4, label=f"libaccel {device}", **style)
        if all(row["ratio"] for row in chosen):
            native = [float(row["rate"]) / float(row["ratio"]) for row in chosen]
            axes.plot(sizes, native, "x--", label=NATIVE[backend], **style)
    axes.set_xscale("log", base=2)
    axes.set(title=f"{rows[0]['example']}, {rows[0]['variant']}", ylabel=rows[0]["unit"])
    axes.set_ylim(bottom=0)
    axes.grid(alpha=0.3)


def plot(rows: Sequence[SavedRow], figure: Figure) -> None:
    wanted = [(twin.example, variant) for twin in TWINS for variant in twin.plotted]
    panels = [[row for row in rows if (row["example"], row["variant"]) == key] for key in wanted]
    panels = [panel for panel in panels if panel]
    lines = -(-len(panels) // 4)
    figure.set_size_inches(12, 2.7 * lines + 0.8)
    for index, panel in enumerate(panels, 1):
        axes = figure.add_subplot(lines, min(4, len(panels)), index, xlabel="size")
        plot_variant(panel, axes)
    if panels:
        # An empty label makes room for the legend.
        figure.supxlabel(" \n")
        figure.legend(*axes.get_legend_handles_labels(), loc="lower center", ncols=4, frameon=False)


def score(row: SavedRow) -> Score:
    return Score(f"{row['example']} {row['variant']} {row['size']}", float(row["best_ms"]), "ms")


EXPERIMENT = Experiment(
    "twins",
    "the examples over size, beside native CUDA and OpenCL",
    measure,
    plot,
    score=score,
    whole_machine=True,
    figure_for_each="kind",
)
