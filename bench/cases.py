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
    devito: str | None  # The peer against which a first result is timed.
    mpi_peers: tuple[str, ...] = ()  # On several ranks, these run too.
    libraries: tuple[str, ...] = ()  # What the C++ peers link.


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
    "filter": Case(
        "nemorb_filter.fus",
        "rms",
        full={"Ns": 64, "Nchi": 512, "Nphi": 256, "steps": 10, "width": 5},
        small={"Ns": 16, "Nchi": 128, "Nphi": 64, "steps": 10, "width": 5},
        tiny={"Ns": 2, "Nchi": 4, "Nphi": 4, "steps": 2, "width": 5},
        field_points=lambda p: p["Ns"] * p["Nchi"] * p["Nphi"],
        peers=("filter.cpp",),
        devito=None,
        mpi_peers=("filter_mpi.cpp",),
        libraries=("fftw3_mpi", "fftw3_omp", "fftw3"),
    ),
}

LIMITS_FULL: Params = {"N": 40_000_000, "steps": 5}
LIMITS_SMALL: Params = {"N": 100_000, "steps": 1}
