"""The first program, built against an installed tree that was then moved."""

import json
import shlex
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

from product import BUILD, ROOT, device_names, listing, need_built, need_device, run
from ranks import ONE_MACHINE

FIRST_PROGRAM = ROOT / "examples/first_program.c"
CMAKE_PROJECT = """\
cmake_minimum_required(VERSION 3.16)
project(first C)
find_package(accel ${WANTED} REQUIRED)
add_executable(first first_program.c)
target_link_libraries(first PRIVATE accel::accel)
"""


@dataclass
class Tree:
    prefix: Path
    libdir: Path
    command: Path


@pytest.fixture(scope="module")
def tree(tmp_path_factory: pytest.TempPathFactory) -> Tree:
    described = json.loads((BUILD / "meson-info/intro-buildoptions.json").read_text())
    options = {option["name"]: option["value"] for option in described}
    scratch = tmp_path_factory.mktemp("install")
    run("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", scratch / "staged")
    prefix = Path(f"{scratch}/staged{options['prefix']}").rename(scratch / "moved tree")
    return Tree(prefix, prefix / options["libdir"], prefix / options["bindir"] / "accel")


def check_first_program(program: Path, devices: list[str]) -> None:
    if not devices:
        pytest.skip("there is no device")
    for device in devices:
        # A cache of its own, so that the moved compiler has to work.
        cache = program.parent / "cache"
        finished = run(program, cwd=program.parent, ACCEL_DEVICE=device, XDG_CACHE_HOME=cache)
        assert finished.stdout == "y[100002] = 200004\n"


def compile_with_pkg_config(folder: Path, search: Path) -> Path:
    flags = run("pkg-config", "--cflags", "--libs", "accel", PKG_CONFIG_PATH=search).stdout
    run("cc", "-Wall", "-Wextra", "-Werror", FIRST_PROGRAM, *shlex.split(flags), cwd=folder)
    return folder / "a.out"


def test_the_command_finds_the_back_ends_beside_it(tree: Tree) -> None:
    backends = listing(tree.command)["backends"]
    assert backends
    assert all(Path(backend["path"]).resolve().is_relative_to(tree.prefix) for backend in backends)


def test_nothing_installed_points_back_at_the_build(tree: Tree) -> None:
    for file in tree.prefix.rglob("*"):
        assert file.resolve().is_relative_to(tree.prefix)
        if file.is_file() and file.read_bytes().startswith(b"\x7fELF"):
            assert str(BUILD) not in run("readelf", "--dynamic", file).stdout


def test_pkg_config(tree: Tree, tmp_path: Path) -> None:
    program = compile_with_pkg_config(tmp_path, tree.libdir / "pkgconfig")
    assert str(tree.prefix) in run("ldd", program).stdout
    check_first_program(program, device_names(tree.command))


def test_pkg_config_without_installing(tmp_path: Path) -> None:
    program = compile_with_pkg_config(tmp_path, BUILD / "meson-uninstalled")
    check_first_program(program, device_names()[:1])


def test_cmake(tree: Tree, tmp_path: Path) -> None:
    if not shutil.which("cmake"):
        pytest.skip("CMake is not installed")
    shutil.copy(FIRST_PROGRAM, tmp_path)
    (tmp_path / "CMakeLists.txt").write_text(CMAKE_PROJECT)
    configure = ["cmake", "-S", tmp_path, "-B", tmp_path, f"-DCMAKE_PREFIX_PATH={tree.prefix}"]
    assert "compatible" in run(*configure, "-DWANTED=99", status=1).stderr
    run(*configure, "-DWANTED=0.1")
    run("cmake", "--build", tmp_path)
    assert str(tree.prefix) in run("ldd", tmp_path / "first").stdout
    check_first_program(tmp_path / "first", device_names(tree.command)[:1])


def test_the_moved_tree_serves_and_has_a_package_for_mpi(tree: Tree, tmp_path: Path) -> None:
    need_built("src/backend_mpi/backend_mpi.so")
    need_device("cpu")
    package = ["pkg-config", "--cflags", "--libs", "accel-mpi"]
    flags = shlex.split(run(*package, PKG_CONFIG_PATH=tree.libdir / "pkgconfig").stdout)
    source, program = tmp_path / "own.c", tmp_path / "own"
    source.write_text("#include <accel_mpi.h>\nint main(void) { accel_mpi_disconnect(); }\n")
    run("cc", source, "-o", program, *flags)
    run(program)
    ranks = ["-n", 1, tree.command, "devices", ":", "-n", 1, tree.command, "serve"]
    job = run(
        "mpirun", "--oversubscribe", "--timeout", 100, *ranks, status=0, cwd=None, **ONE_MACHINE
    )
    assert "rank1/cpu" in job.stdout
