"""G-EQDSK. Codes stray from its fixed columns, so FreeQDSK is given the numbers set out afresh."""

import io
import re
import sys
from pathlib import Path

import numpy as np
from freeqdsk import geqdsk

from ..errors import Failure
from .datasets import Dataset, to_float

# An exponent ends where the next number begins, even with no sign between them.
TOKEN = re.compile(
    r"[+-]?(?:\d*\.\d+|\d+\.?)(?:[eEdD][+-]?\d+?(?=\d\.|[^\d.]|$)|[+-]\d{3}(?![\d.]))?|[+-]?nan|[+-]?inf\w*",
    re.IGNORECASE,
)
SCALARS = 20
# The second place of each of four scalars, and its first.
REPEATS = {11: 7, 13: 5, 15: 6, 17: 8}
PROFILES = ("fpol", "pres", "ffprime", "pprime", "qpsi")
NAMES = {
    "R_axis": "rmagx",
    "Z_axis": "zmagx",
    "psi_axis": "simagx",
    "psi_boundary": "sibdry",
    "R_centre": "rcentr",
    "B_centre": "bcentr",
    "current": "cpasma",
}


def _sizes(header: str) -> list[tuple[int, int]]:
    """What the header may say. Its sizes touch from 1000 on, and all before them may be missing."""
    pairs = [*re.findall(r"(\d+)\s+(\d+)\s*$", header), (header[52:56], header[56:60])]
    pairs += re.findall(r"(\d{1,4})(\d{4})\s*$", header)
    return [(int(a), int(b)) for a, b in pairs if a.strip().isdecimal() and b.strip().isdecimal()]


def _split(text: str) -> tuple[str, list[str], int]:
    """The header, the numbers, and the line at which they end: EFIT adds namelists after them."""
    lines = [(n, line) for n, line in enumerate(text.splitlines(), 1) if line.strip()] or [(1, "")]
    tokens: list[str] = []
    for number, line in lines[1:]:
        if TOKEN.sub("", line).strip():
            return lines[0][1], tokens, number
        tokens += TOKEN.findall(line)
    return lines[0][1], tokens, lines[-1][0]


def looks_like_one(text: str) -> bool:
    header, *rest = [*filter(str.strip, text.splitlines()), ""][:5]
    is_row = [len(TOKEN.findall(line)) == 5 and "." in line for line in rest[:4]]
    return bool(_sizes(header)) and is_row == [True] * 4


def _outlines(tokens: list[str], path: Path) -> tuple[list[int], list[str]]:
    """The numbers of points in the boundary and in the limiter, and their coordinates."""
    counts = [int(token) for token in tokens[:2] if token.isdecimal()]
    points = tokens[len(counts) :][: 2 * sum(counts)]
    if len(points) < 2 * sum(counts):
        raise Failure(f"'{path}' ends within its boundary or limiter, of {sum(counts)} points")
    return [*counts, 0, 0][:2], points


def _canonical(text: str, path: Path) -> str:
    header, tokens, end = _split(text)
    needs = {(nr, nz): SCALARS + nr * (nz + 5) for nr, nz in _sizes(header) if min(nr, nz) > 1}
    if not needs:
        raise Failure(f"{path}:1: a G-EQDSK file's first line ends in its grid's two sizes")
    for (nr, nz), count in needs.items():
        if len(tokens) == count or (len(tokens) > count and tokens[count].isdecimal()):
            values = [to_float(token) for token in tokens[:count]]
            for second, first in REPEATS.items():
                if values[second] not in (0, values[first]):
                    print(
                        f"fusionc: warning: '{path}' gives one value as {values[first]}, and again "
                        f"as {values[second]}; the first is taken",
                        file=sys.stderr,
                    )
                values[second] = values[first]
            (boundary, limiter), points = _outlines(tokens[count:], path)
            lines = [f"EQ 0 {nr} {nz}", *map("{:26.17e}".format, values)]
            lines += [f"{boundary:10}{limiter:10}", *(f"{to_float(p):26.17e}" for p in points)]
            return "\n".join([*lines, ""])
    (nr, nz), count = next(iter(needs.items()))
    raise Failure(
        f"{path}:{end}: a grid of {nr} x {nz} needs {count} numbers before the boundary, but "
        + (f"there are only {len(tokens)}" if len(tokens) < count else "there are more")
    )


def read(text: str, path: Path) -> dict[str, Dataset]:
    source = io.StringIO(_canonical(text, path))
    file = geqdsk.read(source, data_fmt="(1e26.17)", bdry_lim_fmt="(2i10)")
    if not (file.rdim > 0 and file.zdim > 0):
        raise Failure(f"'{path}' gives its grid a width of {file.rdim} and a height of {file.zdim}")
    datasets = {
        "psi": Dataset(file.psi, ("R", "Z")),
        "R": Dataset(file.rleft + np.linspace(0, file.rdim, file.nx)),
        "Z": Dataset(file.zmid + np.linspace(-file.zdim / 2, file.zdim / 2, file.ny)),
        "psi_n": Dataset(np.linspace(0, 1, file.nx)),
    }
    datasets |= {name: Dataset(getattr(file, name), ("psi_n",)) for name in PROFILES}
    datasets |= {name: Dataset(np.array(getattr(file, own))) for name, own in NAMES.items()}
    outlines = {"R_boundary": file.rbdry, "Z_boundary": file.zbdry}
    outlines |= {"R_limiter": file.rlim, "Z_limiter": file.zlim}
    return datasets | {n: Dataset(np.array(v)) for n, v in outlines.items() if v is not None}
