"""The runtime's includes run the way that docs/architecture.md says."""

import re

import pytest

from harness import ROOT

ALLOWED = {
    "include": {"fusion"},
    "core": {"fusion", "core"},
    "io": {"fusion", "core", "comm", "io"},
}


@pytest.mark.parametrize("folder", ALLOWED)
def test_a_folder_includes_only_those_below_it(folder):
    files = [path for path in (ROOT / "runtime" / folder).rglob("*") if path.is_file()]
    included = {n for path in files for n in re.findall(r'#include "(\w+)/', path.read_text())}
    assert included == ALLOWED[folder]
