"""Compares the factors of `lowrank` with those of `direct`, on a 3D Poisson problem.

After `scripts/setup` and `source build/activate`:  python bench/lowrank.py [--size 64]
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from processes import call

SPEC = """
param N = 64
grid cube { x = cells(0, 1, N), y = cells(0, 1, N), z = cells(0, 1, N) }
decompose blocks[x, y, z]
field phi[cube]
boundary phi[cube] = dirichlet(0)
start { solve phi: -deriv2(phi, x) - deriv2(phi, y) - deriv2(phi, z) == 1 + noise(1, cube) }
output result { phi }
"""


def measure(method: str, args: argparse.Namespace, scratch: Path) -> tuple[dict[str, Any], Any]:
    """The report of the solve, and its solution."""
    spec, out, report = scratch / "poisson.fus", scratch / "out", scratch / "report.json"
    spec.write_text(SPEC)
    call(
        *("fusionc", "run", spec, f"N={args.size}", "-n", str(args.ranks), "-j", "1"),
        *("--solver", f"phi={method}", "--out", out, "--overwrite", "--report", report),
    )
    [solve] = json.loads(report.read_text())["solves"]
    print(
        f"{solve['method']:8} {solve['factor_entries']:12,} entries {solve['iterations']:3} "
        f"iterations   set-up {solve['setup_seconds']:6.2f} s   "
        f"solve {solve['solve_seconds']:5.2f} s   residual {solve['residual']:.1e}"
    )
    with h5py.File(out / "result.h5") as file:
        return solve, file["phi"][-1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=64, help="points along each axis")
    parser.add_argument("--ranks", type=int, default=1)
    parser.add_argument("--eps", type=float, default=1e-4)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        direct, exact = measure("direct", args, Path(scratch))
        lowrank, found = measure(f"lowrank(eps: {args.eps})", args, Path(scratch))
    if not np.abs(found - exact).max() <= 1e-9 * np.abs(exact).max():
        sys.exit("error: the two methods disagree")
    print(f"lowrank stores {lowrank['factor_entries'] / direct['factor_entries']:.1%} as much")


if __name__ == "__main__":
    main()
