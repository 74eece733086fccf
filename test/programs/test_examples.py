"""Every example gives the right physics, however it is spread over ranks and threads."""

import itertools
import shutil

import pytest

from harness import EXAMPLES, check_physics, compile_spec, plan, plan_errors, reported
from restarts import checkpoints, differing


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

    # A run that is cut back to a checkpoint half way, and goes on from there.
    half = report["steps"] // 2 + 1
    reported(program, "--checkpoint-every", half, out="stopped", ranks=3, threads=2)
    for folder in checkpoints("stopped")[1:]:
        shutil.rmtree(folder)
    shutil.copytree("stopped", "moved", symlinks=True)
    rest = reported(program, "--restart", out="stopped", ranks=3, threads=2)["steps"]
    assert rest == max(report["steps"] - half, 0)
    assert differing("3-ranks-2-threads", "stopped") == []
    reported(program, "--restart", out="moved", ranks=2)
    check_physics(spec, "moved")
