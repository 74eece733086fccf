"""`precision`, `stride` and `compress` store just what they say of the plain records."""

import h5py
import numpy as np
import pytest

from harness import SMALL_NODES, compile_spec, launch, succeeded, write_spec
from restarts import differing

SPEC = """\
param Nx = 5
param Ny = 4
param n = 2
param steps = 3
grid g { x = nodes(0, 1, Nx), y = periodic(0, 1, Ny), s = range(3) }
decompose d[x, y]
field ψ[s, x+1/2, y] = noise(1, s, y) + x
field z[x, y]: complex = noise(2, x, y) * exp(1i*x)
run(dt: 0.1, steps: steps) { ψ += t; z *= 1i }
"""
OPTIONS = {
    "plain": "",
    "single": ", precision: single",
    "thin": ", stride: n, precision: double",
    "packed": ", compress: true",
    "all": ", precision: single, stride: n, compress: n > 1",
}
ITEMS = "{ ψ, z, count = index(y) + step, high = x > t, top = maxval(ψ, s, x, y) }"


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    folder = tmp_path_factory.mktemp("options")
    outputs = [f"output {name}(every: 2{words}) {ITEMS}\n" for name, words in OPTIONS.items()]
    return compile_spec(write_spec(folder, SPEC + "".join(outputs)), folder / "program")


@pytest.mark.parametrize(
    ("stride", "ranks", "settings"),
    [
        (2, 1, ["Nx=701", "Ny=403"]),
        (3, 4, ["Nx=701", "Ny=403", "--split=x:2,y:2"]),
        (2, 3, ["Nx=3", "Ny=90001", "--split=x:3"]),
        (7, 5, ["--split=y:5"]),
    ],
)
def test_options(program, stride, ranks, settings):
    how = {"ranks": ranks, "env": SMALL_NODES}
    succeeded(launch(program, f"n={stride}", *settings, "--out=out", **how))
    for name, words in OPTIONS.items():
        with h5py.File("out/plain.h5") as plain, h5py.File(f"out/{name}.h5") as file:
            assert set(file) == set(plain)
            for key, item in file.items():
                is_item = item.maxshape[0] is None and key not in ("time", "step")
                every = slice(None, None, stride if "stride" in words else 1)
                expected = plain[key][()][
                    tuple(slice(None) if limit is None else every for limit in item.maxshape)
                ]
                if is_item and "single" in words and expected.dtype.kind in "fc":
                    expected = expected.astype("f4" if expected.dtype.kind == "f" else "c8")
                assert item.dtype == expected.dtype and np.array_equal(item, expected), (name, key)
                assert bool(item.compression) == ("compress" in words and item.ndim > 1)

    words = f"n={stride}", *settings, "--out=again", "--restart"
    succeeded(launch(program, *words, "steps=1", **how))
    succeeded(launch(program, *words, **how))
    assert differing("out", "again") == []
