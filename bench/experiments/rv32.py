"""Three examples on 1 to 16 cores of the simulated RV32IM engine, beside the real devices."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import peers
from experiment import OURS, THEIRS, Context, Experiment, Figure, Row, SavedRow, Score, group_by
from programs import run_program
from yardstick import format_row, print_now

CORES = (1, 2, 4, 8, 16)
# The options as a rule, and for --size small.
EXAMPLES = {
    "dgemm": ("--variant naive --size 32", "--variant naive --size 8"),
    "atax": ("--variant plain --rows 16 --columns 256", "--variant plain --rows 2 --columns 16"),
    "bicg": ("--variant plain --rows 16 --columns 256", "--variant plain --rows 2 --columns 16"),
}


class Target(NamedTuple):
    device: str
    cores: int
    variables: dict[str, str]
    simulated_mhz: int = 0


def engines(context: Context) -> list[Target]:
    path = {"ACCEL_BACKEND_PATH": str(context.method.build.resolve() / "rv32")}
    return [
        Target("rv32", cores, {**path, "ACCEL_RV32_CORES": str(cores)}, device["clock_mhz"])
        for device in peers.list_devices(context.method.build, path)
        for cores in CORES
        if device["name"] == "rv32" and cores <= device["compute_units"]
    ]


def measure(context: Context) -> Iterator[Row]:
    targets = engines(context)
    if not targets:
        print("\nrv32: skipped, as the engine is not built; './dev bench rv32' builds it")
        return
    targets += [Target(d["name"], d["compute_units"], {}) for d in context.devices]
    small = context.sizes_given and context.sizes[-1] == "small"
    print("\n" + format_row("rv32 (simulated)", ["device", "cores", "cycles", "MFLOP/s"]))
    for example, sizes in EXAMPLES.items():
        for device, cores, variables, mhz in targets:
            # A simulated time is the same in every run.
            words = [*sizes[small].split(), "--device", device, "--repeat", 1 if mhz else 100]
            timings = run_program(context, f"examples/{example}", *words, variables=variables)
            for timing in timings.values():
                cycles = round(timing.seconds * mhz * 1e6) or ""
                rate = timing.flops / timing.seconds / 1e6
                print_now(format_row(example, [device, str(cores), str(cycles), f"{rate:.2f}"]))
                yield {
                    "example": example,
                    "options": sizes[small],
                    "device": device,
                    "timing": f"simulated at {mhz} MHz" if mhz else "measured",
                    "cores": cores,
                    "cycles": cycles,
                    "mflop_per_s": rate,
                }


def plot(rows: Sequence[SavedRow], figure: Figure) -> None:
    examples = group_by(rows, "example")
    figure.set_size_inches(4.2 * len(examples), 4.2)
    figure.suptitle("rv32 is simulated; the grey devices are real")
    for index, (example, chosen) in enumerate(examples.items(), 1):
        axes = figure.add_subplot(1, len(examples), index, title=example)
        bars = axes.barh(
            [f"{row['device']} x {row['cores']}" for row in chosen],
            [float(row["mflop_per_s"]) for row in chosen],
            color=[OURS if row["cycles"] else THEIRS for row in chosen],
            log=True,
        )
        cycles = [f"{int(row['cycles']):,} cycles" if row["cycles"] else "" for row in chosen]
        axes.bar_label(bars, cycles, padding=3, fontsize="small")
        axes.invert_yaxis()
        axes.set(xlabel="MFLOP/s")


def score(row: SavedRow) -> Score | None:
    case = f"{row['example']} {row['options']} on {row['cores']} cores"
    return Score(case, float(row["cycles"]), "cycles") if row["cycles"] else None


EXPERIMENT = Experiment(
    "rv32",
    "the simulated RV32IM engine on 1 to 16 cores, beside the real devices",
    measure,
    plot,
    score=score,
    whole_machine=True,
    figure_for_each=None,
)
