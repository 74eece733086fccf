"""Where an item's points lie in the picture, if not at their own coordinates."""

from typing import NamedTuple

import numpy as np

from ..errors import Failure
from .items import Item, Values


class Grid(NamedTuple):
    labels: list[str]
    places: list[Values]  # Each has the shape of the item's record.


class Mapping(NamedTuple):
    is_polar: bool
    coordinates: list[Item]  # Those of `--map`.

    def is_given(self) -> bool:
        return self.is_polar or bool(self.coordinates)

    def grid_of(self, item: Item) -> Grid | None:
        """Nothing if it does not apply to this item."""
        if self.is_polar:
            return self._polar(item)
        if not self.coordinates or len(item.space) < 2:
            return None
        names = [axis.name for axis in item.space]
        places = []
        for coordinate in self.coordinates:
            own = coordinate.record(-1).holding(item.held)
            axes = [axis.name for axis in own.space]
            if not set(axes) <= set(names):
                return None
            values = own.read().real.transpose([axes.index(n) for n in names if n in axes])
            shape = [len(axis.points) for axis in item.space]
            try:
                spread = np.expand_dims(values, [i for i, n in enumerate(names) if n not in axes])
                places.append(np.broadcast_to(spread, shape))
            except ValueError:
                raise Failure(f"'{own.name}' and '{item.name}' lie at different points") from None
        return Grid([coordinate.name for coordinate in self.coordinates], places)

    @staticmethod
    def _polar(item: Item) -> Grid | None:
        turns = [axis.kind == "periodic" for axis in item.space]
        if len(turns) < 2 or sum(turns[:2]) != 1:
            return None
        places = np.meshgrid(*(axis.points for axis in item.space), indexing="ij")
        angle, radius = item.space[turns[1]], item.space[turns[0]]
        phase, size = places[turns[1]] * 2 * np.pi / angle.period, places[turns[0]]
        labels = [f"{radius.name} {part} {angle.name}" for part in ("cos", "sin")]
        labels += [axis.name for axis in item.space[2:]]
        return Grid(labels, [size * np.cos(phase), size * np.sin(phase), *places[2:]])
