"""The accel command."""

import json
import subprocess
from pathlib import Path

import pytest

from product import ACCEL, BUILD, listing, need_device, run

GATHER = """\
kernel void pick(global const float *table, global const int *index, global float *out)
{
    size_t i = get_global_id(0);
    int where = index[i];
    float value = table[where];
    out[i] = value;
}
"""


@pytest.fixture
def source(tmp_path: Path) -> Path:
    need_device("cpu")
    (tmp_path / "pick.cl").write_text(GATHER)
    return tmp_path / "pick.cl"


def test_version_is_the_projects() -> None:
    project = json.loads((BUILD / "meson-info/intro-projectinfo.json").read_text())
    assert run(ACCEL, "--version").stdout == f"accel {project['version']}\n"


@pytest.mark.parametrize("command", ["devices", "build"])
def test_each_command_has_help(command: str) -> None:
    assert f"\n  {command} " in run(ACCEL, "--help").stdout
    assert run(ACCEL, command, "--help").stdout.startswith(f"Usage: accel {command}")


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ([], "Usage: accel"),
        (["fly"], "unknown command 'fly'"),
        (["--fast"], "unknown option '--fast'"),
        (["devices", "--fast"], "--fast"),
        (["devices", "cpu"], "unexpected argument 'cpu'"),
        (["build"], "expected one FILE, got 0"),
        (["build", "a.cl", "b.cl"], "expected one FILE, got 2"),
        (["build", "a.cl", "--device"], "--device"),
    ],
)
def test_misuse_is_explained_on_standard_error(words: list[str], complaint: str) -> None:
    finished = run(ACCEL, *words, status=2)
    assert complaint in finished.stderr
    assert finished.stdout == ""


def test_output_that_cannot_be_written_is_a_failure() -> None:
    with open("/dev/full", "w") as full:
        finished = subprocess.run([ACCEL, "--version"], stdout=full, stderr=subprocess.PIPE)
    assert finished.returncode == 1
    assert b"No space left" in finished.stderr


def test_text_and_json_list_the_same_devices() -> None:
    text, found = run(ACCEL, "devices").stdout, listing()
    assert sum(backend["device_count"] for backend in found["backends"]) == len(found["devices"])
    for device in found["devices"]:
        assert f"{device['name']}: {device['model']}\n" in text
        assert device["compute_units"] >= 1
        assert "opencl-c" in device["features"] or "cuda" in device["features"]


def test_a_back_end_without_devices_says_why(tmp_path: Path) -> None:
    need_device("opencl")
    output = run(ACCEL, "devices", "--json", OCL_ICD_VENDORS=tmp_path).stdout
    [opencl] = [entry for entry in json.loads(output)["backends"] if entry["name"] == "opencl"]
    assert opencl["device_count"] == 0
    assert opencl["reason"]
    text = run(ACCEL, "devices", OCL_ICD_VENDORS=tmp_path).stdout
    assert f"opencl: no device: {opencl['reason']}\n" in text


def test_build_lists_kernels_with_their_parameters(source: Path) -> None:
    output = run(ACCEL, "build", "--device", "cpu", "--json", source).stdout
    [kernel] = json.loads(output)["kernels"]
    assert (kernel["name"], kernel["path"]) == ("pick", "vector")
    assert [parameter["name"] for parameter in kernel["parameters"]] == ["table", "index", "out"]


def test_explain_puts_a_gather_under_its_line(source: Path) -> None:
    lines = run(ACCEL, "build", "--explain", source, ACCEL_DEVICE="").stdout.splitlines()
    assert "vector path" in lines[3]
    lookup = lines.index("      5 | float value = table[where];")
    store = lines.index("      6 | out[i] = value;")
    assert any("'table'" in note and "gather" in note for note in lines[lookup + 1 : store])
    assert any("'out'" in note and "contiguous" in note for note in lines[store + 1 :])


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_explain_is_the_same_however_the_file_was_saved(source: Path, ending: str) -> None:
    clean = run(ACCEL, "build", "--explain", "--device", "cpu", source).stdout
    source.write_bytes(b"\xef\xbb\xbf" + GATHER.strip().replace("\n", ending).encode())
    assert run(ACCEL, "build", "--explain", "--device", "cpu", source).stdout == clean


def test_definitions_and_include_paths_may_hold_spaces(source: Path) -> None:
    headers = source.parent / "my headers"
    headers.mkdir()
    (headers / "name.h").write_text("#define NAME named_by_header\n")
    source.write_text("#include HEADER\nkernel void NAME(TYPE n) {}\n")
    options = ["-I", headers, "-DTYPE=unsigned short", '-DHEADER="name.h"']
    output = run(ACCEL, "build", "--device", "cpu", "--json", *options, source).stdout
    [kernel] = json.loads(output)["kernels"]
    assert kernel["name"] == "named_by_header"
    assert "short" in kernel["parameters"][0]["type"]


def test_any_file_name_stays_text_in_json(source: Path) -> None:
    odd = source.rename(source.parent / 'a "b"\\\t\u00e9\udcff.cl')
    output = run(ACCEL, "build", "--device", "cpu", "--json", odd).stdout
    assert json.loads(output)["file"] == str(odd).replace("\udcff", "\ufffd")


def test_failures_name_their_cause(source: Path) -> None:
    def complaint(*words: object) -> str:
        return run(ACCEL, "build", *words, status=1, ACCEL_DEVICE="cpu").stderr

    assert "absent.cl" in complaint(source.parent / "absent.cl")
    assert "pick" in complaint("--kernel", "other", source)
    unknown_device = complaint("--device", "abacus", source)
    assert "abacus" in unknown_device
    assert "cpu" in unknown_device
    source.write_text(GATHER.replace("= value", "= valeu"))
    assert "pick.cl:6:" in complaint(source)
