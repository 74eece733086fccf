"""Multigrid on stencils that are wide or complex, which its cycles only precondition."""

from pathlib import Path

import pytest

from harness import (
    SMALL_NODES,
    bit_differences,
    compile_spec,
    differences,
    interpret,
    launch,
    reported,
    write_spec,
)

SPEC = """\
param N = 75
param M = 88
param L = 11
param rtol = 1e-11
param most = 100
param size = 1.0
grid g { x = nodes(0, 1, N); y = periodic(0, 2, M); z = cells(0, 1, L); s = range(2) }
grid h { a = periodic(0, 1, N); b = cells(0, 1, M) }
decompose d[x, y, z]
decompose e[a, b]
field holed[x, y]; boundary holed[x] = dirichlet(y)
field sided[x, y]; boundary sided[x] = neumann(0)
field free[a, b]; boundary free[b] = neumann(0)
field solid[a, z, b]; boundary solid[z] = dirichlet(1); boundary solid[b] = neumann(0)
field pair[x, s, z]: complex; boundary pair[x] = neumann(0); boundary pair[z] = dirichlet(1i)
field eddy[x, y]: complex; boundary eddy[x] = neumann(0)
field lossy[a, b]: complex; boundary lossy[b] = neumann(0)
run(dt: 1, steps: 2) {
  solve holed: (1 + x)*deriv2_o4(holed, x) + deriv2_o4(holed, y) == size*noise(step + 1, x, y)
    where (x - 0.5)^2 + (y - 1)^2 > 0.04 using multigrid(rtol: rtol, max_iterations: most)
  solve {
    sided: deriv2(sided, x) + (2 + sin(pi*y))*deriv2_o4(sided, y) == 1 + t
      where index(x) > 0 and index(x) < N - 1
    sided: 3*sided - 4*sided[x+1] + sided[x+2] == 0 where index(x) == 0
    sided: sided == cos(pi*y) where index(x) == N - 1
  }
  solve free: diff_o4((2 + cos(2*pi*a))*diff_o4(free, a), a) + deriv2_o4(free, b)
    + deriv_o4(free, a) == a + b^2 + t
  solve solid: deriv2_o4(solid, a) + deriv2_o4(solid, z) + deriv2_o4(solid, b) - b*solid == a*z
  solve pair: deriv2_o4(pair, x) + deriv2_o4(pair, z) - s*x*pair == z + 1i*x
  solve eddy: deriv2(eddy, x) + deriv2(eddy, y) + 300i*(x - 0.3)*eddy == 100*cos(pi*y + t)
    using multigrid(rtol: 1e-11)
  solve lossy: diff((1 + 1i*b)*diff(lossy, a), a) + 1i*deriv2_o4(lossy, b) + deriv2(lossy, b)
    == b*sin(2*pi*a) + 1i*b using multigrid
}
output result { holed, sided, free, solid, pair, eddy, lossy }
"""
SMALL = ["N=21", "M=18", "L=5"]
# For each unknown, on any grid.
MOST_ITERATIONS = {"holed": 13, "sided": 16, "free": 16, "solid": 14, "pair": 14}
MOST_ITERATIONS |= {"eddy": 60, "lossy": 30}


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wide")
    return compile_spec(write_spec(folder, SPEC), folder / "program", "--reproducible")


def iterations(report):
    assert {row["method"] for row in report["solves"]} == {"multigrid"}
    return {row["name"]: row["iterations"] for row in report["solves"]}


@pytest.mark.parametrize("sizes", [SMALL, ["N=4", "M=3", "L=3"]])
def test_it_gives_the_interpreters_answer(program, sizes):
    interpret(program.parent / "spec.fus", "expected", sizes)
    iterations(reported(program, *sizes, out="out", ranks=3))
    assert differences(Path("expected"), Path("out")) == []


def test_a_finer_grid_takes_as_few_iterations_and_the_same_bits_on_slabs(program):
    plain = iterations(reported(program, out="plain"))
    assert {name: count for name, count in plain.items() if count > MOST_ITERATIONS[name]} == {}
    for ranks, threads in (3, 1), (2, 2):
        out, how = f"on{ranks}", {"ranks": ranks, "threads": threads, "env": SMALL_NODES}
        assert iterations(reported(program, out=out, **how)) == plain
        assert bit_differences(Path("plain"), Path(out)) == []


@pytest.mark.parametrize(
    ("setting", "reason"),
    [
        ("most=3", "3 iterations did not reach rtol = 1e-11"),
        ("rtol=1e-20", "rounding keeps the residual above rtol = 1e-20"),
        ("size=1e308", "the right side is not finite"),
    ],
)
def test_a_failure_names_its_reason(program, setting, reason):
    done = launch(program, *SMALL, setting, ranks=2)
    assert done.returncode == 1
    assert f"cannot solve for 'holed' by 'multigrid': {reason}" in done.stderr
