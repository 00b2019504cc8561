"""The examples that solve one problem in several ways. Each checks itself against the host."""

import json
from pathlib import Path

import numpy as np
import pytest

from product import ROOT, device_names, listing, need_built, need_device, report_of, run

# Sizes that fill whole tiles and leave part of one, and the least there is.
CASES = [
    ("stream", ["--size 1", "--size 10007 --group 64"], "copy scale add triad"),
    ("transpose", ["--size 1", "--size 77"], "naive tiled"),
    ("reduce", ["--size 1", "--size 20011"], "global atomic local tuned"),
    ("scan", ["--size 1", "--size 20011"], "global local"),
    ("histogram", ["--size 1", "--size 100003", "--size 40001 --values 1"], "global local tuned"),
    ("dgemm", ["--size 1", "--size 275"], "naive tiled"),
    ("atax", ["--rows 1 --columns 1", "--rows 301 --columns 127"], "plain fused"),
    ("bicg", ["--rows 1 --columns 1", "--rows 13 --columns 8201"], "plain fused"),
    ("stencil", ["--size 1", "--size 5", "--size 77 --group 16x4"], "star three-point"),
    ("matrix_math", ["--size 1", "--size 37 --group 8x8"], "add subtract multiply"),
    ("peak", ["--size 33 --steps 100"], "float"),
    (
        "partition",
        ["--size 1", "--size 10007 --slices 7 --streams 3"],
        "pageable one-stream streams",
    ),
    ("nbody", ["--size 1 --no-window", "--size 131 --no-window"], "naive tiled leapfrog"),
    ("spmv", ["--level 1", "--level 5"], "rows blocks"),
]


@pytest.mark.parametrize(("name", "sizes", "variants"), CASES, ids=[case[0] for case in CASES])
def test_each_variant_is_right_on_each_device(name: str, sizes: list[str], variants: str) -> None:
    for size in sizes:
        ran = {(r["device"], r["variant"]) for r in report_of(name, *size.split())["results"]}
        assert ran >= {(device, v) for device in device_names() for v in variants.split()}


@pytest.mark.parametrize(
    ("name", "variant", "size"),
    [
        ("scan", "single-pass", 1),
        ("scan", "single-pass", 300_007),
        ("scan", "local", 4_200_001),  # three levels
        ("dgemm", "tensor", 34),
        ("dgemm", "tensor", 131),
    ],
)
def test_what_is_meant_for_a_gpu_is_right_on_the_cpu_too(
    name: str, variant: str, size: int
) -> None:
    need_device("cpu")
    words = ["--variant", variant, "--size", size]
    report = report_of(name, *words, device="cpu", ACCEL_CPU_PATH="reference")
    assert [result["variant"] for result in report["results"]] == [variant]


@pytest.mark.parametrize("level", ["sse2", "avx2"])
def test_packed_dgemm_is_right_with_narrower_vectors(level: str) -> None:
    need_device("cpu")
    if not {"avx2", "avx512"} & {device["architecture"] for device in listing()["devices"]}:
        pytest.skip("the processor lacks AVX2")
    report_of("dgemm", "--variant", "packed", "--size", 275, device="cpu", ACCEL_CPU_LEVEL=level)


def test_spmv_sums_a_file_with_empty_short_and_long_rows(tmp_path: Path) -> None:
    random = np.random.default_rng(1)
    dense = np.zeros((700, 3001))
    lengths = [3001, 0, 1537, 1536, 500, 400, 600, 900, *random.integers(0, 4, 400), 2500]
    for row, length in enumerate(lengths):
        dense[row, random.choice(3001, length, replace=False)] = random.normal(size=length)
    lines = [f"{i + 1} {j + 1} {float(dense[i, j])!r}" for j, i in np.argwhere(dense.T)]
    header = ["%%MatrixMarket matrix coordinate real general", f"700 3001 {len(lines)}"]
    path = tmp_path / "a matrix.mtx"
    path.write_text("\n".join(header + lines))
    y = dense @ (1 + np.arange(3001) % 7)
    report = report_of("spmv", "--matrix", path)
    assert report["sum_y"] == pytest.approx(y.sum(), rel=1e-12)
    assert report["norm2_y"] == pytest.approx(np.linalg.norm(y), rel=1e-12)


@pytest.mark.parametrize("size", ["0 0 0", "3 0 0", "3 2 0"])
def test_spmv_takes_an_empty_matrix(tmp_path: Path, size: str) -> None:
    path = tmp_path / "empty.mtx"
    path.write_text(f"%%MatrixMarket matrix coordinate real general\n{size}\n")
    assert report_of("spmv", "--matrix", path)["norm2_y"] == 0


@pytest.mark.parametrize(
    ("words", "status", "complaint"),
    [
        (["--variant", "rows,fast"], 2, "--variant takes some of rows,blocks, not 'fast'"),
        (["--matrix", "absent.mtx"], 1, "cannot open absent.mtx"),
        (["--matrix", "."], 1, "line 1: cannot read: Is a directory"),
        (["--matrix", __file__], 1, "line 1: a Matrix Market file starts with"),
        (["--level", "2", "--library", "./absent.so"], 1, "cannot use --library: ./absent.so"),
    ],
)
def test_bad_input_is_named(words: list[str], status: int, complaint: str) -> None:
    need_device("cpu")
    spmv = need_built("examples/spmv")
    assert complaint in run(spmv, "--device", "cpu", *words, status=status).stderr


def test_a_librarys_routine_is_timed_and_checked() -> None:
    need_device("cpu")
    words = ["--size", 99, "--variant", "naive", "--library", need_built("bench/libraries/cpu.so")]
    results = report_of("dgemm", *words, device="cpu")["results"]
    assert [result["variant"] for result in results] == ["naive", "OpenBLAS"]


@pytest.mark.parametrize("name", ["reduce", "transpose", "dgemm", "spmv"])
def test_a_routine_that_does_nothing_is_found_wrong(tmp_path: Path, name: str) -> None:
    need_device("cpu")
    (tmp_path / "idle.c").write_text(
        '#include "harness/library.h"\n'
        "static void idle(const struct library_call *call) {}\n"
        f'const struct library_routine routines[] = {{{{"{name}", "idle", idle}}, {{0}}}};\n'
        'const struct library library = {"cpu", routines};\n'
    )
    run("cc", "-shared", "-fPIC", "-I", ROOT / "examples", "idle.c", "-o", "idle.so", cwd=tmp_path)
    words = ["--level" if name == "spmv" else "--size", 3, "--library", tmp_path / "idle.so"]
    output = run(need_built(f"examples/{name}"), "--device", "cpu", "--json", *words, status=1)
    results = json.loads(output.stdout)["results"]
    assert [result["variant"] for result in results if not result["correct"]] == ["idle"]
