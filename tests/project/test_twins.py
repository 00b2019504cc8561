"""The native twins are right, and the experiments on the examples measure what they promise."""

import ctypes
import json
import sys
from pathlib import Path

import pytest

import tables
from product import BUILD, ROOT, need_built, need_device, run

CASES = [
    ("stream", 1001, "copy scale add triad"),
    ("dgemm", 37, "naive tiled"),
    ("transpose", 45, "naive tiled"),
    ("stencil", 45, "star three-point"),
    ("spmv", 3, "rows"),
    ("partition", 1001, "pageable one-stream streams"),
    ("mandelbrot", 21, "float pageable"),
]


@pytest.mark.parametrize("api", ["cuda", "opencl"])
@pytest.mark.parametrize(("example", "size", "variants"), CASES, ids=[case[0] for case in CASES])
def test_each_twin_is_right(api: str, example: str, size: int, variants: str) -> None:
    need_device(api)
    twin = need_built(f"bench/twins/twin_{api}")
    report = json.loads(run(twin, "--example", example, "--size", size, "--json").stdout)
    assert [result["variant"] for result in report["results"]] == variants.split()
    assert all(result["correct"] for result in report["results"])


@pytest.mark.parametrize("example", [case[0] for case in CASES])
def test_nvrtc_compiles_each_kernel_file_which_needs_no_gpu(example: str) -> None:
    libraries = run("ldd", need_built("bench/twins/twin_cuda")).stdout.split()
    nvrtc = ctypes.CDLL(next(word for word in libraries if "/libnvrtc" in word))
    source = (ROOT / "bench/twins/opencl_c.cuh").read_bytes()
    source += (ROOT / f"examples/{example}.cl").read_bytes().replace(b"global ", b"")
    program = ctypes.c_void_p()
    assert nvrtc.nvrtcCreateProgram(ctypes.byref(program), source, None, 0, None, None) == 0
    assert nvrtc.nvrtcCompileProgram(program, 1, (ctypes.c_char_p * 1)(b"-default-device")) == 0


@pytest.mark.parametrize(
    ("words", "status", "complaint"),
    [
        (["--example", "scan"], 2, "there is no twin of 'scan'"),
        (["--example", "spmv", "--size", "14"], 2, "spmv takes a --size of at most 13"),
        (["--model", "abacus"], 1, "OpenCL has no device 'abacus'"),
    ],
)
def test_bad_input_is_named(words: list[str], status: int, complaint: str) -> None:
    need_device("opencl")
    assert complaint in run(need_built("bench/twins/twin_opencl"), *words, status=status).stderr


def test_the_experiments_on_the_examples_cover_cpu_and_opencl(tmp_path: Path) -> None:
    need_device("cpu")
    need_device("opencl")
    need_built("bench/twins/twin_opencl")
    experiments = ["twins", "streams", "nbody", "roofline"]
    words = ["--device", "cpu", "--example", "stream", "--size", "small", "--seconds", 0]
    suite = [sys.executable, ROOT / "bench/suite.py", "--build", BUILD, "--out", tmp_path]
    run(*suite, *experiments, *words, "--no-plots")

    devices = {row["name"] for row in tables.load(tmp_path / "devices.csv")}
    measured = {(row["experiment"], row["device"]) for row in tables.load(tmp_path / "results.csv")}
    assert measured == {(experiment, device) for experiment in experiments for device in devices}
    for row in tables.load(tmp_path / "twins.csv"):
        if row["backend"] == "opencl":
            ratio = float(row["native_ms"]) / float(row["best_ms"])
            assert float(row["ratio"]) == pytest.approx(ratio)

    pytest.importorskip("matplotlib")
    run(*suite, "--plots-only")
    assert (tmp_path / "report.html").read_text().count("<img ") == len(experiments)
