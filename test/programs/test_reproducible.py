"""With `--reproducible`, every launch of a program gives the same bits."""

import math
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from harness import (
    EXAMPLES,
    SHORT_MESSAGES,
    SMALL_NODES,
    TINY_TILES,
    bit_differences,
    compile_spec,
    differences,
    fusionc,
    interpret,
    launch,
    plan,
    plan_errors,
    records,
    reported,
    succeeded,
    write_spec,
)

SPECS = Path(__file__).resolve().with_name("reproducible")
SMALL_MACHINE = TINY_TILES | SMALL_NODES | SHORT_MESSAGES


def check_launches(name, launches, *settings):
    """Each launch is its ranks, threads, environment and options. Leaves one rank's in `plain`."""
    program = compile_spec(SPECS / f"{name}.fus", Path("program").absolute(), "--reproducible")
    succeeded(launch(program, *settings, "--out", "plain"))
    for number, (ranks, threads, env, options) in enumerate(launches):
        words, how = [*settings, *options.split()], {"ranks": ranks, "threads": threads, "env": env}
        report = reported(program, *words, out=f"{number}", **how)
        assert bit_differences(Path("plain"), Path(f"{number}")) == [], launches[number]
        assert plan_errors(plan(program, *words, **how), report) == []


def test_reductions():
    launches = [
        (1, 3, TINY_TILES, ""),
        (3, 1, {}, "--split d=v:3"),
        (4, 2, SMALL_MACHINE, "--split d=x:2,y:2"),
        (9, 1, SMALL_NODES, "--split d=y:9"),
    ]
    check_launches("sums", launches)
    interpret(SPECS / "sums.fus", "expected")
    assert differences(Path("expected"), Path("plain")) == []


def test_transforms_and_interpolation():
    launches = [
        (1, 2, TINY_TILES, ""),
        (3, 1, {}, "--split d=s:3"),
        (3, 2, SMALL_MACHINE, "--split d=y:3 --exchange alltoallw"),
        (4, 1, {}, "--split d=x:2,s:2 --exchange pairwise"),
    ]
    check_launches("spectra", launches)
    interpret(SPECS / "spectra.fus", "expected")
    assert differences(Path("expected"), Path("plain")) == []


def test_solves_by_lines_whether_or_not_the_line_is_split():
    check_launches("lines", [(3, 1, {}, "--split d=z:3"), (2, 2, TINY_TILES, "--split d=x:2")])
    interpret(SPECS / "lines.fus", "expected")
    assert differences(Path("expected"), Path("plain")) == []


def test_sums_at_the_ends_of_the_range():
    check_launches("extremes", [(3, 2, TINY_TILES, ""), (4, 1, {}, "--split d=i:4")])
    [terms], [each] = records("plain/sums.h5", "a"), records("plain/sums.h5", "each")
    scalars = np.concatenate([records("plain/sums.h5", f"s{k}") for k in range(8)])
    exact = {k: float(sum(map(Fraction, terms[k]))) for k in (0, 2, 7)}
    expected = [exact[0], math.inf, exact[2], 0.0, math.inf, math.nan, math.nan, exact[7]]
    assert scalars.tobytes() == each.tobytes() == np.array(expected).tobytes()


def test_no_plan_is_timed_or_cached(tmp_path):
    text = "grid g { s = range(300), x = periodic(0, 1, 360) }\nfilter f(m: x) = 1/(1 + m^2)\n"
    spec = write_spec(tmp_path, text + "field u[g] = x\nrun(dt: 1, steps: 1) { u = f(u) }\n")
    for options, cached in (["--reproducible"], False), ([], True):
        env = {"XDG_CACHE_HOME": str(tmp_path)}
        succeeded(fusionc("run", spec, *options, "--overwrite", env=env))
        assert (tmp_path / "fusionc" / "wisdom").exists() == cached


@pytest.mark.parametrize("spec", sorted(EXAMPLES.glob("*.fus")), ids=lambda spec: spec.stem)
def test_example(spec, tmp_path):
    program = tmp_path / "program"
    warnings = succeeded(fusionc("compile", spec, "--reproducible", "-o", program)).stderr
    warnings += succeeded(launch(program, "--out", "one")).stderr
    succeeded(launch(program, "--out", "three", ranks=3, threads=2))
    compare = differences if "PETSc" in warnings else bit_differences
    assert compare(Path("one"), Path("three")) == []
