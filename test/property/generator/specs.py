"""Whole random specs, with the ways in which to run them."""

from dataclasses import replace
from random import Random
from typing import NamedTuple

from hypothesis import strategies

from harness import EXCHANGES

from . import solves  # noqa: F401 (it registers its forms)
from .formulas import bracket, formula
from .inputs import INPUT_FILE
from .model import Axis, Field, Pipeline, Reach, Scope, Source, Type, listed
from .statements import braced, site_to_share, statements, value_for
from .transforms import define_filter

BOOL, INT, REAL, COMPLEX = Type

# The share of specs that use each feature.
FEATURES = {
    **{"staggering": 0.6, "guards": 0.6, "masks": 0.6, "lets": 0.6, "wide": 0.3, "live_rules": 0.5},
    **{"functions": 0.4, "noise": 0.3, "faults": 0.2, "complex": 0.3, "ints": 0.3},
    **{"picks": 0.4, "gathers": 0.3, "reductions": 0.45, "scans": 0.15, "odd_axes": 0.35},
    **{"control": 0.35, "time": 0.35, "pipelines": 0.2, "definitions": 0.3, "tables": 0.2},
    **{"transforms": 0.4, "solves": 0.3, "interpolation": 0.3},
}
AXIS_NAMES = "xyzvwrsq"
MOST_POINTS = 5000
MOST_SOLVED_POINTS = 500  # The interpreter may have a dense matrix to factor.


class Run(NamedTuple):
    settings: tuple[str, ...]  # Each is `name=value`.
    ranks: int
    threads: int
    tiny_tiles: bool
    options: tuple[str, ...] = ()  # For the program.
    small_machine: bool = False  # Its nodes are small, and its messages short.


class Case(NamedTuple):
    text: str
    options: tuple[str, ...]  # For `fusionc compile`.
    runs: tuple[Run, ...]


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


def _axes(scope):
    """The axes, each with the text that declares it. Sizes are params, named N and the axis."""
    if "transforms" in scope.features:
        return _spectral_axes(scope)
    kinds = {"periodic": 4, "nodes": 4, "cells": 4}
    if "odd_axes" in scope.features:
        kinds |= {"range": 3, "modes": 1, "half_modes": 1}
        kinds |= {"gauss_legendre": 1, "gauss_laguerre": 1, "gauss_hermite": 1}
    count = scope.weighted({1: 3, 2: 8, 3: 5, 4: 1, 5: 0.3, 8: 0.1})
    axes = {}
    for name in AXIS_NAMES[:count]:
        kind, bases = scope.weighted(kinds), [axis for axis in axes if axis.wraps]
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


def _physical_axes(scope):
    return [axis for axis in scope.axes if not (axis.base and "transforms" in scope.features)]


def _spectrum_axes(scope):
    """The physical axes, with most replaced by their modes."""
    physical = _physical_axes(scope)
    modes = {axis.base: axis for axis in scope.axes if axis not in physical and scope.chance(0.85)}
    return [modes.get(axis, axis) for axis in physical]


def _sizes(scope, tiny):
    """Uneven sizes. One axis is often long enough for whole vectors and a remainder."""
    sizes, room = {}, MOST_SOLVED_POINTS if "solves" in scope.features else MOST_POINTS
    axes = _physical_axes(scope)
    long = scope.one_of(*axes, axes[-1], None)
    for axis in sorted(axes, key=lambda axis: axis != long):
        low, high = (1, 4) if tiny else (17, 43) if axis == long else (4, 11)
        if axis.kind.startswith("gauss") or len(axes) > 3:
            low, high = 1, min(high, 5 if len(axes) < 8 else 2)
        size = min(scope.random.randint(low, high), max(room, 1))
        sizes[f"N{axis}"] = max(size, 2 if axis.kind == "nodes" else 1)
        room //= size
    return sizes


def _rule(scope, type, axis, site):
    """One side's rule. `site` holds the field's other axes, as far as the rule must reach."""
    kind = scope.one_of("dirichlet", "dirichlet", "neumann", "value")
    if not axis.walled or (type == INT and kind == "neumann"):
        kind = "value"
    if "live_rules" not in scope.features or scope.chance(0.3):
        return kind, scope.one_of("0", "1" if type == INT else scope.number())
    given = formula(scope.but(timed=True), type, site, scope.one_of(0, 1))
    if type != INT and axis.extends and scope.chance(0.3):
        given += f" + 0.3*{axis}"
    return kind, given


