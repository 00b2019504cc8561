"""./dev's own mistakes. Its real work is what CI runs."""

from pathlib import Path

import pytest

from product import ROOT, run


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ([], "Usage: ./dev"),
        (["fly"], "unknown command 'fly'"),
        (["run", "julia"], "there is no example 'julia'; the examples are: "),
        (["sanitize", "hands"], "sanitize takes address or thread"),
    ],
)
def test_misuse_is_refused_before_any_work(
    tmp_path: Path, words: list[str], complaint: str
) -> None:
    assert complaint in run(ROOT / "dev", *words, status=2, BUILD_DIR=tmp_path / "build").stderr
    assert not any(tmp_path.iterdir())
