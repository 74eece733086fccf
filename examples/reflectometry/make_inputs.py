"""Writes the files of a made-up discharge, in the formats that a real one would come in."""

from pathlib import Path

import numpy as np
from freeqdsk import geqdsk

R0, B0, MINOR, ELONGATION, Q0 = 1.65, 1.2, 0.5, 1.6, 1.1
POINTS = 129

R, Z = np.meshgrid(np.linspace(1.0, 2.4, POINTS), np.linspace(-1.1, 1.1, POINTS), indexing="ij")
strength = B0 * ELONGATION / (2 * R0**2 * Q0)
psi = strength * ((R * Z / ELONGATION) ** 2 + (R**2 - R0**2) ** 2 / 4)
edge = strength * ((R0 + MINOR) ** 2 - R0**2) ** 2 / 4
flat = np.ones(POINTS)
# Solov'ev's pressure falls linearly with the flux.
slope = -2 * strength * (1 + ELONGATION**-2) / (4e-7 * np.pi)
with Path("shot.geqdsk").open("w") as file:
    equilibrium: geqdsk.GeqdskDataDict = {
        **{"nx": POINTS, "ny": POINTS, "rdim": 1.4, "zdim": 2.2, "rleft": 1.0, "zmid": 0.0},
        **{"rcentr": R0, "bcentr": B0, "rmagx": R0, "zmagx": 0.0, "simagx": 0.0, "sibdry": edge},
        **{"cpasma": 1e6, "fpol": R0 * B0 * flat, "qpsi": Q0 * flat, "psi": psi},
        **{"pprime": slope * flat, "pres": -slope * edge * np.linspace(1, 0, POINTS)},
    }
    geqdsk.write(equilibrium, file)

rho = np.linspace(0, 1.2, 121)
density = 1.5e19 * (1 - 0.3 * rho**2) * (1 - np.tanh((rho - 0.9) / 0.06)) / 2
title = "Electron density of a made-up discharge\nrho_pol,ne [m^-3]"
np.savetxt("density.csv", np.column_stack([rho, density]), "%.6e", ",", header=title, comments="")

Path("settings.nml").write_text("&ANTENNA\n  FREQUENCY = 3.5D10, WAIST = 0.02\n/\n")
