"""Bundles, on an installation that has no compiler, and accel cache."""

import json
import shutil
from pathlib import Path

import pytest

from product import ACCEL, BUILD, MAIN_DEVICES, ROOT, Finished, listing, need_device, run

TOOLS = ROOT / "tests/tools"
VERSION_1 = TOOLS / "version1.accel"
RESULTS = "6048\nhello 2.5\n63\n7\n4294967359\n7\n"


@pytest.fixture(scope="module")
def bare(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A folder with the library, its back ends and a program that loads bundles."""
    folder = tmp_path_factory.mktemp("bare")
    shutil.copy(BUILD / "src/core/libaccel.so.0", folder)
    (folder / "accel").mkdir()
    for backend in listing()["backends"]:
        if backend["name"] in MAIN_DEVICES:
            shutil.copy(backend["path"], folder / "accel")
    link(folder, folder / "shipped")
    return folder


def link(bare: Path, program: Path, *more: object) -> None:
    flags = [f"-I{ROOT}/include", bare / "libaccel.so.0", f"-Wl,-rpath,{bare}", "-Wall", "-Werror"]
    run("cc", TOOLS / "shipped.c", *more, *flags, "-o", program)


def load(bare: Path, bundle: Path, device: str = "cpu", status: int = 0, **more: str) -> Finished:
    need_device(device)
    return run(bare / "shipped", bundle, status=status, cwd=None, ACCEL_DEVICE=device, **more)


def check_results(bare: Path, bundle: Path, device: str) -> None:
    need_device(device)
    first = next(info for info in listing()["devices"] if info["backend"] == device)
    if device == "opencl" and "NVIDIA" in first["vendor"]:
        finished = load(bare, bundle, device, status=1)
        assert "limit of 2^31 on global ids" in finished.stderr
        assert finished.stdout == RESULTS[: RESULTS.index("4294967359")]
    else:
        assert load(bare, bundle, device).stdout == RESULTS


@pytest.fixture(scope="module")
def bundle(tmp_path_factory: pytest.TempPathFactory) -> Path:
    need_device("cpu")
    path = tmp_path_factory.mktemp("bundle") / "a b.accel"
    targets = "sse2,avx2,sm_70,sm_90,opencl"
    finished = run(ACCEL, "build", TOOLS / "shipped.cl", "--target", targets, "-o", path, "--json")
    assert json.loads(finished.stdout)["bytes"] == path.stat().st_size
    return path


def test_the_bare_installation_cannot_compile(bare: Path) -> None:
    assert "compiler is not installed" in load(bare, TOOLS / "shipped.cl", status=1).stderr


@pytest.mark.parametrize("device", MAIN_DEVICES)
def test_a_bundle_serves_overlapping_and_large_launches(
    bare: Path, bundle: Path, device: str
) -> None:
    check_results(bare, bundle, device)


@pytest.mark.parametrize("device", MAIN_DEVICES)
def test_version_1_still_opens(bare: Path, device: str) -> None:
    """If this fails, the stored format or a kernel's ABI has changed: see docs/bundles.md."""
    check_results(bare, VERSION_1, device)


def test_a_c_array_needs_no_file(bare: Path, tmp_path: Path) -> None:
    need_device("cpu")
    array, program = tmp_path / "array.c", tmp_path / "embedded"
    run(ACCEL, "build", TOOLS / "shipped.cl", "--target=sse2", "--c-array=shipped", "-o", array)
    link(bare, program, array, "-DEMBEDDED")
    assert run(program, ACCEL_DEVICE="cpu", ACCEL_CACHE_MB=0).stdout == RESULTS


def test_a_template_and_its_variable_ship(tmp_path: Path) -> None:
    need_device("cpu")
    source, path = tmp_path / "add.cu", tmp_path / "add.accel"
    source.write_text(
        "__device__ int base = 40;\n"
        "template <int N> __global__ void add(int *x) { *x = base + N; }\n"
    )
    assert "no kernel" in run(ACCEL, "build", source, "-o", path, status=1).stderr
    run(ACCEL, "build", source, "--target=sse2", "--kernel=add<2>", "-o", path)
    assert "x = [42]" in run(ACCEL, "run", path, "--device=cpu", "--items=1", "x=zeros").stdout


def test_only_a_level_that_the_processor_has_is_used(bare: Path, tmp_path: Path) -> None:
    need_device("cpu")
    path = tmp_path / "wide.accel"
    run(ACCEL, "build", TOOLS / "shipped.cl", "--target=avx2,sm_90", "-o", path)
    refusal = load(bare, path, status=1, ACCEL_CPU_LEVEL="sse2").stderr
    assert "has no code for cpu (sse2); its targets are: avx2, sm_90" in refusal


def test_damaged_foreign_and_newer_bundles_are_refused(bare: Path, tmp_path: Path) -> None:
    whole, path = VERSION_1.read_bytes(), tmp_path / "bad.accel"
    for contents, words in [
        (whole[:20], "is cut short"),
        (whole[:-1], "is cut short"),
        (whole.replace(b"\n", b"\r\n"), "is damaged"),
        (whole[:5000] + bytes([whole[5000] ^ 1]) + whole[5001:], "checksum does not match"),
        (whole[:16] + b"\2" + whole[17:], "has bundle format 2, but this libaccel reads up to 1"),
        (b"\x89PNG\r\n", "is not a libaccel program binary or bundle"),
        (b"", "is not a libaccel program binary or bundle"),
    ]:
        path.write_bytes(contents)
        assert words in load(bare, path, status=1).stderr


def test_a_build_that_fails_keeps_the_old_file(tmp_path: Path) -> None:
    need_device("cpu")
    source, path = tmp_path / "k.cu", tmp_path / "k.accel"
    source.write_text(
        '__global__ void k() { asm volatile("membar.gl;"); }\n__global__ void fine() {}\n'
    )
    path.write_text("earlier")
    for options, status, words in [
        (["--target=sse2"], 1, "for sse2: kernel 'k' cannot run there"),
        (["--target=avx"], 1, "'avx' is no target"),
        (["--target=opencl"], 1, "only OpenCL C"),
        (["--c-array=a;b"], 2, "not a name in C"),
        (["-o", str(source)], 2, "is the source"),
    ]:
        assert words in run(ACCEL, "build", source, "-o", path, *options, status=status).stderr
    assert path.read_text() == "earlier" and len(list(tmp_path.iterdir())) == 2


def test_the_cache_is_shown_and_cleared(tmp_path: Path) -> None:
    def cache(*words: str) -> dict[str, object]:
        return dict(
            json.loads(run(ACCEL, "cache", "--json", *words, XDG_CACHE_HOME=tmp_path).stdout)
        )

    need_device("cpu")
    folder = tmp_path / "accel"
    empty = {"path": str(folder), "in_use": True, "files": 0, "bytes": 0, "limit": 256 << 20}
    assert cache() == empty
    run(ACCEL, "build", "--device=cpu", TOOLS / "shipped.cl", XDG_CACHE_HOME=tmp_path)
    sizes = [file.stat().st_size for file in folder.iterdir()]
    (folder / "notes.txt").write_text("not the cache's")
    assert sizes and cache("show") == {**empty, "files": len(sizes), "bytes": sum(sizes)}
    assert cache("clear") == empty
    assert [file.name for file in folder.iterdir()] == ["notes.txt"]
    assert "ACCEL_CACHE_MB is 0" in run(ACCEL, "cache", ACCEL_CACHE_MB=0).stdout
