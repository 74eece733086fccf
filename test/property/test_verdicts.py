"""The front end accepts exactly the random statements that the reference interpreter accepts.

About half of them are wrong: in type, in location, or by reading past an end. The axes are long
enough that the interpreter's verdict, which is for these sizes, holds for all.
"""

import os
import random
import re

import pytest

from fusref.errors import FusError
from fusref.program import Program
from harness import ROOT, execute, write_spec

TRANSLATE = ROOT / "build" / "bin" / "fusion-translate"
SEEDS = int(os.environ.get("FUSION_VERDICT_SEEDS", "4"))
CASES_PER_SEED = 40

KINDS = ["nodes(0, 1, 24)", "cells(0, 1, 24)"] * 3 + [
    "periodic(0, 1, 24)",
    "range(24)",
    "gauss_hermite(24)",
]
LEAVES = ["u", "u", "u", "v", "v", "w", "x", "y", "2", "index(x)", "noise(1, y)"]
FORMS = [
    *["{e}[{a}{shift}]"] * 5,
    *["({e} + {f})"] * 3,
    "({e} * {f})",
    "diff(mid({e}, {a}), {a})",
    "deriv({e}, {a})",
    "{e}[{a}: 0]",
    "{e}[{a}: index({b})]",
    "sum({e}, {a})",
    "mean({e}, {a}, where: {f} > 0)",
    "cumsum({e}, {a})",
    "(if interior({a}) then {e} else {f})",
    "interp({e}, {a}: {b})",
]
SHIFTS = ["+1", "-1"] * 3 + ["+2", "-2", "+1/2", "-1/2"]
GUARDS = [
    "",
    "where interior(x)",
    "where interior(x, y)",
    "where interior(x, y, width: 2)",
    "where interior(y, width: 2) and interior(x) and {e} > 0",
    "where interior(x, y, width: n)",
    "where interior(x) or interior(y)",
]


def formula(rng, depth, leaves=LEAVES):
    if depth == 0:
        return rng.choice(leaves)
    return rng.choice(FORMS).format(
        e=formula(rng, depth - 1, leaves),
        f=formula(rng, rng.randrange(depth), leaves),
        a=rng.choice("xy"),
        b=rng.choice("xy"),
        shift=rng.choice(SHIFTS),
    )


def rules(rng, field, kinds):
    for axis, kind in kinds.items():
        if kind.startswith("periodic") or rng.random() < 0.4:
            continue
        walled = kind.startswith(("nodes", "cells"))
        names = ["dirichlet", "neumann", "value"] if walled else ["value"]
        leaves = ["0", "x", "y", f"w[{axis}: 0]", "noise(2, x, y)"]
        ends = [f"{rng.choice(names)}({formula(rng, rng.randrange(2), leaves)})" for _ in "ab"]
        yield f"boundary {field}[{axis}] = {', '.join(ends)}"


def random_spec(rng):
    kinds = {axis: rng.choice(KINDS) for axis in "xy"}
    staggered = kinds["x"].startswith(("nodes", "cells")) and rng.random() < 0.3
    x = "x+1/2" if staggered else "x"
    guard = rng.choice(GUARDS).format(e=formula(rng, 1))
    return "\n".join(
        [
            "param n = 2",
            f"grid g {{ x = {kinds['x']}; y = {kinds['y']} }}",
            f"field u[{x}, y]; field v[y, {x}]; field w[{x}, y]",
            *rules(rng, "u", kinds),
            *rules(rng, "v", kinds),
            f"start {{ let e = {formula(rng, rng.randint(1, 3))}",
            f"  {rng.choice(['u =', 'v +=', 'solve u: u =='])} e {guard} }}",
        ]
    )


def interpreter_accepts(spec):
    try:
        Program(spec, {})
    except FusError:
        return False
    return True


@pytest.mark.parametrize("seed", range(SEEDS))
def test_verdicts_agree(seed, tmp_path):
    rng = random.Random(seed)
    verdicts = set()
    for _ in range(CASES_PER_SEED):
        spec = write_spec(tmp_path, random_spec(rng))
        done = execute(TRANSLATE, "--import-fus", spec)
        accepted = interpreter_accepts(spec)
        story = f"{spec.read_text()}\n{done.stderr}"
        assert done.returncode == (0 if accepted else 1), story
        assert accepted or re.search(r": error: .* \[[a-z-]+\]$", done.stderr, re.MULTILINE), story
        verdicts.add(accepted)
    assert verdicts == {True, False}
