"""Finds where the results of two runs part."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import h5py
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


class Tolerance(NamedTuple):
    relative: float  # Of the largest magnitude in the reference's record.
    absolute: float

    @staticmethod
    def chosen(relative: float | None, absolute: float | None, single: bool) -> "Tolerance":
        usual = Tolerance(1e-4, 1e-6) if single else Tolerance(1e-9, 1e-12)
        return Tolerance(
            usual.relative if relative is None else relative,
            usual.absolute if absolute is None else absolute,
        )


class Difference(NamedTuple):
    step: int
    record: int
    file: Path  # The reference's.
    text: str


def differing_points(expected: Array, found: Array, tolerance: Tolerance) -> Array:
    """Ints and bools must be equal. A NaN matches only a NaN."""
    if expected.dtype.kind not in "fc":
        return np.asarray(expected != found)
    scale = np.abs(expected).max(where=np.isfinite(expected), initial=0)
    allowed = max(tolerance.relative * scale, tolerance.absolute)
    with np.errstate(all="ignore"):
        return np.asarray(~np.isclose(found, expected, rtol=0, atol=allowed, equal_nan=True))


def describe(
    subject: str, source: str, item: h5py.Dataset, expected: Array, found: Array, wrong: Array
) -> str:
    """The first of the `wrong` points of an item's record. `source` introduces `expected`."""
    point = np.unravel_index(wrong.argmax(), wrong.shape)
    text = f"{subject} is {found[point]}, where {source} {expected[point]}"
    if not point:
        return text
    dimensions = zip(list(item.dims)[1:], point, strict=True)
    places = [f"{each.label} = {each[0][i]:g} (index {i})" for each, i in dimensions]
    return f"{text}, at {', '.join(places)}; {wrong.sum()} of {wrong.size} points differ"


def _in_file(path: Path, other: Path, tolerance: Tolerance) -> Iterator[Difference]:
    with h5py.File(path) as expected, h5py.File(other) as found:
        names = ["step", "time", *(name for name in expected if not expected[name].is_scale)]
        steps, other_steps = expected["step"][()], found["step"][()]
        shared = min(len(steps), len(other_steps))
        for name in dict.fromkeys(names):
            for record in range(shared):
                ours, theirs = np.asarray(expected[name][record]), np.asarray(found[name][record])
                if (wrong := differing_points(ours, theirs, tolerance)).any():
                    subject = f"'{name.removeprefix('field.')}'"
                    text = describe(subject, "-O0 gives", expected[name], ours, theirs, wrong)
                    yield Difference(int(steps[record]), record, path, text)
                    break
        if len(steps) != len(other_steps):
            text = f"there are {len(other_steps)} records, where -O0 gives {len(steps)}"
            yield Difference(int(max(steps, other_steps, key=len)[shared]), shared, path, text)


def between(expected: Path, found: Path, pattern: str, tolerance: Tolerance) -> list[Difference]:
    """For each item of the files that match `pattern`, its first record that differs."""
    paths = sorted(expected.glob(pattern))
    return [each for path in paths for each in _in_file(path, found / path.name, tolerance)]
