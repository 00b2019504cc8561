"""Checks and times one case on one driver."""

import resource
import statistics
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from case import Array, Case, Job, M, Tolerance
from driver import Driver

CHUNK = 1 << 16  # elements compared at a time
MAX_LAUNCHES = 1000


@dataclass
class Result:
    status: str  # ok, unchecked (the reference itself), wrong, error, crash or timeout
    detail: str = ""
    best_ms: float | None = None
    median_ms: float | None = None
    launches: int = 0
    added_mb: float | None = None  # resident memory that the build, buffers and launches added

    @property
    def passed(self) -> bool:
        return self.status in ("ok", "unchecked")


def count_misses(got: Array, want: Array, tolerance: Tolerance) -> int:
    misses = 0
    for start in range(0, got.size, CHUNK):
        a, b = got[start : start + CHUNK], want[start : start + CHUNK]
        close = a == b
        if not close.all() and (tolerance.relative or tolerance.absolute):
            close = np.isclose(a.astype(float), b, tolerance.relative, tolerance.absolute)
        misses += close.size - np.count_nonzero(close)
    return int(misses)


def check_outputs(driver: Driver, case: Case, reference: Path) -> Result:
    """Compares the outputs with those in `reference`, or saves them there if it is new."""
    outputs = {index: driver.fetch(case, index) for index in case.outputs}
    if not reference.exists():
        partial = reference.with_suffix(".partial")
        with partial.open("wb") as file:
            for got in outputs.values():
                np.save(file, got)
        partial.rename(reference)
        return Result("unchecked")
    with reference.open("rb") as saved:
        for index, got in outputs.items():
            misses = count_misses(got, np.load(saved), case.tolerance)
            if misses > (1 - case.tolerance.share) * got.size:
                return Result("wrong", f"argument {index}: {misses} of {got.size} elements differ")
    return Result("ok")


def resident_mb() -> float:
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return pages * resource.getpagesize() / M


def measure_once(driver: Driver, job: Job, reference: Path) -> Result:
    """Times the first launch. The memory is the most that the launch itself added."""
    case = job.make()
    driver.build(job)
    driver.bind(case)
    Path("/proc/self/clear_refs").write_text("5")  # starts the peak afresh
    before = resident_mb()
    milliseconds = driver.run(case)
    peak_kb = Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]
    result = check_outputs(driver, case, reference)
    if not result.passed:
        return result
    return Result(result.status, "", milliseconds, milliseconds, 1, int(peak_kb) / 1024 - before)


def time_launches(driver: Driver, case: Case, seconds: float) -> list[float]:
    times: list[float] = []
    deadline = time.perf_counter() + seconds
    while not times or (time.perf_counter() < deadline and len(times) < MAX_LAUNCHES):
        if case.restore:
            driver.bind(case)
        times.append(driver.run(case))
    return times[len(times) // 4 :]  # the first quarter is the warm-up


def measure(driver: Driver, job: Job, reference: Path, seconds: float) -> Result:
    case = job.make()
    before = resident_mb()
    driver.build(job)
    driver.bind(case)
    driver.run(case)
    result = check_outputs(driver, case, reference)
    if not result.passed:
        return result
    times = time_launches(driver, case, seconds)
    added = resident_mb() - before
    return Result(result.status, "", min(times), statistics.median(times), len(times), added)
