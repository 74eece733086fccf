"""Specs that strain linearisation, the reuse of a solver's set-up, and the choice of split."""

import pytest

from harness import TESTS, compile_spec, differences, interpret, launch, plan, succeeded, write_spec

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


@pytest.mark.parametrize(
    ("terms", "split"),
    [
        ("deriv2(u, x)", {"y": 4}),
        ("deriv2(u, x) + deriv2(u, y)", {"z": 4}),
        ("deriv2(u, x) + deriv2(u, y) + deriv2(u, z)", {"x": 4}),
    ],
)
def test_the_split_leaves_coupled_axes_whole(terms, split, tmp_path):
    spec = write_spec(
        tmp_path,
        f"""
        grid g {{ x = periodic(0, 1, 32); y = periodic(0, 1, 32); z = periodic(0, 1, 32) }}
        field u[g]
        run(dt: 1, steps: 2) {{ solve u: u - ({terms}) == x*t }}
        output result {{ u }}""",
    )
    grid = plan(compile_spec(spec, tmp_path / "program"), ranks=4)["splits"]["auto"]
    assert {axis: parts for axis, parts in grid.items() if parts > 1} == split
