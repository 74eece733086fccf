"""Every example gives the right physics, however it is spread over ranks and threads."""

import itertools

import pytest

from harness import EXAMPLES, check_physics, compile_spec, plan, plan_errors, reported


@pytest.mark.parametrize("spec", sorted(EXAMPLES.glob("*.fus")), ids=lambda spec: spec.stem)
def test_example(spec, tmp_path):
    program = compile_spec(spec, tmp_path / "program")
    for ranks, threads in itertools.product((1, 3, 4), (1, 2)):
        out = f"{ranks}-ranks-{threads}-threads"
        report = reported(program, out=out, ranks=ranks, threads=threads)
        check_physics(spec, out)
        forecast = plan(program, ranks=ranks, threads=threads)
        doubts = [doubt for doubt in forecast["estimates"] if "the solve" not in doubt]
        assert (doubts, plan_errors(forecast, report)) == ([], [])
