"""accel run."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
import pytest

from product import ACCEL, MAIN_DEVICES, Finished, need_device, run

SOURCES = {
    "scale.cl": "kernel void scale(global T *x, T a) { x[get_global_id(0)] *= a; }",
    "reverse.cu": """
        extern __shared__ int tile[];
        __global__ void reverse(const int *in, int *out) {
            tile[threadIdx.x] = in[blockIdx.x * blockDim.x + threadIdx.x];
            __syncthreads();
            out[blockIdx.x * blockDim.x + threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
        }""",
    "kinds.cl": """
        typedef struct { int a, b; } pair;
        kernel void kinds(global float4 *out, float4 v, pair p, local int *t, global int *none) {
            t[get_local_id(0)] = p.b;
            out[get_global_id(0)] = v * t[get_local_id(0)] + (none ? 100 : 0);
        }""",
    # The devices' compilers differ in this macro.
    "apart.cl": """
        kernel void apart(global float *x) {
        #ifndef __IMAGE_SUPPORT__
            if (get_global_id(0) == 2 && get_global_id(1) == 1) x[6] *= 1.00001f;
        #endif
        }""",
}
Array = npt.NDArray[Any]


@pytest.fixture(autouse=True)
def sources(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    need_device("cpu")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ACCEL_DEVICE", "cpu")
    for name, text in SOURCES.items():
        Path(name).write_text(text)


def accel_run(line: str, status: int = 0) -> Finished:
    return run(ACCEL, "run", *line.split(), status=status)


def through(values: Array, kernel_type: str, status: int = 0) -> Finished:
    np.save("x.npy", values)
    return accel_run(f"scale.cl -DT={kernel_type} --items 1 x=x.npy a=1 --save x=out.npy", status)


@pytest.mark.parametrize("device", MAIN_DEVICES)
def test_a_file_goes_in_and_comes_out(device: str) -> None:
    need_device(device)
    values = np.linspace(-1, 1, 1001, dtype=np.float32)
    np.save("x.npy", values)
    line = f"scale.cl -DT=float --device {device} --items 1001 x=x.npy a=3 --save x=out.npy"
    assert f"scale on {device}" in accel_run(line).stdout
    report = json.loads(accel_run(f"{line} --repeat 3 --json --compare cpu").stdout)
    assert report["launches"] == 3 and report["seconds"] > 0
    assert report["compare"]["differences"] == []
    saved = np.load("out.npy")
    assert saved.dtype == np.float32 and np.array_equal(saved, values * 3)


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_cuda_source_takes_a_grid(device: str) -> None:
    need_device(device)
    accel_run(
        f"reverse.cu --device {device} --groups 3 --group 32 --shared-bytes 32*4"
        " in=range out=zeros --save out=out.npy"
    )
    assert np.array_equal(np.load("out.npy"), np.arange(96).reshape(3, 32)[:, ::-1].ravel())


def test_vectors_structs_local_memory_and_null() -> None:
    np.save("p.npy", np.array([5, 2], np.int32))
    accel_run(
        "kinds.cl --items 4 --group 2 out=zeros v=1,2,-3,0.5 p=p.npy t=local none=null"
        " --save out=out.npy"
    )
    assert np.load("out.npy").tolist() == [[2, 4, -6, 1]] * 4


CUBE = np.arange(-12, 12).reshape(2, 3, 4)


@pytest.mark.parametrize(
    ("values", "kernel_type", "saved_type"),
    [
        (CUBE.astype(">f4"), "float", "f4"),
        (np.asfortranarray(CUBE.astype(">i2")), "float", "f4"),
        (CUBE / 4, "float", "f4"),
        (CUBE.astype("f8"), "char", "i1"),
        (CUBE > 0, "uint", "u4"),
        (np.array([np.nan, np.inf, -0.0, 6e-8, 65504], "f2"), "double", "f8"),
        (np.array([2**63 - 1], "u8"), "long", "i8"),
        (np.array(7), "short", "i2"),
    ],
)
def test_other_types_and_orders_convert_exactly(
    values: Array, kernel_type: str, saved_type: str
) -> None:
    through(values, kernel_type)
    saved = np.load("out.npy")
    assert saved.shape == values.shape and saved.dtype == saved_type
    assert saved.tobytes() == values.astype(saved_type).tobytes()


def test_complex_numbers_become_pairs() -> None:
    values = np.asfortranarray(CUBE + 1j * (CUBE + 1)).astype(">c16")
    through(values, "float")
    assert np.array_equal(np.load("out.npy"), np.stack([CUBE, CUBE + 1], axis=-1))


@pytest.mark.parametrize(
    ("values", "kernel_type", "words"),
    [
        (np.array([1, 0.1]), "float", "holds float64, but 'x' is float*, and element 1 (0.1"),
        (np.array([2**53 + 1]), "double", "element 0 (9007199254740993)"),
        (np.array([0, 0, -1]), "uint", "astype('uint32')"),
        (np.array([np.nan]), "int", "element 0 (nan)"),
        (np.array(["a"]), "int", "strings of type '<U1'"),
        (np.array([None]), "int", "Python objects"),
        (np.zeros(1, "i4,f4"), "int", "holds records"),
    ],
)
def test_what_would_change_is_refused(values: Array, kernel_type: str, words: str) -> None:
    Path("out.npy").write_text("earlier")
    assert words in through(values, kernel_type, status=1).stderr
    assert [path.read_text() for path in Path().glob("out.npy*")] == ["earlier"]


def test_each_version_is_read_and_damage_is_named() -> None:
    line = "scale.cl -DT=int --items 4 x=x.npy a=2"
    for version in [(1, 0), (2, 0), (3, 0)]:
        with open("x.npy", "wb") as file:
            np.lib.format.write_array(file, np.arange(4), version)  # type: ignore[no-untyped-call]
        assert "x = [0, 2, 4, 6]" in accel_run(line).stdout
    whole = Path("x.npy").read_bytes()
    for damaged, words in [
        (whole[:-1], "cut short"),
        (whole + b"\n", "has more than"),
        (whole.replace(b"(4,), }" + b" " * 12, b"(4000000000000,), }"), "cut short"),
        (whole.replace(b"\x03", b"\x04", 1), "version 4"),
        (b"PK\x03\x04", "numpy.savez"),
        (b"1,2,3,4\n", "not a NumPy"),
    ]:
        Path("x.npy").write_bytes(damaged)
        assert words in accel_run(line, status=1).stderr


def test_random_buffers_follow_the_seed() -> None:
    def drawn(kernel_type: str, seed: int) -> Array:
        accel_run(
            f"scale.cl -DT={kernel_type} --items 1 x=random:30x20 a=1 --seed {seed} --save x=o.npy"
        )
        return np.asarray(np.load("o.npy"))

    reals = drawn("float", 1)
    assert reals.shape == (30, 20) and 0 <= reals.min() < 0.02 and 0.98 < reals.max() < 1
    assert np.array_equal(reals, drawn("float", 1)) and not np.array_equal(reals, drawn("float", 2))
    assert 580 < drawn("int", 1).max() < 600
    assert 120 < drawn("char", 1).max() <= 127


def test_compare_shows_where_devices_differ() -> None:
    need_device("opencl")
    line = "apart.cl --items 4x2 x=range --compare opencl"
    shown = accel_run(line, status=1).stdout
    assert "'x' differs in 1 of 8 elements" in shown
    assert "x[1, 2] is 6.00006008 on cpu and 6 on opencl:0" in shown
    (found,) = json.loads(accel_run(f"{line} --json", status=1).stdout)["compare"]["differences"]
    assert found["first"][0]["index"] == 6 and found["largest"] == pytest.approx(1e-5, rel=0.01)
    assert "agree" in accel_run(f"{line} --tolerance 2e-5").stdout


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("--items 4 x=zeros", 2, "no value is given for 'a' in scale(char* x, char a)"),
        ("--items 4 x=zeros a=1 b=2", 2, "no parameter is named 'b'"),
        ("--items 4 x=zeros a=1 a=2", 2, "given twice"),
        ("--items 4 x=zeros a=1.5", 2, "cannot hold 1.5"),
        ("--items 4 x=zeros a=128", 2, "cannot hold 128"),
        ("--items 4 x=zeros a=1,5", 2, "not a number"),
        ("--items 400 x=range a=1", 2, "cannot count to 399"),
        ("--items -4 x=zeros a=1", 2, "not a size"),
        ("x=zeros a=1", 2, "--items"),
        ("--items 4 x=zeros a=1 --save a=o.npy", 2, "no buffer named 'a'"),
        ("--items 4 x=zeros a=1 --save x=absent/o.npy", 1, "cannot write 'absent/o.npy'"),
        ("--items 4 x=absent.npy a=1", 1, "cannot read 'absent.npy'"),
        ("--items 4 x=zeros:99999999999x99999999999 a=1", 1, "too large"),
        ("--items 4 x=null a=2", 1, "the kernel crashed"),
    ],
)
def test_mistakes_are_named(line: str, status: int, words: str) -> None:
    finished = accel_run(f"scale.cl -DT=char {line}", status)
    assert words in finished.stderr
    assert not finished.stdout
