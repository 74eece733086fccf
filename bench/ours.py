"""Measures fusionc's programs, built and launched as a user's are."""

import json
import statistics
from pathlib import Path
from typing import NamedTuple

import h5py

from cases import Case, Params
from processes import call, settings, wall_seconds

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
REPEATS = 3  # As for the peers.
PAIRS = 5


class Speed(NamedTuple):
    seconds_per_step: list[float]
    check: float


def _run(case: Case, params: Params, threads: int, scratch: Path) -> list[str | Path]:
    results: list[str | Path] = ["--out", scratch / "out", "--overwrite"]
    return ["fusionc", "run", EXAMPLES / case.spec, "-j", str(threads), *settings(params), *results]


def speed(case: Case, params: Params, threads: int, ranks: int, scratch: Path) -> Speed:
    times, path = [], scratch / "report.json"
    for _ in range(1 + REPEATS):
        call(*_run(case, params, threads, scratch), "-n", str(ranks), "--report", path)
        report = json.loads(path.read_text())
        times.append(report["stepping_seconds"] / report["steps"])
    with h5py.File(scratch / "out" / f"{case.output}.h5") as file:
        return Speed(times[1:], float(file[case.item][(-1, *case.element)]))


def reproducible_cost(spec: Path, words: list[str], ranks: int, scratch: Path) -> list[float]:
    """The median seconds a step without `--reproducible` and with it, from runs that take turns."""
    path = scratch / "report.json"
    results: list[str | Path] = ["--out", scratch / "out", "--overwrite", "--report", path]

    def seconds(*options: str) -> float:
        call("fusionc", "run", spec, *options, "-n", str(ranks), *words, *results)
        report = json.loads(path.read_text())
        return float(report["stepping_seconds"] / report["steps"])

    pairs = [(seconds(), seconds("--reproducible")) for _ in range(1 + PAIRS)]
    return [statistics.median(times) for times in zip(*pairs[1:], strict=True)]


def iterations(spec: str, words: list[str], ranks: int, scratch: Path) -> int:
    """The most that any solve of a run takes."""
    path = scratch / "report.json"
    results: list[str | Path] = ["--out", scratch / "out", "--overwrite", "--report", path]
    call("fusionc", "run", EXAMPLES / spec, "-n", str(ranks), "-j", "1", *words, *results)
    return max(int(solve["iterations"]) for solve in json.loads(path.read_text())["solves"])


def peak_bytes(case: Case, params: Params, threads: int, scratch: Path) -> int:
    """Peak resident memory on one rank, less that of a tiny run."""
    program, kibibytes = scratch / "program", scratch / "peak"
    call("fusionc", "compile", EXAMPLES / case.spec, "-o", program)

    def peak(sizes: Params) -> int:
        # A direct child would inherit this process's peak; one of GNU time does not.
        command: list[str | Path] = ["time", "-f", "%M", "-o", kibibytes, program, *settings(sizes)]
        call(
            *command, "--out", scratch / "out", "--overwrite", env={"OMP_NUM_THREADS": str(threads)}
        )
        return 1024 * int(kibibytes.read_text())

    return peak(params) - peak(case.tiny)


def first_result_seconds(case: Case, threads: int, empty: Path) -> tuple[float, float]:
    """With an empty cache, and then again."""
    command, env = _run(case, case.small, threads, empty), {"FUSIONC_CACHE": str(empty / "cache")}
    return wall_seconds(*command, env=env), wall_seconds(*command, env=env)
