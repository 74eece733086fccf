"""Checks a latency-bandwidth model of a `gysela5d` step on this machine, and then extends it.

After `scripts/setup` and `source build/activate`:  python bench/scaling.py
"""

import argparse
import json
import math
import os
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import ours
from cases import Params
from processes import call, settings

SPEC = "examples/gysela5d.fus"
AXES = ("Nr", "Ntheta", "Nvarphi", "Nv", "Nmu")
# With one value of mu, every launch transposes.
GRID: Params = {"Nr": 65, "Ntheta": 64, "Nvarphi": 32, "Nv": 64, "Nmu": 1}
TINY: Params = {"Nr": 9, "Ntheta": 8, "Nvarphi": 16, "Nv": 8, "Nmu": 1}
RANKS = (1, 2, 4, 8, 16)
REPEATS = 3
# The weak scaling of Bigot et al., with a rank on each node.
PAPER_GRID: Params = {"Nr": 512, "Ntheta": 512, "Nvarphi": 256, "Nv": 192}
PAPER_RANKS_A_MU, PAPER_THREADS = 256, 16


class Step(NamedTuple):
    """Of all ranks together."""

    points: int
    bytes: float
    messages: float


class Model(NamedTuple):
    """The seconds that a core takes for each."""

    point: float
    byte: float
    message: float

    def seconds(self, step: Step, cores: int, links: int) -> float:
        sending = step.bytes * self.byte + step.messages * self.message
        return step.points * self.point / cores + sending / links


def points_of(grid: Params) -> int:
    return math.prod(int(grid[axis]) for axis in AXES)


def measure(grid: Params, ranks: int, scratch: Path) -> tuple[Step, dict[str, Any]]:
    """A step, and the report of the quickest of some runs."""
    reports = [ours.report(SPEC, ours.launch(grid, 1, ranks), scratch) for _ in range(REPEATS)]
    report = min(reports, key=lambda report: report["stepping_seconds"])
    sent = (report[key] / report["steps"] for key in ("bytes_sent", "messages_sent"))
    return Step(points_of(grid), *sent), report


def plan(grid: Params, ranks: int, threads: int) -> tuple[Step, int]:
    """A step, and the bytes of the fullest rank."""
    words = ["-n", str(ranks), "-j", str(threads), "--json", *settings(grid)]
    forecast = json.loads(call("fusionc", "plan", ours.ROOT / SPEC, *words))
    step = Step(points_of(grid), forecast["bytes_per_step"], forecast["messages_per_step"])
    return step, forecast["memory_bytes"]


def seconds_of(report: dict[str, Any]) -> float:
    return float(report["stepping_seconds"] / report["steps"])


def check(scratch: Path) -> Model:
    """Takes the model's three numbers from three runs, and compares it with the others."""
    cores = len(os.sched_getaffinity(0))
    runs = {ranks: measure(GRID, ranks, scratch) for ranks in RANKS}
    pair, report = runs[2]
    moving = sum(part["seconds"] for part in report["regions"] if part["kind"] == "transpose")
    chatter, tiny_report = measure(TINY, RANKS[-1], scratch)
    model = Model(
        point=seconds_of(runs[1][1]) / points_of(GRID),
        byte=2 * moving / report["steps"] / pair.bytes,
        message=min(cores, RANKS[-1]) * seconds_of(tiny_report) / chatter.messages,
    )
    print(
        f"{1e9 * model.point:.1f} ns a point, {1e-9 / model.byte:.2f} GB/s, "
        f"{1e6 * model.message:.1f} us a message, on {cores} cores"
    )
    print("ranks   MB sent  planned   messages  planned   seconds    model")
    for ranks, (step, report) in runs.items():
        planned, busy = plan(GRID, ranks, 1)[0], min(ranks, cores)
        print(
            f"{ranks:5} {step.bytes / 1e6:9.1f} {planned.bytes / 1e6:8.1f} {step.messages:10.0f} "
            f"{planned.messages:8.0f} {seconds_of(report):9.3f} "
            f"{model.seconds(planned, busy, busy):8.3f}"
        )
    return model


def extend(model: Model) -> None:
    print(" cores   Nmu   GB a rank   MB sent a rank   messages a rank   seconds   efficiency")
    first = None
    for mu in (2, 4, 8, 16):
        ranks = PAPER_RANKS_A_MU * mu
        cores = ranks * PAPER_THREADS
        step, memory = plan(PAPER_GRID | {"Nmu": mu}, ranks, PAPER_THREADS)
        seconds = model.seconds(step, cores, ranks)
        first = first or seconds
        print(
            f"{cores:6} {mu:5} {memory / 1e9:11.2f} {step.bytes / ranks / 1e6:16.0f}"
            f" {step.messages / ranks:17.0f} {seconds:9.3f} {first / seconds:12.1%}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--link", type=float, default=1.8, help="GB/s that a node can send")
    parser.add_argument("--latency", type=float, default=3, help="microseconds a message")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        model = check(Path(scratch))
    extend(model._replace(byte=1e-9 / args.link, message=1e-6 * args.latency))


if __name__ == "__main__":
    main()
