"""With `--reproducible`, our own solvers give the same bits on every launch, and PETSc's warn."""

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
    succeeded,
    write_spec,
)

SPEC = """\
param skewed = false
grid g { x = nodes(0, 1, 23); y = periodic(0, 2, 18); s = range(3) }
decompose d[x, y, s]
filter smooth(m: y) = 1/(1 + x*m^2)
field lines[g]; field modes[g]; field cycles[g]: complex; field rings[g]; field blocks[x, s]
field w[x, y]
boundary lines[x] = neumann(0); boundary modes[x] = neumann(0); boundary cycles[x] = neumann(0)
boundary blocks[x] = dirichlet(1); boundary w[x] = dirichlet(0)
let source() = noise(step + 1, g)
run(dt: 1, steps: 2) {
  solve lines: diff((1 + x*y + t)*diff(lines, x), x) == source() using banded
  solve modes: deriv2(modes, x) + smooth(deriv2(modes, y)) - s*mean(modes, y) == source() + lines
    using spectral
  solve cycles: diff((1 + x*y)*diff(cycles, x), x) + deriv2(cycles, y) == source() + 1i*modes
    using multigrid(rtol: 1e-12)
  solve rings: (1 + x)*deriv2(rings, y) + deriv(rings, y) == real(cycles) using spectral
  solve blocks: deriv2(blocks, x) + blocks[s: 1] - sum(x*blocks, s) == mean(rings^2, y)
  let lacks_diagonal = skewed and index(x) == 3 and index(y) == 2
  solve w: (if lacks_diagonal then w[y+1] else (1 + y)*deriv2(w, x) + deriv2(w, y)) == 1 + x*y
}
output result { lines, modes, cycles, rings, blocks, w }
"""


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reproducible")
    return compile_spec(write_spec(folder, SPEC), folder / "program", "--reproducible")


def accounts(report):
    keys = ("name", "method", "iterations", "total_iterations", "residual")
    return [[row[key] for key in keys] for row in report["solves"]]


def test_every_launch_gives_the_same_bits(program):
    plain = accounts(reported(program, out="plain"))
    assert {row[1] for row in plain} == {"banded", "spectral", "multigrid"}
    interpret(program.parent / "spec.fus", "expected")
    assert differences(Path("expected"), Path("plain")) == []
    for split, ranks, threads in ("x:3", 3, 2), ("y:5", 5, 1), ("x:2,s:2", 4, 1):
        how = {"ranks": ranks, "threads": threads, "env": SMALL_NODES}
        assert accounts(reported(program, "--split", f"d={split}", out=split, **how)) == plain
        assert bit_differences(Path("plain"), Path(split)) == []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--solver", "rings=banded"], None),
        (
            ["--solver", "lines=direct", "--solver", "w=petsc"],
            "--solver chooses 'direct' for 'lines'",
        ),
        (["skewed=true"], "falls back on 'direct' for 'w'"),
    ],
)
def test_petsc_gets_one_warning(program, arguments, cause):
    errors = succeeded(launch(program, *arguments, ranks=2)).stderr
    warnings = [line for line in errors.splitlines() if "warning" in line]
    assert len(warnings) == bool(cause)
    assert all(cause in line and "not reproducible" in line for line in warnings)
