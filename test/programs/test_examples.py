"""Every example gives the right physics, however it is spread over ranks and threads."""

import itertools
import shutil

import pytest

from harness import EXAMPLES, check_physics, compile_spec, plan, plan_errors, reported
from restarts import checkpoints, differing

BEAMS = "alpha=1e-8 vmax=10 t_end=50"
IDEAL = "heating=0 nu=0 diffusion=0 krook=0"
# Other cases of an example, each with a check of its own.
VARIANTS = {
    "vlasov_poisson": {
        "two_stream": f"k=0.2 n=[0.5,0.5] u=[2.4,-2.4] vth=[1,1] {BEAMS}",
        "bump_on_tail": f"k=0.3 n=[0.9,0.1] u=[0,4.5] vth=[1,0.5] {BEAMS}",
    },
    "gysela5d": {
        "equilibrium": f"eps=0 {IDEAL}",
        "cylinder": f"toroidal=false Nr=25 Ntheta=11 Nvarphi=6 Nv=24 {IDEAL}",
    },
}


@pytest.mark.parametrize("spec", sorted(EXAMPLES.glob("*.fus")), ids=lambda spec: spec.stem)
def test_example(spec, tmp_path):
    program = compile_spec(spec, tmp_path / "program")
    for ranks, threads in itertools.product((1, 3, 4), (1, 2)):
        out = f"{ranks}-ranks-{threads}-threads"
        report = reported(program, out=out, ranks=ranks, threads=threads)
        check_physics(spec.stem, out)
        forecast = plan(program, ranks=ranks, threads=threads)
        doubts = [doubt for doubt in forecast["estimates"] if "the solve" not in doubt]
        assert (doubts, plan_errors(forecast, report)) == ([], [])
    for (case, words), ranks in itertools.product(VARIANTS.get(spec.stem, {}).items(), (1, 3, 4)):
        reported(program, *words.split(), out=f"{case}-{ranks}", ranks=ranks)
        check_physics(f"{spec.stem}:{case}", f"{case}-{ranks}")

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
    check_physics(spec.stem, "moved")
