"""drivers/driver.h, from Python."""

import ctypes
import time
from pathlib import Path

import numpy as np

from case import Argument, Array, Case, Job, Local

KINDS = ("buffer", "local", "int32", "uint32", "int64", "uint64", "float32", "float64")


class DriverError(Exception):
    pass


class DriverArg(ctypes.Structure):
    _fields_ = (("kind", ctypes.c_int), ("host", ctypes.c_void_p), ("bytes", ctypes.c_size_t))


def describe(arg: Argument) -> tuple[DriverArg, Array | None]:
    """The C form of an argument, and the array that must outlive it."""
    if isinstance(arg, Local):
        return DriverArg(KINDS.index("local"), None, arg.bytes), None
    kind = "buffer" if isinstance(arg, np.ndarray) else arg.dtype.name
    data = np.ascontiguousarray(arg)
    return DriverArg(KINDS.index(kind), data.ctypes.data, data.nbytes), data


class Driver:
    def __init__(self, library: Path, device: str) -> None:
        self.lib = ctypes.CDLL(str(library))
        self.lib.driver_error.restype = ctypes.c_char_p
        self.check(self.lib.driver_open(device.encode()))

    def check(self, status: int) -> None:
        if status:
            raise DriverError(self.lib.driver_error().decode(errors="replace").strip())

    def build(self, job: Job) -> None:
        self.check(self.lib.driver_build(bytes(job.source), job.kernel.encode()))

    def bind(self, case: Case) -> None:
        described = [describe(arg) for arg in case.args]
        table = (DriverArg * len(described))(*(entry for entry, _ in described))
        self.check(self.lib.driver_bind(len(table), table))

    def run(self, case: Case) -> float:
        """Launches once and returns the milliseconds that it took."""
        triple, dims = ctypes.c_size_t * 3, len(case.items)
        padding = [1] * (3 - dims)
        items = triple(*case.items, *padding)
        group = triple(*case.group, *padding) if case.group else triple()
        start = time.perf_counter()
        status = self.lib.driver_run(items, group, dims)
        elapsed = time.perf_counter() - start
        self.check(status)
        return elapsed * 1e3

    def fetch(self, case: Case, index: int) -> Array:
        host = np.empty_like(np.asarray(case.args[index]), order="C")
        self.check(self.lib.driver_fetch(index, ctypes.c_void_p(host.ctypes.data)))
        return host.ravel()

    def close(self) -> None:
        self.lib.driver_close()
