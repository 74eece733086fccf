"""Random formulas that have values at every point of a given site.

Each is of order one in size, and is written so that any operator or bracket may follow it.
"""

from collections import defaultdict

from .inputs import TABLE_SCALES
from .model import Form, Type, apply_a_form, inner_axes, listed, shifted

BOOL, INT, REAL, COMPLEX = Type
NUMBERS = (INT, REAL, COMPLEX)
LEAVES = defaultdict(list)
BRANCHES = defaultdict(list)

# Each prelude function's reach in half steps, and the power of the spacing that it divides by.
PRELUDE = {
    "diff": (1, 1),
    "mid": (1, 0),
    "deriv": (2, 1),
    "deriv2": (2, 2),
    "diff_o4": (3, 1),
    "deriv_o4": (4, 1),
    "deriv2_o4": (4, 2),
}
# What `users_function` calls.
DEFINITIONS = [
    "stencil lean(u, a) = 0.6*u[a+1] - 0.3*u[a-1]",
    "let blend(p, q) = { let gap = p - q; return q + 0.4*gap }",
]
# Each keeps its arguments away from poles and branch cuts.
FUNCTIONS = {
    INT: ["abs({a})", "sign({a})", "min({a}, {b})", "max({a}, {b}, 1)", "({a}^2 % 7)", "(-{a})"],
    REAL: [
        *("sin({a})", "cos({a})", "tanh({a})", "atan({a})", "abs({a})", "erf({a})", "erfc({a})"),
        *("j0({a})", "j1({a})", "i0e({a})", "i0(sin({a}))", "exp(-{a}^2)", "tan(sin({a}))"),
        *("sinh(cos({a}))", "cosh(sin({a}))", "asin(sin({a})/2)", "acos(cos({a})/2)", "(-{a})"),
        *("sqrt(1 + {a}^2)", "log(1 + abs({a}))", "log10(2 + {a}^2)", "atan2({a}, 2 + {b}^2)"),
        *("min({a}, {b})", "max({a}, {b}, 0.1)", "({a}/(2 + {b}^2))", "(sin({a})^3)"),
        *("((1 + abs({a}))^-2)", "((1.5 + sin({a}))^cos({b}))"),
    ],
    COMPLEX: [
        *("conj({a})", "(1i*{a})", "({a}/(3 + 1i*abs({b})))", "exp({a}/(1 + abs({b}) + abs({a})))"),
        *("sqrt(2 + abs({a}) + {a})", "log(2 + abs({a}) + {a})", "sin({a}/(1 + abs({a})))"),
        *("({a}^2/(1 + abs({a})^2))", "tanh({a}/(1 + abs({a})))", "(-{a})"),
    ],
}


def formula_form(types, weight, feature=None, leaf=False):
    """Registers `write(scope, type, site, depth)`. A leaf may be chosen at depth 0."""

    def register(write):
        for type in types:
            (LEAVES if leaf else BRANCHES)[type].append(Form(write, weight, feature))
        return write

    return register


def formula(scope, type, site, depth):
    branch = depth > 0 and scope.chance(0.8)
    return apply_a_form(scope, (BRANCHES if branch else LEAVES)[type], type, site, depth - 1)


def offset(axis, half_steps):
    size = abs(half_steps)
    return f"{axis}{'-' if half_steps < 0 else '+'}{f'{size}/2' if size % 2 else size // 2}"


def bracket(entries):
    return f"[{listed(entries)}]" if entries else ""


def shift_sizes(scope, axis):
    """Weights of shifts in half steps: mostly short, and sometimes past a neighbouring rank."""
    if axis.still:
        return {0: 1}
    weights = {0: 8, 1: 6, 2: 4, 3: 0.7, 4: 0.7}
    if "wide" in scope.features:
        weights |= {5: 0.5, 6: 0.5, 9: 0.3, 14: 0.3}
    sizes = [size for size in weights if axis.uniform or size % 2 == 0]
    return {sign * size: weights[size] for size in sizes for sign in (1, -1)}


def _whole_axis(source, axis):
    return source.site[axis].covers(axis.points(source.site[axis].half))


def index_along(scope, axis, half, site, picked):
    """An index in range along `axis`. Past an end, no picked axis may come back through it."""
    count = axis.count(half)
    own = {a: reach for a, reach in site.items() if reach.inside or a not in picked}
    if "gathers" not in scope.features or scope.chance(0.4):
        moving = [f"step % {count}"] if scope.timed else []
        return scope.one_of("0", f"{count} - 1", f"{count}//2", *moving)
    if axis in own and scope.chance(0.3) and own[axis].inside:
        value = f"({count} - 1 - index({axis}))"
    else:
        value = formula(scope.but(features=scope.features - {"gathers"}), INT, own, 1)
    return value if axis.periodic else f"{value} % {count}"


