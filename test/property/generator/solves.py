"""Random linear systems that are well conditioned, whatever their sizes and coefficients."""

from .formulas import bracket, formula, index_along, offset, read_of, shift_sizes
from .model import Type, listed, shifted
from .statements import braced, statement_form, value_for, where_clause
from .transforms import fitting_filters

BOOL, INT, REAL, COMPLEX = Type
GMRES = 'petsc("-ksp_type gmres -pc_type none -ksp_rtol 1e-13")'


def _known(scope):
    """A scope whose formulas cannot reach an unknown."""
    return scope.but(sources=(), filters=tuple(f for f in scope.filters if not f.reads_fields))


def _linear(scope, unknowns, site, depth):
    """A formula that is linear in the unknowns, and no larger than they are; or None."""

    def inner(at):
        return _linear(scope, unknowns, at, depth - 1)

    kinds = {"read": 4}
    if depth > 0:
        kinds |= {"scale": 3, "shift": 2 * bool(site), "choose": "masks" in scope.features}
        kinds |= {"mean": "reductions" in scope.features, "pick": "picks" in scope.features}
        kinds |= {"filter": 6 * bool(fitting_filters(scope, site))}
    axis = scope.one_of(*scope.axes)
    match scope.weighted(kinds):
        case "scale":
            pattern, at = f"(sin({formula(scope, REAL, site, 1)})*@)", site
        case "choose":
            pattern, at = f"(if {formula(scope, BOOL, site, 1)} then @ else 0.3)", site
        case "shift":
            axis = scope.one_of(*site)
            size = scope.weighted(shift_sizes(scope, axis))
            if not (size and (at := shifted(site, {axis: size}))):
                return inner(site)
            pattern = f"(@)[{offset(axis, size)}]"
        case "mean":
            pattern, at = f"mean(@, {axis})", site | {axis: axis.points()}
        case "pick":
            index = index_along(scope, axis, False, site, [axis])
            pattern, at = f"(@){bracket([f'{axis}: {index}'])}", site | {axis: axis.points()}
        case "filter":
            pattern, at = f"{scope.one_of(*fitting_filters(scope, site)).name}(@)", site
        case _:
            text = read_of(scope, scope.one_of(*unknowns), site)
            return text if text and "maxval" not in text else None
    return (operand := inner(at)) and pattern.replace("@", operand)


def _frozen(scope, lines, text):
    """The name of a value that is known, even if it reads the unknowns."""
    name = scope.fresh("known")
    lines.append(f"let {name} = {text}")
    return name


def _equation(scope, lines, field, unknowns):
    where, site = where_clause(scope, field, lambda mask: _frozen(scope, lines, mask))
    readable = [unknown for unknown in unknowns if unknown.type <= field.type]
    terms = [f"{scope.one_of('2', '-2', *['(2 + 1i)'] * (field.type == COMPLEX))}*{field.text}"]
    for _ in range(scope.one_of(1, 2, 3, 4)):
        if term := _linear(_known(scope), readable, site, scope.one_of(0, 1, 2, 3)):
            weight = scope.number(0.1, 0.3)
            if scope.chance(0.4):
                weight += f"*cos({_frozen(scope, lines, formula(scope, REAL, site, 1))})"
            terms.append(f"{weight}*{term}")
    cut = scope.random.randint(1, len(terms))
    right = [_frozen(scope, lines, value_for(scope, field.type, site)), *terms[cut:]]
    return f"{field.text}: {' + '.join(terms[:cut])} == {' + '.join(right)}{where}"


@statement_form(7, "solves")
def dominant_system(scope, depth):
    """Each row's diagonal outweighs the rest. A rule may not read an unknown of the same solve."""
    if not (fields := [field for field in scope.targets if field.type >= REAL]):
        return None
    unknowns = scope.some(fields, 1 if "live_rules" in scope.features else 3)
    lines = []
    labels = unknowns + [scope.one_of(*unknowns)] * scope.chance(0.25)
    solve = braced("solve", [_equation(scope, lines, field, unknowns) for field in labels])
    solve[-1] += scope.weighted({"": 8, f" using {GMRES}": 1})
    return lines + solve, scope


