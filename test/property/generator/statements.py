"""Random statements. Each form gives its lines, and the scope of the statements after it."""

from .formulas import formula
from .model import Form, Reach, Source, Type, apply_a_form, listed

BOOL, INT, REAL, COMPLEX = Type
FORMS = []


def statement_form(weight, feature=None):
    """Registers `write(scope, depth)`, where `depth` is how many more blocks may be nested."""

    def register(write):
        FORMS.append(Form(write, weight, feature))
        return write

    return register


def statements(scope, count, depth):
    lines = []
    for _ in range(count):
        more, scope = apply_a_form(scope, FORMS, depth)
        lines += more
    return lines, scope


def braced(heading, lines):
    return [f"{heading} {{", *(f"  {line}" for line in lines), "}"]


def block(heading, scope, depth):
    return braced(heading, statements(scope, scope.one_of(1, 1, 2, 3), depth - 1)[0])


def _target(scope):
    weights = {field: 1 + 2 * len(field.site) for field in scope.targets}
    return scope.weighted(weights)


def where_clause(scope, field, spell_mask=str):
    """A `where` clause or none, and the points at which the right side must then have values."""
    site, terms = dict(field.writable), []
    if site and "guards" in scope.features and scope.chance(0.35):
        axes, width = scope.some(site, 3), scope.one_of(1, 1, 2)
        terms.append(f"interior({listed(axes)}{f', width: {width}' if width > 1 else ''})")
        for axis in (axis for axis in axes if not axis.wraps):
            half, low, high = field.points[axis].widened(-2 * width)
            site[axis] = Reach(half, max(low, site[axis].low), max(high, site[axis].high))
    if "masks" in scope.features and scope.chance(0.35):
        terms.append(spell_mask(formula(scope, BOOL, site, scope.one_of(0, 1, 2))))
    scope.random.shuffle(terms)
    return (f" where {' and '.join(terms)}" if terms else ""), site


def value_for(scope, type, site):
    value = formula(scope, type, site, scope.one_of(1, 1, 2, 2, 3))
    return f"{value} % 9 - 4" if type == INT else value


@statement_form(16)
def assignment(scope, depth):
    field = _target(scope)
    where, site = where_clause(scope, field)
    value = value_for(scope, field.type, site)
    operator = scope.weighted({"=": 5, "+=": 4, "-=": 2, "*=": field.type != INT})
    if operator == "*=":
        value = f"1 + 0.2*{value}"
    elif operator != "=" and field.type != INT:
        value = f"{scope.number(0.2, 0.6)}*{value}"
    return [f"{field.text} {operator} {value}{where}"], scope


@statement_form(3)
def follow_up(scope, depth):
    """A field changes in some places, and is then read point by point, so the two may merge."""
    first = _target(scope)
    alike = [f for f in scope.targets if f.writable == first.writable and f.type >= first.type]
    second, site = scope.one_of(*alike), first.writable
    lines = []
    for field, own in ((first, ""), (second, f"{first.text} - ")):
        where = f" where {formula(scope, BOOL, site, 1)}" * scope.chance(0.6)
        value = value_for(scope.but(sources=()), field.type, site)
        lines.append(f"{field.text} = {own}{value}{where}")
    return lines, scope


@statement_form(2)
def copy(scope, depth):
    """Moves a time level, or swaps two, which the compiler may do without copying."""
    a = _target(scope)
    twins = [b for b in scope.targets if b is not a and (b.points, b.type) == (a.points, a.type)]
    if not twins:
        return None
    b, old = scope.one_of(*twins), scope.fresh("old")
    swap = [f"let {old} = {a.text}", f"{a.text} = {b.text}", f"{b.text} = {old}"]
    return scope.one_of([f"{a.text} = {b.text}"], swap), scope


def site_to_share(scope):
    """The points of some field, and often ghosts, so that what is defined there can be shifted."""
    ghosts = scope.one_of(0, 0, 1, 2, 4)
    points = _target(scope).points
    return {axis: reach if axis.wraps else reach.widened(ghosts) for axis, reach in points.items()}


@statement_form(5, "lets")
def let(scope, depth):
    name, field = scope.fresh("a"), _target(scope)
    if scope.chance(0.3):
        text, source = field.text, Source(name, field.type, field.site)
    else:
        source = Source(name, field.type, site_to_share(scope))
        text = formula(scope, source.type, source.site, 2)
    return [f"let {name} = {text}"], scope.reading(source)


@statement_form(2, "control")
def branch(scope, depth):
    if not depth:
        return None
    lines = block(f"if {formula(scope, BOOL, {}, 1)}", scope, depth)
    if scope.chance(0.2):
        lines[-1:] = block(f"}} else if {formula(scope, BOOL, {}, 1)}", scope, depth)
    if scope.chance(0.5):
        lines[-1:] = block("} else", scope, depth)
    return lines, scope


@statement_form(1, "control")
def repeat(scope, depth):
    count = scope.one_of("2", "2", "width", "step % 3", "step - 1")
    return (block(f"repeat {count}", scope, depth), scope) if depth else None


@statement_form(1, "control")
def loop(scope, depth):
    if not (depth and scope.counters):
        return None
    counter, *others = scope.counters
    also = f" and {formula(scope, BOOL, {}, 1)}" if scope.chance(0.4) else ""
    inner = scope.but(counters=tuple(others)).reading(Source(counter, INT, {}))
    lines = block(f"while {counter} < 2{also}", inner, depth)
    return [f"{counter} = 0", *lines[:-1], f"  {counter} += 1", "}"], scope


@statement_form(0.2, "control")
def stop(scope, depth):
    return (["if step == 2 { stop }"], scope) if "dt" in scope.scalars else None


@statement_form(0.7, "control")
def report(scope, depth):
    """Only ints and bools are printed, since the digits of reals depend on rounding."""
    number, truth = formula(scope, INT, {}, 1), formula(scope, BOOL, {}, 1)
    check = f'check abs({formula(scope, REAL, {}, 1)}) < 1e9, "out of bounds"'
    return [scope.one_of(f'print "note", {number}, {truth}', check)], scope


@statement_form(1.5, "time")
def at(scope, depth):
    time = scope.one_of(f"t + {scope.number()}", "t/2", formula(scope, REAL, {}, 1))
    return (block(f"at {time}", scope, depth), scope) if depth else None


@statement_form(2.5, "time")
def evolve(scope, depth):
    candidates = [field for field in scope.targets if field.type >= REAL]
    if not (depth and candidates) or scope.evolving:
        return None
    primed = scope.some(candidates)
    others = tuple(field for field in scope.targets if field not in primed)
    inner, lines = scope.but(targets=others, evolving=True), []
    for field in primed:
        more, inner = statements(inner, scope.one_of(0, 0, 1) if others else 0, depth - 1)
        where, site = where_clause(inner, field)
        lines += [*more, f"{field.text}' = {value_for(inner, field.type, site)}{where}"]
    method = scope.one_of("euler", "midpoint", "ssprk3", "rk4")
    size = scope.one_of(scope.number(0.1, 0.5), *(s for s in scope.scalars if s == "dt"))
    return braced(f"evolve {method}({size})", lines), scope


@statement_form(3, "pipelines")
def call(scope, depth):
    pipelines = [pipeline for pipeline in scope.pipelines if pipeline.target in scope.targets]
    if not pipelines:
        return None
    name, target, site = scope.one_of(*pipelines)
    # The sign makes it a value, frozen at the call, even if it is a field's bare name.
    return [f"{name}({target.text}, -{formula(scope, REAL, site, 1)})"], scope
