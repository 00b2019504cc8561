"""What a benchmark case is, and small tools for writing one.

A set is a folder under sets/. Its cases.py defines CASES, a list of functions from a Size to a
Case. Each function has the name of its kernel, whose source is kernels/NAME.cl in that folder.
"""

import importlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

K, M = 1 << 10, 1 << 20
SIZES = ("small", "large", "gpu")
SETS = ("yardstick", "untuned")
T = TypeVar("T")


@dataclass(frozen=True)
class Local:
    """An argument that is so many bytes of local memory."""

    bytes: int


Array: TypeAlias = NDArray[Any]
Shape: TypeAlias = int | tuple[int, ...]
Argument: TypeAlias = Array | np.generic | Local
Arguments: TypeAlias = list[Argument]


@dataclass(frozen=True)
class Tolerance:
    """At least `share` of the elements lie within `absolute + relative * |expected|`."""

    relative: float = 0.0
    absolute: float = 0.0
    share: float = 1.0


EXACT = Tolerance()
SINGLE = Tolerance(relative=1e-4, absolute=1e-5)
DOUBLE = Tolerance(relative=1e-12, absolute=1e-13)


@dataclass(frozen=True)
class Case:
    items: Sequence[int]
    group: Sequence[int] | None  # None: the runtime picks
    args: Arguments
    outputs: Sequence[int]  # positions in args
    tolerance: Tolerance = EXACT
    restore: bool = False  # a launch changes the cost of the next, so upload again each time


class Size:
    """One of SIZES, with the seeded generator that a case draws its data from."""

    def __init__(self, name: str, scale: int = 1) -> None:
        self.name = name
        self.scale = scale
        self.counted = False
        self.rng = np.random.default_rng(1)

    def pick(self, small: T, large: T, gpu: T) -> T:
        return (small, large, gpu)[SIZES.index(self.name)]

    def count(self, small: int, large: int, gpu: int) -> int:
        """A number that the case's work and memory are proportional to, so it can be scaled."""
        self.counted = True
        return self.pick(small, large, gpu) * self.scale

    def floats(self, shape: Shape, low: float = 0, high: float = 1) -> Array:
        values = self.rng.random(shape, dtype=np.float32)
        values *= np.float32(high - low)
        values += np.float32(low)
        return values

    def doubles(self, shape: Shape) -> Array:
        return self.rng.random(shape)

    def ints(self, shape: Shape, low: int, high: int, dtype: type = np.int32) -> Array:
        values: Array = self.rng.integers(low, high, shape, dtype=dtype)
        return values

    def bits(self, shape: Shape, dtype: type) -> Array:
        """Uniform values over the whole range of an unsigned type."""
        return self.ints(shape, 0, np.iinfo(dtype).max + 1, dtype)


@dataclass(frozen=True)
class Job:
    """Names one case at one size. Each runtime's process makes the data for itself."""

    set: str
    kernel: str
    size: str
    scale: int = 1
    suffix: str = ".cl"  # ".cu" for the kernel's CUDA twin

    @property
    def source(self) -> Path:
        folder = Path(__file__).resolve().parent / "sets" / self.set / "kernels"
        return folder / f"{self.kernel}{self.suffix}"

    def make(self) -> Case:
        return cases_of(self.set)[self.kernel](Size(self.size, self.scale))


def cases_of(set_name: str) -> dict[str, Callable[[Size], Case]]:
    return {make.__name__: make for make in importlib.import_module(f"sets.{set_name}.cases").CASES}


def jobs_of(sets: Sequence[str], size: str, only: Sequence[str] | None = None) -> list[Job]:
    """The cases of those sets, or those of them that `only` names."""
    every = [Job(name, kernel, size) for name in sets for kernel in cases_of(name)]
    return [job for job in every if only is None or job.kernel in only]


def is_scalable(job: Job) -> bool:
    """Whether the case takes its size from Size.count()."""
    size = Size("small")
    cases_of(job.set)[job.kernel](size)
    return size.counted


def starts(lengths: Array) -> Array:
    """Where each run of the given lengths begins, and where the last one ends."""
    return np.concatenate(([0], np.cumsum(lengths))).astype(np.int32)
