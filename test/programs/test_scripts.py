"""What a newcomer tries first."""

import re
import sys
from pathlib import Path

from harness import EXAMPLES, ROOT, execute, fusionc, succeeded


def test_the_demo_shows_its_result():
    succeeded(fusionc("run", EXAMPLES / "fullwave.fus", "-n", "2", "--out", "demo"))
    shown = succeeded(execute(sys.executable, ROOT / "scripts/lib/show_demo.py", "demo")).stdout
    assert 10 < float(re.search(r"absorbed ([\d.]+)%", shown)[1]) < 90
    assert Path("demo/fullwave.png").read_bytes().startswith(b"\x89PNG")
