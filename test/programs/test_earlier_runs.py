"""`read` takes the outputs and checkpoints of earlier runs, and regrids them."""

import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from fusref.errors import FusError
from harness import (
    SMALL_NODES,
    compile_spec,
    differences,
    interpret,
    launch,
    records,
    succeeded,
    write_spec,
)

GRID = """\
param nx = 8; param ny = 5; param ns = 3; param nq = 4; param L = 2
grid g { x = periodic(0, L, nx); y = nodes(0, 1, ny); s = range(ns); q = gauss_legendre(0, 1, nq) }
grid spectra { k = modes(x); h = half_modes(x) }
"""
EARLIER = f"""{GRID}\
field u[x, y] = noise(1, x, y)
field z[y, x+1/2]: complex = noise(2, x, y) + 1i*noise(3, x, y)
field n[s]: int = 4611686018427387905 + s
field line[y, q] = 1 + 2*y + q
field K[k]: complex = 10 + mode(k) + 1i
field H[h] = 10 + mode(h)
field scalar = 1.5
run(dt: 0.5, steps: 3) {{ u += 1; z *= 1i; n += 10 }}
output fields(every: 1) {{ u, z, n, line, K, H, total = sum(z, x, y), high = u > 3 }}
output thin(every: 1, stride: 2, precision: single, compress: true) {{ u, z, n, K }}
"""
LATER = f"""{GRID}param old = "old/fields.h5"; param thin = "old/thin.h5"; param saved = "saved"
grid more {{ r = range(4); c = cells(0, 1, 4) }}
decompose tiles[x, y, s, k]
let earlier(name) = read(old, name, x, y)
field u[x, y] = earlier("u")
field z[y, x+1/2]: complex = earlier("z")
field staggered[x+1/2, y+1/2] = read(old, "u", y, x, record: 1)
field renamed[x, c] = read(old, "u", x, c, record: -4)
field mixed[x, y]: complex = if x < 1 then 2*earlier("z") - earlier("u") else earlier("z")^2
field placed[x, y]: complex = read(old, "z", y: y/2, x: x - 2.3, record: 2)
field n[s]: int = read(old, "n", s) + 1
field then_step: int = read(old, "step", record: -2)
field total: complex = read(old, "total")
field K[k]: complex = read(old, "K", k)
field thin_K[k]: complex = read(thin, "K", k)
field restored[x, y]: complex = read(saved, "z", x, y)
field followed[x, y]
field wall[x, y]: complex
boundary wall[y] = dirichlet(read(old, "z", x: x, y: 0))
run(dt: 1, steps: 3) {{
  followed += read(old, "u", x, y, record: step) * read(old, "u", x: x, y: y, record: step + 1)
}}
output result {{
  u, z, staggered, renamed, mixed, placed, n, then_step, total, K, thin_K, restored, followed, wall
  line = read(old, "line", y, q), H = read(old, "H", h), half_K = read_complex(old, "K", h)
  at_modes = read(old, "H", h: h), last = read(old, "u", x: x, y: y), high = earlier("high")
  thin_u = read(thin, "u", x, y), thin_size = abs(read_complex(thin, "z", x, y, record: 0))
  between = read(old, "u", time: 0.75, x: x, y: y), times = read(old, "time", r)
  odd = read_int(saved, "n", s) % 2, saved_t = read(saved, "scalar")
  foreign = read("foreign.h5", "d", record: 1) + read("foreign.h5", "d", record: 0.75*s)
}}
"""
FINER = ["nx=12", "ny=9", "ns=2", "nq=3"]


def attach(file, name, scales):
    for dim, scale in zip(file[name].dims, scales, strict=True):
        dim.attach_scale(file[scale])


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("earlier")
    earlier = compile_spec(write_spec(folder, EARLIER, "earlier.fus"), folder / "earlier", "-O0")
    succeeded(launch(earlier, "--restart", "--out", folder / "old", ranks=3, env=SMALL_NODES))
    (folder / "saved").symlink_to("old/checkpoints/latest")
    with h5py.File(folder / "foreign.h5", "w") as file:
        file["d"], file["record"] = [10.0, 20.0], [0, 2]
        file["record"].make_scale("record")
        attach(file, "d", ["record"])
    compile_spec(write_spec(folder, LATER), folder / "program")
    return folder


