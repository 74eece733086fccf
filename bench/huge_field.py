"""Steps, reduces, checkpoints and reads back a field of more than 2^31 points, and checks it all.

It needs 10 GB of memory and 27 GB of disk. After `scripts/setup` and `source build/activate`:
python bench/huge_field.py
"""

import argparse
import sys
import tempfile
from pathlib import Path

import h5py
import numpy as np
from numpy.typing import ArrayLike, NDArray

from ours import ROOT
from processes import usage


def require(what: str, found: ArrayLike, exact: ArrayLike) -> None:
    if not np.array_equal(found, exact):
        sys.exit(f"error: {what} is {found!r}, not {exact!r}")


class Trial:
    def __init__(self, shape: tuple[int, int], out: Path) -> None:
        self.shape, self.out = shape, out
        # The first value at (i, j) is `column[i] + row[j]`.
        self.column: NDArray[np.int64] = 512 * (np.arange(shape[0]) % 1021)
        self.row: NDArray[np.int64] = np.arange(shape[1]) % 509

    def run(self, spec: str, ranks: int, *words: str | Path) -> None:
        options = ["--precision", "single", "-n", str(ranks), "-j", "1"]
        sizes = [f"Nx={self.shape[0]}", f"Ny={self.shape[1]}"]
        used = usage("fusionc", "run", ROOT / "bench/huge" / spec, *options, *sizes, *words)
        print(f"{spec} on {ranks}: {used.seconds:.0f} s, {used.peak_bytes / 1e9:.2f} GB a rank")

    def step(self, steps: int, ranks: int, *words: str) -> None:
        """Goes on from the last checkpoint, if there is one."""
        self.run("huge.fus", ranks, f"steps={steps}", "--restart", "--out", self.out, *words)
        (nx, ny), row = self.shape, self.row + steps
        rows = ny * self.column + row.sum()
        jumps = [np.abs(line - np.roll(line, 1)).sum() for line in (self.column, row)]
        exact = {"step": steps, "total": rows.sum(), "jumps": ny * jumps[0] + nx * jumps[1]}
        exact |= {"worst": 0, "rows": rows, "last_row": self.column[-1] + row}
        with h5py.File(self.out / "result.h5") as file:
            for name, value in exact.items():
                require(name, file[name][-1], value)

    def look(self, steps: int) -> None:
        """At the rows that hold bytes 2^31 and 2^32 and point 2^31, and all later ones."""
        nx, ny = self.shape
        marks = [min(point // ny, nx - 1) for point in (0, 2**29, 2**30, 2**31)]
        with h5py.File(self.out / "whole.h5") as file:
            for i in [*marks, *range(marks[-1], nx)]:
                require(f"row {i}", file["u"][-1, i], self.column[i] + self.row + steps)

    def read(self, path: str, steps: int, ranks: int) -> None:
        out = self.out.with_name("read")
        self.run("huge_read.fus", ranks, f"earlier={self.out / path}", "--out", out, "--overwrite")
        with h5py.File(out / "result.h5") as file:
            require(f"the gain in {path}", [file["least"][-1], file["most"][-1]], [steps, steps])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shape", type=int, nargs=2, default=(33000, 65600))
    parser.add_argument("--folder", type=Path, default=Path(), help="for the scratch files")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="huge-", dir=args.folder) as scratch:
        trial = Trial(args.shape, Path(scratch, "out").absolute())
        trial.step(1, ranks=1)
        trial.read("checkpoints/latest", 1, ranks=1)
        trial.step(2, ranks=2)
        trial.step(3, 1, "saves=true")
        trial.look(3)
        trial.read("whole.h5", 3, ranks=2)
    print(f"all {args.shape[0] * args.shape[1]:,} points are right")


if __name__ == "__main__":
    main()
