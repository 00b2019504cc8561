"""The nbody example's forces, over the number of bodies and the size of a group."""

from collections.abc import Iterator, Sequence

from experiment import Context, Experiment, Figure, Row, SavedRow, Score, group_by, panels
from programs import repeat, run_example, sizes_for
from yardstick import format_row, print_now

GROUPS = (32, 128, 512)


def measure(context: Context) -> Iterator[Row]:
    print("\n" + format_row("nbody", ["device", "bodies", "GFLOP/s"]))
    for device in context.devices:
        ways = {"naive": ["--variant", "naive"]} | {
            f"tiled, group {group}": ["--variant", "tiled", "--group", str(group)]
            for group in GROUPS
            if group <= device["max_group_items"]
        }
        for bodies in sizes_for(context, device, range(9, 14), range(11, 18, 2)):
            for way, words in ways.items():
                runs = repeat(context, 3 if device["kind"] == "cpu" else 20)
                timings = run_example(context, "nbody", device, "--size", bodies, *words, *runs)
                for timing in timings.values():
                    print_now(format_row(way, [device["name"], str(bodies), f"{timing.rate:.1f}"]))
                    case = {"device": device["name"], "way": way, "bodies": bodies}
                    yield {**case, "best_ms": timing.ms, "gflop_per_s": timing.rate}


def plot(rows: Sequence[SavedRow], figure: Figure) -> None:
    for axes, of_device in panels(rows, figure):
        for way, chosen in group_by(of_device, "way").items():
            points = (
                [float(row[column]) for row in chosen] for column in ("bodies", "gflop_per_s")
            )
            axes.plot(*points, "x--" if way == "naive" else "o-", markersize=4, label=way)
        axes.set_xscale("log", base=2)
        axes.set_ylim(bottom=0)
        axes.set(xlabel="bodies", ylabel="GFLOP/s, at 20 for each pair")
        axes.legend(fontsize="small")


def score(row: SavedRow) -> Score:
    return Score(f"{row['way']} {row['bodies']}", float(row["best_ms"]), "ms")


EXPERIMENT = Experiment(
    "nbody",
    "n-body over the number of bodies and the group's size",
    measure,
    plot,
    score=score,
    whole_machine=True,
    figure_for_each=None,
)