@pytest.fixture
def program(prepared, tmp_path):
    shutil.copytree(prepared, tmp_path, symlinks=True, dirs_exist_ok=True)
    return tmp_path / "program"


def run(program, *settings, ranks=1, out="found"):
    """Runs the program, requires the interpreter's results, and gives them by name."""
    interpret("spec.fus", "expected", settings)
    succeeded(launch(program, *settings, "--out", out, "--overwrite", ranks=ranks))
    assert not differences(Path("expected"), Path(out))
    with h5py.File(f"{out}/result.h5") as file:
        return {name: data[()] if data.is_scale else data[0] for name, data in file.items()}


def test_the_same_points_give_the_same_bits(program):
    found = run(program, ranks=3)
    for name in ("u", "z", "K", "total", "line", "high"):
        assert_array_equal(found[name], records("old/fields.h5", name)[-1])
    assert found["n"].tolist() == [2**62 + 32, 2**62 + 33, 2**62 + 34]
    assert found["odd"].tolist() == [1, 0, 1]
    assert (found["then_step"], found["saved_t"]) == (2, 1.5)
    assert_array_equal(found["times"], [0, 0.5, 1, 1.5])
    assert_array_equal(found["foreign"], 15 + 10 + 3.75 * np.arange(3))
    assert_array_equal(found["thin_u"][::2, ::2], found["u"][::2, ::2].astype(np.float32))
    assert_array_equal(found["thin_K"], found["K"] * [1, 0, 1, 0, 1, 0, 1, 0])
    assert_allclose(found["between"], found["u"] - 1.5)
    first = records("old/fields.h5", "u")[1]
    across = (first + np.roll(first, -1, axis=0)) / 2
    assert_allclose(found["staggered"], (across[:, 1:] + across[:, :-1]) / 2)


def test_a_finer_grid_has_the_same_bits_on_any_ranks(program):
    found = run(program, *FINER)
    old_x, old_u = records("old/fields.h5", "x"), records("old/fields.h5", "u")[-1]
    assert_allclose(found["u"][:, 0], np.interp(found["x"], old_x, old_u[:, 0], period=2))
    assert_array_equal(found["u"][::3, ::2], old_u[::2])
    assert_allclose(found["last"], found["u"])
    assert_allclose(found["line"], 1 + np.add.outer(2 * found["y"], found["q"]))
    assert_array_equal(found["K"].real, [0, 0, 6, 7, 8, 9, 10, 11, 12, 13, 0, 0])
    assert_array_equal(found["H"], [10, 11, 12, 13, 14, 0, 0])
    assert_allclose(found["at_modes"], found["H"])
    for ranks in (5, 6):
        for name, values in run(program, *FINER, ranks=ranks).items():
            assert_array_equal(values, found[name], name)


def test_a_coarser_grid_in_a_longer_box(program):
    found = run(program, "nx=5", "ny=2", "L=4", ranks=4)
    assert_array_equal(found["K"].real, [8, 9, 10, 11, 12])


def test_an_output_of_an_early_release_has_the_kinds_of_the_axes(program):
    expected = run(program, *FINER)
    with h5py.File("old/fields.h5", "a") as file:
        for data in file.values():
            for name in {"fusion.kind", "fusion.period"} & set(data.attrs):
                del data.attrs[name]
    found = run(program, *FINER, ranks=2)
    for name in expected.keys() - {"between"}:  # With `time:`, such a file has always been clamped.
        assert_allclose(found[name], expected[name], atol=1e-13, err_msg=name)


def test_the_length_of_time_counts(program):
    expected = run(program)
    with h5py.File("old/fields.h5", "a") as file:
        for name in ("u", "step"):
            file[name].resize(5, axis=0)
    for name, values in run(program).items():
        assert_array_equal(values, expected[name], name)


