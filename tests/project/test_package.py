"""The first program, from the .deb, from the source archive, and with libaccel as a subproject.

The last two build what git has committed. Only the subproject builds the compiler, which is most
of the work: both get the same files from git.
"""

import platform
import shutil
import subprocess
from pathlib import Path

import pytest

from product import BUILD, ROOT, need_device, run
from test_install import FIRST_PROGRAM, check_first_program, compile_with_pkg_config

QUICK = ["-Doptimization=0", "-Ddebug=false"]
MESON_PROJECT = """\
project('first', 'c')
executable('first', 'first_program.c', dependencies: dependency('accel'))
"""
WRAP = """\
[wrap-git]
url = {url}
revision = HEAD

[provide]
dependency_names = accel
"""

HAS_COMMIT = (ROOT / ".git").exists() and not subprocess.call(
    ["git", "rev-parse", "--quiet", "--verify", "HEAD"], cwd=ROOT, stdout=subprocess.DEVNULL
)
from_git = pytest.mark.skipif(not HAS_COMMIT, reason="this is not a git checkout")


@pytest.mark.skipif(platform.freedesktop_os_release()["ID"] != "debian", reason="not on Debian")
def test_the_debian_package(tmp_path: Path) -> None:
    need_device("cpu")
    package = run(ROOT / "packaging/deb.sh", BUILD, tmp_path).stdout.strip()
    depends = run("dpkg-deb", "--field", package, "Depends").stdout
    assert "clang-19" in depends and "libllvm19" in depends and "mpi" not in depends
    assert "Inst libaccel" in run("apt-get", "--simulate", "reinstall", package).stdout
    # Unpacked beside the system, which a test must not change.
    run("dpkg-deb", "--extract", package, tmp_path / "root")
    (description,) = (tmp_path / "root/usr").rglob("accel.pc")
    check_first_program(compile_with_pkg_config(tmp_path, description.parent), ["cpu"])
    assert (tmp_path / "root/usr/share/man/man1/accel.1.gz").is_file()


@from_git
def test_the_source_archive(tmp_path: Path) -> None:
    need_device("opencl")
    run("meson", "dist", "-C", BUILD, "--no-tests", "--allow-dirty", "--formats=gztar")
    (archive,) = (BUILD / "meson-dist").glob("*.tar.gz")
    run("tar", "-xf", archive, "--strip-components=1", cwd=tmp_path)
    left_out = [f"-D{part}=disabled" for part in ("compiler", "cuda", "mpi", "examples", "tests")]
    run("meson", "setup", "build", f"--prefix={tmp_path}/prefix", *QUICK, *left_out, cwd=tmp_path)
    run("meson", "install", "-C", "build", cwd=tmp_path)
    shutil.rmtree(tmp_path / "build")
    (description,) = (tmp_path / "prefix").rglob("accel.pc")
    check_first_program(compile_with_pkg_config(tmp_path, description.parent), ["opencl"])


@from_git
def test_a_meson_subproject(tmp_path: Path) -> None:
    need_device("cpu")
    shutil.copy(FIRST_PROGRAM, tmp_path)
    (tmp_path / "meson.build").write_text(MESON_PROJECT)
    (tmp_path / "subprojects").mkdir()
    (tmp_path / "subprojects/accel.wrap").write_text(WRAP.format(url=ROOT.as_uri()))
    left_out = [f"-Daccel:{part}=disabled" for part in ("cuda", "opencl", "mpi")]
    run("meson", "setup", "build", "--force-fallback-for=accel", *QUICK, *left_out, cwd=tmp_path)
    run("meson", "compile", "-C", "build", cwd=tmp_path)
    check_first_program(tmp_path / "build/first", ["cpu"])
