"""Draws one item: a history, profiles, or a plane."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from matplotlib import colormaps, colors
from matplotlib.axes import Axes

from .fits import Fit
from .grids import Mapping
from .items import Axis, Item, Values

PARTS: dict[str, tuple[Callable[[Values], Values], str]] = {
    "real": (np.real, "Re {}"),
    "imag": (np.imag, "Im {}"),
    "abs": (np.abs, "|{}|"),
    "arg": (np.angle, "arg {}"),
}
MOST_LINES, MOST_PROFILES = 8, 5
LOG_RANGE = 1e12


class Style(NamedTuple):
    log: bool
    part: str | None
    mapping: Mapping

    def shown(self, item: Item) -> tuple[Values, str]:
        """Real values, and their label."""
        values = item.read()
        if self.part or item.is_complex:
            take, label = PARTS[self.part or "abs"]
            values, name = take(values), label.format(item.name)
        else:
            name = item.name
        return (np.abs(values), f"|{name}|") if self.log and (values < 0).any() else (values, name)


def range_of(values: Values, log: bool) -> tuple[float, float]:
    sound = values[np.isfinite(values) & ((values > 0) | (not log))]
    if not sound.size:
        return 1, 1
    return float(max(sound.min(), sound.max() / LOG_RANGE) if log else sound.min()), float(
        sound.max()
    )


def _label(axes: Axes, along: Axis, name: str, values: Values, style: Style) -> None:
    axes.set(xlabel=along.name, ylabel=name)
    if style.log and (values > 0).any():
        axes.set_yscale("log", nonpositive="mask")
    if axes.get_legend_handles_labels()[1]:
        axes.legend(fontsize="small")
    axes.grid(alpha=0.3)


def _curve(axes: Axes, item: Item, style: Style, fit: Fit | None) -> None:
    [along], (values, name) = item.free, style.shown(item)
    marker = "." if len(values) <= 32 else ""
    if item.is_complex and not (style.part or style.log):
        for part in ("real", "imag"):
            own, label = style._replace(part=part).shown(item)
            axes.plot(along.points, own, label=label, linewidth=0.8)
        axes.plot(along.points, values, "k", marker=marker, label=name)
        name = item.name
    else:
        axes.plot(along.points, values, marker=marker)
    if fit:
        model = PARTS[style.part or ("abs" if item.is_complex else "real")][0](fit.values)
        axes.plot(fit.times, np.abs(model) if style.log else model, "r--", label=str(fit))
    _label(axes, along, name, values, style)


def _curves(axes: Axes, item: Item, style: Style) -> None:
    """A history for each of a few points, or profiles at a few times."""
    time, along = item.free
    if len(along.points) <= min(MOST_LINES, len(time.points)):
        across, along, numbers = along, time, np.arange(len(along.points))
    else:
        across = time
        numbers = np.unique(np.linspace(0, len(time.points) - 1, MOST_PROFILES).round())
    shades = colormaps["viridis_r"](np.linspace(0.1, 1, len(numbers)))
    for number, shade in zip(map(int, numbers), shades, strict=True):
        values, name = style.shown(item.holding({across.name: number}))
        label = f"{'t' if across is time else across.name} = {across.points[number]:.4g}"
        axes.plot(along.points, values, color=shade, label=label)
    _label(axes, along, name, values, style)


def _closed(values: Values, item: Item) -> Values:
    for dim, axis in enumerate(item.space):
        if axis.kind == "periodic":
            values = np.concatenate([values, values.take([0], dim)], dim)
    return values


def _plane(axes: Axes, item: Item, style: Style, limits: tuple[float, float] | None) -> None:
    values, name = style.shown(item)
    low, high = limits or range_of(values, style.log)
    look: dict[str, Any] = {"cmap": "viridis", "norm": colors.Normalize(low, high)}
    if style.log:
        look["norm"] = colors.LogNorm(low, high)
        values = np.maximum(values, low)
    elif min(-low, high) > 0.05 * max(-low, high):
        look = {"cmap": "RdBu_r", "norm": colors.CenteredNorm(halfrange=max(-low, high))}
    if grid := style.mapping.grid_of(item):
        labels, arrays = grid.labels, [*grid.places, values]
        # A map that comes back to its start, as round a flux surface, leaves no gap there.
        wraps = _closed(grid.places[0], item)
        if (
            style.mapping.is_polar
            or max(np.abs(np.diff(wraps, axis=d)).max() for d in (0, 1)) < np.ptp(wraps) / 2
        ):
            arrays = [_closed(array, item) for array in arrays]
        mesh = axes.pcolormesh(*arrays, shading="gouraud", **look)
        axes.set_aspect("equal")
    else:
        labels = [axis.name for axis in item.space]
        across, up = (axis.points for axis in item.space)
        mesh = axes.pcolormesh(across, up, values.T, shading="nearest", rasterized=True, **look)
    axes.set(xlabel=labels[0], ylabel=labels[1])
    axes.figure.colorbar(mesh, ax=axes, label=name)


def draw(
    axes: Axes,
    item: Item,
    style: Style,
    fit: Fit | None = None,
    limits: tuple[float, float] | None = None,
) -> None:
    """The item has one or two axes of space, or one of time. `limits` hold a film's scale still."""
    if len(item.space) == 2:
        item = item.record(-1)
        _plane(axes, item, style, limits)
    elif len(item.free) == 2:
        _curves(axes, item, style)
    else:
        _curve(axes, item, style, fit)
        if limits and limits[0] < limits[1]:
            mirrored = item.is_complex and not (style.part or style.log)
            axes.set_ylim(-limits[1] if mirrored else limits[0], limits[1])
    axes.set_title(item.title(), fontsize="medium")


def tabulate(axes: Axes, items: list[Item]) -> None:
    """For items that are one number each."""
    rows = [f"{item.title()}:  {item.read().item():.8g}" for item in items]
    axes.text(0.05, 0.5, "\n".join(rows), va="center", linespacing=1.8)
    axes.set_axis_off()
