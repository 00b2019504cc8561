"""A runtime under test, in a process of its own, so that a crash or a hang costs one cell."""

import contextlib
import multiprocessing
import os
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path

from case import Job
from driver import Driver, DriverError
from measure import Result, measure, measure_once


@dataclass(frozen=True)
class Setup:
    """Which runtime, and under what conditions."""

    spec: str  # accel:DEVICE, or opencl:ICD with a library or an .icd file
    label: str
    environment: Mapping[str, str] = field(default_factory=dict)
    cpus: frozenset[int] | None = None
    suffix: str = ".cl"  # of the sources that it is given

    @property
    def kind(self) -> str:
        return self.spec.partition(":")[0]

    @property
    def device(self) -> str:
        return self.spec.partition(":")[2]


@dataclass(frozen=True)
class Method:
    build: Path  # the Meson build directory, which holds the drivers
    seconds: float = 0.3  # of timing, for each case and runtime
    timeout: float = 120
    once: bool = False  # one launch in all, for a runtime that is too slow for more


def icd_library(icd: str) -> str:
    return Path(icd).read_text().strip() if icd.endswith(".icd") else icd


def vendors_folder(icd: str, folder: Path) -> str:
    """A value for OCL_ICD_VENDORS: every loader accepts a folder, and only some a single file."""
    (folder / "runtime.icd").write_text(icd_library(icd) + "\n")
    return f"{folder}/"


def wait_for_children(seconds: float = 5) -> None:
    """A compiler still at work in the background would slow the runtime that is timed next."""
    deadline = time.monotonic() + seconds
    with contextlib.suppress(ChildProcessError):  # there are none left
        while time.monotonic() < deadline:
            os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
            time.sleep(0.01)


def serve(pipe: Connection, setup: Setup, method: Method) -> None:
    """The body of a runtime's process: measures the jobs that it is sent, until None."""
    os.dup2(2, 1)  # whatever the runtime prints stays out of the report
    os.environ.update(setup.environment)
    if setup.cpus:
        os.sched_setaffinity(0, setup.cpus)
    library = method.build.resolve() / "bench" / f"driver_{setup.kind}.so"
    driver = None
    for job, reference in iter(pipe.recv, None):
        try:
            if driver is None:
                with tempfile.TemporaryDirectory() as folder:
                    device = setup.device
                    if setup.kind == "opencl":
                        device = vendors_folder(device, Path(folder))
                    driver = Driver(library, device)
            own_job = replace(job, suffix=setup.suffix)
            if method.once:
                result = measure_once(driver, own_job, reference)
            else:
                result = measure(driver, own_job, reference, method.seconds)
        except (DriverError, OSError) as error:
            result = Result("error", str(error))
        if method.seconds:
            wait_for_children()
        pipe.send(result)
    if driver:
        driver.close()


class Runtime:
    """The process starts on first use, and again after a failure."""

    def __init__(self, setup: Setup, method: Method) -> None:
        self.setup, self.method = setup, method
        self.process: BaseProcess | None = None

    def start(self) -> BaseProcess:
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # keeps numpy off the measured cores
        os.environ.pop("OCL_ICD_FILENAMES", None)  # it would add platforms to the chosen one
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        process = context.Process(target=serve, args=(theirs, self.setup, self.method), daemon=True)
        process.start()
        theirs.close()
        return process

    def measure(self, job: Job, reference: Path) -> Result:
        self.process = self.process or self.start()
        result = Result("timeout", f"after {self.method.timeout} s")
        try:
            self.pipe.send((job, reference))
            if self.pipe.poll(self.method.timeout):
                result = self.pipe.recv()
        except (EOFError, OSError):
            self.process.join(2)
            result = Result("crash", f"exit code {self.process.exitcode}")
        if not result.passed:
            self.stop()
        return result

    def stop(self) -> None:
        if self.process is None:
            return
        with contextlib.suppress(OSError):  # it may have died already
            self.pipe.send(None)
        self.process.join(2)
        self.process.kill()
        self.process.join()
        self.process = None


def compare(
    jobs: Sequence[Job], setups: Sequence[Setup], method: Method
) -> Iterator[tuple[Job, list[Result]]]:
    """Runs each job on each runtime in turn. The first outputs are what the rest must match."""
    runtimes = [Runtime(setup, method) for setup in setups]
    with tempfile.TemporaryDirectory(prefix="accel-bench-") as scratch:
        reference = Path(scratch) / "reference"
        try:
            for job in jobs:
                results = [runtime.measure(job, reference) for runtime in runtimes]
                reference.unlink(missing_ok=True)
                for setup, result in zip(setups, results, strict=True):
                    if not result.passed:
                        where = f"{job.kernel} on {setup.label}"
                        print(f"{where}: {result.status}: {result.detail}", file=sys.stderr)
                yield job, results
        finally:
            for runtime in runtimes:
                runtime.stop()
