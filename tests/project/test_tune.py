"""accel tune."""

import csv
import json
from pathlib import Path

import pytest

from product import ACCEL, MAIN_DEVICES, Finished, need_device, run

# Each work-item doubles WORK elements in place. MODE picks a way to go wrong.
SOURCE = """
kernel void twice(global int *x, global volatile int *zero) {
    for (int i = 0; i < WORK; i++)
        x[get_global_id(0) * WORK + i] *= MODE == 1 ? 3 : 2;
    if (MODE == 2) *(global volatile int *)(size_t)(*zero + 64) = 1;
    if (MODE == 3) while (!*zero) {}
}
"""


@pytest.fixture(autouse=True)
def source(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    Path("twice.cl").write_text(SOURCE)


def tune(device: str, line: str, status: int = 0) -> Finished:
    need_device(device)
    common = f"twice.cl --device {device} --items 256/WORK x=range:256 zero=zeros:1 --repeat 2"
    return run(ACCEL, "tune", *f"{common} {line}".split(), status=status)


@pytest.mark.parametrize("device", MAIN_DEVICES)
def test_the_table_ranks_what_keeps_the_output(device: str) -> None:
    finished = tune(device, "-D MODE=0 -D WORK=1,4,3,=x --group 32,128 --csv out.csv")
    assert finished.stderr.count("/8] ") == 8
    with open("out.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    passed, dropped = rows[:3], rows[3:]
    assert {(row["WORK"], row["group"]) for row in passed} == {
        ("1", "32"),
        ("1", "128"),
        ("4", "32"),
    }
    assert [row["rank"] for row in rows] == ["1", "2", "3", "", "", "", "", ""]
    assert passed == sorted(passed, key=lambda row: float(row["seconds"]))
    assert all(row["outcome"] == "failed" for row in dropped)
    assert "multiple" in dropped[0]["reason"] and "error" in dropped[-1]["reason"]
    assert dropped[-1]["WORK"] == "'=x"
    assert "-D MODE=0 -D WORK=1 --group 32  (the reference)" in finished.stdout


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_the_search_outlives_wrong_results_crashes_and_hangs(device: str) -> None:
    tune(device, "-D WORK=1 -D MODE=0")  # fills the cache, so that only the hang meets the limit
    finished = tune(device, "-D WORK=1 -D MODE=0,1,2,3,4 --timeout 3 --json")
    assert finished.stderr.count("/5] ") == 5
    trials = {trial["definitions"][1]: trial for trial in json.loads(finished.stdout)["trials"]}
    outcomes = [trials[f"MODE={mode}"]["outcome"] for mode in range(5)]
    assert outcomes == ["passed", "differs", "failed", "failed", "passed"]
    assert trials["MODE=1"]["reason"] == "255 of 256 in 'x' differ: [1] is 3, not 2"
    assert "stopped after 3 s" in trials["MODE=3"]["reason"]


def test_a_search_with_nothing_to_rank_fails() -> None:
    assert "undeclared identifier 'MODE'" in tune("cpu", "-D WORK=1", status=1).stderr
    assert "no parameter is named 'y'" in tune("cpu", "-D WORK=1 -D MODE=0 y=1", status=2).stderr
