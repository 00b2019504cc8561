"""Draws each experiment's plots, and gathers them with the tables in one HTML file."""

import base64
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from html import escape
from pathlib import Path

from experiment import Experiment, SavedRow, group_by
from regressions import Change

STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1f2328; max-width: 1200px; margin: 2em auto;
       padding: 0 1em }
h2 { margin: 1.6em 0 0; border-bottom: 1px solid #d1d9e0 }
img { max-width: 100% }
table { border-collapse: collapse; display: block; overflow-x: auto;
        font-variant-numeric: tabular-nums }
th, td { padding: .15em .8em; text-align: left; border-bottom: 1px solid #d1d9e0 }
summary { cursor: pointer }
summary, a { color: #0969da }
nav a { margin-right: 1em }
"""


def draw(experiment: Experiment, rows: Sequence[SavedRow], folder: Path) -> Iterator[Path]:
    from matplotlib.figure import Figure

    # To matplotlib, a dollar sign would start a formula.
    rows = [{column: text.replace("$", r"\$") for column, text in row.items()} for row in rows]
    parts = group_by(rows, experiment.figure_for_each) if experiment.figure_for_each else {"": rows}
    for part, chosen in parts.items():
        figure = Figure(figsize=(7, 4.5), layout="constrained")
        experiment.plot(chosen, figure)
        if not figure.axes:
            continue
        name = experiment.name
        if len(parts) > 1:
            figure.suptitle(part, fontweight="bold")
            name += "-" + re.sub(r"\W", "-", part)
        figure.savefig(folder / f"{name}.png", dpi=110)
        yield folder / f"{name}.png"


def cell(value: object) -> str:
    text = str(value)
    is_long_number = re.fullmatch(r"-?\d+\.\d{4,}(e[-+]\d+)?", text)
    return f"{float(text):.5g}" if is_long_number else escape(text)


def table(rows: Sequence[Mapping[str, object]]) -> str:
    lines = ["".join(f"<th>{escape(column)}</th>" for column in rows[0])]
    lines += ["".join(f"<td>{cell(value)}</td>" for value in row.values()) for row in rows]
    return "<table>" + "".join(f"<tr>{line}</tr>\n" for line in lines) + "</table>"


def section(experiment: Experiment, rows: Sequence[SavedRow], folder: Path) -> Iterator[str]:
    name, summary = escape(experiment.name), escape(experiment.summary)
    yield f'<h2 id="{name}">{name}</h2><p>{summary[0].upper()}{summary[1:]}.</p>'
    for picture in draw(experiment, rows, folder):
        data = base64.b64encode(picture.read_bytes()).decode()
        yield f'<img alt="{summary}" src="data:image/png;base64,{data}">'
    yield f"<details><summary>The {len(rows)} rows of {name}.csv</summary>{table(rows)}</details>"


def write(
    folder: Path,
    devices: Sequence[SavedRow],
    results: Mapping[Experiment, Sequence[SavedRow]],
    regressions: Sequence[Change] | None,
) -> None:
    links = "".join(f'<a href="#{escape(one.name)}">{escape(one.name)}</a> ' for one in results)
    parts = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width">',
        f"<title>libaccel benchmarks</title><style>{STYLE}</style>",
        f"<h1>libaccel benchmarks</h1><nav>{links}</nav>",
    ]
    if devices:
        parts += ["<h2>devices</h2>", table(devices)]
    if regressions is not None:
        rows = [asdict(change) for change in regressions]
        parts += ["<h2>regressions</h2>", table(rows) if rows else "<p>None.</p>"]
    for experiment, saved in results.items():
        parts += section(experiment, saved, folder)
    (folder / "report.html").write_text("\n".join(parts) + "\n", encoding="utf-8")
    print(f"wrote {folder / 'report.html'}")
