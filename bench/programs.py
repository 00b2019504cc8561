"""Runs the examples and their native twins, and reads their reports."""

import json
import os
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from experiment import Context, Device
from runtime import Method

GIGA = 1e9


@dataclass(frozen=True)
class Timing:
    seconds: float
    flops: float
    bytes: float

    @property
    def ms(self) -> float:
        return self.seconds * 1e3

    @property
    def unit(self) -> str:
        return "GB/s" if self.bytes else "GFLOP/s"

    @property
    def rate(self) -> float:
        return (self.bytes or self.flops) / self.seconds / GIGA


def run_program(
    context: Context, program: str, *words: object, variables: Mapping[str, str] | None = None
) -> dict[str, Timing]:
    """The right results by variant, the last of each. Anything else is a failure on record."""
    command = [str(context.method.build / program), *map(str, words), "--json"]
    environment = {**os.environ, **context.ours.environment, **(variables or {})}
    run = subprocess.run(
        command, env=environment, capture_output=True, text=True, errors="replace", check=False
    )
    if run.returncode:
        print(f"{' '.join(command)}: {run.stderr.strip() or 'a result is wrong'}")
        context.failures.append(program)
    results: list[dict[str, Any]] = json.loads(run.stdout or "{}").get("results", [])
    return {
        result["variant"]: Timing(result["seconds"], result["flops"], result["bytes"])
        for result in results
        if result["correct"] and result["seconds"] > 0
    }


def run_example(context: Context, name: str, device: Device, *words: object) -> dict[str, Timing]:
    return run_program(context, f"examples/{name}", "--device", device["name"], *words)


def repeat(context: Context, usual: int) -> tuple[str, int]:
    """The option for so many runs, scaled by --seconds."""
    return "--repeat", max(1, round(usual * context.method.seconds / Method.seconds))


def sizes_for(context: Context, device: Device, cpu: range, gpu: range) -> list[int]:
    """From exponents of 2: all of them, or the first for --size small, or else the last."""
    exponents = cpu if device["kind"] == "cpu" else gpu
    if context.sizes_given:
        return sorted({1 << exponents[0 if size == "small" else -1] for size in context.sizes})
    return [1 << exponent for exponent in exponents]
