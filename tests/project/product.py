"""Runs the programs of a finished build, as a user would."""

import functools
import json
import os
import subprocess
from pathlib import Path
from typing import Any

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BUILD_DIR", ROOT / "build")).resolve()
ACCEL = BUILD / "src/cli/accel"
MAIN_DEVICES = ["cpu", "cuda", "opencl"]
Finished = subprocess.CompletedProcess[str]


def run(*words: object, status: int = 0, cwd: Path | None = None, **variables: object) -> Finished:
    """Runs a command with these variables added, and asserts its exit status."""
    environment = {**os.environ, **{name: str(value) for name, value in variables.items()}}
    finished = subprocess.run(
        [str(word) for word in words],
        cwd=cwd,
        env=environment,
        capture_output=True,
        text=True,
        errors="surrogateescape",
        timeout=500,
    )
    assert finished.returncode == status, finished.stdout + finished.stderr
    return finished


@functools.cache
def listing(command: Path = ACCEL) -> dict[str, Any]:
    return dict(json.loads(run(command, "devices", "--json").stdout))


def device_names(command: Path = ACCEL) -> list[str]:
    """Those that an example's `--device all` means, which leaves out check."""
    return [device["name"] for device in listing(command)["devices"] if device["name"] != "check"]


def need_device(name: str) -> None:
    if not {name, f"{name}:0"} & {device["name"] for device in listing()["devices"]}:
        pytest.skip(f"there is no {name} device")


def need_built(path: str) -> Path:
    if not (BUILD / path).exists():
        pytest.skip(f"{path} is not part of this build")
    return BUILD / path


def report_of(name: str, *words: object, device: str = "all", **variables: str) -> dict[str, Any]:
    if not device_names():
        pytest.skip("there is no device")
    settings = [f"{name}={value}" for name, value in variables.items()]
    command = [need_built(f"examples/{name}"), "--device", device, "--repeat", 1, "--json"]
    report = dict(json.loads(run("env", *settings, *command, *words).stdout))
    assert report["results"]
    assert all(result["correct"] for result in report["results"])
    return report
