"""conduction.fus in Devito, with the flux stored or recomputed."""

from collections.abc import Iterator

import numpy as np
from devito import Eq, Function, Grid, Operator, TimeFunction

from devito_peer import Stepper
from peer import Variant, measure, noise, param

Nx, Ny = param("Nx"), param("Ny")
# Point (i, j) holds a cell and its lower corner. The upper walls are the halo, which stays zero.
grid = Grid(shape=(Nx, Ny), dtype=np.float64)
x, y = grid.dimensions
bx, by = (Function(name=name, grid=grid, space_order=4) for name in ("bx", "by"))
bx.data[:], by.data[:] = noise(2, Nx, Ny), noise(3, Nx, Ny)
dt_x = Function(name="dt_x", dimensions=(x,), shape=(Nx,), dtype=np.float64)
off_wall = Function(name="off_wall", dimensions=(y,), shape=(Ny,), dtype=np.float64)
dt_x.data[1:], off_wall.data[1:] = 0.1, 1
first = noise(1, Nx + 1, Ny + 1)[:-1, :-1]
first[0] = first[:, 0] = 0


def gradient(f: object, g: object, low: int) -> tuple[object, object]:
    """That of f along x and of g along y, amid the four points from (low, low)."""

    def at(value: object, i: int, j: int) -> object:
        return value.subs({x: x + (low + i) * x.spacing, y: y + (low + j) * y.spacing})

    return (
        0.5 * (at(f, 1, 0) + at(f, 1, 1) - at(f, 0, 0) - at(f, 0, 1)),
        0.5 * (at(g, 0, 1) + at(g, 1, 1) - at(g, 0, 0) - at(g, 1, 0)),
    )


def formulation(stored: bool) -> Iterator[Variant]:
    T = TimeFunction(name="T", grid=grid, space_order=4)
    along_x, along_y = gradient(T, T, 0)
    flux, equations = bx * along_x + by * along_y, []
    if stored:
        kept = Function(name="flux", grid=grid, space_order=4)
        flux, equations = kept, [Eq(kept, flux)]
    equations.append(Eq(T.forward, T + dt_x * off_wall * sum(gradient(bx * flux, by * flux, -1))))

    def initialise() -> None:
        T.data[0] = first

    def rms(time: int) -> float:
        return float(np.sqrt(np.sum(np.asarray(T.data)[time % 2] ** 2) / (Nx * Ny)))

    operator = Operator(equations, opt="advanced")
    label = "flux stored" if stored else "flux recomputed"
    return Stepper(label, operator, initialise).variants(rms, [(8, 8), (32, 32)])


measure("devito", [*formulation(stored=False), *formulation(stored=True)])
