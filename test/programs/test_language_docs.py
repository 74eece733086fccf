"""The specs in the language reference and the error index do what those pages say."""

import re
from pathlib import Path

import pytest

from harness import ROOT, blocks, execute, succeeded

TRANSLATE = ROOT / "build" / "bin" / "fusion-translate"
REFERENCE = (ROOT / "docs" / "language.md").read_text(encoding="utf-8")
INDEX = (ROOT / "docs" / "errors.md").read_text(encoding="utf-8")
ENTRIES = dict(re.findall(r"^## (\S+)\n(.*?)(?=^## |\Z)", INDEX, re.MULTILINE | re.DOTALL))


def check(text):
    """Checks a spec, heeding a comment that gives its encoding or its command."""
    Path("spec.fus").write_text(text, encoding="latin-1" if "Saved as Latin-1" in text else "utf-8")
    options = [f"--define={value}" for value in re.findall(r" -D (\S+)", text)]
    if " --reproducible" in text:
        options.append("--reproducible")
    return execute(TRANSLATE, "--import-fus", "spec.fus", *options)


def side(diff, marks):
    return "".join(line[1:] for line in diff.splitlines(keepends=True) if line[0] in marks)


def test_the_index_lists_every_tag():
    header = (ROOT / "compiler" / "Frontend" / "Syntax" / "Diagnostics.h").read_text()
    assert list(ENTRIES) == sorted(re.findall(r'constexpr Tag \w+\{"(.*?)"', header))


@pytest.mark.parametrize("tag", ENTRIES)
def test_an_entry_gives_its_error_and_its_repair_works(tag):
    [message] = re.findall(r"^`(.*)`\n\n```diff$", ENTRIES[tag], re.MULTILINE)
    [diff] = blocks(ENTRIES[tag], "diff")
    done = check(side(diff, " -"))
    kind, status = ("warning", 0) if ENTRIES[tag].startswith("\nA warning") else ("error", 1)
    [error] = re.findall(rf"^spec\.fus:\d+:\d+: {kind}: (.*)$", done.stderr, re.MULTILINE)
    assert done.returncode == status
    assert error.startswith(message)
    assert error.endswith(f" [{tag}]")
    assert succeeded(check(side(diff, " +"))).stderr == ""


def test_the_reference_shows_valid_specs():
    specs = blocks(REFERENCE, "fus")
    assert specs
    for spec in specs:
        succeeded(check(spec))


def test_the_reference_lists_the_reserved_words():
    grammar = re.sub(r"//.*", "", (ROOT / "dsl" / "Fusion.g4").read_text())
    [listed] = re.findall(r"These words are reserved: `(.*?)`", REFERENCE, re.DOTALL)
    assert listed.split() == sorted(set(re.findall(r"'([a-z]{2,})'", grammar)))
