"""Random axes, and their sizes."""

from .model import Axis

AXIS_NAMES = "xyzvwrsq"
MOST_POINTS = 5000
SOLVING = {"solves", "responses"}
MOST_SOLVED_POINTS = 500  # The interpreter may have a dense matrix to factor.
ROOMY_POINTS = 8  # Enough for every interpolant.


def _mode_axis(scope, name, kind, base):
    most = scope.one_of("", "", f", max: (N{base} - 1)//3", f", max: (N{base} - 1)//2")
    return {Axis(name, kind, base): f"{name} = {kind}({base}{most})"}


def _spectral_axes(scope):
    """One to three periodic axes, perhaps a batch, and then the modes of most."""
    kinds = ["periodic"] * scope.one_of(1, 2, 2, 3)
    kinds += [scope.one_of("periodic", "nodes", "cells")] * scope.chance(0.9 / len(kinds) + 0.1)
    scope.random.shuffle(kinds)
    axes = {
        Axis(name, kind): f"{name} = {kind}(0, {scope.one_of('1', '2*pi')}, N{name})"
        for name, kind in zip(AXIS_NAMES, kinds, strict=False)
    }
    for base in [axis for axis in axes if axis.wraps and scope.chance(0.8)]:
        axes |= _mode_axis(scope, f"k{base}", scope.one_of("modes", "modes", "half_modes"), base)
    return axes


def _plain_axes(scope):
    kinds = {"periodic": 4, "nodes": 4, "cells": 4}
    if "odd_axes" in scope.features:
        kinds |= {"range": 3, "modes": 1, "half_modes": 1}
        kinds |= {"gauss_legendre": 1, "gauss_laguerre": 1, "gauss_hermite": 1}
    count = scope.weighted({1: 3, 2: 8, 3: 5, 4: 1, 5: 0.3, 8: 0.1})
    if scope.features & {"room", "batches", "chains"}:
        count = min(count, 2)
    axes = {}
    for name in AXIS_NAMES[:count]:
        kind, bases = scope.weighted(kinds), [axis for axis in axes if axis.periodic]
        if kind.endswith("modes") and not bases:
            kind = "periodic"
        if kind.endswith("modes"):
            axes |= _mode_axis(scope, name, kind, scope.one_of(*bases))
            continue
        if kind in ("range", "gauss_laguerre", "gauss_hermite"):
            arguments = f"N{name}"
        else:
            arguments = f"{scope.one_of('0', '-1', '-0.35')}, {scope.one_of('1', '1.7')}, N{name}"
        axes[Axis(name, kind)] = f"{name} = {kind}({arguments})"
    return axes


def _chain_axes(scope):
    """A linked axis, the one that it moves along, and perhaps one that decides how far."""
    partner, twists = Axis("j", "range"), (Axis("n", "range"),) * scope.chance(0.6)
    shift = scope.one_of("twist*n", "n - twist") if twists else "twist"
    axes = {axis: f"{axis} = range(N{axis})" for axis in (*twists, partner)}
    return axes | {Axis("l", "linked", None, partner, twists): f"l = linked(0, 1, Nl, j, {shift})"}


def _batch_axes(scope):
    kinds = [scope.one_of("range", "range", "gauss_laguerre") for _ in "ab"]
    return {
        Axis(name, kind, still=True): f"{name} = {kind}(N{name})"
        for name, kind in zip("ab", kinds, strict=True)
    }


def axes_of(scope):
    """The axes, each with the text that declares it. Sizes are params, named N and the axis."""
    axes = _spectral_axes(scope) if "transforms" in scope.features else _plain_axes(scope)
    if "chains" in scope.features:
        axes = _chain_axes(scope) | axes
    if "batches" in scope.features:
        axes = axes | _batch_axes(scope) if scope.chance(0.5) else _batch_axes(scope) | axes
    return axes


def physical_axes(scope):
    return [axis for axis in scope.axes if not (axis.base and "transforms" in scope.features)]


def spectrum_axes(scope):
    """The physical axes, with most replaced by their modes."""
    physical = physical_axes(scope)
    modes = {axis.base: axis for axis in scope.axes if axis not in physical and scope.chance(0.85)}
    return [modes.get(axis, axis) for axis in physical]


def sizes_of(scope, tiny):
    """Uneven sizes. One axis is often long enough for whole vectors and a remainder."""
    sizes, room = {}, MOST_SOLVED_POINTS if scope.features & SOLVING else MOST_POINTS
    axes = physical_axes(scope)
    long = scope.one_of(*axes, axes[-1], None)
    for axis in sorted(axes, key=lambda axis: (not axis.still, axis != long)):
        low, high = (1, 4) if tiny else (17, 43) if axis == long else (4, 11)
        if axis.kind.startswith("gauss") or len(axes) > 3:
            low, high = 1, min(high, 5 if len(axes) < 8 else 2)
        size = min(scope.random.randint(low, high), max(room, 1))
        if axis.still:
            size = scope.random.randint(2, 4)
        least = ROOMY_POINTS if axis.uniform and "room" in scope.features else 1
        sizes[f"N{axis}"] = size = max(size, least, 2 if axis.kind == "nodes" else 1)
        room //= size
    return sizes