@statement_form(4, "solves")
def diffusion(scope, depth):
    """Singular if its rules are all periodic or Neumann, and nothing screens or masks it."""

    def free_axes(field):
        ruled = [axis for axis in field.site if axis.uniform and not field.site[axis].inside]
        return [axis for axis in field.site if axis.periodic or axis in ruled]

    if not (fields := [f for f in scope.targets if f.type >= REAL and free_axes(f)]):
        return None
    field, lines, terms = scope.one_of(*fields), [], []
    site, axes, varies = field.writable, scope.some(free_axes(field), 3), scope.chance(0.5)
    for axis in axes:
        faces = site | {axis: axis.around(site[axis], 1)}
        k = _frozen(scope, lines, formula(scope, REAL, faces, 1)) if varies else "1"
        if len(axes) == 1 and field.type == REAL and scope.chance(0.5):
            k += " + " + _frozen(scope, lines, f"maxval({field.text}, {axis})")
        terms.append(f"diff((2 + sin({k}))*diff({field.text}, {axis}), {axis})")
        if axis.periodic and scope.chance(0.3):
            terms.append(f"deriv2_o4({field.text}, {axis})")
    if field.type == COMPLEX and scope.chance(0.4):
        terms.append(f"{scope.number(0.5, 20)}*1i*{field.text}")
    if screened := scope.chance(0.3):
        terms.append(f"(if {formula(_known(scope), BOOL, site, 0)} then -1 else 0)*{field.text}")
    right = _frozen(scope, lines, value_for(scope, field.type, site))
    where = f" where {formula(_known(scope), BOOL, site, 1)}" * scope.chance(0.2)
    methods = {"": 5, " using direct": 1, " using banded": len(axes) == 1}
    # A tolerance that is given must be reached, and on 30 points rounding leaves about 1e-12.
    methods[" using multigrid(rtol: 1e-11)"] = 2 * (len(axes) > 1)
    is_plain = not (varies or screened or where) and all(axis.periodic for axis in axes[1:])
    methods[" using spectral"] = 4 * (is_plain and len(axes) > 1)
    method = scope.weighted(methods)
    return [*lines, f"solve {field.text}: {' + '.join(terms)} == {right}{where}{method}"], scope


def _along(scope, field, line, site):
    """A read of a field at the points of a site, or beside them along a line."""
    size = scope.one_of(0, 2, 2, -2, -2, 4) if line else 0
    moved = shifted(site, {line: size}) if size else None
    fits = moved and all(has.covers(moved[axis]) for axis, has in field.site.items())
    return field.text + (f"[{offset(line, size)}]" if fits else "")


@statement_form(14, "responses")
def response(scope, depth):
    """A wide unknown moves along one line, and a narrow one sums it over its other axes."""
    fields = [field for field in scope.targets if field.type >= REAL]
    pairs = [
        (wide, narrow)
        for wide in fields
        for narrow in fields
        if narrow.points.items() < wide.points.items() and narrow.type == wide.type
    ]
    if not pairs or "live_rules" in scope.features:
        return None
    wide, narrow = scope.one_of(*pairs)
    shared = [a for a in narrow.site if not a.still and (not a.partner or a.partner in narrow.site)]
    line = scope.weighted({axis: 1 + 9 * bool(axis.partner) for axis in shared} | {None: 0.1})
    velocities = {axis: reach for axis, reach in wide.points.items() if axis not in narrow.site}
    lines, rows = [], []

    def term(field, site):
        weight = _frozen(scope, lines, formula(scope, REAL, site, 1))
        return f"{scope.number(0.2, 0.5)}*cos({weight})*{_along(scope, field, line, site)}"

    for field in (wide, narrow):
        where, site = where_clause(scope, field, lambda mask: _frozen(scope, lines, mask))
        terms = [f"2*{field.text}", term(narrow, site)]
        if field is wide:
            terms += [term(wide, site) for _ in range(scope.one_of(1, 2))]
        else:
            terms += [f"mean({term(wide, site | velocities)}, {listed(velocities)})"]
            if line and scope.chance(0.4):
                along = site | {line: narrow.points[line]}
                terms += [f"{scope.number(0.2, 0.5)}*mean({term(narrow, along)}, {line})"]
        right = _frozen(scope, lines, value_for(scope, field.type, site))
        rows.append(f"{field.text}: {' + '.join(terms)} == {right}{where}")
    solve = braced("solve", rows)
    solve[-1] += f" using response({narrow.text})" * scope.chance(0.6)
    return lines + solve, scope
