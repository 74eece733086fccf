"""Random formulas and solves along a linked axis agree with the interpreter."""

import os
from random import Random

import pytest

from harness import (
    SMALL_NODES,
    TINY_TILES,
    compile_spec,
    differences,
    interpret,
    plan,
    plan_errors,
    reported,
    write_spec,
)

SEEDS = range(int(os.environ.get("FUSION_CHAIN_SEEDS", 4)))
AXES = ["z", "kx", "ky", "v", "s"]
TWISTS = ["twist*mode(ky)", "twist*mode(ky)", "twist", "index(ky) - twist", "twist*index(s)"]


def shuffled(random, items):
    return random.sample(items, len(items))


def term(random, names, axes, depth=2):
    """It is linear in the names, and no larger than they are."""
    if depth == 0:
        return random.choice(names)
    inner, axis = term(random, names, axes, depth - 1), random.choice(axes)
    return random.choice(
        [
            inner,
            f"({inner})[z{random.choice([1, 1, 1, 2, 5]) * random.choice([-1, 1]):+}]",
            f"({inner})[z{random.choice([-1, 1]):+}]",
            f"cos({axis} + {random.choice(axes)})*{inner}",
            f"exp(1i*{axis})*{inner}",
            f"(if index({axis}) % 2 == 0 then {inner} else ({inner})[z-1])",
        ]
    )


def write(random):
    twist = random.choice(TWISTS)
    cells = ["z", "kx", "ky", *["s"] * ("(s)" in twist or random.random() < 0.3)]
    velocities = ", ".join(axis for axis in AXES if axis not in cells)
    wide, narrow = ["f", "g"][: random.randint(1, 2)], ["phi", "psi"][: random.randint(0, 2)]
    lines = [
        "param Nz = 1; param Nx = 1; param Nv = 1; param twist = 1",
        "grid space { x = periodic(0, 1, Nx); y = periodic(0, 1, 4) }",
        "grid speeds { v = cells(-1, 1, Nv); s = range(2) }",
        f"grid tube {{ kx = modes(x); ky = half_modes(y); z = linked(0, 1, Nz, kx, {twist}) }}",
        f"decompose d[{', '.join(shuffled(random, AXES)[: random.randint(2, 5)])}]",
    ]
    steps, rows = [], []
    for seed, name in enumerate(wide + narrow):
        axes = AXES if name in wide else cells
        listed = ", ".join(shuffled(random, axes))
        lines.append(f"field {name}[{listed}]: complex = noise({seed}, {listed})")
        readable = wide + narrow if name in wide else narrow
        steps.append(f"let old_{name} = {name} + {term(random, readable, axes, 3)}")
        terms = [term(random, readable, axes) for _ in range(random.randint(1, 3))]
        terms += [f"mean({term(random, wide, AXES)}, {velocities})"] * (name in narrow)
        mask = f" where index({random.choice(axes)}) != 1" * (random.random() < 0.25)
        weight = random.choice(["5", "(5 + t)", "5i"])
        rows.append(f"{name}: {weight}*{name} + {' - '.join(terms)} == old_{name}{mask}")
    method = f" using response({', '.join(narrow)})" * (bool(narrow) and random.random() < 0.7)
    lines += [
        "run(dt: 1, steps: 2) {",
        *steps,
        "solve {",
        *shuffled(random, rows),
        "}" + method,
        "}",
    ]
    return "\n".join([*lines, f"output result {{ {', '.join(wide + narrow)} }}", ""])


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_flux_tube(seed, tmp_path):
    random = Random(seed)
    spec = write_spec(tmp_path, write(random))
    program = compile_spec(spec, tmp_path / "program", *random.choice([[], [], ["--debug"]]))
    for ranks in (1, random.choice([2, 3]), random.choice([4, 5, 6])):
        sizes = {"Nz": (1, 5), "Nx": (1, 7), "Nv": (1, 9), "twist": (-2, 3)}
        settings = [f"{name}={random.randint(*span)}" for name, span in sizes.items()]
        words = [*settings, "--integrals", random.choice(["auto", "reduce", "local"])]
        how = {"ranks": ranks, "threads": 2, "env": random.choice([{}, TINY_TILES | SMALL_NODES])}
        interpret(spec, f"expected-{ranks}", settings)
        report = reported(program, *words, out=str(ranks), **how)
        assert differences(f"expected-{ranks}", str(ranks)) == [], words
        assert plan_errors(plan(program, *words, **how), report) == [], words
