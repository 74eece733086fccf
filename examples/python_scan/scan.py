"""Scans the growth rate of a drift wave over its wavenumber."""

import drift
import numpy as np
from mpi4py import MPI

ADIABATICITY = 0.5


def growth_rate(ky: float) -> float:
    with drift.Instance(MPI.COMM_SELF, ky=ky, adiabaticity=ADIABATICITY) as run:
        run.step(400)  # Until the damped mode has gone.
        began, before = run.clock().time, np.linalg.norm(run.view("n", writes=False))
        run.step(200)
        ended, after = run.clock().time, np.linalg.norm(run.view("n", writes=False))
    return float(np.log(after / before) / (ended - began))


def theory(ky: float) -> float:
    damping = 1j * ADIABATICITY / ky**2
    return float(np.roots([1, damping * (1 + ky**2), -damping * ky]).imag.max())


world = MPI.COMM_WORLD
own = [(ky, growth_rate(ky)) for ky in np.linspace(0.25, 2, 8)[world.rank :: world.size]]
if results := world.reduce(own):
    print("  ky  growth rate   theory")
    for ky, rate in sorted(results):
        print(f"{ky:4.2f}  {rate:11.5f}  {theory(ky):7.5f}")
