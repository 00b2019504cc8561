"""The CSV files."""

import csv
from collections.abc import Sequence
from pathlib import Path

from experiment import Row, SavedRow

# A spreadsheet would run text that starts with one of these, unless a quote comes first.
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")


def as_cell(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and value.startswith(FORMULA_STARTS) else value


def save(rows: Sequence[Row], path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows({column: as_cell(value) for column, value in row.items()} for row in rows)
    print(f"wrote {path}")


def load(path: Path) -> list[SavedRow]:
    with path.open(newline="", encoding="utf-8-sig", errors="replace") as file:
        return [
            {column: text.removeprefix("'") for column, text in row.items() if column is not None}
            for row in csv.DictReader(file, restval="")
        ]
