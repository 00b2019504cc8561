"""A device on another rank of this machine, beside plain MPI between the same two ranks."""

import csv
import os
import statistics
import subprocess
from collections.abc import Iterator, Sequence

from experiment import OURS, THEIRS, Context, Experiment, Figure, Row, SavedRow, Score, group_by
from ranks import ONE_MACHINE
from yardstick import format_row

REPEATS = 5
WAYS = ("plain MPI", "local", "remote")
TRANSPORTS = {"shared memory": "self,vader", "loopback TCP": "self,tcp"}


def measure(context: Context) -> Iterator[Row]:
    program = context.method.build / "bench" / "remote_device"
    if not program.exists():
        print("\nremote: skipped, as libaccel was built without MPI")
        return
    command = ["mpirun", "--bind-to", "none", "--oversubscribe", "-n", "2"]
    for transport, layers in TRANSPORTS.items():
        figures: dict[tuple[str, str], dict[str, list[float]]] = {}
        for _ in range(REPEATS):
            output = subprocess.check_output(
                [*command, program, context.device["name"]],
                env={**os.environ, **ONE_MACHINE, "OMPI_MCA_btl": layers},
                text=True,
            )
            for name, unit, way, value in csv.reader(output.splitlines()):
                figures.setdefault((name, unit), {}).setdefault(way, []).append(float(value))

        print("\n" + format_row(f"{transport}, median of {REPEATS}", WAYS, name_width=32))
        for (name, unit), ways in figures.items():
            medians = {way: statistics.median(values) for way, values in ways.items()}
            cells = [f"{medians[way]:.3g}" if way in medians else "-" for way in WAYS]
            print(format_row(f"{name}, {unit}", cells, name_width=32))
            for way, median in medians.items():
                yield {
                    "transport": transport,
                    "figure": name,
                    "unit": unit,
                    "way": way,
                    "value": median,
                }


def plot(rows: Sequence[SavedRow], figure: Figure) -> None:
    figure.set_size_inches(12, 8)
    transports = group_by(rows, "transport")
    grid = figure.subplots(2, len(transports), squeeze=False, height_ratios=(1, 3))
    for column, (transport, measured) in enumerate(transports.items()):
        for line, (unit, chosen) in enumerate(group_by(measured, "unit").items()):
            axes = grid[line, column]
            bars = axes.barh(
                [f"{row['figure']}, {row['way']}" for row in chosen],
                [float(row["value"]) for row in chosen],
                color=[OURS if row["way"] == "remote" else THEIRS for row in chosen],
            )
            axes.bar_label(bars, fmt="%.3g", padding=3)
            axes.set(title=f"{transport}, {unit}", xticks=[])
            axes.margins(x=0.2)
            axes.invert_yaxis()


def score(row: SavedRow) -> Score | None:
    case = f"{row['figure']}, {row['transport']}"
    return Score(case, float(row["value"]), row["unit"]) if row["way"] == "remote" else None


EXPERIMENT = Experiment(
    "remote", "a device on another rank, beside plain MPI", measure, plot, score=score
)