def read_of(scope, source, site):
    moves, absent = {}, []
    for axis, has in source.site.items():
        sizes = shift_sizes(scope, axis) if axis in site else {}
        fitting = {
            n: weight for n, weight in sizes.items() if has.covers(axis.moved(site[axis], n))
        }
        if not fitting or ("picks" in scope.features and scope.chance(0.05)):
            absent.append(axis)
        elif half_steps := scope.weighted(fitting):
            moves[axis] = half_steps
    for axis in [axis for axis in moves if axis.partner in source.site]:
        joined = site | {axis.partner: site.get(axis.partner, axis.partner.points())}
        if not (_whole_axis(source, axis.partner) and shifted(joined, moves)):
            del moves[axis]
    text = source.text + bracket([offset(axis, n) for axis, n in moves.items()])
    if not absent:
        return text
    if not all(_whole_axis(source, axis) for axis in absent):
        return None
    if "reductions" in scope.features and scope.chance(0.5):
        names = {INT: ["maxval", "minval"], REAL: ["mean", "maxval"], COMPLEX: ["mean"]}
        return f"{scope.one_of(*names[source.type])}({text}, {listed(absent)})"
    if "picks" not in scope.features:
        return None
    indices = {
        axis: index_along(scope, axis, source.site[axis].half, site, absent) for axis in absent
    }
    return text + bracket([f"{axis}: {index}" for axis, index in indices.items()])


@formula_form(NUMBERS, 24, leaf=True)
def read(scope, type, site, depth):
    """Prefers sources of the site's own type and axes: those make long chains of dependences."""
    weights = {
        source: (1 if source.type == type else 0.2) * 0.3 ** len(source.site.keys() ^ site.keys())
        for source in scope.sources
        if source.type <= type
    }
    for _ in range(3 if weights else 0):
        if text := read_of(scope, scope.weighted(weights), site):
            return text
    return None


@formula_form(Type, 0.7, leaf=True)
def constant(scope, type, site, depth):
    options = {
        BOOL: ["flag", "(not flag)", '(model == "b")', "true"],
        INT: ["2", "3", "(-1)", "width"],
        REAL: [scope.number(), *scope.scalars],
        COMPLEX: [f"{scope.number()}i", f"({scope.number()} - {scope.number()}i)"],
    }
    return scope.one_of(*options[type])


@formula_form([BOOL, INT, REAL], 1.5, leaf=True)
def clock(scope, type, site, depth):
    if not scope.timed:
        return None
    options = {
        BOOL: ["(step % 2 == 0)", "(step == 1)", "(step > 1)", "(t > 0.1237)"],
        INT: ["step"],
        REAL: ["t", f"cos({scope.number(3, 9)}*t)"],
    }
    return scope.one_of(*options[type])


@formula_form([INT, REAL], 3, leaf=True)
def position(scope, type, site, depth):
    axes = [axis for axis, reach in site.items() if axis.extends or reach.inside]
    if not axes:
        return None
    axis = scope.one_of(*axes)
    if type == REAL:
        plain = [axis.name] if axis.uniform else []
        return scope.one_of(f"cos({scope.number(1, 3)}*{axis} + {scope.number()})", *plain)
    if axis.kind.endswith("modes") and scope.chance(0.5):
        return f"mode({axis})"
    return axis.name if axis.kind == "range" and scope.chance(0.5) else f"index({axis})"


@formula_form([REAL], 1, "noise", leaf=True)
def noise(scope, type, site, depth):
    if not (axes := inner_axes(site)):
        return None
    seed = str(scope.random.randint(0, 99)) + (" + step" * (scope.timed and scope.chance(0.4)))
    return f"noise({seed}, {listed(scope.some(axes, 4))})"


@formula_form([REAL], 1.5, "tables")
def table(scope, type, site, depth):
    """Past an end, no value comes from a file."""
    if len(inner_axes(site)) < len(site):
        return None
    positions = [f"{scale}: {formula(scope, REAL, site, 0)}" for scale in TABLE_SCALES]
    scope.random.shuffle(positions)
    return f'read(input, "table", {listed(positions)})'


