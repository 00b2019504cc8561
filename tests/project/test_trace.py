"""ACCEL_TRACE and accel profile, on a program whose work is known."""

import json
import signal
from itertools import pairwise
from pathlib import Path
from typing import Any

import pytest

from product import ACCEL, BUILD, MAIN_DEVICES, need_device, run

TRACED = BUILD / "tests/tools/traced"
OUTER = 'outer "é" \\'
Event = dict[str, Any]


@pytest.fixture(autouse=True)
def on_cpu(monkeypatch: pytest.MonkeyPatch) -> None:
    need_device("cpu")
    monkeypatch.setenv("ACCEL_DEVICE", "cpu")


def slices(path: Path, name: str | None = None) -> list[Event]:
    events = json.loads(path.read_text())["traceEvents"]
    return [event for event in events if event["ph"] == "X" and name in (None, event["name"])]


def launches(path: Path, kernel: str) -> list[Event]:
    """A variant's build has its kernel's name too."""
    return [event for event in slices(path, kernel) if event["cat"] == "kernel"]


def end(event: Event) -> float:
    return float(event["ts"] + event["dur"])


@pytest.mark.parametrize("device", MAIN_DEVICES)
def test_a_trace_has_calls_on_threads_and_work_on_streams(device: str, tmp_path: Path) -> None:
    need_device(device)
    trace = tmp_path / "out.json"
    run(TRACED, 300, ACCEL_TRACE=trace, ACCEL_DEVICE=device)
    whole = json.loads(trace.read_text())
    assert whole["complete"]
    tracks = {e["tid"]: e["args"]["name"] for e in whole["traceEvents"] if e["ph"] == "M"}

    assert len(slices(trace, "accel_kernel_launch")) == 302
    assert len({event["tid"] for event in slices(trace, "accel_kernel_launch")}) == 2
    assert len(slices(trace, "accel_stream_wait")) == 1  # not those inside reads and writes
    assert [event["cat"] for event in slices(trace, "known.cl")] == ["build"]
    assert len(launches(trace, "tiny")) == 300

    kernels = launches(trace, "add_one")
    assert len(kernels) == 3 and len({kernel["tid"] for kernel in kernels}) == 2
    assert all(tracks[kernel["tid"]].startswith(device) for kernel in kernels)
    (up,), (down,) = slices(trace, "host to device"), slices(trace, "device to host")
    assert up["args"]["bytes"] == down["args"]["bytes"] == 1 << 20

    # Device times are on the host's clock, to within the time of a wait on a busy machine.
    (outer,), (inner,) = slices(trace, OUTER), slices(trace, "inner")
    assert outer["ts"] <= inner["ts"] and end(inner) <= end(outer)
    for work in [up, *kernels, down]:
        assert work["dur"] > 0 and outer["ts"] - 5e4 < work["ts"] < end(outer) + 5e4
    in_order = [event for event in slices(trace) if event["tid"] == down["tid"]]
    assert all(end(first) <= second["ts"] + 0.01 for first, second in pairwise(in_order))


def test_memory_does_not_grow_with_the_trace(tmp_path: Path) -> None:
    trace = tmp_path / "out.json"
    few, many = (int(run(TRACED, n, ACCEL_TRACE=trace).stdout) for n in (10_000, 200_000))
    assert trace.stat().st_size > 30 << 20
    assert many - few < 4 << 10
    trace.unlink()


def test_a_program_that_dies_leaves_a_trace_that_opens(tmp_path: Path) -> None:
    trace = tmp_path / "out.json"
    run(TRACED, 5000, "abort", status=-signal.SIGABRT, cwd=tmp_path, ACCEL_TRACE=trace)
    assert not json.loads(trace.read_text())["complete"]
    assert len(launches(trace, "tiny")) > 2000
    finished = run(ACCEL, "profile", TRACED, 5000, "abort", status=134, cwd=tmp_path)
    assert "tiny on cpu" in finished.stdout and "not finished" in finished.stderr


def test_a_limit_on_file_size_ends_only_the_trace(tmp_path: Path) -> None:
    trace = tmp_path / "out.json"
    run(TRACED, 1)  # so that the compiler, which has the limit too, need not run
    run("prlimit", "--fsize=600000", TRACED, 10_000, ACCEL_TRACE=trace)
    assert not json.loads(trace.read_text())["complete"]
    assert 1000 < len(launches(trace, "tiny")) < 10_000


@pytest.mark.parametrize("variable", ["OMPI_COMM_WORLD_RANK", "PMI_RANK", "SLURM_PROCID"])
def test_each_rank_has_a_file(variable: str, tmp_path: Path) -> None:
    for rank in (0, 3):
        run("env", f"{variable}={rank}", TRACED, rank, ACCEL_TRACE=tmp_path / "out.json")
    files = sorted(tmp_path.iterdir())
    assert [file.name for file in files] == ["out.rank0.json", "out.rank3.json"]
    assert [len(launches(file, "tiny")) for file in files] == [0, 3]
    report = json.loads(run(ACCEL, "profile", "--json", "--read", *files).stdout)
    assert report["processes"] == 2
    assert {k["name"]: k["count"] for k in report["kernels"]} == {"add_one": 6, "tiny": 3}


def test_a_child_leaves_its_parents_file_alone(tmp_path: Path) -> None:
    run(TRACED, 7, "child", ACCEL_TRACE=tmp_path / "out.json")
    counts = {path.name == "out.json": len(launches(path, "tiny")) for path in tmp_path.iterdir()}
    assert counts == {True: 7, False: 1}


def test_a_file_that_cannot_be_written_is_an_error(tmp_path: Path) -> None:
    finished = run(TRACED, 1, status=1, ACCEL_TRACE=tmp_path / "absent/out.json")
    assert "ACCEL_TRACE" in finished.stderr and "No such file" in finished.stderr


def test_profile_totals_the_trace(tmp_path: Path) -> None:
    trace, scratch = tmp_path / "merged.json", tmp_path / "scratch"
    scratch.mkdir()
    finished = run(ACCEL, "profile", "--json", "--trace", trace, TRACED, 9, "child", TMPDIR=scratch)
    report = json.loads(finished.stdout)
    assert report["processes"] == 2 and not list(scratch.iterdir())
    assert [region["name"] for region in report["regions"]] == [OUTER, "inner"]
    for section in ("calls", "builds", "kernels", "copies"):
        assert sum(row["share"] for row in report[section]) == pytest.approx(1)
        for row in report[section]:
            events = slices(trace, row["name"])
            events = [e for e in events if (e["cat"] == "build") == (section == "builds")]
            assert row["count"] == len(events)
            assert row["seconds"] == pytest.approx(sum(e["dur"] for e in events) * 1e-6)
    for copy in report["copies"]:
        assert copy["bytes_per_second"] == pytest.approx((2 << 20) / copy["seconds"])
    assert "host to device on cpu: 1 MiB at " in run(ACCEL, "profile", TRACED, 1).stdout


def test_profile_says_why_it_has_nothing(tmp_path: Path) -> None:
    assert "no call to libaccel" in run(ACCEL, "profile", "true", status=1).stderr
    assert "cannot run" in run(ACCEL, "profile", tmp_path / "absent", status=127).stderr
    assert "not a trace" in run(ACCEL, "profile", "--read", __file__, status=1).stderr
