"""Every example gives the right physics, however it is spread over ranks and threads."""

import itertools
import sys

import pytest

from harness import EXAMPLES, TESTS, compile_spec, execute, launch, succeeded


@pytest.mark.parametrize("spec", sorted(EXAMPLES.glob("*.fus")), ids=lambda spec: spec.stem)
def test_example(spec, tmp_path):
    program = compile_spec(spec, tmp_path / "program")
    for ranks, threads in itertools.product((1, 3, 4), (1, 2)):
        out = f"{ranks}-ranks-{threads}-threads"
        succeeded(launch(program, "--out", out, ranks=ranks, threads=threads))
        succeeded(execute(sys.executable, TESTS / "specs" / "check_fields.py", spec.stem, out))
