"""NumPy's files."""

import zipfile
from argparse import Namespace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import Failure
from .datasets import Dataset, is_monotonic


def _load(path: Path, name: str) -> dict[str, NDArray[Any]]:
    try:
        loaded = np.load(path, allow_pickle=False)
        arrays = {name: loaded} if isinstance(loaded, np.ndarray) else dict(loaded)
    except (ValueError, EOFError, zipfile.BadZipFile) as error:
        raise Failure(f"'{path}' is not a whole NumPy file of numbers: {error}") from None
    for own, array in arrays.items():
        if array.dtype.kind not in "biufc" or not array.size:
            raise Failure(f"'{own}' in '{path}' holds no numbers: it is {array.dtype}{array.shape}")
    return arrays


def _positions(given: str, count: int) -> tuple[str, NDArray[Any]]:
    name, _, source = given.partition("=")
    try:
        if source.endswith(".npy"):
            [values] = _load(Path(source), name).values()
        else:
            first, last = map(float, source.split(":"))
            values = np.linspace(first, last, count)
    except ValueError:
        raise Failure(f"--axis takes NAME=FIRST:LAST or NAME=FILE.npy, not '{given}'", 2) from None
    if not name.isidentifier() or values.shape != (count,) or not is_monotonic(values):
        raise Failure(
            f"--axis {given}: expected a name, and {count} positions that rise or fall", 2
        )
    return name, values


def read(args: Namespace) -> dict[str, Dataset]:
    arrays = _load(args.file, args.name or args.file.stem)
    if not args.axis:
        return {name: Dataset(array) for name, array in arrays.items()}
    shape = max((array.shape for array in arrays.values()), key=len)
    if len(shape) != len(args.axis):
        raise Failure(f"'{args.file}' has the shape {shape}; give an --axis for each dimension", 2)
    scales = dict(map(_positions, args.axis, shape))
    if len(scales) < len(shape) or scales.keys() & arrays.keys():
        raise Failure("each --axis needs a name of its own", 2)
    datasets = {n: Dataset(a, tuple(scales) * (a.shape == shape)) for n, a in arrays.items()}
    return datasets | {name: Dataset(values) for name, values in scales.items()}
