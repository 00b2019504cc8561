#!/usr/bin/env python3
"""Checks and times the same kernels on several runtimes. Put the one under test last."""

import argparse
import json
import statistics
import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path

from case import SETS, SIZES, Job, jobs_of
from measure import Result
from runtime import Method, Setup, compare

Table = dict[str, list[Result]]  # by kernel, a result for each runtime


def ratio(results: Sequence[Result]) -> float | None:
    """The fastest other runtime's best time over the last one's: above 1, the last one wins."""
    others = [result.best_ms for result in results[:-1] if result.best_ms]
    last = results[-1].best_ms
    return min(others) / last if others and last else None


def ratios(table: Table) -> dict[str, float]:
    return {name: value for name, results in table.items() if (value := ratio(results))}


def failures(table: Table) -> list[str]:
    """A result that no other runtime could confirm is no pass, unless the runtime ran alone."""
    return [
        name
        for name, results in table.items()
        if results[-1].status != ("ok" if len(results) > 1 else "unchecked")
    ]


def format_row(name: str, cells: Sequence[str], last: str = "", name_width: int = 20) -> str:
    return f"{name:<{name_width}}" + "".join(f"{cell:>22}" for cell in cells) + f"{last:>8}"


def format_results(name: str, results: Sequence[Result]) -> str:
    cells = [
        f"{r.best_ms:.3f} ({r.median_ms:.3f})" if r.passed else r.status.upper() for r in results
    ]
    value = ratio(results)
    return format_row(name, cells, f"{value:.2f}" if value else "-")


def format_summary(table: Table) -> str:
    summary = "no ratios"
    if values := ratios(table):
        worst = min(values, key=values.__getitem__)
        mean = statistics.geometric_mean(values.values())
        summary = f"geomean {mean:.2f}, worst {values[worst]:.2f} ({worst})"
    return f"{summary}, failed {len(failures(table))} of {len(table)}"


def print_now(line: str) -> None:
    print(line, flush=True)


def run_table(
    jobs: Sequence[Job],
    setups: Sequence[Setup],
    method: Method,
    show: Callable[[str], None] = print_now,
) -> Table:
    for number, setup in enumerate(setups, 1):
        show(f"[{number}] {setup.label}")
    show(format_row("ms: best (median)", [f"[{n + 1}]" for n in range(len(setups))], "ratio"))
    table = {}
    for job, results in compare(jobs, setups, method):
        table[job.kernel] = results
        show(format_results(job.kernel, results))
    show(format_summary(table))
    return table


def runtime_option(spec: str) -> Setup:
    setup = Setup(spec, spec)
    if setup.kind not in ("opencl", "accel") or not setup.device:
        raise argparse.ArgumentTypeError(f"'{spec}' is neither opencl:ICD nor accel:DEVICE")
    return setup


def kernels_option(text: str) -> list[str]:
    names = text.split(",")
    if unknown := set(names) - {job.kernel for job in jobs_of(SETS, "small")}:
        raise argparse.ArgumentTypeError(f"no such kernel: {', '.join(sorted(unknown))}")
    return names


def add_method_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--set", choices=SETS, action="append", help="default: each of them")
    add("--only", type=kernels_option, metavar="A,B", help="run just these kernels")
    add("--seconds", type=float, default=Method.seconds, help="timing per kernel and runtime")
    add("--timeout", type=float, default=Method.timeout, help="seconds until a kernel is hung")
    add("--build", type=Path, default=Path("build"), metavar="DIR", help="Meson's build directory")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("runtimes", nargs="+", type=runtime_option, metavar="RUNTIME",
        help="opencl:ICD (a library or an .icd file) or accel:DEVICE")  # fmt: skip
    add("--size", choices=SIZES, default="large")
    add("--json", action="store_true", help="print JSON in place of the table")
    add_method_options(parser)
    options = parser.parse_args()

    jobs = jobs_of(options.set or SETS, options.size, options.only)
    if not jobs:
        parser.error("--only names no kernel of that set")
    method = Method(options.build, options.seconds, options.timeout)
    table = run_table(
        jobs, options.runtimes, method, (lambda _: None) if options.json else print_now
    )
    if options.json:
        cases = {
            name: {"results": [asdict(result) for result in results], "ratio": ratio(results)}
            for name, results in table.items()
        }
        runtimes = [setup.spec for setup in options.runtimes]
        report = {"size": options.size, "runtimes": runtimes, "cases": cases}
        print(json.dumps({**report, "failed": failures(table)}, indent=1))
    return 1 if failures(table) else 0


if __name__ == "__main__":
    sys.exit(main())
