"""Tiling across time steps changes no bit, on random explicit loops, tiles, ranks and threads."""

import os
import shutil
from pathlib import Path
from random import Random

import pytest

from harness import bit_differences, compile_spec, fusionc, launch, succeeded, write_spec
from restarts import checkpoints

SEEDS = range(int(os.environ.get("FUSION_TILING_SEEDS", "6")))
KINDS = ("periodic", "nodes", "cells")


class Loop:
    """A spec of a few fields, one more that is staggered, and probes that feed small state."""

    def __init__(self, draw):
        self.draw = draw
        self.kinds = {axis: draw.choice(KINDS) for axis in "xyz"[: draw.choice((2, 2, 3))]}
        self.axes = list(self.kinds)
        self.fields = ["u", "v", "w"][: draw.randint(1, 3)]
        self.staggered = draw.choice(self.axes)

    def rule(self, axis):
        other = self.draw.choice([name for name in self.axes if name != axis])
        given = self.draw.choice(("0", "0", "0.3", "sin(t)", f"cos({other} + t)"))
        if self.draw.random() < 0.15:
            return f"value(sin({'*'.join(self.axes)} + t))"
        return f"{self.draw.choice(('dirichlet', 'neumann', 'value'))}({given})"

    def declarations(self):
        axes = ", ".join(f"{axis} = {kind}(0, 1, N{axis})" for axis, kind in self.kinds.items())
        yield from (f"param N{axis} = 20" for axis in self.axes)
        yield f"param steps = 9\ngrid g {{ {axes} }}"
        yield f"decompose d[{', '.join(self.draw.sample(self.axes, len(self.axes)))}]"
        rules = []
        for number, field in enumerate(self.fields):
            yield f"field {field}[g] = noise({number}, g)"
            for axis in self.axes:
                if self.kinds[axis] != "periodic":
                    rules.append(f"boundary {field}[{axis}] = {self.rule(axis)}")
        yield from rules
        yield "field older[g]"
        yield from (line.replace(" u[", " older[") for line in rules if " u[" in line)
        halves = ", ".join(axis + "+1/2" * (axis == self.staggered) for axis in self.axes)
        yield f"field h[{halves}]\nfield echo[{self.axes[0]}]\nfield total"
        if self.kinds[self.staggered] != "periodic":
            yield f"boundary h[{self.staggered}] = value(0)"

    def read(self):
        moved = self.draw.sample(self.axes, self.draw.choice((0, 1, 1, 1, 2)))
        shifts = ", ".join(f"{axis}{self.draw.choice((-2, -1, -1, 1, 1, 2)):+}" for axis in moved)
        return self.draw.choice(self.fields) + (f"[{shifts}]" if shifts else "")

    def formula(self):
        source = f"sin(3*t + {self.draw.choice(self.axes)})^2"
        terms = [self.read() for _ in range(self.draw.randint(1, 3))]
        return f"({' - '.join(terms + [source] * (self.draw.random() < 0.3))})/5"

    def region(self):
        axis = self.draw.choice(self.axes)
        choices = (f"{axis} < 0.6", f"index({axis}) == step", "u > 0", "step % 3 != 1")
        return f" where {self.draw.choice(choices)}" if self.draw.random() < 0.3 else ""

    def probe(self):
        picks = ", ".join(
            f"{axis}: {self.draw.choice((0, 3, 'step % 5'))}" for axis in self.axes[1:]
        )
        return f"{self.draw.choice(self.fields)}[{picks}]"

    def statement(self):
        draw, along, first = self.draw, self.staggered, self.axes[0]
        field = draw.choice(self.fields)
        assignment = f"{field} = {field}/2 + {self.formula()}{self.region()}"
        flux = f"tanh({self.read()})*exp(-u^2)"
        return draw.choice(
            [assignment] * 4
            + [
                f"h = h/2 + ({field}[{along}+1/2] - {field}[{along}-1/2])/4\n"
                f"{field} += (h[{along}+1/2] - h[{along}-1/2])/4",
                f"evolve rk4(dt) {{ {field}' = {self.formula()} }}",
                f"repeat 1 {{ let next = {self.formula()} - older/3; older = u; u = next }}",
                f"repeat 2 {{ {assignment} }}",
                f"if step % 2 == 0 {{ {assignment} }}",
                f"{field} = {flux}",
                f"echo = echo/2 + {self.probe()}\ntotal += sum(echo, {first})/99",
                f"if step == 5 {{ total += maxval({field}, g) }}",
            ]
        )

    def text(self):
        body = [f"u = u/2 + {self.formula()}"]
        body += [self.statement() for _ in range(self.draw.randint(1, 4))]
        outputs = [f"output last {{ {', '.join(self.fields)}, older, h, echo, total }}"]
        if self.draw.random() < 0.6:
            outputs.append(f"output probes(every: 1) {{ line = {self.probe()}, total }}")
        if self.draw.random() < 0.3:
            outputs.append("output some(every: 4) { u }")
        return "\n".join(
            [
                *self.declarations(),
                "let dt = 0.1\nrun(dt: dt, steps: steps) {",
                *body,
                "}",
                *outputs,
            ]
        )


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_loop(seed):
    draw = Random(seed)
    loop = Loop(draw)
    spec = write_spec(Path(), loop.text())
    assert "- tiled across time steps" in succeeded(fusionc("explain", spec)).stdout
    precision = ["--precision", "single" if seed % 3 == 2 else "double"]
    tiled = compile_spec(spec, Path("tiled").absolute(), *precision)
    plain = compile_spec(spec, Path("plain").absolute(), *precision, "--no-time-tiling")
    longest = 90 if len(loop.axes) == 2 else 40
    for number, ranks in enumerate((1, 1, 2, draw.randint(3, 5))):
        words = [f"N{axis}={draw.randint(6, longest)}" for axis in loop.axes]
        words += [f"steps={draw.randint(6, 14)}", "--time-depth", draw.choice((2, 5, 32))]
        env = {"FUSION_SWEEP_TILE": str(draw.choice((1, 2, 3, 5, 9)))}
        how = {"ranks": ranks, "threads": draw.randint(1, 3), "env": env}
        for program in (tiled, plain):
            succeeded(launch(program, *words, "--out", f"{program.name}{number}", **how))
        assert bit_differences(Path(f"plain{number}"), Path(f"tiled{number}")) == [], (words, how)


def test_a_checkpoint_in_the_middle_of_a_tile():
    text = """
grid g { x = nodes(0, 1, 70), y = periodic(0, 1, 30) }
field u[g] = noise(1, g)
field total
boundary u[x] = dirichlet(t)
run(dt: 0.1, steps: 12) {
  u = (u[x+1] + u[x-1] + u[y+1])/3
  total += u[x: 40, y: 3]
}
output probe(every: 1) { total }
output last { u }
"""
    program = compile_spec(write_spec(Path(), text), Path("program").absolute())
    how = {"ranks": 2, "threads": 2, "env": {"FUSION_SWEEP_TILE": "4"}}
    succeeded(launch(program, "--out", "plain"))
    succeeded(launch(program, "--out", "tiled", "--checkpoint-every", "7", **how))
    for folder in checkpoints("tiled")[1:]:
        shutil.rmtree(folder)
    assert "5 steps" in succeeded(launch(program, "--out", "tiled", "--restart", **how)).stderr
    assert bit_differences(Path("plain"), Path("tiled")) == []
