"""Random filters, Fourier transforms and interpolations."""

from .formulas import formula, formula_form
from .model import Filter, Type, inner_axes, listed
from .statements import statement_form, where_clause

BOOL, INT, REAL, COMPLEX = Type


def _factor(scope, numbers, site):
    """A function of some mode numbers, and perhaps of a site's axes. Most are zero somewhere."""
    m, n = scope.one_of(*numbers), scope.one_of(*numbers)
    slope = f"(1 + sin({formula(scope, REAL, site, 1)}))" if site or scope.chance(0.3) else "2"
    return scope.one_of(
        f"(abs({m}) <= {scope.one_of('0', '1', '2', 'width')})",
        f"(abs({m} - {n}*{slope}) < 1.2371)",
        f"({m} {scope.one_of('>', '>=', '==', '!=')} {scope.one_of('-1', '0', '1')})",
        f"(({m} + 2*{n}) % 3 != 1)",
        f"exp(-0.1*{m}^2*{slope})",
        f"exp(1i*({scope.number()}*{m} + {slope}))",
    )


def define_filter(scope):
    """A filter, and the line that declares it."""
    axes = scope.some([axis for axis in scope.axes if axis.periodic], 3)
    others = [axis for axis in scope.axes if axis not in axes and scope.chance(0.4)]
    site = {axis: axis.points() for axis in others}
    inner = scope.but(timed=scope.chance(0.3), sources=scope.sources * scope.chance(0.3))
    numbers = [f"m{axis}" for axis in axes]
    factors = [_factor(inner, numbers, site) for _ in range(scope.one_of(1, 2))]
    if len(factors) > 1:
        factors.insert(0, "1")
    name, heading = scope.fresh("filter"), listed(f"m{axis}: {axis}" for axis in axes)
    line = f"filter {name}({heading}) = {'*'.join(factors)}"
    return Filter(name, tuple(axes), site, bool(inner.sources)), line


def _between_walls(site):
    return len(inner_axes(site)) == len(site)


def _one_for_each_base(scope, modes):
    """Some mode axes that may be transformed together."""
    chosen = []
    for axis in scope.some(modes, 3):
        if all(axis.base != other.base and not (axis.halved and other.halved) for other in chosen):
            chosen.append(axis)
    return chosen


def _replaced(site, old, new):
    kept = {axis: reach for axis, reach in site.items() if axis not in old}
    return kept | {axis: axis.points() for axis in new}


def _spectrum(scope, site, modes, depth):
    bases = [axis.base for axis in modes]
    type = REAL if any(axis.halved for axis in modes) else scope.one_of(REAL, COMPLEX)
    return f"fft({formula(scope, type, _replaced(site, modes, bases), depth)}, {listed(modes)})"


def fitting_filters(scope, site):
    return [
        filter
        for filter in scope.filters
        if _between_walls(site)
        and all(axis in site for axis in filter.axes)
        and all(axis in site and has.covers(site[axis]) for axis, has in filter.site.items())
    ]


@formula_form([REAL, COMPLEX], 36, "transforms")
def filtered(scope, type, site, depth):
    if not (fitting := fitting_filters(scope, site)):
        return None
    return f"{scope.one_of(*fitting).name}({formula(scope, type, site, depth)})"


@formula_form([REAL, COMPLEX], 16, "transforms")
def forward(scope, type, site, depth):
    modes = [axis for axis in site if axis.base and axis.base not in site]
    if not (modes and _between_walls(site)):
        return None
    text = f"(2*{_spectrum(scope, site, _one_for_each_base(scope, modes), depth)})"
    return text if type == COMPLEX else f"{scope.one_of('real', 'imag', 'abs')}{text}"


@formula_form([REAL, COMPLEX], 12, "transforms")
def inverse(scope, type, site, depth):
    whole = [axis for axis, reach in site.items() if not reach.half]
    modes = [axis for axis in scope.axes if axis.base in whole and axis not in site]
    if not (modes and _between_walls(site)):
        return None
    modes = _one_for_each_base(scope, modes)
    own = _replaced(site, [axis.base for axis in modes], modes)
    if scope.chance(0.6):
        factor = _factor(scope, [f"mode({axis})" for axis in modes], {})
        operand = f"{_spectrum(scope, own, modes, depth)}*{factor}"
    else:
        sizes = "*".join(f"size({axis})" for axis in modes)
        operand = f"(0.6 + 0.3i)*{formula(scope, COMPLEX, own, depth)}/({sizes})"
    text = f"ifft({operand}, {listed(modes)})"
    return text if type == COMPLEX or any(axis.halved for axis in modes) else f"real({text})"


def _interpolates(scope, axis):
    """An axis of nodes may have only two, which is enough for a straight line."""
    return axis.uniform and (axis.kind != "cells" or "room" in scope.features)


@formula_form([REAL, COMPLEX], 5, "interpolation")
def interpolation(scope, type, site, depth):
    axes = [axis for axis in scope.axes if _interpolates(scope, axis)]
    if not (axes and _between_walls(site)):
        return None
    axes = scope.some(axes, 3)
    own = site | {axis: axis.points(axis.periodic and scope.chance(0.2)) for axis in axes}
    operand = formula(scope, type, own, depth)
    positions = {axis: f"3*sin({formula(scope, REAL, site, 1)})" for axis in axes}
    return _interp(scope, operand, positions)


def _interp(scope, operand, positions):
    axes = list(positions)
    kinds = ["spline(1)", "lagrange(1)"]
    if "room" in scope.features or all(axis.periodic for axis in axes):
        kinds += ["spline(3)", "spline(3)", "spline(5)", "lagrange(3)", "lagrange(7)"]
    outside = any(axis.walled for axis in axes) and scope.chance(0.3)
    # With `outside:` the value jumps at a wall, so no position may lie within rounding of one.
    arguments = [f"{axis}: {at}" + " + 0.00137" * outside for axis, at in positions.items()]
    arguments += [f"using: {scope.one_of(*kinds)}", *[f"outside: {scope.number()}"] * outside]
    return f"interp({operand}, {listed(arguments)})"


@statement_form(14, "interpolation")
def advection(scope, depth):
    """Moves a field along its own axes. A distance often lacks them, so that whole lines move."""
    fields = [field for field in scope.targets if field.type >= REAL and field.site]
    if not fields:
        return None
    field = scope.one_of(*fields)
    whole = [axis for axis, reach in field.site.items() if axis.periodic or not reach.half]
    if not (axes := [axis for axis in whole if _interpolates(scope, axis)]):
        return None
    axes = scope.some(axes, 2)
    where, site = where_clause(scope, field)
    if scope.chance(0.5):
        site = {axis: reach for axis, reach in site.items() if axis not in axes}
    feet = {axis: f"{axis} - 2*sin({formula(scope, REAL, site, 2)})" for axis in axes}
    return [f"{field.text} = {_interp(scope, field.text, feet)}{where}"], scope
