"""What an experiment is. Each file in experiments/ defines one, and suite.py lists them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from case import Job, jobs_of
from measure import Result
from runtime import Method, Setup

Row: TypeAlias = Mapping[str, object]
SavedRow: TypeAlias = Mapping[str, str]  # as read back from the CSV file
Device: TypeAlias = Mapping[str, Any]  # what `accel devices --json` says of one
# These two are matplotlib's, which is imported only to draw.
Figure: TypeAlias = Any
Axes: TypeAlias = Any

OURS, THEIRS, LOSS = "#1f6feb", "#8b949e", "#d1242f"


@dataclass
class Context:
    """What to measure, and on what."""

    ours: Setup
    device: Device  # ours
    devices: Sequence[Device]  # for an experiment on the whole machine
    peers: Sequence[Setup]
    method: Method
    sets: Sequence[str]
    sizes: Sequence[str]
    sizes_given: bool
    only: Sequence[str] | None
    examples: Sequence[str] | None
    failures: list[str] = field(default_factory=list)  # any of these fails the run

    def chosen(self, kernels: Iterable[str]) -> list[Job]:
        """The last size of the kernels that --only names, or else of an experiment's own."""
        return jobs_of(self.sets, self.sizes[-1], self.only or list(kernels))

    def times_of(self, job: Job, results: Sequence[Result]) -> list[float]:
        """The best times, or none and a failure on record unless each run passed."""
        times = [result.best_ms for result in results if result.best_ms]
        if len(times) < len(results):
            self.failures.append(job.kernel)
            return []
        return times


class Score(NamedTuple):
    """A figure of libaccel's that --compare follows from run to run."""

    case: str
    value: float
    unit: str  # more is better if it ends in /s


@dataclass(frozen=True)
class Experiment:
    name: str
    summary: str
    measure: Callable[[Context], Iterator[Row]]  # prints as it goes; the rows become NAME.csv
    plot: Callable[[Sequence[SavedRow], Figure], None]  # draws NAME.png from those rows
    cpu_only: bool = False
    score: Callable[[SavedRow], Score | None] | None = None
    whole_machine: bool = False  # measured once, on context.devices, and not for each device
    figure_for_each: str | None = "device"  # value of this column


def group_by(rows: Iterable[SavedRow], column: str) -> dict[str, list[SavedRow]]:
    groups: dict[str, list[SavedRow]] = {}
    for row in rows:
        groups.setdefault(row[column], []).append(row)
    return groups


def panels(rows: Iterable[SavedRow], figure: Figure) -> Iterator[tuple[Axes, list[SavedRow]]]:
    """A panel for each device, with its rows."""
    by_device = group_by(rows, "device")
    columns = min(len(by_device), 3)
    lines = -(-len(by_device) // columns)
    figure.set_size_inches(4.2 * columns, 3.8 * lines)
    for index, (device, chosen) in enumerate(by_device.items(), 1):
        axes = figure.add_subplot(lines, columns, index, title=device)
        axes.grid(alpha=0.3)
        yield axes, chosen
