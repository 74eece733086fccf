"""Whole random specs, with the ways in which to run them."""

from dataclasses import replace
from random import Random
from typing import NamedTuple

from hypothesis import strategies

from . import solves  # noqa: F401 (it registers its forms)
from .axes import axes_of, physical_axes, sizes_of, spectrum_axes
from .formulas import DEFINITIONS, bracket, formula
from .inputs import INPUT_FILE
from .model import Field, Pipeline, Reach, Scope, Source, Type, listed
from .runs import Run, runs_of
from .statements import braced, site_to_share, statements, value_for
from .transforms import define_filter

BOOL, INT, REAL, COMPLEX = Type

# The share of specs that use each feature.
FEATURES = {
    **{"staggering": 0.6, "guards": 0.6, "masks": 0.6, "lets": 0.6, "wide": 0.3, "live_rules": 0.5},
    **{"functions": 0.4, "noise": 0.3, "faults": 0.2, "complex": 0.3, "ints": 0.3},
    **{"picks": 0.4, "gathers": 0.3, "reductions": 0.45, "scans": 0.15, "odd_axes": 0.35},
    **{"control": 0.35, "time": 0.35, "pipelines": 0.2, "definitions": 0.3, "tables": 0.2},
    **{"transforms": 0.4, "solves": 0.3, "interpolation": 0.3, "room": 0.25},
    **{"chains": 0.15, "responses": 0.12, "batches": 0.2},
}
# Time loops with no other features than these can mostly be tiled.
EXPLICIT = {"staggering", "guards", "masks", "lets", "wide", "live_rules", "time", "control"}


class Case(NamedTuple):
    text: str
    options: tuple[str, ...]  # For `fusionc compile`.
    runs: tuple[Run, ...]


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
    staggered = 0.4 * ("staggering" in scope.features and "responses" not in scope.features)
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
    physical = physical_axes(scope)
    main = physical if len(physical) == 1 or scope.chance(0.8) else physical[:-1]
    shapes = [main] * scope.one_of(2, 2, 3, 4) + [()] * scope.one_of(0, 1)
    shapes += [scope.some(physical, len(physical)) for _ in range(scope.one_of(0, 1, 2))]
    if "transforms" in scope.features:
        shapes[0] = scope.one_of(main, spectrum_axes(scope), spectrum_axes(scope))
    if "responses" in scope.features and len(physical) > 1:
        shapes += [physical, physical[: -scope.one_of(1, 1, min(2, len(physical) - 1))]]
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
    if lines and scope.chance(0.15):
        return lines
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
    if "explicit" in scope.features and scope.chance(0.7):
        schedule = scope.one_of("", "(every: 4)")
    schedules += ["(every: 2, stride: 2)", "(stride: 3, compress: true)"]
    lines = braced(f"output state{schedule}", [field.text for field in fields])
    items = []
    for _ in range(scope.one_of(0, 1, 2)):
        site = scope.one_of({}, scope.one_of(*fields).points)
        type = scope.one_of(REAL, REAL, BOOL, scope.one_of(*fields).type)
        items.append(f"{scope.fresh('e')} = {formula(scope, type, site, 2)}")
    return lines + (braced(f"output derived{scope.one_of(*schedules)}", items) if items else [])


def _features(random):
    features = {name for name, share in FEATURES.items() if random.random() < share}
    if random.random() < 0.15:
        return features & EXPLICIT | {"explicit"}
    # Each of these adds axes, or points along them.
    costly = sorted(features & {"chains", "batches", "room"})
    features -= set(costly) - {random.choice(costly)} if costly else set()
    return features - {"live_rules"} if "responses" in features else features


def _decompositions(scope):
    """Each is a name and some axes."""
    found = []
    if still := [axis for axis in scope.axes if axis.still]:
        others = [axis for axis in physical_axes(scope) if not axis.still]
        found.append((scope.fresh("d"), [*still, scope.one_of(*others)]))
    for _ in range(scope.one_of(0, 1, 1, 1, 2, 3) - len(found)):
        among = scope.one_of(physical_axes(scope), spectrum_axes(scope))
        found.append((scope.fresh("d"), scope.some(among, 3)))
    return found


def write_case(random):
    features = frozenset(_features(random))
    scope = Scope(random, (), features, scalars=("alpha", "beta"))
    axes = axes_of(scope)
    scope = scope.but(axes=tuple(axes))
    lines = [f"param {name} = {size}" for name, size in sizes_of(scope, tiny=False).items()]
    lines += ['param steps = 3; param width = 1; param flag = true; param model = "a"']
    lines += ["param alpha = 0.7; param beta = alpha/2; param table = [0.3, -0.6, 0.8]"]
    lines += [f'param input = "{INPUT_FILE}"; param twist = 1']
    lines += DEFINITIONS * ("definitions" in features) + braced("grid g", axes.values())
    decompositions = _decompositions(scope)
    lines += [f"decompose {name}{bracket(own)}" for name, own in decompositions]
    for part in (_fields, _definitions):
        more, scope = part(scope)
        lines += more
    counters = ("n1", "n2") if "control" in features else ()
    lines += [f"field {counter}: int" for counter in counters]
    scope = scope.but(timed=True, counters=counters)
    lines += _steps(scope) + _outputs(scope)
    options = scope.weighted({(): 8, ("--debug",): 2, ("--target", "generic"): 1})
    runs = runs_of(scope, decompositions[0] if decompositions else None)
    return Case("\n".join(lines) + "\n", options + ("--reproducible",) * scope.chance(0.25), runs)


def random_cases(family):
    """Hypothesis starts every search with the same choices, so each `family` has other specs."""
    # Hypothesis only seeds the choices. Its own favour small, similar specs, and each one costs a
    # C++ build; `shrink.py` makes a failure small afterwards.
    return strategies.integers().map(lambda number: write_case(Random(f"{family} {number}")))
