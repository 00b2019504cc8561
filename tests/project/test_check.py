"""The check device is silent on the examples and the benchmark kernels, which are correct."""

import json
import sys
from pathlib import Path

import pytest

from product import BUILD, ROOT, need_built, need_device, run

# Those on the harness, which gives a simulated device small sizes.
EXAMPLES = sorted(
    source.stem for source in (ROOT / "examples").glob("*.c") if "harness/" in source.read_text()
)
# A variant that is meant for another kind of device runs only when it is named.
NAMED_VARIANTS = [
    "scan --variant single-pass --size 20011",
    "dgemm --variant tensor --size 18",
    "dgemm --variant packed",
]


@pytest.mark.parametrize("command", EXAMPLES + NAMED_VARIANTS)
def test_each_example_is_right_and_only_the_racy_pattern_is_reported(
    command: str, tmp_path: Path
) -> None:
    need_device("check")
    name, *words = command.split()
    finished = run(need_built(f"examples/{name}"), "--device", "check", *words, cwd=tmp_path)
    output = finished.stdout + finished.stderr
    assert " right " in output
    assert output.count("failed its check") == output.count("data race") == (name == "patterns")


def test_the_yardstick_is_clean_and_agrees_with_the_cpu() -> None:
    need_device("check")
    need_built("bench/driver_accel.so")
    options = ["--build", BUILD, "--set", "yardstick", "--size", "small", "--seconds", 0, "--json"]
    command = [sys.executable, ROOT / "bench/yardstick.py", *options, "accel:cpu", "accel:check"]
    cases = json.loads(run(*command).stdout)["cases"]
    assert [case["results"][-1]["status"] for case in cases.values()] == ["ok"] * 24