@formula_form([INT, REAL], 1, "tables")
def list_item(scope, type, site, depth):
    items = "[2, -1, 0]" if type == INT else scope.one_of("table", f"[{scope.number()}, -0.4, 1]")
    return f"pick({items}, {formula(scope, INT, site, 0)} % 3)"


@formula_form([BOOL], 8, leaf=True)
def region(scope, type, site, depth):
    axes = [axis for axis, reach in site.items() if axis.extends or reach.inside]
    if not axes:
        return None
    axis, other = scope.one_of(*axes), scope.one_of(*axes)
    inside = (
        f"interior({listed(scope.some(axes))}{scope.one_of('', ', width: 2', ', width: width')})"
    )
    return scope.one_of(
        inside,
        f"(not {inside})",
        f"(index({axis}) {scope.one_of('<', '<=', '==', '!=', '>', '>=')} size({axis})//2)",
        f"(index({axis}) {scope.one_of('==', '>')} {scope.one_of('0', '1', 'width')})",
        f"((index({axis}) + 3*index({other})) % 3 != 1)",
        f"(index({axis}) < index({other}) + 1)",
    )


@formula_form([BOOL], 6)
def comparison(scope, type, site, depth):
    if scope.chance(0.3):
        left, right = formula(scope, INT, site, depth), formula(scope, INT, site, 0)
        return f"({left} {scope.one_of('==', '!=', '<', '>=')} {right})"
    value = formula(scope, REAL, site, depth)
    return f"({value} {scope.one_of('<', '<=', '>', '>=')} {scope.threshold()})"


@formula_form([BOOL], 4)
def logic(scope, type, site, depth):
    left, right = (formula(scope, BOOL, site, depth) for _ in range(2))
    return f"({left} {scope.one_of('and', 'and', 'or', 'and not')} {right})"


@formula_form(NUMBERS, 10)
def weighted_sum(scope, type, site, depth):
    terms = [formula(scope, type, site, depth) for _ in range(scope.one_of(2, 2, 3))]
    if type != INT:
        terms = [f"{scope.number(0.2, 0.7)}*{term}" for term in terms]
    return f"({terms[0]}" + "".join(f" {scope.one_of('+', '-')} {t}" for t in terms[1:]) + ")"


@formula_form(NUMBERS, 4)
def product(scope, type, site, depth):
    left, right = formula(scope, type, site, depth), formula(scope, type, site, 0)
    if type == INT:
        return f"({left}*{right} {scope.one_of('% 5', '% -3', '// 4 % 6')})"
    coefficient = formula(scope.but(sources=()), REAL, site, 1)
    return scope.one_of(f"({left}*{right}/2)", f"({coefficient}*{left})")


@formula_form(NUMBERS, 4, "functions")
def function(scope, type, site, depth):
    a, b = formula(scope, type, site, depth), formula(scope, type, site, 0)
    return scope.one_of(*FUNCTIONS[type]).format(a=a, b=b)


@formula_form(NUMBERS, 2, "functions")
def conversion(scope, type, site, depth):
    options = {
        INT: [(REAL, "{}(3*sin({}) + 0.1237)", "floor ceil round"), (BOOL, "({}*{})", "1 2")],
        REAL: [
            (COMPLEX, "{}({})", "real imag abs"),
            (INT, "({1}/{0})", "3 4"),
            (COMPLEX, "{}(2 + 1i*abs({}))", "arg"),
        ],
        COMPLEX: [(REAL, "{}(1i*sin({}))", "exp cos")],
    }
    inner, pattern, words = scope.one_of(*options[type])
    return pattern.format(scope.one_of(*words.split()), formula(scope, inner, site, depth))


@formula_form(NUMBERS, 3, "masks")
def choice(scope, type, site, depth):
    condition = formula(scope, BOOL, site, 1)
    chosen, other = formula(scope, type, site, depth), formula(scope, type, site, 0)
    return f"(if {condition} then {chosen} else {other})"


@formula_form([INT, REAL], 1.5, "faults")
def masked_fault(scope, type, site, depth):
    k = formula(scope, INT, site, 0)
    options = [f"(if {k} != 0 then 7 {scope.one_of('//', '%')} {k} else 2)"]
    if type == REAL:
        options += [f"(if {k} >= 0 and {k} < count(table) then pick(table, {k}) else 0.5)"]
        options += [f"(if {k} > 0 then log({k}) + 1/{k} else -0.5)"]
        axis = scope.one_of(*scope.axes)
        own = {a: reach for a, reach in site.items() if a != axis} | {axis: axis.points()}
        if axis not in site or site[axis].inside:
            picked = f"{formula(scope, REAL, own, 0)}[{axis}: {k}]"
            options += [f"(if {k} >= 0 and {k} < size({axis}) then {picked} else 0.25)"]
    return scope.one_of(*options)


