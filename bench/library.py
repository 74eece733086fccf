"""Times a library's steps, on fields in place, beside those of the stand-alone program.

After `scripts/setup` and `source build/activate`:  python bench/library.py
"""

import importlib
import os
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import ours
from cases import Params
from processes import call

PAIRS = 7


class Case(NamedTuple):
    spec: str
    params: Params
    field: str  # The host views it before each call.
    writes: bool = True
    burst: int = 1  # The steps of a call.
    options: tuple[str, ...] = ()  # Of both builds.


CUBE: Params = {"N": 256, "steps": 64}
CASES = [
    Case("heat3d", {"N": 4, "steps": 20000}, "T"),
    Case("nemorb_filter", {"Ns": 32, "Nchi": 512, "Nphi": 256, "steps": 60}, "rho"),
    Case("advect_lines", {"N": 48, "steps": 20}, "f"),
    Case("heat3d", CUBE, "T", burst=64),
    Case("heat3d", CUBE, "T", writes=False, options=("--no-time-tiling",)),
    Case("heat3d", CUBE, "T", options=("--no-time-tiling",)),
    Case("heat3d", CUBE, "T", writes=False),
]


def hosted(name: str, case: Case) -> float:
    with importlib.import_module(name).Instance(**case.params) as run:
        began = time.perf_counter()
        for _ in range(int(case.params["steps"]) // case.burst):
            run.view(case.field, case.writes)
            run.step(case.burst)
        return (time.perf_counter() - began) / case.params["steps"]


def main() -> None:
    for number, case in enumerate(CASES):
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, f"case{number}.fus")
            copy.write_text((ours.ROOT / "examples" / f"{case.spec}.fus").read_text())
            call("fusionc", "compile", copy, "--library", "-o", folder, *case.options)
            sys.path.append(folder)
            words = [*case.options, *ours.launch(case.params, 1, 1)]
            pairs = [
                (hosted(copy.stem, case), ours.step_seconds(str(copy), words, Path(folder)))
                for _ in range(PAIRS)
            ]
        own, alone = map(min, zip(*pairs, strict=True))
        print(f"{own / alone:6.3f}  {1e6 * (own - alone):+8.1f} us a step  {case}", flush=True)


if __name__ == "__main__":
    os.environ["OMP_NUM_THREADS"] = "1"
    main()
