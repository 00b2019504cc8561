"""The multigrid example by rank count: in plain C, on the device, and beside hypre's BoomerAMG."""

import json
import os
import statistics
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from experiment import (
    LOSS,
    OURS,
    THEIRS,
    Context,
    Experiment,
    Figure,
    Row,
    SavedRow,
    Score,
    group_by,
)
from experiments.cores import cpus_by_core
from ranks import ONE_MACHINE
from yardstick import format_row, print_now

GRIDS = [(1, 1, 1), (2, 1, 1), (2, 2, 1), (2, 2, 2), (4, 2, 2), (4, 4, 2), (4, 4, 4)]
TIMES = {"solve_seconds": "solve", "setup_seconds": "set-up"}


@dataclass(frozen=True)
class Effort:
    side: int  # of each rank's box
    runs: int  # of which the median counts
    solves: int  # in each run, of which the best counts


def run_once(context: Context, ranks: int, command: Sequence[object]) -> dict[str, float]:
    cpus = ",".join(str(cpu) for cpu in cpus_by_core()[:ranks])
    launcher = ["taskset", "-c", cpus, "mpirun", "--use-hwthread-cpus", "--bind-to", "none", "-n"]
    # hypre's BLAS would start a thread for each core in every rank.
    environment = {**os.environ, **context.ours.environment, **ONE_MACHINE, "OMP_NUM_THREADS": "1"}
    words = [str(word) for word in (*launcher, ranks, *command)]
    return dict(json.loads(subprocess.check_output(words, env=environment, text=True)))


def solvers(
    context: Context, grid: Sequence[int], side: int
) -> dict[str, tuple[int, list[object]]]:
    """The ranks and the command of each. They all solve the same matrix."""
    amg = context.method.build / "examples/amg/amg"
    hypre = context.method.build / "bench/amg/amg_hypre"
    ranks, name = grid[0] * grid[1] * grid[2], context.device["name"]
    spread: list[object] = ["--json", "-P", *grid, "-n", side, side, side]
    whole: list[object] = ["--json", "-n", *(count * side for count in grid)]
    found = {"plain C": (ranks, [amg, "--host", *spread])}
    if hypre.exists():
        found["hypre"] = (ranks, [hypre, *spread])
    # Processes that share a GPU take turns on it, so it gets the whole grid from one rank.
    count, words = (ranks, spread) if context.device["kind"] == "cpu" else (1, whole)
    found[f"libaccel {name}"] = (count, [amg, "--device", name, *words])
    return found


def measure(context: Context) -> Iterator[Row]:
    if not (context.method.build / "examples/amg/amg").exists():
        print("\namg: skipped, as libaccel was built without MPI")
        return
    if not (context.method.build / "bench/amg/amg_hypre").exists():
        print("\namg: hypre is skipped, as it was not found when the build was configured")
    effort = Effort(20, 1, 2) if context.sizes[-1] == "small" else Effort(50, 3, 10)
    print("\n" + format_row(f"{effort.side}^3 per rank", ["iterations", "solve, ms", "set-up, ms"]))
    for grid in GRIDS:
        ranks = grid[0] * grid[1] * grid[2]
        if ranks > len(cpus_by_core()):
            break
        for name, (count, command) in solvers(context, grid, effort.side).items():
            words = [*command, "--repeat", effort.solves]
            runs = [run_once(context, count, words) for _ in range(effort.runs)]
            times = {key: statistics.median(run[key] for run in runs) for key in TIMES}
            iterations = runs[0]["iterations"]
            cells = [str(iterations), *(f"{1e3 * seconds:.1f}" for seconds in times.values())]
            print_now(format_row(f"{ranks:>2} {name}", cells))
            yield {"ranks": ranks, "solver": name, "iterations": iterations, **times}


def plot(rows: Sequence[SavedRow], figure: Figure) -> None:
    figure.suptitle("Algebraic multigrid, 27-point Laplacian, the same box for each rank")
    counts = list(group_by(rows, "ranks"))
    for axes, (key, title) in zip(figure.subplots(1, 2), TIMES.items(), strict=True):
        for name, chosen in group_by(rows, "solver").items():
            colour = {"plain C": LOSS, "hypre": THEIRS}.get(name, OURS)
            times = [1e3 * float(row[key]) for row in chosen]
            axes.plot(counts, times, "o-", color=colour, label=name)
        axes.set(title=title, xlabel="ranks", ylabel="ms", ylim=(0, None))
        axes.grid(alpha=0.3)
    figure.axes[0].legend()


def score(row: SavedRow) -> Score | None:
    if not row["solver"].startswith("libaccel"):
        return None
    return Score(f"solve for {row['ranks']} ranks", 1e3 * float(row["solve_seconds"]), "ms")


EXPERIMENT = Experiment(
    "amg", "the multigrid example, before, after and by hypre", measure, plot, score=score
)
