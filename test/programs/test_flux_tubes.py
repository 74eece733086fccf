"""Linked axes and response solves, however ranks divide the modes and the velocities."""

import itertools
import re
from pathlib import Path

import pytest

from harness import (
    EXAMPLES,
    SHORT_MESSAGES,
    SMALL_NODES,
    TESTS,
    TINY_TILES,
    bit_differences,
    check_physics,
    compile_spec,
    differences,
    interpret,
    launch,
    plan,
    plan_errors,
    reported,
    succeeded,
    write_spec,
)

# GS2's xyles, yxles and lexys.
LAYOUTS = {
    "flux_tube": ["species,mu,v,ky,kx", "species,mu,v,kx,ky", "species,ky,kx,mu,v"],
    "slab_response": ["mu,v", "v,mu", "z,v"],
    "cyclone": ["root_mu,v", "v,root_mu", "theta,v"],
}
PAPER = ["Nx=96", "Ny=96", "jtwist=2", "Ntheta=30", "Nv=62", "Nmu=8"]
SIZES = "1:559 2:331 3:82 4:34 5:16 6:10 7:4 8:7 10:3 11:3 15:1 16:3 31:1 32:1"
RESPONSE = TESTS / "conformance" / "linked" / "response.fus"


@pytest.mark.parametrize("name", LAYOUTS)
def test_each_layout_and_strategy_gives_the_physics_and_sends_what_was_planned(name):
    program = compile_spec(EXAMPLES / f"{name}.fus", Path("program").absolute())
    strategies = ["reduce", "local"]
    for ranks, layout, how in itertools.product((3, 4, 6), LAYOUTS[name], strategies):
        words, out = ["--prefer", layout, "--integrals", how], f"{ranks}-{layout}-{how}"
        report = reported(program, *words, out=out, ranks=ranks)
        check_physics(name, out)
        forecast = plan(program, *words, ranks=ranks)
        doubts = [doubt for doubt in forecast["estimates"] if "is not counted" not in doubt]
        assert (doubts, plan_errors(forecast | {"estimates": []}, report)) == ([], []), out
    if name == "flux_tube":
        check_large_plans(program)
        check_mosaics(program)


def check_mosaics(program):
    """Five ranks divide none of the velocities."""
    for how in ("reduce", "local"):
        words = ["--split", "xyles=species+mu+v:5", "--integrals", how]
        report = reported(program, *words, out=how, ranks=5)
        assert differences("3-species,mu,v,ky,kx-local", how) == []
        assert plan_errors(plan(program, *words, ranks=5) | {"estimates": []}, report) == []
    forecast = plan(program, *PAPER, ranks=101)
    assert forecast["splits"]["xyles"]["species+mu+v"] == 101 and forecast["balance"] > 0.9


def check_large_plans(program):
    for ranks in (512, 1024, 4096, 8192):
        forecast = plan(program, *PAPER, ranks=ranks)
        solve = forecast["chain_solves"][0]
        assert (forecast["cells"], forecast["supercells"]) == (2016, 1055)
        assert " ".join(f"{cells}:{count}" for cells, count in solve["sizes"].items()) == SIZES
        assert solve["heaviest_field_solve"] <= 1.15
        assert forecast["memory_bytes"] < solve["matrix_bytes"] / 4


def test_ranks_that_split_ky_trade_only_the_rows_of_their_share_of_a_matrix():
    program = compile_spec(RESPONSE, Path("program").absolute())
    forecast = plan(program, "--prefer", "ky,kx", ranks=2)
    [solve] = [sender for sender in forecast["senders"] if sender["kind"] == "solve"]
    rows = (
        16 * forecast["cells"] * forecast["axes"]["theta" if "theta" in forecast["axes"] else "z"]
    )
    assert forecast["splits"]["d"]["ky"] == 2 and solve["bytes_per_step"] < rows


@pytest.mark.parametrize("spec", sorted(TESTS.glob("programs/chains/*.fus")), ids=lambda s: s.stem)
def test_chains_match_the_interpreter(spec):
    interpret(spec, "expected")
    program = compile_spec(spec, Path("program").absolute())
    small = TINY_TILES | SMALL_NODES | SHORT_MESSAGES
    for ranks, how, env in [
        (1, "auto", {}),
        (3, "reduce", {}),
        (4, "local", small),
        (7, "reduce", small),
    ]:
        done = launch(program, "--integrals", how, "--out", ranks, ranks=ranks, threads=2, env=env)
        assert ("does not fit" in succeeded(done).stderr) == (spec.stem == "misfit")
        assert differences("expected", str(ranks)) == [], ranks


SINGULAR = """
grid plane { x = periodic(0, 1, 8); y = periodic(0, 1, 8) }
grid tube { kx = modes(x, max: 2); ky = half_modes(y, max: 2); z = linked(0, 1, 4, kx, mode(ky)) }
grid speeds { v = range(2) }
field g[z, kx, ky, v]: complex
field phi[z, kx, ky]: complex
start {
  solve {
    g: 2*g - g[z-1] == 1
    phi: (if mode(ky) == 2 and mode(kx) % 2 == 1 then 0 else 1)*phi == sum(g, v)
  } using response(phi)
}
"""


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_singular_block_names_its_modes_and_its_line(ranks, tmp_path):
    program = compile_spec(write_spec(tmp_path, SINGULAR), tmp_path / "program")
    done = launch(program, ranks=ranks)
    assert done.returncode == 1
    assert re.search(
        r"spec.fus:8:\d+: error: .*mode.ky. = 2 and mode.kx. = -1, 1 is singular", done.stderr
    )


STEPPED = """
param dt = 0.1; param steps = 6
grid plane { x = periodic(0, 1, 8); y = periodic(0, 1, 8) }
grid tube { kx = modes(x, max: 2); ky = half_modes(y, max: 2); z = linked(0, 1, 5, kx, mode(ky)) }
grid speeds { v = cells(0, 1, 11) }
decompose d[v, ky, kx]
field g[z, kx, ky, v]: complex = noise(1, z, kx, ky, v)
field phi[z, kx, ky]: complex
run(dt: dt, steps: steps) {
  let old = g
  solve {
    g: g + (if step < 2 then dt else dt/2)*v*(g - g[z-1] + 1i*phi) == old
    phi: 3*phi == mean(g, v)
  } using response(phi)
}
output result { g, phi }
"""


def test_matrices_are_built_once_for_each_operator_and_a_restart_reads_them(tmp_path):
    program = compile_spec(write_spec(tmp_path, STEPPED), tmp_path / "program", "--reproducible")
    [solve] = reported(program, out="whole")["solves"]
    assert (solve["method"], solve["setups"]) == ("response", 2)

    def resumed(out, *words, spoil=False):
        succeeded(launch(program, "steps=4", "--checkpoint-every", 4, "--out", out, ranks=3))
        [file] = Path(out, "checkpoints").glob("response-*")
        if spoil:
            file.write_bytes(bytes([file.read_bytes()[0] ^ 1]) + file.read_bytes()[1:])
        done = succeeded(launch(program, *words, "--restart", "--out", out, ranks=4, threads=2))
        return "read the response matrices" in done.stderr

    assert resumed("same") and not resumed("spoilt", spoil=True) and not resumed("other", "dt=0.2")
    assert bit_differences(Path("whole"), Path("same")) == []
    assert bit_differences(Path("whole"), Path("spoilt")) == []
