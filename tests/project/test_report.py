"""The report and --compare, on results that these tests make up."""

import sys
from pathlib import Path

import pytest

import tables
from product import ROOT, run

HEADER = "experiment,device,case,unit,value"
ODD_NAME = '=<script>"a, $\\b$</script>'


def suite(folder: Path, *words: object, status: int = 0) -> str:
    command = [sys.executable, ROOT / "bench/suite.py", "--plots-only", "--out", folder]
    finished = run(*command, *words, status=status)
    assert "Traceback" not in finished.stderr
    return finished.stdout + finished.stderr


@pytest.fixture
def results(tmp_path: Path) -> Path:
    streams = {"device": "cpu", "way": "1 stream", "size": 8, "best_ms": 12, "gb_per_s": 1}
    roofline = {"device": "cpu", "name": "float", "gflop_per_s": 100, "flop_per_byte": None}
    tables.save([streams, {**streams, "device": ODD_NAME}], tmp_path / "streams.csv")
    tables.save([roofline], tmp_path / "roofline.csv")
    return tmp_path


def test_a_devices_name_stays_text_in_the_table_the_plot_and_the_page(results: Path) -> None:
    assert tables.load(results / "streams.csv")[1]["device"] == ODD_NAME
    assert "\n\"'=<script>" in (results / "streams.csv").read_text()
    pytest.importorskip("matplotlib")
    tables.save([{"name": "cpu", "model": ODD_NAME}], results / "devices.csv")
    suite(results)
    page = (results / "report.html").read_text()
    assert "<script" not in page
    assert page.count("=&lt;script&gt;&quot;a, $\\b$&lt;/script&gt;") == 2


@pytest.mark.parametrize(
    ("old_ms", "old_rate", "words", "flagged"),
    [
        (11, 109, [], []),
        (20, 50, [], []),
        (10, 100, [], ["streams, cpu, 1 stream 8: 10 to 12 ms"]),
        (12, 120, [], ["roofline, cpu, float: 120 to 100 GFLOP/s"]),
        (10, 120, ["--tolerance", "25"], []),
    ],
)
def test_compare_flags_longer_times_and_lower_rates(
    results: Path, old_ms: int, old_rate: int, words: list[str], flagged: list[str]
) -> None:
    rows = [HEADER, f"streams,cpu,1 stream 8,ms,{old_ms}", f"roofline,cpu,float,GFLOP/s,{old_rate}"]
    old = results / "as a spreadsheet saves it.csv"
    old.write_bytes("\r\n".join(rows).encode("utf-8-sig"))
    output = suite(results, "--no-plots", "--compare", old, *words, status=len(flagged))
    assert f"{len(flagged)} of 2 figures" in output
    assert [part.strip() for part in output.split("REGRESSION")[1:]] == flagged


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "is not a results.csv"),
        ("kernel,best_ms\ntriad,1\n", "is not a results.csv"),
        (f"{HEADER}\nstreams,cpu,a,ms,soon\n", "row 1: 'soon' is not a positive number"),
        (f"{HEADER}\nstreams,cpu\n", "row 1: '' is not a positive number"),
        (f"{HEADER}\nstreams,abacus,a,ms,1\n", "no figure in common"),
    ],
)
def test_compare_names_what_is_wrong_with_the_old_file(
    results: Path, text: str, complaint: str
) -> None:
    (results / "old.csv").write_text(text)
    assert complaint in suite(results, "--no-plots", "--compare", results / "old.csv", status=1)
