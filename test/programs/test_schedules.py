"""Specs that strain the schedule: tiles, seams, rims, vectors and twins never change a result."""

import pytest

from harness import TESTS, compile_spec, differences, interpret, launch, succeeded

# Ranks, threads, and the points along a tile. Any tile size also turns streaming stores on.
LAUNCHES = [(1, 1, None), (1, 3, 2), (1, 2, 64), (2, 2, 5), (5, 1, None), (6, 2, 40)]


@pytest.mark.parametrize(
    "spec", sorted(TESTS.glob("programs/schedules/*.fus")), ids=lambda spec: spec.stem
)
def test_matches_the_interpreter(spec, tmp_path):
    interpret(spec, tmp_path / "expected")
    program = compile_spec(spec, tmp_path / "program")
    for ranks, threads, tile in LAUNCHES:
        out = tmp_path / f"{ranks}-ranks-{threads}-threads-tile-{tile}"
        env = {"FUSION_SWEEP_TILE": str(tile)} if tile else {}
        succeeded(launch(program, "--out", out, ranks=ranks, threads=threads, env=env))
        assert differences(tmp_path / "expected", out) == [], out.name


def test_ranks_that_hold_unequal_numbers_of_buffers_all_end(tmp_path):
    spec = TESTS / "programs/schedules/idle_ranks.fus"
    interpret(spec, "expected")
    program = compile_spec(spec, tmp_path / "program")
    succeeded(launch(program, "--prefer", "y", "--exchange", "alltoallw", "--out", "out", ranks=6))
    assert differences("expected", "out") == []
