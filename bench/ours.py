"""Measures fusionc's programs, built and launched as a user's are."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import h5py

from cases import Case, Params
from processes import call, settings, usage, wall_seconds

ROOT = Path(__file__).resolve().parents[1]
REPEATS = 3  # As for the peers.
PAIRS = 5


class Speed(NamedTuple):
    seconds_per_step: list[float]
    check: float


def _run(spec: str, words: list[str], scratch: Path) -> list[str | Path]:
    results: list[str | Path] = ["--out", scratch / "out", "--overwrite"]
    return ["fusionc", "run", ROOT / spec, "--no-tuning", *words, *results]


def launch(params: Params, threads: int, ranks: int) -> list[str]:
    return ["-n", str(ranks), "-j", str(threads), *settings(params)]


def report(spec: str, words: list[str], scratch: Path) -> dict[str, Any]:
    call(*_run(spec, words, scratch), "--report", scratch / "report.json")
    found: dict[str, Any] = json.loads((scratch / "report.json").read_text())
    return found


def step_seconds(spec: str, words: list[str], scratch: Path) -> float:
    found = report(spec, words, scratch)
    return float(found["stepping_seconds"] / found["steps"])


def speed(case: Case, params: Params, threads: int, ranks: int, scratch: Path) -> Speed:
    words = launch(params, threads, ranks)
    times = [step_seconds(case.spec, words, scratch) for _ in range(1 + REPEATS)]
    with h5py.File(scratch / "out" / f"{case.output}.h5") as file:
        return Speed(times[1:], float(file[case.item][(-1, *case.element)]))


def in_turns(
    spec: str, words: list[str], options: list[str], scratch: Path
) -> list[tuple[float, float]]:
    """The seconds a step without some options and with them, in pairs of runs."""
    pairs = [
        (step_seconds(spec, words, scratch), step_seconds(spec, [*options, *words], scratch))
        for _ in range(1 + PAIRS)
    ]
    return pairs[1:]


def iterations(spec: str, words: list[str], ranks: int, scratch: Path) -> int:
    """The most that any solve of a run takes."""
    solves = report(spec, [*launch({}, 1, ranks), *words], scratch)["solves"]
    return max(int(solve["iterations"]) for solve in solves)


def peak_bytes(case: Case, params: Params, threads: int, scratch: Path) -> int:
    """Peak resident memory on one rank, less that of a tiny run."""
    program = scratch / "program"
    call("fusionc", "compile", ROOT / case.spec, "-o", program)

    def peak(sizes: Params) -> int:
        words: list[str | Path] = [*settings(sizes), "--out", scratch / "out", "--overwrite"]
        return usage(program, *words, env={"OMP_NUM_THREADS": str(threads)}).peak_bytes

    return peak(params) - peak(case.tiny)


def first_result_seconds(case: Case, threads: int, empty: Path) -> tuple[float, float]:
    """With an empty cache, and then again."""
    command = _run(case.spec, launch(case.small, threads, 1), empty)
    env = {"FUSIONC_CACHE": str(empty / "cache")}
    return wall_seconds(*command, env=env), wall_seconds(*command, env=env)
