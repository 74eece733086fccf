"""The benchmarks: an example, its sizes, and the programs in `peers/` that do the same work."""

from collections.abc import Callable
from typing import NamedTuple

Params = dict[str, int]


class Case(NamedTuple):
    spec: str
    item: str  # Of the output `result`. Its last record equals each peer's "check".
    full: Params
    small: Params  # The spec's defaults.
    tiny: Params  # A run whose memory is all overhead.
    field_points: Callable[[Params], int]  # In all the declared fields.
    peers: tuple[str, ...]
    devito: str  # The peer against which a first result is timed.


CASES = {
    "heat3d": Case(
        "heat3d.fus",
        "rms",
        full={"N": 320, "steps": 40},
        small={"N": 48, "steps": 100},
        tiny={"N": 4, "steps": 2},
        field_points=lambda p: p["N"] ** 3,
        peers=("heat3d_devito.py", "heat3d_pystencils.py"),
        devito="heat3d_devito.py",
    ),
    "xmode": Case(
        "xmode_kernel.fus",
        "electric",
        full={"Nx": 3000, "Ny": 2048, "steps": 40},
        small={"Nx": 150, "Ny": 100, "steps": 200},
        tiny={"Nx": 4, "Ny": 4, "steps": 2},
        field_points=lambda p: 6 * p["Nx"] * p["Ny"] + p["Nx"] + p["Ny"],
        peers=("xmode_devito.py", "xmode.cpp"),
        devito="xmode_devito.py",
    ),
}

LIMITS_FULL: Params = {"N": 40_000_000, "steps": 5}
LIMITS_SMALL: Params = {"N": 100_000, "steps": 1}
