"""The growth rate and the frequency of a history that varies as exp(-i omega t)."""

from typing import NamedTuple

import numpy as np

from ..errors import Failure
from .items import Item, Values

FEWEST_RECORDS = 4


class Fit(NamedTuple):
    growth: float
    frequency: float
    misfit: float  # The root mean square of what is left over, as a share of that of the history.
    times: Values
    values: Values

    def __str__(self) -> str:
        return f"growth rate {self.growth:.6g}, frequency {self.frequency:.6g}"


def _window(times: Values, given: str) -> Values:
    first, colon, last = given.partition(":")
    try:
        if given and not colon:
            raise ValueError
        begin, end = float(first or (times[0] + times[-1]) / 2), float(last or times[-1])
    except ValueError:
        raise Failure(f"--fit takes two times, as in 60:80, not '{given}'", 2) from None
    slack = 1e-9 * abs(times[-1])
    inside: Values = (times >= begin - slack) & (times <= end + slack)
    if inside.sum() < FEWEST_RECORDS:
        raise Failure(
            f"a fit needs {FEWEST_RECORDS} records, but {begin:g} to {end:g} has {inside.sum()}"
        )
    return inside


def _standing_wave(times: Values, values: Values) -> complex:
    """Prony's method: each value of a wave follows from the two before it."""
    from_end = np.diff(times)
    if not np.allclose(from_end[:-1], from_end[0]):
        even = np.linspace(times[0], times[-1], len(times))
        times, values = even, np.interp(even, times, values)
    elif not np.isclose(from_end[-1], from_end[0]):  # The record that closes a run.
        times, values = times[:-1], values[:-1]
    earlier = np.column_stack([values[1:-1], values[:-2]])
    weights = np.linalg.lstsq(earlier, values[2:], rcond=None)[0]
    root = max(np.roots([1, *-weights]), key=lambda z: (abs(z), z.imag))
    return complex(1j * np.log(complex(root).conjugate()) / (times[1] - times[0]))


def fit(item: Item, window: str) -> Fit:
    inside = _window(item.axes[0].points, window)
    times, values = item.axes[0].points[inside], item.read()[inside]
    if not (np.isfinite(values).all() and values.any()):
        raise Failure(f"cannot fit '{item.title()}': it is zero, or not finite")
    # A standing wave keeps its phase, and passes through zero.
    turned = values * np.exp(-1j * np.angle(values[np.abs(values).argmax()]))
    stands = np.abs(turned.imag).max() < 1e-6 * np.abs(values).max() and turned.real.min() <= 0
    since = times - times[0]
    if stands:
        omega = _standing_wave(times, turned.real)
        omegas = [omega, -omega.conjugate()]
    else:
        logarithms = np.log(np.abs(values)) + 1j * np.unwrap(np.angle(values))
        omegas = [omega := complex(1j * np.polyfit(since, logarithms, 1)[0])]
    waves = np.exp(-1j * np.outer(since, omegas))
    model = waves @ np.linalg.lstsq(waves, values, rcond=None)[0]
    misfit = float(np.linalg.norm(model - values) / np.linalg.norm(values))
    return Fit(
        omega.imag, omega.real + 0.0, misfit, times, model if item.is_complex else model.real
    )
