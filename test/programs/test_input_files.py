"""`read` gives each rank its part of a dataset, whatever the order and location of its axes."""

import h5py
import numpy as np

from harness import compile_spec, launch, records, succeeded, write_spec

SPEC = """\
grid g { x = nodes(0, 1, 7); y = periodic(0, 1, 5) }
decompose tiles[x, y]
field u[x, y] = read("input.h5", "turned", y, x)
field v[x+1/2, y] = read("input.h5", "group/counts", x) + 0*y
output result { u, v, ahead = read("input.h5", "turned", y, x)[y+1] }
"""


def test_read(tmp_path):
    turned, counts = np.random.default_rng(0).random((5, 7)), np.arange(6, dtype=np.int16)
    with h5py.File("input.h5", "w") as file:
        file.create_dataset("turned", data=turned, compression="gzip")
        file["group/counts"] = counts
    program = compile_spec(write_spec(tmp_path, SPEC), tmp_path / "program")
    for ranks in (1, 4, 6):
        succeeded(launch(program, "--overwrite", ranks=ranks))
        assert np.array_equal(records("spec.out/result.h5", "u")[0], turned.T)
        assert np.array_equal(records("spec.out/result.h5", "v")[0], np.tile(counts, (5, 1)).T)
        assert np.array_equal(records("spec.out/result.h5", "ahead")[0], np.roll(turned.T, -1, 1))
