"""`--precision single`: the interpreter's results to six digits, from half the memory."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import restarts
from harness import (
    EXAMPLES,
    TESTS,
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

SINGLE = ("--precision", "single")
KINDS = ("stencil", "transform", "solve", "interp")
SPECS = sorted(spec for kind in KINDS for spec in (TESTS / "conformance" / kind).glob("*.fus"))


def single(spec, *options):
    return compile_spec(spec, Path("single").absolute(), *SINGLE, *options)


@pytest.mark.parametrize("spec", SPECS, ids=lambda spec: spec.stem)
def test_matches_the_interpreter(spec):
    interpret(spec, "expected")
    program, how = single(spec), {"ranks": 3, "env": TINY_TILES}
    report = reported(program, out="found", threads=2, **how)
    assert differences("expected", "found", rtol=1e-5, atol=1e-7) == []
    assert plan_errors(plan(program, **how), report) == []


def test_sums_scalars_and_coordinates_keep_their_digits():
    text = """
grid g { x = nodes(0, 1, 1001), y = periodic(1e6, 1e6 + 1, 3000) }
field u[g] = 1e20
field wave[g]
run(dt: 1e5, steps: 3) { wave = sin(x*y + 7*t) where y > 1e6 + 0.5001 }
output result { total = sum(u, g), squares = sum(u^2, y), running = cumsum(u[x: 0], y), wave }
"""
    spec = write_spec(Path(), text)
    interpret(spec, "expected")
    succeeded(launch(single(spec), "--out", "found", ranks=3))
    stored = float(np.float32(1e20))
    found = {name: records("found/result.h5", name)[0] for name in ("total", "squares", "running")}
    assert found["total"] == pytest.approx(stored * 1001 * 3000, rel=1e-13)
    assert found["squares"] == pytest.approx(np.full(1001, stored**2 * 3000), rel=1e-13)
    assert found["running"][-1] == pytest.approx(stored * 3000, rel=1e-13)
    wave = records("found/result.h5", "wave")
    assert wave.dtype == np.float32
    np.testing.assert_allclose(wave, records("expected/result.h5", "wave"), rtol=0, atol=1e-7)


@pytest.mark.parametrize(
    ("name", "words", "most"),
    [
        ("fullwave", ["Nx=600", "Nz=600", "steps=2"], 0.56),
        ("gysela5d", ["Nr=65", "Ntheta=32", "Nvarphi=16", "t_end=16"], 0.65),
        ("poisson_bench", ["N=513", "steps=1"], 1.1),
    ],
)
def test_memory_and_its_forecast(name, words, most):
    spec = EXAMPLES / f"{name}.fus"
    program = single(spec)
    peak = reported(program, *words, out="out")["memory_peak_bytes"]
    double = compile_spec(spec, Path("double").absolute())
    assert peak < most * reported(double, *words, out="wide")["memory_peak_bytes"]
    assert differences("wide", "out", rtol=1e-4, atol=1e-5) == []
    assert plan(program, *words, ranks=1)["memory_bytes"] == pytest.approx(peak, rel=0.15)


def test_restarts_and_reads_its_checkpoints():
    spec = write_spec(Path(), restarts.SPEC)
    program = single(spec)
    succeeded(launch(program, "--out", "whole"))
    succeeded(launch(program, "--out", "parts", "--checkpoint-every", "25", ranks=3))
    first, last = restarts.checkpoints("parts")
    shutil.rmtree(last)
    succeeded(launch(program, "--out", "parts", "--restart", ranks=4, threads=2))
    assert restarts.differing("whole", "parts") == []

    done = fusionc("run", spec, "--out", "parts", "--restart")
    assert done.returncode == 1
    assert (
        "'u' is single-precision real [x, y] in the checkpoint, but real [x, y] now" in done.stderr
    )

    text = f"""
grid g {{ x = nodes(0, 1, 12), y = periodic(0, 1, 10) }}
field u[g] = read("{last}/index.h5", "u", x, y)
field z[y]: complex = read("parts/last.h5", "z", y)
output last {{ u, z }}
"""
    for precision in ("single", "double"):
        reader = write_spec(Path(), text, "reader.fus")
        succeeded(
            fusionc("run", reader, "--precision", precision, "-n", 3, "--out", precision + ".out")
        )
        for item in ("u", "z"):
            np.testing.assert_array_equal(
                records(f"{precision}.out/last.h5", item), records("whole/last.h5", item)
            )

    done = launch(program, "spoil=3", "--out", "spoilt", "--checkpoint-every", "4")
    assert done.returncode == 1
    assert "'u'" in done.stderr and "nan at point [x: 5, y: 3]" in done.stderr


def test_reproducible_and_verified():
    spec = TESTS / "targets" / "kernels.fus"
    program = single(spec, "--reproducible")
    succeeded(launch(program, "--out", "one"))
    succeeded(launch(program, "--out", "many", "--split", "y:3", ranks=3, threads=2))
    assert bit_differences(Path("one"), Path("many")) == []
    assert "rtol 0.0001" in succeeded(fusionc("verify", EXAMPLES / "heat3d.fus", *SINGLE)).stdout
