"""The items of output files, and slices of them. Only what is drawn is read."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import h5py
import numpy as np
from numpy.typing import NDArray

from ..errors import Failure

Values = NDArray[Any]
TIME = "time"


class Axis(NamedTuple):
    name: str  # As in the spec, whether its points are whole or half.
    points: Values
    kind: str = ""
    period: float = 0

    def nearest(self, value: float) -> int:
        gaps = self.points - value
        if self.kind == "periodic":
            gaps = (gaps + self.period / 2) % self.period - self.period / 2
        reach = np.abs(np.diff(self.points)).max(initial=1e-9 * abs(value))
        if not np.abs(gaps).min() <= reach:
            ends = f"{self.points.min():g} to {self.points.max():g}"
            raise Failure(
                f"--at {self.name}={value:g} is outside that axis, which goes from {ends}"
            )
        return int(np.abs(gaps).argmin())


class Item(NamedTuple):
    """A dataset, some of whose axes may be held at one index. Time is the first axis."""

    name: str
    dataset: Any
    axes: list[Axis]
    held: dict[str, int]

    @property
    def free(self) -> list[Axis]:
        return [axis for axis in self.axes if axis.name not in self.held]

    @property
    def space(self) -> list[Axis]:
        return [axis for axis in self.free if axis.name != TIME]

    @property
    def moves(self) -> bool:
        return TIME not in self.held

    @property
    def is_complex(self) -> bool:
        return bool(self.dataset.dtype.kind == "c")

    def holding(self, indices: dict[str, int]) -> "Item":
        return self._replace(held=indices | self.held)

    def record(self, number: int) -> "Item":
        return self.holding({TIME: number % len(self.axes[0].points)})

    def at(self, places: dict[str, float]) -> "Item":
        return self.holding(
            {a.name: a.nearest(places[a.name]) for a in self.axes if a.name in places}
        )

    def key(self) -> tuple[int | slice, ...]:
        return tuple(self.held.get(axis.name, slice(len(axis.points))) for axis in self.axes)

    def read(self) -> Values:
        values = np.asarray(self.dataset[self.key()])
        return values if self.is_complex else values.astype(float)

    def narrowed(self, most: int) -> "Item":
        """Holds all but the first axes of space, at the point where the last record is largest."""
        if len(self.space) <= most:
            return self
        sizes = np.nan_to_num(np.abs(self.record(-1).read()))
        peak = np.unravel_index(sizes.argmax(), sizes.shape)
        return self.holding(
            {a.name: int(i) for a, i in list(zip(self.space, peak, strict=True))[most:]}
        )

    def title(self) -> str:
        places = [
            f"{'t' if axis.name == TIME else axis.name} = {axis.points[self.held[axis.name]]:.4g}"
            for axis in self.axes
            if axis.name in self.held
        ]
        return self.name + f" at {', '.join(places)}" * bool(places)


def _axis(scale: Any) -> Axis:  # noqa: ANN401 (h5py has no types)
    name, kind = scale.name[1:], scale.attrs.get("fusion.kind", "")
    kind = kind.decode() if isinstance(kind, bytes) else str(kind)
    period = float(np.ravel(scale.attrs.get("fusion.period", 0))[0])
    return Axis(name.removesuffix("_half"), scale[()], kind, period)


def _items(file: h5py.File) -> Iterator[Item]:
    for name, dataset in file.items():
        if name != "step" and not dataset.is_scale:
            axes = [_axis(dim[0]) for dim in dataset.dims]
            yield Item(name, dataset, axes, {a.name: 0 for a in axes if len(a.points) == 1})


@contextlib.contextmanager
def opened(place: Path) -> Iterator[dict[str, list[Item]]]:
    """The items of each output in a folder that has records. The run may still be going."""
    if not place.is_dir():
        raise Failure(f"cannot find the folder '{place}'; name the --out of a run")
    with contextlib.ExitStack() as files:
        outputs = {}
        for path in filter(h5py.is_hdf5, sorted(place.glob("*.h5"))):
            try:
                file = files.enter_context(h5py.File(path, locking=False))
            except OSError as error:
                raise Failure(f"cannot read '{path}': {error}") from None
            if "fusion.format_version" in file.attrs and TIME in file and len(file[TIME]):
                outputs[path.stem] = list(_items(file))
        if not any(outputs.values()):
            raise Failure(f"'{place}' holds no output with records")
        yield outputs