def test_a_flipped_bit_in_a_checkpoint_is_found(program):
    data = bytearray(NODE.read_bytes())
    data[len(data) // 2] ^= 1
    NODE.write_bytes(data)
    done = launch(program, ranks=2)
    assert done.returncode == 1 and "the checkpoint is damaged: node-1.h5" in done.stderr


ONE_READ = """\
param path = "old/fields.h5"; param name = "u"; param form = 0; param record = 0; param ns = 3
grid g { x = periodic(0, 2, 6); y = nodes(0, 1, 5); w = cells(0, 1, 3) }
grid other { s = range(ns); k = modes(x) }
start {
  if form == 0 { print sum(read(path, name, x, y), x, y) }
  if form == 1 { print sum(read(path, name, x, y, record: record), x, y) }
  if form == 2 { print read(path, name, x: 0, y: 0, record: record) }
  if form == 3 { print sum(read_complex(path, name, k), k) }
  if form == 4 { print maxval(read_int(path, name, s), s) }
  if form == 5 { print sum(read(path, name, y, w), y, w) }
  if form == 6 { print sum(read_complex(path, name, x), x) }
  if form == 7 { print sum(read_complex(path, name, x, y), x, y) }
  if form == 8 { print read(path, name, x: 0, y: 0, record: 0.5) }
  if form == 9 { print maxval(read_int(path, name, x, y), x, y) }
}
"""


def edit(path, change):
    def damage():
        with h5py.File(path, "a") as file:
            change(file)

    return damage


def move_a_node_here():
    Path("saved/node-1.h5").rename("node-1.h5")


def join_a_missing_file():
    layout = h5py.VirtualLayout((6, 5), float)
    layout[:] = h5py.VirtualSource("gone.h5", "d", (6, 5))
    with h5py.File("joined.h5", "w") as file:
        file.create_virtual_dataset("d", layout)


NODE = Path("saved/node-1.h5")
SAVED = ["path=saved", "name=z", "form=7"]
REFUSALS = [
    (["form=1", "record=4"], None, "there is no record 4; the file has 4 records"),
    (["form=2", "record=-5"], None, "'record:' may be from -4 to 3"),
    (["form=8"], None, "'record:' must be an int with no axes"),
    (["form=1", "path=foreign.h5", "name=d"], None, "it has no records"),
    (["form=2", "path=saved", "name=n"], None, "a checkpoint has no records"),
    (["name=z"], None, "assign it to a complex field, or use 'read_complex'"),
    (["name=H", "form=4"], None, "it holds reals, but is read as ints"),
    (["name=high", "form=9"], None, "ints cannot be interpolated"),
    (["name=n", "form=4", "ns=4"], None, "its range 's' lacks the index 3"),
    (["name=n", "form=4", "path=old/thin.h5"], None, "its range 's' lacks the index 1"),
    (["name=n", "form=6"], None, "only one of them is a range"),
    (["name=H", "form=3"], None, "has half_modes"),
    (["name=K", "form=6"], None, "take 'fft' or 'ifft'"),
    (["form=5"], None, "it lies along (x, y) and is read along (y, w)"),
    (["form=6"], None, "it has shape (8, 5), but [x] has shape (6)"),
    ([], edit("old/fields.h5", lambda f: f["time"].resize(0, axis=0)), "the file has no records"),
    (
        [],
        edit("old/fields.h5", lambda f: f.attrs.modify("fusion.format_version", 2)),
        "an output of format version 2",
    ),
    (
        SAVED,
        edit("saved/index.h5", lambda f: f.attrs.modify("fusion.checkpoint_version", 2)),
        "a checkpoint of format version 2",
    ),
    (SAVED, NODE.unlink, "the checkpoint is damaged"),
    (SAVED, move_a_node_here, "the checkpoint is damaged"),
    (SAVED, lambda: NODE.write_bytes(NODE.read_bytes()[:1000]), "the checkpoint is damaged"),
    (["path=joined.h5", "name=d"], join_a_missing_file, "'d' in 'gone.h5': that file is missing"),
]


def test_refusals(prepared, tmp_path, monkeypatch):
    spec = write_spec(tmp_path, ONE_READ)
    program = compile_spec(spec, tmp_path / "program", "-O0")
    for number, (settings, damage, message) in enumerate(REFUSALS):
        copy = shutil.copytree(prepared, tmp_path / str(number), symlinks=True)
        monkeypatch.chdir(copy)
        if damage:
            damage()
        done = launch(program, *settings, ranks=3 if number % 5 == 3 else 1)
        assert (done.returncode, done.stderr.count(message)) == (1, 1), (settings, done.stderr)
        with pytest.raises(FusError):
            interpret(spec, "expected", settings)
