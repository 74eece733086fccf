"""The docs show only code that is tested, and their links lead somewhere."""

import re
from pathlib import Path

import h5py
import numpy as np
import pytest

from harness import EXAMPLES, ROOT, fusionc, shell, succeeded

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# Their own tests run these as they stand.
RUN_WHOLE = {"tutorial.md", "language.md"}
SCRIPTED = ("checkpoints.md", "input.md")
SOURCES = [
    path
    for folder in ("examples", "test/programs", "compiler/Dialect")
    for path in (ROOT / folder).rglob("*")
    if path.suffix in (".fus", ".f90", ".c", ".cpp", ".td", ".py", ".txt")
]


def squeezed(text):
    return " ".join(text.split())


def snippets(page):
    found = re.findall(r"^```(\w+)\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL)
    return [(language, text) for language, text in found if language not in ("sh", "text", "diff")]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_snippets_and_links(page):
    sources = [squeezed(path.read_text()) for path in SOURCES]
    for language, text in snippets(page) if page.name not in RUN_WHOLE else []:
        if any(squeezed(text) in source for source in sources):
            continue
        if language == "python" and page.name in SCRIPTED:
            continue
        assert language == "fus", text
        Path("spec.fus").write_text(text)
        succeeded(fusionc("check", "spec.fus"))
    prose = re.sub(r"`+[^`]*`+", "", page.read_text())
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_readme_s_spec_runs_as_it_says():
    [(_, spec)] = snippets(PAGES[0])
    Path("beam.fus").write_text(spec)
    shell("\n".join(re.findall(r"`(fusionc \w+ beam.*?)`", PAGES[0].read_text())))
    assert Path("beam.out/wave.png").exists()


def test_the_python_that_writes_an_input_and_opens_a_checkpoint(capsys):
    succeeded(fusionc("run", EXAMPLES / "xmode.fus", "duration=1", "--checkpoint-every", 99))
    for name in SCRIPTED:
        [text] = [text for language, text in snippets(ROOT / "docs" / name) if language == "python"]
        exec(text, {"h5py": h5py, "psi": np.eye(2), "r": [1.0, 2], "z": [0.0, 1]})
    assert abs(float(capsys.readouterr().out.split()[0]) - 1) < 0.05
    Path("a.fus").write_text('start { print read("eq.h5", "psi", R: 1.25, Z: 0) }')
    assert succeeded(fusionc("run", "a.fus")).stdout == "0.75\n"
