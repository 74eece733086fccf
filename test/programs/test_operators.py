"""Specs that strain linearisation, and the reuse of a solver's set-up."""

import pytest

from harness import TESTS, compile_spec, differences, interpret, launch, succeeded

# For each build, the ranks of its runs.
BUILDS = {(): (1, 4), ("--debug", "-O0"): (3,)}


@pytest.mark.parametrize(
    "spec", sorted(TESTS.glob("programs/operators/*.fus")), ids=lambda spec: spec.stem
)
def test_matches_the_interpreter(spec, tmp_path):
    interpret(spec, tmp_path / "expected")
    for flags, counts in BUILDS.items():
        program = compile_spec(spec, tmp_path / "program", *flags)
        for ranks in counts:
            out = tmp_path / f"{ranks}-ranks"
            succeeded(launch(program, "--out", out, ranks=ranks))
            assert differences(tmp_path / "expected", out) == [], out.name
