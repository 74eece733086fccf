"""The benchmarks: an example, its sizes, and the programs in `peers/` that do the same work."""

from collections.abc import Callable
from typing import NamedTuple

Params = dict[str, float]


class Case(NamedTuple):
    spec: str  # From the top of the project.
    item: str  # Of the output. Its last record equals each peer's "check".
    full: Params
    small: Params  # The spec's defaults.
    tiny: Params  # A run whose memory is all overhead.
    field_points: Callable[[Params], float]  # In all the declared fields.
    peers: tuple[str, ...]
    devito: str | None  # The peer against which a first result is timed.
    mpi_peers: tuple[str, ...] = ()  # These run too on several ranks, or if there are no others.
    libraries: tuple[str, ...] = ()  # What the C and C++ peers link.
    output: str = "result"
    larger: Params | None = None  # About ten times as many points, for `scaling`.
    element: tuple[int, ...] = ()  # Of that record, if it is an array.


CASES = {
    "heat3d": Case(
        "examples/heat3d.fus",
        "rms",
        full={"N": 320, "steps": 40},
        small={"N": 48, "steps": 100},
        tiny={"N": 4, "steps": 2},
        field_points=lambda p: p["N"] ** 3,
        peers=("heat3d_devito.py", "heat3d_pystencils.py"),
        devito="heat3d_devito.py",
    ),
    "xmode": Case(
        "examples/xmode_kernel.fus",
        "electric",
        full={"Nx": 3000, "Ny": 2048, "steps": 40},
        small={"Nx": 150, "Ny": 100, "steps": 200},
        tiny={"Nx": 4, "Ny": 4, "steps": 2},
        field_points=lambda p: 6 * p["Nx"] * p["Ny"] + p["Nx"] + p["Ny"],
        peers=("xmode_devito.py", "xmode.cpp"),
        devito="xmode_devito.py",
    ),
    "reflectometry": Case(
        "examples/xmode.fus",
        "modulus",
        full={"Nx": 3000, "Ny": 2048, "duration": 0.5},
        small={"Nx": 320, "Ny": 40, "duration": 120},
        tiny={"Nx": 24, "Ny": 24, "duration": 1},
        field_points=lambda p: 7 * p["Nx"] * p["Ny"],
        peers=(),
        devito=None,
        output="reflection",
    ),
    "fullwave": Case(
        "examples/fullwave.fus",
        "error",
        full={"Nx": 4096, "Nz": 3072, "steps": 50},
        small={"Nx": 128, "Nz": 96, "steps": 300},
        tiny={"Nx": 4, "Nz": 4, "steps": 2},
        field_points=lambda p: 10 * p["Nx"] * p["Nz"],
        peers=(),
        devito=None,
        output="balance",
    ),
    "sound": Case(
        "bench/sound.fus",
        "rms",
        full={"N": 320, "steps": 40},
        small={"N": 24, "steps": 20},
        tiny={"N": 4, "steps": 2},
        field_points=lambda p: 3 * p["N"] ** 3,
        peers=("sound_devito.py",),
        devito="sound_devito.py",
    ),
    "conduction": Case(
        "bench/conduction.fus",
        "rms",
        full={"Nx": 4096, "Ny": 4096, "steps": 40},
        small={"Nx": 60, "Ny": 40, "steps": 20},
        tiny={"Nx": 4, "Ny": 4, "steps": 2},
        field_points=lambda p: 3 * p["Nx"] * p["Ny"],
        peers=("conduction_devito.py",),
        devito="conduction_devito.py",
    ),
    "filter": Case(
        "examples/nemorb_filter.fus",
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
    "poisson": Case(
        "examples/poisson_bench.fus",
        "rms",
        full={"N": 1025, "steps": 3},
        small={"N": 65, "steps": 3},
        tiny={"N": 5, "steps": 3},
        field_points=lambda p: p["N"] ** 2,
        peers=(),
        devito=None,
        mpi_peers=("poisson.c",),
        libraries=("HYPRE", "m"),
        larger={"N": 3241, "steps": 3},
    ),
    "edge_species": Case(
        "examples/edge_species.fus",
        "kinetic",
        full={"Nx": 98, "Ny": 38, "Ns": 98, "steps": 3},
        small={"Nx": 98, "Ny": 38, "Ns": 98, "steps": 3},
        tiny={"Nx": 4, "Ny": 4, "Ns": 2, "steps": 3},
        field_points=lambda p: (4 * p["Ns"] + 2) * p["Nx"] * p["Ny"],
        peers=(),
        devito=None,
        output="history",
    ),
    "advect": Case(
        "examples/advect_lines.fus",
        "plane",
        full={"N": 64, "steps": 3},
        small={"N": 24, "steps": 10},
        tiny={"N": 4, "steps": 2},
        field_points=lambda p: p["N"] ** 4,
        peers=("advect_numba.py", "advect.cpp"),
        devito=None,
        element=(1, 2),
    ),
    "advect4d": Case(
        "examples/advect4d.fus",
        "change",
        full={"Nr": 64, "Ntheta": 32, "Nvarphi": 32, "Nv": 64, "steps": 3},
        small={"Nr": 32, "Ntheta": 16, "Nvarphi": 16, "Nv": 32, "steps": 10},
        tiny={"Nr": 4, "Ntheta": 4, "Nvarphi": 4, "Nv": 4, "steps": 2},
        field_points=lambda p: p["Nr"] * p["Ntheta"] * p["Nvarphi"] * p["Nv"],
        peers=("advect4d.cpp",),
        devito=None,
    ),
    "gysela5d": Case(
        "examples/gysela5d.fus",
        "particles",
        full={"Nr": 129, "Ntheta": 64, "Nvarphi": 32, "Nv": 32, "Nmu": 8, "t_end": 32},
        small={"Nr": 33, "Ntheta": 16, "Nvarphi": 8, "Nv": 32, "Nmu": 8, "t_end": 160},
        tiny={"Nr": 9, "Ntheta": 4, "Nvarphi": 4, "Nv": 8, "Nmu": 2, "t_end": 16},
        # Only `f`, beside which the others are small.
        field_points=lambda p: p["Nr"] * p["Ntheta"] * p["Nvarphi"] * p["Nv"] * p["Nmu"],
        peers=(),
        devito=None,
        output="history",
    ),
}

# Multigrid's iterations are counted for each variant, at each size on one rank, and at the first
# size on each rank count.
CYCLES_SPEC = "examples/poisson_hollow.fus"
CYCLES_VARIANTS = ("points=5", "points=9", "varying=true")
CYCLES_SIZES, CYCLES_SMALL_SIZES = (128, 512, 2048), (128, 256)
CYCLES_RANKS = (2, 3, 8)

# The kinds of `sums.fus`, each of which is timed with `--reproducible` and without.
SUMS_KINDS = ("scalar", "rows", "columns", "max", "cumsum")
SUMS_FULL: Params = {"N": 4096, "steps": 10}
SUMS_SMALL: Params = {"N": 256, "steps": 2000}

LIMITS_FULL: Params = {"N": 40_000_000, "steps": 5}
LIMITS_SMALL: Params = {"N": 100_000, "steps": 1}
