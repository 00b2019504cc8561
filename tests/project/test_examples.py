"""The examples and their harness."""

import json
import struct
from pathlib import Path

import pytest

from product import device_names, need_built, run


@pytest.fixture
def mandelbrot() -> Path:
    if not device_names():
        pytest.skip("there is no device")
    return need_built("examples/mandelbrot")


@pytest.mark.parametrize("group", [[], ["--group", "16x4"], ["--group", "32"]])
def test_mandelbrot_is_right_on_each_device(
    mandelbrot: Path, tmp_path: Path, group: list[str]
) -> None:
    size = ["--width", 101, "--height", 67, "--iterations", 80]
    output = run(mandelbrot, "--device", "all", "--json", *size, *group, cwd=tmp_path).stdout
    report, names = json.loads(output), device_names()
    assert [result["device"] for result in report["results"]][: 2 * len(names) : 2] == names
    assert all(result["correct"] and result["seconds"] > 0 for result in report["results"])
    picture = (tmp_path / report["picture"]).read_bytes()
    assert picture.startswith(b"\x89PNG")
    assert struct.unpack(">II", picture[16:24]) == (101, 67)
    assert len(picture) > 3000  # a blank one takes about a hundred bytes


def test_help_lists_the_examples_options_and_the_shared_ones(mandelbrot: Path) -> None:
    text = run(mandelbrot, "--help").stdout
    assert all(f"--{name} " in text for name in ("width", "iterations", "device", "repeat"))


@pytest.mark.parametrize(
    ("words", "status", "complaint"),
    [
        (["--width", "0"], 2, "--width takes a whole number from 1 to 16384, not '0'"),
        (["--width", "-5"], 2, "not '-5'"),
        (["--height", "12px"], 2, "not '12px'"),
        (["--iterations", "9" * 30], 2, "--iterations takes"),
        (["--span", "nan"], 2, "--span takes a number"),
        (["--span", "0"], 1, "--span must be positive"),
        (["--group", "4x4x4"], 2, "--group takes up to 2 sizes"),
        (["--group", "4x"], 2, "not '4x'"),
        (["--colour"], 2, "--colour"),
        (["800"], 2, "unexpected argument '800'"),
        (["--device", "abacus"], 1, "abacus"),
        (["--width", "8", "--output", "absent/out.png"], 1, "cannot write absent/out.png"),
    ],
)
def test_bad_input_is_named(
    mandelbrot: Path, tmp_path: Path, words: list[str], status: int, complaint: str
) -> None:
    assert complaint in run(mandelbrot, *words, status=status, cwd=tmp_path).stderr
    assert not any(tmp_path.iterdir())
