"""Times the flux tube's step: on 1 and 2 cores, and against the solvers that know no chains.

After `scripts/setup` and `source build/activate`:  python bench/response.py
"""

import tempfile
from pathlib import Path
from typing import Any

import ours
from cases import Params

SPEC = "examples/flux_tube.fus"
# Here g takes 197 MB.
FULL: Params = {"Nx": 32, "Ny": 32, "Ntheta": 32, "Nv": 32, "Nmu": 26, "jtwist": 2, "steps": 10}
# Here it takes 29 MB, and a sparse LU nearly fills 24 GB.
SMALL: Params = {"Nx": 24, "Ny": 24, "Ntheta": 24, "Nv": 16, "Nmu": 20, "jtwist": 2, "steps": 2}
LAUNCHES = {"1 core": (1, 1), "2 threads": (2, 1), "2 ranks": (1, 2)}
ROUNDS = 2


def measure(label: str, words: list[str], scratch: Path) -> tuple[float, dict[str, Any]]:
    """The seconds of a step, without the set-up that the first one holds."""
    report = ours.report(SPEC, words, scratch)
    solve = max(report["solves"], key=lambda solve: solve["setup_seconds"])
    step = (report["stepping_seconds"] - solve["setup_seconds"]) / report["steps"]
    solving, set_up = solve["solve_seconds"] / report["steps"], solve["setup_seconds"] / step
    print(
        f"{label:22} {step:8.4f} s a step, {solving:8.4f} s solving; set-up {set_up:.1f} steps",
        flush=True,
    )
    return step, report


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        steps: dict[str, list[float]] = {label: [] for label in LAUNCHES}
        for _ in range(ROUNDS):
            for label, (threads, ranks) in LAUNCHES.items():
                step, report = measure(label, ours.launch(FULL, threads, ranks), scratch)
                share = report["memory_peak_bytes"] / report["memory_forecast_bytes"]
                print(f"  its peak memory is {share:.3f} of the forecast")
                steps[label].append(step)
        alone = min(steps.pop("1 core"))
        for label, times in steps.items():
            print(f"{label}: {alone / min(times):.2f} times as fast, best against best")
        words = ours.launch(SMALL, 1, 1)
        own, _ = measure("small, response", words, scratch)
        for method in ("direct", "petsc"):
            step, _ = measure(f"small, {method}", [*words, "--solver", f"g={method}"], scratch)
            print(f"  response is {step / own:.1f} times as fast")


if __name__ == "__main__":
    main()
