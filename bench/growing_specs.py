"""Families of specs that grow in one way each."""

import re
from collections.abc import Callable

from ours import ROOT

PLANE = """param N = 64
grid g { x = periodic(0, 1, N); y = periodic(0, 1, N) }
"""


def species(count: int) -> str:
    """`gysela5d` so many times over, on one grid. Each copy has its own params and fields."""
    text = re.sub(r" *#.*", "", (ROOT / "examples" / "gysela5d.fus").read_text())
    head, body = text.split("let r_mid", 1)
    body = "let r_mid" + body
    loop = re.search(r"^(run.*?\{)\n(.*?\n)\}\n", body, re.MULTILINE | re.DOTALL)
    assert loop
    opening, step = loop.groups()
    grids = head[head.index("grid space") :]
    shared = r"toroidal|r_min|r_max|N[a-z]+|dt|t_end"
    params = re.findall(r"param (\w+) *= ([^;\n]*)", head)
    own = [(name, value) for name, value in params if not re.fullmatch(shared, name)]
    body = "".join(f"param {name} = {value}\n" for name, value in own) + body.replace(loop[0], "")
    names = set(re.findall(r"\b(?:param|let|field|filter|pipeline|output) (\w+)", body))

    def copy(part: str, number: int) -> str:
        return re.sub(r"\w+", lambda word: word[0] + f"_{number}" * (word[0] in names), part)

    text = "".join(f"param {one[0]} = {one[1]}\n" for one in params if one not in own) + grids
    text += "".join(copy(body, number) for number in range(count))
    return f"{text}{opening}\n{''.join(copy(step, number) for number in range(count))}}}\n"


def _nested(count: int, body: str) -> str:
    """Each function passes to the next a formula in which its argument stands twice."""
    lines = [f"let f{i}(u) = f{i - 1}({body.format(a='xy'[i % 2])})" for i in range(1, count + 1)]
    return (
        f"{PLANE}field u[x, y] = noise(1, x, y)\nlet f0(u) = u\n" + "\n".join(lines) + "\n"
        f"run(dt: 1, steps: 2) {{ u = f{count}(u) }}\noutput result {{ u }}\n"
    )


def twice(count: int) -> str:
    return _nested(count, "u - u*u/8")


def shifted(count: int) -> str:
    return _nested(count, "u[x+1] + u[x-1]")


def crossed(count: int) -> str:
    """Shifts along two axes in turn, so that a stencil's points grow as the square of the depth."""
    return _nested(count, "u[{a}+1] + u[{a}-1]")


def coupled(count: int) -> str:
    """So many fields, each stepped by a stencil of the one before."""
    fields = "".join(f"field u{i}[x, y] = noise({i}, x, y)\n" for i in range(count))
    step = "".join(
        f"  u{i} += dt*(deriv(u{(i - 1) % count}, x) + deriv2(u{i}, y))\n" for i in range(count)
    )
    return f"{PLANE}{fields}run(dt: 1e-5, steps: 2) {{\n{step}}}\noutput result {{ u0 }}\n"


# With the sizes that are measured.
FAMILIES: dict[str, tuple[Callable[[int], str], tuple[int, ...]]] = {
    "species": (species, (1, 10)),
    "twice": (twice, (15, 30, 60)),
    "shifted": (shifted, (15, 30, 60)),
    "crossed": (crossed, (15, 30, 60)),
    "coupled": (coupled, (10, 100)),
}
