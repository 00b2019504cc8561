"""The benchmark programs judge results correctly, and write what they promise. Nothing is timed."""

import csv
import importlib.util
import sys
from pathlib import Path

import numpy as np
import pytest

from case import Tolerance
from measure import CHUNK, Result, count_misses
from product import BUILD, ROOT, need_built, need_device, run
from yardstick import failures, ratio

SUITE = (sys.executable, ROOT / "bench/suite.py", "--build", BUILD)


def test_misses_are_counted_past_the_first_chunk() -> None:
    want = np.ones(CHUNK + 3, np.float32)
    got = want.copy()
    got[-3:] = (1.00001, 1.01, np.nan)
    assert count_misses(got, want, Tolerance()) == 3
    assert count_misses(got, want, Tolerance(relative=1e-4)) == 2


def test_unsigned_differences_do_not_wrap() -> None:
    got, want = np.array([0, 5, 0], np.uint8), np.array([1, 4, 255], np.uint8)
    assert count_misses(got, want, Tolerance(absolute=1)) == 1


def test_the_ratio_is_against_the_fastest_peer_that_was_right() -> None:
    peers = [Result("unchecked", best_ms=9), Result("ok", best_ms=6), Result("wrong")]
    assert ratio([*peers, Result("ok", best_ms=2)]) == 3
    assert ratio([*peers, Result("wrong")]) is None


def test_a_result_that_no_peer_confirmed_is_no_pass() -> None:
    table = {
        "alone": [Result("unchecked")],
        "confirmed": [Result("unchecked"), Result("ok")],
        "unconfirmed": [Result("crash"), Result("unchecked")],
        "wrong": [Result("unchecked"), Result("wrong")],
    }
    assert failures(table) == ["unconfirmed", "wrong"]


def test_the_suite_writes_a_table_and_a_plot_for_each_experiment(tmp_path: Path) -> None:
    need_device("cpu")
    need_device("opencl")
    need_built("bench/driver_opencl.so")
    experiments = ["kernels", "cores", "growth"]
    options = ["--device=cpu", "--only=triad", "--size=small", "--seconds=0", "--out", tmp_path]
    run(*SUITE, *experiments, *options, "--no-plots")
    for name in experiments:
        rows = list(csv.DictReader((tmp_path / f"{name}.csv").read_text().splitlines()))
        assert {row["kernel"] for row in rows} == {"triad"}
    *peers, ours = csv.DictReader((tmp_path / "kernels.csv").read_text().splitlines())
    assert (ours["runtime"], ours["status"]) == ("libaccel cpu", "ok")
    fastest = min(float(peer["best_ms"]) for peer in peers)
    assert float(ours["ratio"]) == pytest.approx(fastest / float(ours["best_ms"]))

    if not importlib.util.find_spec("matplotlib"):
        pytest.skip("matplotlib is not installed")
    run(*SUITE, "--plots-only", "--out", tmp_path)
    assert {plot.stem for plot in tmp_path.glob("*.png")} == set(experiments)


@pytest.mark.parametrize(
    ("words", "status", "complaint"),
    [
        (["weather"], 2, "no such experiment: weather"),
        (["--only", "triad,tetrad"], 2, "no such kernel: tetrad"),
        (["--device", "abacus"], 1, "there is no device 'abacus'"),
        (["--peer", "libabsent.so"], 1, "libabsent.so: that runtime does not load"),
        (["--peer", "absent.icd"], 1, "absent.icd"),
    ],
)
def test_bad_input_is_named(words: list[str], status: int, complaint: str) -> None:
    need_device("cpu")
    stderr = run(*SUITE, *words, status=status).stderr
    assert complaint in stderr
    assert "Traceback" not in stderr