def _field(scope, axes):
    """A field, and the lines that declare it and its rules."""
    types = {
        REAL: 6,
        COMPLEX: 3 * ("complex" in scope.features) + 9 * any(axis.base for axis in axes),
        INT: 3 * ("ints" in scope.features),
    }
    name, type = scope.fresh("u"), scope.weighted(types)
    staggered = 0.4 * ("staggering" in scope.features)
    points = {axis: axis.points(axis.uniform and scope.chance(staggered)) for axis in axes}

    seed = f"noise({listed([scope.random.randint(0, 99), *axes])})" if axes else scope.number()
    first = {INT: f"floor(4*{seed})", REAL: seed, COMPLEX: f"{seed}*(0.6 + 0.8i) + 0.2i"}[type]
    if scope.chance(0.2):
        first += f" + {value_for(scope, type, points)}"
    shape = bracket([f"{axis}+1/2" if reach.half else axis for axis, reach in points.items()])
    lines = [f"field {name}{shape}: {type.name.lower()}" + f" = {first}" * scope.chance(0.9)]

    site, writable = dict(points), dict(points)
    for axis in (axis for axis in axes if not axis.wraps and scope.chance(0.8)):
        others = {other: reach for other, reach in site.items() if other != axis}
        rules = [_rule(scope, type, axis, others) for _ in range(scope.one_of(1, 2))]
        lines.append(f"boundary {name}[{axis}] = {listed(f'{k}({g})' for k, g in rules)}")
        half, gap, _ = points[axis]
        ends = (gap or 2 * (kind == "dirichlet") for kind, _ in (rules[0], rules[-1]))
        site[axis], writable[axis] = points[axis].unbounded(), Reach(half, *ends)
    return Field(name, type, site, writable), lines


def _fields(scope):
    """Most fields share their axes, so that the statements that change them can be fused."""
    physical = _physical_axes(scope)
    main = physical if len(physical) == 1 or scope.chance(0.8) else physical[:-1]
    shapes = [main] * scope.one_of(2, 2, 3, 4) + [()] * scope.one_of(0, 1)
    shapes += [scope.some(physical, len(physical)) for _ in range(scope.one_of(0, 1, 2))]
    if "transforms" in scope.features:
        shapes[0] = scope.one_of(main, _spectrum_axes(scope), _spectrum_axes(scope))
    scope.random.shuffle(shapes)
    lines = []
    for axes in shapes:
        field, declaration = _field(scope, axes)
        changing = len(scope.targets) < 2 or scope.chance(0.85)
        scope = scope.reading(field).but(targets=scope.targets + (field,) * changing)
        lines += declaration
    return lines, scope


def _definitions(scope):
    """A steady formula, a function that reads the present, filters, and a pipeline."""
    lines = []
    if "definitions" in scope.features:
        steady = Source(scope.fresh("c"), REAL, site_to_share(scope))
        live = Source(scope.fresh("f") + "()", REAL, site_to_share(scope))
        lines += [f"let {steady.text} = {formula(scope.but(sources=()), REAL, steady.site, 2)}"]
        lines += [f"let {live.text} = {formula(scope.but(timed=True), REAL, live.site, 2)}"]
        scope = scope.reading(steady, live)
    for _ in range(scope.one_of(1, 2) * ("transforms" in scope.features)):
        filter, line = define_filter(scope)
        lines.append(line)
        scope = scope.but(filters=(*scope.filters, filter))
    if "pipelines" in scope.features:
        pipeline = Pipeline(scope.fresh("p"), scope.one_of(*scope.targets), site_to_share(scope))
        target = replace(pipeline.target, text="target")
        inner = scope.reading(target, Source("given", REAL, pipeline.value_site))
        inner = inner.but(targets=(target,), timed=True, evolving=True)
        lines += braced(f"pipeline {pipeline.name}(target, given)", statements(inner, 2, 1)[0])
        scope = scope.but(pipelines=(pipeline,))
    return lines, scope


