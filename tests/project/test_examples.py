"""The examples and their harness."""

import json
import struct
from pathlib import Path

import numpy as np
import pytest

from product import device_names, listing, need_built, need_device, report_of, run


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
        (["--span", "1e-14"], 1, "doubles cannot resolve a --span under 1.2e-12"),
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


def test_a_deep_zoom_takes_doubles_and_shows_detail(tmp_path: Path) -> None:
    need_device("cpu")
    view = ["--x", -0.743643887037151, "--y", 0.13182590420533, "--span", 2e-10]
    words = [*view, "--width", 40, "--height", 25, "--iterations", 4000]
    report = report_of("mandelbrot", *words, "--output", tmp_path / "deep.png", device="cpu")
    assert report["results"][0]["variant"] == "double"
    assert (tmp_path / "deep.png").stat().st_size > 2000  # floats would give one colour


@pytest.mark.parametrize("tile", [1, 7, 1000])
def test_devices_share_the_tiles_of_one_picture(mandelbrot: Path, tile: int) -> None:
    devices = ",".join([*device_names(), device_names()[0]])
    words = ["--quick", "--device", devices, "--tile", tile, "--output", "", "--json"]
    finished = run(mandelbrot, *words)
    last = json.loads(finished.stdout)["results"][-1]
    assert (last["device"], last["variant"], last["correct"]) == ("together", "tiles", True)
    shares = [int(line.split()[2]) for line in finished.stderr.splitlines() if " took " in line]
    assert (len(shares), sum(shares)) == (len(device_names()) + 1, -(-50 // tile))


def test_partition_deals_slices_to_every_listed_device() -> None:
    devices = ",".join(device_names() * 2)
    last = report_of("partition", "--size", 5003, "--streams", 2, device=devices)["results"][-1]
    assert (last["device"], last["model"]) == ("together", f"{2 * len(device_names())} devices")


def test_small_defaults_hold_under_quick_and_on_simulated_devices_unless_overridden() -> None:
    def sizes(*words: object) -> dict[str, float]:
        results = report_of("transpose", "--variant", "tiled", *words)["results"]
        return {result["device"]: (result["bytes"] / 32) ** 0.5 for result in results}

    assert set(sizes("--quick").values()) == {70}
    assert set(sizes("--quick", "--size", 77).values()) == {77}
    kinds = {device["name"]: device["kind"] for device in listing()["devices"]}
    for name, size in sizes().items():
        assert size == (70 if kinds[name] == "simulated" else 2048)


def test_matrix_math_prints_what_numpy_computes() -> None:
    need_device("cpu")
    lines = run(need_built("examples/matrix_math"), "--device", "cpu").stdout.splitlines()
    assert lines[:30:6] == ["A:", "B:", "A + B:", "A - B:", "A B:"]
    a, b, *results = (np.loadtxt(lines[top : top + 5]) for top in range(1, 30, 6))
    assert a.any()
    assert np.array_equal(results, [a + b, a - b, a @ b])


def test_hello_prints_a_line_for_each_thread_and_keeps_them_out_of_json() -> None:
    need_device("cpu")
    command = [need_built("examples/hello"), "--device", "cpu", "--blocks", 3, "--threads", 2]
    lines = [f"Hello from thread {t} of block {b}" for t in range(2) for b in range(3)]
    assert sorted(run(*command).stdout.splitlines()[:6]) == lines
    finished = run(*command, "--json")
    assert sorted(finished.stderr.splitlines()) == lines
    assert json.loads(finished.stdout)["results"][0]["correct"]


@pytest.mark.parametrize("words", ["--size 1", "--size 1001", "--size 1001 --group 96"])
def test_the_patterns_are_right_wherever_cuda_runs(words: str) -> None:
    need_device("cpu")
    results = report_of("patterns", *words.split())["results"]
    on_cpu = [result["variant"] for result in results if result["device"] == "cpu"]
    assert on_cpu == ["map", "gather", "scatter", "reverse", "atomic"]


def test_a_device_without_cuda_is_skipped_aloud_unless_it_was_named() -> None:
    need_device("opencl")
    hello = need_built("examples/hello")
    assert "skipping opencl:0, which has no CUDA C++" in run(hello, "--device", "all").stderr
    assert "CUDA" in run(hello, "--device", "opencl", status=1).stderr


def test_nbody_keeps_its_energy_through_the_collision() -> None:
    need_device("cpu")
    report = report_of("nbody", "--size", 200, "--steps", 1000, "--no-window", device="cpu")
    assert 0 < report["energy_drift"] < 1e-3


def test_nbody_saves_frames_that_differ(tmp_path: Path) -> None:
    need_device("cpu")
    words = ["--quick", "--no-window", "--frames", 3, "--output"]
    report_of("nbody", *words, tmp_path / "100% of the frames", device="cpu")
    frames = sorted(tmp_path.glob("*/*"))
    assert [frame.name for frame in frames] == ["00000.png", "00001.png", "00002.png"]
    assert len({frame.read_bytes() for frame in frames}) == 3
    nbody = [need_built("examples/nbody"), "--device", "cpu"]
    assert "cannot make the folder" in run(*nbody, *words, tmp_path / "a/b", status=1).stderr


def test_nbody_does_not_wait_for_a_window_that_nobody_can_see() -> None:
    need_device("cpu")
    unset = [f"--unset={name}" for name in ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER")]
    finished = run("env", *unset, need_built("examples/nbody"), "--device", "cpu", "--quick")
    assert "no window: " in finished.stderr


def test_nbody_draws_in_its_window() -> None:
    need_device("cpu")
    command = [need_built("examples/nbody"), "--device", "cpu", "--quick", "--frames", 2]
    stderr = run(*command, SDL_VIDEODRIVER="dummy").stderr
    if "no SDL2" in stderr:
        pytest.skip("this build has no SDL2")
    assert "window" not in stderr
