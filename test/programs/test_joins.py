"""Picks with steady indices, as at the join of a linked axis, fetch only the points they read."""

import itertools
from pathlib import Path

from harness import (
    SHORT_MESSAGES,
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

SPEC = """
param twist = 1; param n = 11; param stride = 3
grid plane { x = periodic(0, 1, 11); y = periodic(0, 1, 7) }
grid tube { kx = modes(x); ky = half_modes(y); z = linked(0, 1, 3, kx, twist*mode(ky)) }
grid speeds { v = cells(0, 1, 5) }
grid ring { s = periodic(0, 1, n) }
decompose d[kx, ky, v, z]
decompose round_ring[s]
field f[tube, v]: complex = noise(1, tube, v) + 1i*noise(2, tube, v)
field g[tube, v] = noise(3, tube, v)
field u[s] = noise(4, s)
boundary g[v] = neumann(1)
run(dt: 1, steps: 3) {
  f = f[z+1] - f[z-1]/2 # the join
  g = g[z-5]/2 + g[z+1][v+1] - g[kx: 10 - index(kx)][v-1]/3 + g[v: 1, kx: (2*index(kx)) % 11]/5
  u = u[s: stride*index(s)][s+2] - u[s: -index(s)][s-1]/2 # the ring
}
output result(every: 1) { f, g, u, far = f[z+7] }
"""
MODES, ROWS = 11, 4
SLOTS = 6  # Along v: one for each face of its cells.


def gathered(forecast, comment):
    """The bytes that the picks send in a step, on the line of the spec that has this comment."""
    [line] = [n for n, text in enumerate(SPEC.splitlines(), 1) if text.endswith(comment)]
    senders = [s for s in forecast["senders"] if (s["kind"], s["line"]) == ("gather", line)]
    return sum(sender["bytes_per_step"] for sender in senders)


def crossings(parts, twist):
    """How many modes are joined, one way or the other, to a mode in another part of kx."""
    owner = [part for part in range(parts) for _ in range(MODES // parts + (part < MODES % parts))]
    return sum(
        0 <= kx + way * twist * ky < MODES and owner[kx + way * twist * ky] != owner[kx]
        for kx, ky, way in itertools.product(range(MODES), range(ROWS), (1, -1))
    )


def test_ranks_get_just_what_they_read_and_what_was_planned(tmp_path):
    spec = write_spec(tmp_path, SPEC)
    program = compile_spec(spec, Path("program").absolute())
    small = TINY_TILES | SMALL_NODES | SHORT_MESSAGES

    def check(ranks, split, *settings, env=None):
        out = "-".join([str(ranks), *settings])
        interpret(spec, f"expected-{out}", settings)
        words = [*settings, "--split", f"d={split}"]
        report = reported(program, *words, out=out, ranks=ranks, env=env)
        assert differences(f"expected-{out}", out) == [], out
        forecast = plan(program, *words, ranks=ranks, env=env)
        assert (forecast["estimates"], plan_errors(forecast, report)) == ([], []), out
        return forecast

    for ranks, split, twist, env in [
        (2, "ky:2", 1, None),
        (3, "kx:3", 1, None),
        (3, "kx:3", 0, None),
        (4, "kx:2,z:2", -1, small),
        (6, "kx:3,ky:2", 2, small),
        (7, "kx:7", -3, small),
        (12, "kx:2,v:6", 1, None),
    ]:
        forecast = check(ranks, split, f"twist={twist}", env=env)
        parts = forecast["splits"]["d"]
        planes = parts["z"] * crossings(parts["kx"], twist)
        if parts["v"] == 1:
            assert gathered(forecast, "the join") == 16 * SLOTS * planes, split

    # Points that are too scattered to fetch one by one are gathered whole.
    forecast = check(3, "kx:3", "n=30000", "stride=7")
    assert gathered(forecast, "the ring") == 8 * 30000
