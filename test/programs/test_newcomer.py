"""What a newcomer tries first."""

import os
import re
import sys
from pathlib import Path

from harness import EXAMPLES, FUSIONC, ROOT, execute, fusionc, succeeded

TUTORIAL = (ROOT / "docs" / "tutorial.md").read_text()


def test_the_demo_shows_its_result():
    succeeded(fusionc("run", EXAMPLES / "fullwave.fus", "-n", "2", "--out", "demo"))
    shown = succeeded(execute(sys.executable, ROOT / "scripts/lib/show_demo.py", "demo")).stdout
    assert 10 < float(re.search(r"absorbed ([\d.]+)%", shown)[1]) < 90
    assert Path("demo/fullwave.png").read_bytes().startswith(b"\x89PNG")


def blocks(language):
    pattern = rf"^```{language}\n(.*?)^```$"
    return "\n".join(re.findall(pattern, TUTORIAL, re.MULTILINE | re.DOTALL))


def test_the_tutorial_works_as_written():
    Path("pulse.fus").write_text(blocks("fus"))
    path = os.pathsep.join([str(FUSIONC.parent), os.environ["PATH"]])
    succeeded(execute("bash", "-ec", blocks("sh"), env={"PATH": path}))
    printed = succeeded(execute(sys.executable, "-c", blocks("python"))).stdout
    assert f"It prints `{printed.strip()}`" in TUTORIAL
    assert Path("pulse.png").exists()
