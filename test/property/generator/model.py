"""What the generator knows about the names it has declared, and where each may be read."""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from enum import IntEnum
from random import Random
from typing import NamedTuple


class Type(IntEnum):
    BOOL = 0
    INT = 1
    REAL = 2
    COMPLEX = 3


class Reach(NamedTuple):
    """A run of points along an axis. Its ends are in half steps, counted inward from the walls."""

    half: bool
    low: float
    high: float

    @property
    def inside(self):
        return self.low >= 0 and self.high >= 0

    def covers(self, other):
        return self.half == other.half and self.low <= other.low and self.high <= other.high

    def widened(self, half_steps):
        return Reach(self.half, self.low - half_steps, self.high - half_steps)

    def unbounded(self):
        return self.widened(math.inf)


class Axis(NamedTuple):
    name: str
    kind: str
    base: "Axis | None" = None  # What a mode axis transforms.
    partner: "Axis | None" = None  # What a linked axis moves along at its join.
    twists: "tuple[Axis, ...]" = ()  # The axes on which that move depends.
    still: bool = False  # Nothing shifts along it, so ranks can split it as one with others.

    def __str__(self):
        return self.name

    @property
    def periodic(self):
        return self.kind == "periodic"

    @property
    def wraps(self):
        return self.periodic or self.kind == "linked"

    @property
    def walled(self):
        return self.kind in ("nodes", "cells")

    @property
    def halved(self):
        return self.kind == "half_modes"

    @property
    def uniform(self):
        """It has half points."""
        return self.periodic or self.walled

    @property
    def extends(self):
        """Its coordinates and indices go on past its ends."""
        return self.uniform or self.kind in ("range", "linked")

    @property
    def integrable(self):
        return self.uniform or self.kind.startswith(("gauss", "linked"))

    def points(self, half=False):
        gap = int(self.walled and half == (self.kind == "nodes"))
        return Reach(half, gap, gap)

    def count(self, half):
        """The number of points, as a formula."""
        if half and self.walled:
            return f"(size({self}) {'-' if self.kind == 'nodes' else '+'} 1)"
        return f"size({self})"

    def moved(self, reach, half_steps):
        """The points that a shift reads."""
        half = reach.half != bool(half_steps % 2)
        if self.wraps:
            return self.points(half)
        return Reach(half, reach.low + half_steps, reach.high - half_steps)

    def around(self, reach, half_steps):
        """The points that shifts both ways read."""
        low, high = self.moved(reach, -half_steps), self.moved(reach, half_steps)
        return Reach(low.half, low.low, high.high)


Site = dict[Axis, Reach]  # The points at which a formula is evaluated.


def inner_axes(site):
    """The axes along which a site stays between the walls."""
    return [axis for axis, reach in site.items() if reach.inside]


def shifted(site, sizes):
    """The points that shifts by some half steps read, or None if a join would lead off the site."""
    moved = site | {axis: axis.moved(site[axis], n) for axis, n in sizes.items()}
    for axis in (axis for axis in sizes if axis.partner in site):
        if not {axis.partner, *axis.twists} <= set(inner_axes(site)) - set(sizes):
            return None
        moved[axis.partner] = axis.partner.points()
    return moved


@dataclass(frozen=True, eq=False)
class Source:
    """Something to read: a field, a `let`, a function's call or a pipeline's argument."""

    text: str
    type: Type
    site: Site  # Where it has values.


@dataclass(frozen=True, eq=False)
class Field(Source):
    writable: Site  # Its own points, but for those on Dirichlet walls.

    @property
    def points(self):
        return {axis: axis.points(reach.half) for axis, reach in self.site.items()}


class Pipeline(NamedTuple):
    name: str
    target: Field  # What its first argument must be.
    value_site: Site  # Where it reads its second.


class Filter(NamedTuple):
    name: str
    axes: tuple[Axis, ...]  # Those that it transforms.
    site: Site  # Where its multiplier has values, along other axes.
    reads_fields: bool


@dataclass(frozen=True)
class Scope:
    random: Random
    axes: tuple[Axis, ...]
    features: frozenset[str]  # Each spec uses some, so that none is always crowded out.
    scalars: tuple[str, ...] = ()  # Real params and the like.
    sources: tuple[Source, ...] = ()
    targets: tuple[Field, ...] = ()  # The fields that statements may change.
    pipelines: tuple[Pipeline, ...] = ()
    filters: tuple[Filter, ...] = ()
    counters: tuple[str, ...] = ()  # Int scalars that are free for `while` to count with.
    timed: bool = False  # Formulas may read `t` and `step`.
    evolving: bool = False
    serial: Iterator[int] = field(default_factory=itertools.count)

    def but(self, **changes):
        return replace(self, **changes)

    def reading(self, *sources):
        return self.but(sources=(*self.sources, *sources))

    def fresh(self, stem):
        return f"{stem}{next(self.serial)}"

    def chance(self, probability):
        return self.random.random() < probability

    def one_of(self, *options):
        return self.random.choice(options)

    def weighted(self, weights):
        return self.random.choices(list(weights), list(weights.values()))[0]

    def some(self, items, most=2):
        items = list(items)
        return self.random.sample(items, self.random.randint(1, min(most, len(items))))

    def number(self, low=0.2, high=0.9):
        return f"{self.random.uniform(low, high):.2f}"

    def threshold(self):
        """Its last digit keeps it away from the values that `number` leads to."""
        return f"{self.random.uniform(-0.4, 0.6):.4f}7"


class Form(NamedTuple):
    write: Callable
    weight: float
    feature: str | None  # None if every spec may use it.


def apply_a_form(scope, forms, *arguments):
    """Tries the forms that this spec uses in a random order, until one applies."""
    weights = {form: form.weight for form in forms if form.feature in {None, *scope.features}}
    while True:
        form = scope.weighted(weights)
        if (written := form.write(scope, *arguments)) is not None:
            return written
        del weights[form]


def listed(items):
    return ", ".join(map(str, items))
