"""The file that generated specs read."""

import h5py
import numpy as np

INPUT_FILE = "input.h5"
TABLE_SCALES = {"R": [-0.8, -0.3, 0.1, 0.2, 0.9], "Z": [-0.5, 0.0, 0.7]}


def write_input(folder):
    path, shape = folder / INPUT_FILE, [len(points) for points in TABLE_SCALES.values()]
    with h5py.File(path, "w") as file:
        file["table"] = np.random.default_rng(0).uniform(-1, 1, shape)
        for dimension, (name, points) in zip(file["table"].dims, TABLE_SCALES.items(), strict=True):
            file[name] = points
            file[name].make_scale(name)
            dimension.attach_scale(file[name])
    return path