@formula_form(Type, 4)
def shift(scope, type, site, depth):
    axes = scope.some(site) if site else []
    sizes = {axis: n for axis in axes if (n := scope.weighted(shift_sizes(scope, axis)))}
    if not (sizes and (moved := shifted(site, sizes))):
        return None
    operand = formula(scope, type, moved, max(depth, 1))
    return f"({operand})" + bracket([offset(axis, n) for axis, n in sizes.items()])


@formula_form([REAL, COMPLEX], 5)
def difference(scope, type, site, depth):
    axes = [axis for axis in site if axis.uniform]
    if not axes:
        return None
    axis = scope.one_of(*axes)
    name = scope.one_of("diff", "diff", "mid", "deriv2", "upwind", *PRELUDE)
    reach, power = PRELUDE.get(name, (2, 1))
    arguments = [formula(scope, type, site | {axis: axis.around(site[axis], reach)}, depth), axis]
    arguments += [formula(scope, REAL, site, 0)] if name == "upwind" else []
    return f"({name}({listed(arguments)})*spacing({axis})^{power}/{power + 1})"


@formula_form([REAL, COMPLEX], 2, "definitions")
def users_function(scope, type, site, depth):
    axes = [axis for axis in site if axis.uniform]
    if axes and scope.chance(0.5):
        axis = scope.one_of(*axes)
        operand = formula(scope, type, site | {axis: axis.around(site[axis], 2)}, depth)
        return f"lean({operand}, {axis})"
    return f"blend({formula(scope, type, site, depth)}, {formula(scope, type, site, 0)})"


@formula_form([INT], 1.5, "picks")
def nearest(scope, type, site, depth):
    if not (axes := [axis for axis in scope.axes if axis.uniform]):
        return None
    return f"nearest({scope.one_of(*axes)}, 0.1237 + sin({formula(scope, REAL, site, depth)}))"


@formula_form([REAL], 0.5, "wide")
def jacobian(scope, type, site, depth):
    axes = [axis for axis in site if axis.uniform]
    if len(axes) < 2:
        return None
    a, b = scope.random.sample(axes, 2)
    wider = site | {axis: axis.around(site[axis], 2) for axis in (a, b)}
    f, g = (formula(scope, REAL, wider, 0) for _ in range(2))
    return f"(arakawa({f}, {g}, {a}, {b})*spacing({a})*spacing({b}))"


@formula_form(NUMBERS, 3, "reductions")
def reduction(scope, type, site, depth):
    axes = scope.some(scope.axes, 3)
    own = site | {axis: axis.points(axis.uniform and scope.chance(0.25)) for axis in axes}
    names = ["sum"] + ["maxval", "minval"] * (type != COMPLEX) + ["mean"] * (type != INT)
    names += ["integral"] * (type != INT and all(axis.integrable for axis in axes))
    name = scope.one_of(*names)
    operand = formula(scope, BOOL if type == INT and name == "sum" else type, own, depth)
    mask = f", where: {formula(scope, BOOL, own, 1)}" if scope.chance(0.3) else ""
    text = f"{name}({operand}, {listed(axes)}{mask})"
    if name in ("maxval", "minval"):
        return f"min(max({text}, -3), 3)" if mask else text
    if type == INT:
        return f"({text} % 7)"
    return text if name == "mean" else f"({text}/({'*'.join(f'size({axis})' for axis in axes)}))"


@formula_form(NUMBERS, 1.5, "scans")
def running_sum(scope, type, site, depth):
    if not (axes := inner_axes(site)):
        return None
    axis = scope.one_of(*axes)
    operand = formula(scope, type, site | {axis: axis.points(site[axis].half)}, depth)
    return f"(cumsum({operand}, {axis}){' % 7' if type == INT else f'/size({axis})'})"


@formula_form(NUMBERS, 2, "picks")
def pick(scope, type, site, depth):
    axes = scope.some(scope.axes)
    operand = formula(scope, type, site | {axis: axis.points() for axis in axes}, depth)
    return f"({operand})" + bracket(
        [f"{a}: {index_along(scope, a, False, site, axes)}" for a in axes]
    )
