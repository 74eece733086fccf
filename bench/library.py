"""Times a library's steps, on fields in place, beside those of the stand-alone program.

After `scripts/setup` and `source build/activate`:  python bench/library.py
"""

import importlib
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import ours
from cases import Params
from processes import call

PAIRS = 9
# The spec, its params, the field that the host views before each call, the steps of a call, and
# the options of both builds.
CASES: list[tuple[str, Params, str, int, list[str]]] = [
    ("heat3d", {"N": 256, "steps": 64}, "T", 64, []),
    ("heat3d", {"N": 256, "steps": 32}, "T", 1, ["--no-time-tiling"]),
    ("heat3d", {"N": 256, "steps": 32}, "T", 1, []),
    ("nemorb_filter", {"Ns": 32, "Nchi": 512, "Nphi": 256, "steps": 40}, "rho", 1, []),
    ("advect_lines", {"N": 48, "steps": 20}, "f", 1, []),
]


def hosted(name: str, params: Params, field: str, burst: int) -> float:
    with importlib.import_module(name).Instance(**params) as run:
        began = time.perf_counter()
        for _ in range(int(params["steps"]) // burst):
            run.view(field)
            run.step(burst)
        return (time.perf_counter() - began) / params["steps"]


def main() -> None:
    for number, (spec, params, field, burst, options) in enumerate(CASES):
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, f"case{number}.fus")
            copy.write_text((ours.ROOT / "examples" / f"{spec}.fus").read_text())
            call("fusionc", "compile", copy, "--library", "-o", folder, *options)
            sys.path.append(folder)
            words = [*options, *ours.launch(params, 1, 1), "--trial", str(params["steps"])]
            ratios = [
                hosted(copy.stem, params, field, burst)
                / ours.step_seconds(str(copy), words, Path(folder))
                for _ in range(PAIRS)
            ]
        label = " ".join([f"{spec}, {burst} a call", *options])
        spread = f"{min(ratios):.3f} to {max(ratios):.3f}"
        print(f"{label:40} {statistics.median(ratios):.3f} of the time ({spread})", flush=True)


if __name__ == "__main__":
    os.environ["OMP_NUM_THREADS"] = "1"
    main()
