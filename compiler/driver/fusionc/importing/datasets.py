"""What the readers of arrays give, and the HDF5 file that `read` takes."""

import re
from pathlib import Path
from typing import Any, NamedTuple

import h5py
import numpy as np
from numpy.typing import NDArray

MARK = "fusion.imported_from"
# As Fortran writes them too: 1.5D+19, and 1.5-100 where the exponent leaves no room for its letter.
NUMBER = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eEdDqQ][+-]?\d+|(?<=\d)[+-]\d{3})?"


class Dataset(NamedTuple):
    values: NDArray[Any]
    scales: tuple[str, ...] = ()  # The dataset that gives each dimension's positions, or none.
    units: str = ""


def to_float(text: str) -> float:
    return float(re.sub(r"[dDqQ]|(?<=[\d.])(?=[+-])", "e", text))


def is_monotonic(values: NDArray[Any]) -> bool:
    steps = np.diff(values)
    return bool(np.isfinite(values).all() and ((steps > 0).all() or (steps < 0).all()))


def was_imported(path: Path) -> bool:
    if not h5py.is_hdf5(path):
        return False
    with h5py.File(path) as file:
        return MARK in file.attrs


def write(datasets: dict[str, Dataset], path: Path, source: str) -> None:
    with h5py.File(path, "w") as file:
        file.attrs[MARK] = source
        for name, dataset in datasets.items():
            file[name] = dataset.values
            if dataset.units:
                file[name].attrs["units"] = dataset.units
        for name, dataset in datasets.items():
            for dim, scale in zip(file[name].dims, dataset.scales, strict=False):
                file[scale].make_scale(scale)
                dim.attach_scale(file[scale])


def describe(name: str, dataset: Dataset) -> str:
    values, heading = dataset.values, name + f"({', '.join(dataset.scales)})" * bool(dataset.scales)
    if not values.ndim:
        return f"{heading:20} {values.item():.9g}"
    sizes = np.abs(values) if np.iscomplexobj(values) else values
    shape = " x ".join(map(str, values.shape))
    return (
        f"{heading:20} {shape} values, from {sizes.min():.9g} to {sizes.max():.9g} {dataset.units}"
    )
