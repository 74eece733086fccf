"""How the points of a dataset become those of an axis, or values at positions."""

import numpy as np
from scipy.interpolate import RegularGridInterpolator

from .axes import Axis, Span
from .datasets import Dataset, Scale
from .errors import require

MODES = ("modes", "half_modes")
SAME_POINT = 1e-10  # of a cell


def namesake(scale: str, names: list[str]) -> str | None:
    return next((name for name in (scale, scale.removesuffix("_half")) if name in names), None)


def kind_of(scale: Scale, axis: Axis | None) -> str | None:
    return scale.kind or (axis and axis.kind)


def unrolled(
    data: np.ndarray, dim: int, scale: Scale, axis: Axis | None, at: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The data, its points, and positions that have been brought between the first and the last."""
    points = scale.points.astype(float)
    if kind_of(scale, axis) != "periodic" or len(points) == 1:
        return data, points, np.clip(at, points.min(), points.max())
    period = scale.period or len(points) * (points[-1] - points[0]) / (len(points) - 1)
    closed = np.concatenate([data, data.take([0], dim)], dim)
    return closed, np.append(points, points[0] + period), points[0] + (at - points[0]) % period


def by_number(data: np.ndarray, numbers: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    rows = dict(zip(numbers.tolist(), data, strict=True))
    return np.array([rows.get(number, np.zeros_like(data[0])) for number in wanted.tolist()])


def mode_numbers(scale: Scale, axis: Axis, may_be_strided: bool) -> np.ndarray:
    unit = axis.spacing
    if scale.period:
        unit = 2 * np.pi / scale.period
    elif len(scale.points) > 1:
        stride = np.mean(np.diff(scale.points)) / unit
        strided = may_be_strided and stride > 1.5 and abs(stride - round(stride)) < 1e-6
        unit *= 1 if strided else stride
    numbers = np.round(scale.points / unit)
    require(np.allclose(numbers, scale.points / unit, 0, 1e-6), "its scale does not hold modes")
    return numbers.astype(int)


def along(data: np.ndarray, scale: Scale, axis: Axis, span: Span, is_output: bool) -> np.ndarray:
    """The first dimension, on the points of an axis."""
    from_range = scale.kind == "range" if scale.kind else scale.points.dtype.kind in "iu"
    if from_range and axis.kind == "range":
        require(
            np.isin(axis.indices(span), scale.points).all(), f"it lacks indices of '{axis.name}'"
        )
        return by_number(data, scale.points, axis.indices(span))
    if from_range or axis.kind == "range":
        require(len(data) == span.count, f"only one of its scale and '{axis.name}' is a range")
        return data
    alike = (kind_of(scale, axis) in MODES) == (axis.kind in MODES)
    require(alike, f"only one of its scale and '{axis.name}' has modes")
    if axis.base:
        numbers = mode_numbers(scale, axis, is_output and bool(scale.kind))
        half = scale.kind == "half_modes" if scale.kind else numbers[0] == 0 < numbers[-1]
        require(not half or axis.lowest_mode == 0, f"it has half_modes, unlike '{axis.name}'")
        return by_number(data, numbers, axis.modes(span))
    data, points, at = unrolled(data, 0, scale, axis, axis.coordinates(span))
    rows = []
    for place in np.interp(at, points, np.arange(len(points))):
        if abs(place - round(place)) < SAME_POINT:
            rows.append(data[round(place)])
            continue
        require(data.dtype.kind != "i", f"ints cannot be interpolated along '{axis.name}'")
        low, share = int(place), place % 1
        rows.append((1 - share) * data[low] + share * data[low + 1])
    return np.array(rows)


def on_axes(dataset: Dataset, spans: dict[Axis, Span]) -> np.ndarray:
    """The data with a dimension for each axis, in their order."""
    data, shape = dataset.data, tuple(span.count for span in spans.values())
    require(data.ndim == len(shape), f"it has shape {data.shape}, not {shape}")
    if dataset.is_state:
        axes = {axis.name: axis for axis in spans}
        names = [namesake(next(iter(scales), ""), list(axes)) for scales in dataset.scales]
        if set(names) != set(axes):
            agree = all(name in (None, own) for name, own in zip(names, axes, strict=True))
            require(agree, "its names and its order disagree")
            names = list(axes)
        for dim, (name, scales) in enumerate(zip(names, dataset.scales, strict=True)):
            for scale in list(scales.values())[:1]:
                axis, rows = axes[name], np.moveaxis(data, dim, 0)
                data = np.moveaxis(along(rows, scale, axis, spans[axis], dataset.is_output), 0, dim)
        data = data.transpose([names.index(name) for name in axes])
    require(data.shape == shape, f"it has shape {data.shape}, not {shape}")
    return data


def at_positions(
    dataset: Dataset, positions: dict[str, np.ndarray], axes: dict[str, Axis]
) -> np.ndarray:
    """Interpolates linearly. `axes` are those of the spec that have the names of positions."""
    data, unused, grid, places, inside = dataset.data, dict(positions), [], [], True
    require(len(positions) == data.ndim, f"it has {data.ndim} dimension(s)")
    for dim, scales in enumerate(dataset.scales):
        names = sorted(scales, key=lambda name: name not in unused)
        name = next((name for name in names if namesake(name, list(unused))), None)
        require(name, f"no position names a scale of dimension {dim}: {names}")
        label, scale = namesake(name, list(unused)), scales[name]
        at, axis = unused.pop(label), axes.get(label) if dataset.is_state else None
        scale.points = scale.points[: data.shape[dim]] if dataset.has_records else scale.points
        if kind_of(scale, axis) in MODES:
            low, high = scale.points[[0, -1]] * (1 + 1e-12)
            inside = inside & (low <= at) & (at <= high)
        data, points, at = unrolled(data, dim, scale, axis, at)
        if len(points) > 1:
            grid.append(points)
            places.append(at)
    if not grid:
        return np.where(inside, data.reshape(()), 0)
    rising = all(np.all(np.diff(p) > 0) or np.all(np.diff(p) < 0) for p in grid)
    require(rising, "its scales must rise or fall strictly")
    require(list(map(len, grid)) == list(data.squeeze().shape), "its scales have other sizes")
    stacked = np.stack(np.broadcast_arrays(*places), axis=-1)
    interpolant = RegularGridInterpolator(grid, data.squeeze(), bounds_error=False)
    return np.where(inside, interpolant(stacked).reshape(stacked.shape[:-1]), 0)
