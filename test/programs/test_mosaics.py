"""Several short axes, split as one."""

from pathlib import Path

import pytest

from harness import (
    SHORT_MESSAGES,
    SMALL_NODES,
    TESTS,
    TINY_TILES,
    compile_spec,
    differences,
    interpret,
    launch,
    plan,
    plan_errors,
    reported,
    succeeded,
)

SPECS = TESTS / "programs" / "mosaics"
SMALL = TINY_TILES | SMALL_NODES | SHORT_MESSAGES
# Ranks, the split, sizes, the integrals and the machine.
LAUNCHES = [
    (7, "a+b+v:7", [], "reduce", {}),
    (11, "a+b+v:11", ["Na=2", "Nb=3", "Nv=4"], "local", SMALL),
    (6, "a+b+v:3,z:2", ["Na=2", "Nb=2"], "reduce", SMALL),
    (10, "b+v:5,a:2", ["Nb=3", "Nv=3"], "local", {}),
    (6, "a+b:2,v:3", ["Nb=3"], "reduce", SMALL),
]


@pytest.mark.parametrize("name", ["collectives", "transforms", "picks"])
def test_mosaics_match_the_interpreter_and_the_plan(name):
    spec = SPECS / f"{name}.fus"
    program = compile_spec(spec, Path("program").absolute())
    for number, (ranks, split, sizes, integrals, env) in enumerate(LAUNCHES):
        words = [*sizes, "--split", f"d={split}", "--integrals", integrals]
        how = {"ranks": ranks, "threads": 1 + number % 2, "env": env}
        interpret(spec, f"expected{number}", sizes)
        report = reported(program, *words, out=f"found{number}", **how)
        assert differences(f"expected{number}", f"found{number}") == [], words
        assert plan_errors(plan(program, *words, **how), report) == [], words
    if name == "collectives":
        check_choices(program)
        check_restart(program, spec)


def check_choices(program):
    forecast = plan(program, "--split", "v+a+b:11", ranks=11)
    assert forecast["splits"]["d"] == {"a+b+v": 11, "a": 1, "b": 1, "v": 1, "z": 1}
    done = launch(program, "--split", "v+z:2", ranks=2)
    assert done.returncode == 2 and "stencils reach along more than one" in done.stderr


def check_restart(program, spec):
    """The records of this size are long enough for each rank to write its own."""
    interpret(spec, "whole", ["Nz=3000"])
    words = ["Nz=3000", "--out", "parts"]
    succeeded(
        launch(program, *words, "steps=1", "--checkpoint-every", 1, "--split", "a+b+v:4", ranks=4)
    )
    succeeded(launch(program, *words, "--restart", "--split", "a+b+v:7", ranks=7))
    assert differences("whole", "parts") == []
