"""results.csv, which has each figure of libaccel's from every experiment, and --compare."""

import csv
import math
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import tables
from experiment import Experiment, Row, SavedRow

KEY = ("experiment", "device", "case", "unit")
Scores: TypeAlias = Mapping[tuple[str, ...], float]


@dataclass(frozen=True)
class Change:
    experiment: str
    device: str
    case: str
    unit: str
    old: float
    new: float

    @property
    def slowdown(self) -> float:
        """Above 1 is worse. More is better only of a rate."""
        return self.old / self.new if self.unit.endswith("/s") else self.new / self.old


def scores_of(results: Mapping[Experiment, Sequence[SavedRow]]) -> Scores:
    return {
        (experiment.name, row["device"], score.case, score.unit): score.value
        for experiment, rows in results.items()
        for row in rows
        if experiment.score and (score := experiment.score(row)) and score.value > 0
    }


def rows_of(scores: Scores) -> list[Row]:
    return [{**dict(zip(KEY, key, strict=True)), "value": value} for key, value in scores.items()]


def load(path: Path) -> Scores:
    try:
        rows = tables.load(path)
    except csv.Error as error:
        sys.exit(f"{path}: {error}")
    if not rows or not {*KEY, "value"} <= set(rows[0]):
        sys.exit(f"{path} is not a results.csv, which has rows of {', '.join(KEY)} and value")
    scores = {}
    for number, row in enumerate(rows, 1):
        try:
            value = float(row["value"])
        except ValueError:
            value = math.nan
        if not 0 < value < math.inf:
            sys.exit(f"{path}, row {number}: '{row['value']}' is not a positive number")
        scores[tuple(row[column] for column in KEY)] = value
    return scores


def find(old: Scores, new: Scores, percent: float) -> list[Change]:
    """Prints and returns what has become worse by more than `percent`, the worst first."""
    changes = [
        Change(key[0], key[1], key[2], key[3], old[key], new[key]) for key in new if key in old
    ]
    if not changes:
        sys.exit("--compare: the two runs have no figure in common")
    worse = [change for change in changes if change.slowdown > 1 + percent / 100]
    worse.sort(key=lambda change: -change.slowdown)
    print(f"\n{len(worse)} of {len(changes)} figures are more than {percent:g}% worse")
    for change in worse:
        figures = f"{change.old:.4g} to {change.new:.4g} {change.unit}"
        print(f"REGRESSION {change.experiment}, {change.device}, {change.case}: {figures}")
    return worse