def _steps(scope):
    lines = braced("start", statements(scope, 2, 1)[0]) if scope.chance(0.25) else []
    dt = f"0.1/(1 + 0.3*sin({formula(scope, REAL, {}, 1)}))" if scope.chance(0.15) else "0.1"
    end = scope.one_of("steps: steps", "steps: steps", "steps: 4", "until: 0.3237")
    inner = scope.but(scalars=(*scope.scalars, "dt"))
    body, _ = statements(inner, scope.one_of(2, 3, 4, 5, 6, 8), 2)
    return lines + braced(f"run(dt: {dt}, {end})", body)


def _outputs(scope):
    """Records are not always frequent, since the compiler may do more between distant ones."""
    schedules = ["", "(every: 1)", "(every: 2)", "(when: step == 1)", "(every: 3, when: step == 2)"]
    fields = [source for source in scope.sources if isinstance(source, Field)]
    schedule = scope.one_of(*schedules[:3])
    lines = braced(f"output state{schedule}", [field.text for field in fields])
    items = []
    for _ in range(scope.one_of(0, 1, 2)):
        site = scope.one_of({}, scope.one_of(*fields).points)
        type = scope.one_of(REAL, REAL, BOOL, scope.one_of(*fields).type)
        items.append(f"{scope.fresh('e')} = {formula(scope, type, site, 2)}")
    return lines + (braced(f"output derived{scope.one_of(*schedules)}", items) if items else [])


def _runs(scope):
    def settings(tiny):
        values = _sizes(scope, tiny) | {"steps": scope.one_of(1, 3, 5), "width": scope.one_of(0, 2)}
        values |= {"flag": scope.one_of("true", "false"), "model": scope.one_of("a", "b")}
        return tuple(f"{name}={value}" for name, value in values.items())

    def options():
        """Left to itself, the planner would seldom split an axis that is transformed."""
        order = ("--prefer", ",".join(map(str, scope.some(scope.axes, 4))))
        return ("--exchange", scope.one_of(*EXCHANGES)) + order * scope.chance(0.6)

    return (
        Run((), 1, scope.one_of(1, 2), tiny_tiles=scope.chance(0.5)),
        Run(
            settings(tiny=False),
            scope.one_of(2, 3, 4, 6),
            2,
            scope.chance(0.7),
            options(),
            scope.chance(0.4),
        ),
        Run(
            settings(tiny=True),
            scope.one_of(3, 4, 5),
            1,
            scope.chance(0.3),
            options(),
            scope.chance(0.4),
        ),
    )


def write_case(random):
    features = frozenset(name for name, share in FEATURES.items() if random.random() < share)
    scope = Scope(random, (), features, scalars=("alpha", "beta"))
    axes = _axes(scope)
    scope = scope.but(axes=tuple(axes))
    lines = [f"param {name} = {size}" for name, size in _sizes(scope, tiny=False).items()]
    lines += ['param steps = 3; param width = 1; param flag = true; param model = "a"']
    lines += ["param alpha = 0.7; param beta = alpha/2; param table = [0.3, -0.6, 0.8]"]
    lines += [f'param input = "{INPUT_FILE}"']
    lines += braced("grid g", axes.values())
    for _ in range(scope.one_of(0, 1, 1, 1, 2, 3)):
        among = scope.one_of(_physical_axes(scope), _spectrum_axes(scope))
        lines.append(f"decompose {scope.fresh('d')}{bracket(scope.some(among, 3))}")
    for part in (_fields, _definitions):
        more, scope = part(scope)
        lines += more
    counters = ("n1", "n2") if "control" in features else ()
    lines += [f"field {counter}: int" for counter in counters]
    scope = scope.but(timed=True, counters=counters)
    lines += _steps(scope) + _outputs(scope)
    options = scope.weighted({(): 8, ("--debug",): 2, ("-O0",): 1, ("--target", "generic"): 1})
    runs = _runs(scope)
    return Case("\n".join(lines) + "\n", options + ("--reproducible",) * scope.chance(0.25), runs)


def random_cases(family):
    """Hypothesis starts every search with the same choices, so each `family` has other specs."""
    # Hypothesis only seeds the choices. Its own favour small, similar specs, and each one costs a
    # C++ build; `shrink.py` makes a failure small afterwards.
    return strategies.integers().map(lambda number: write_case(Random(f"{family} {number}")))
