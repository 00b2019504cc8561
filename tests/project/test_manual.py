"""The manual page, and the commands of the guide."""

import os
import re
import shutil
from pathlib import Path

import pytest

from product import ACCEL, BUILD, ROOT, need_device, run


@pytest.mark.skipif(not shutil.which("groff"), reason="groff is not installed")
def test_the_manual_page_has_every_command_and_option() -> None:
    page = run("groff", "-man", "-ww", "-Tascii", "-P-cbou", BUILD / "src/cli/accel.1")
    assert not page.stderr
    commands = re.findall(r"^  ([a-z]+)  ", run(ACCEL, "--help").stdout, flags=re.MULTILINE)
    assert {"run", "profile", "tune", "build", "cache"} < set(commands)
    for command in commands:
        text = run(ACCEL, command, "--help").stdout
        assert "Example" in text and f"accel {command}\n" in page.stdout
        assert all(option in page.stdout for option in re.findall(r"--[a-z-]+", text))


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_the_guide_can_be_followed(device: str, tmp_path: Path) -> None:
    need_device(device)
    need_device("cpu")
    guide = (ROOT / "docs/guide.md").read_text().replace("\\\n", "")
    script = "\n".join(re.findall(r"^    \$ (.*)", guide, flags=re.MULTILINE))
    finished = run(
        *("bash", "-ec", script),
        cwd=shutil.copytree(ROOT / "examples/guide", tmp_path / "guide"),
        ACCEL_DEVICE=device,
        PATH=f"{ACCEL.parent}:{os.environ['PATH']}",
        PKG_CONFIG_PATH=BUILD / "meson-uninstalled",
    )
    sums = re.findall("the last sum is .*", finished.stdout)
    assert len(sums) == 2 and sums == re.findall("the last sum is .*", guide)
