"""sound.fus in Devito, as a leapfrog that overwrites its older level."""

import numpy as np
from devito import Buffer, Eq, Function, Grid, Operator, TimeFunction

from devito_peer import Stepper
from peer import measure, noise, param

N = param("N")
grid = Grid(shape=(N,) * 3, extent=(N - 1,) * 3, dtype=np.float64)
t, axes = grid.stepping_dim, grid.dimensions
u = TimeFunction(name="u", grid=grid, space_order=4, time_order=2, save=Buffer(2))
courant2 = Function(name="courant2", grid=grid, space_order=4)
courant2.data[:] = 0.1 + 0.05 * noise(2, N, N, N)
first = noise(1, N, N, N)


def plane(axis: object, index: int) -> object:
    return u[(t, *(index if each is axis else each for each in axes))]


# Devito has no periodic axes, so the halo is filled by equations.
wraps = [Eq(plane(a, ghost), plane(a, ghost % N)) for a in axes for ghost in (-2, -1, N, N + 1)]
step = Eq(u.forward, 2 * u - u.backward + courant2 * u.laplace)
operator = Operator([*wraps, step], opt="advanced", subs=grid.spacing_map)


def initialise() -> None:
    u.data[0] = u.data[1] = first


def rms(time: int) -> float:
    return float(np.sqrt(np.mean(np.asarray(u.data)[time % 2] ** 2)))


blocks = [(8, 8), (16, 16), (32, 32), (32, 8), (64, 16), (8, 64), (N // 2, 16), (N // 2, 32)]
blocks = [(min(bx, N), min(by, N)) for bx, by in blocks]
measure("devito", Stepper("advanced", operator, initialise).variants(rms, blocks))
