"""Searches for a program's fastest launch and options, one choice at a time, by short trials."""

import json
import math
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from . import launch
from .errors import Reported
from .toolchain import Toolchain
from .tunings import Tuning

Report = dict[str, Any]

TILE_KIB = (32, 64, 128, 256, 512, 1024)
TIME_DEPTHS = (1, 4, 8, 16, 64)
EXCHANGES = ("pairwise", "isend", "alltoallv", "alltoallw", "shared")
# Timings are noisy, so a challenger must be this much faster, and again in each rematch.
LEAST_GAIN = 1.03
REMATCHES = 2


def launches(ranks: int | None, threads: int | None) -> list[tuple[int, int]]:
    """The ranks and threads to try, the usual ones first."""
    cores, threads = launch.Machine.here().cores, threads or launch.asked_threads()
    if ranks:
        return [(ranks, threads or launch.usual_threads(ranks))]
    if threads:
        return [(count, threads) for count in sorted({1, max(cores // threads, 1)})]
    return [(count, cores // count) for count in range(1, cores + 1) if cores % count == 0]


def grids(axes: list[str], ranks: int) -> Iterator[dict[str, int]]:
    """The ranks along one axis, or as nearly square as they can be along two."""
    across = max(parts for parts in range(1, math.isqrt(ranks) + 1) if ranks % parts == 0)
    for number, axis in enumerate(axes):
        yield {axis: ranks}
        if across > 1:
            yield from ({axis: ranks // across, other: across} for other in axes[number + 1 :])


class Tuner:
    def __init__(
        self, program: Path, words: list[str], tools: Toolchain, seconds: float, scratch: Path
    ) -> None:
        self.program, self.words, self.tools = program, words, tools
        self.seconds, self.scratch = seconds, scratch
        self.steps = 2
        self.report: Report = {}  # Of the last trial that ran.

    def search(self, ranks: int | None, threads: int | None, is_tiled: bool) -> Tuning:
        usual, *others = (Tuning(*shape, {}) for shape in launches(ranks, threads))
        self._lengthen_trials(usual)
        best = self._choose("launch", usual, others)
        self._time(best)
        kinds = {region["kind"] for region in self.report["regions"]}
        if best.ranks > 1:
            for layout, parts in self.report["splits"].items():
                best = self._vary(best, "--split", self._splits(best, layout, parts))
            if kinds & {"transpose", "transform", "solve"}:
                best = self._vary(best, "--exchange", [[how] for how in EXCHANGES])
            methods = {solve["method"] for solve in self.report.get("solves", ())}
            if "combine" in kinds or "response" in methods:
                best = self._vary(best, "--integrals", [["reduce"], ["local"]])
        if kinds & {"kernel", "interp", "lines"}:
            best = self._vary(best, "--tile-kib", [[str(size)] for size in TILE_KIB])
        if is_tiled:
            best = self._vary(best, "--time-depth", [[str(depth)] for depth in TIME_DEPTHS])
        return self._conclude(usual, best)

    def _try(self, tuning: Tuning) -> subprocess.CompletedProcess[bytes]:
        command = [str(self.program), *self.words, *tuning.words(), "--trial", str(self.steps)]
        command += ["--report", str(self.scratch / "report.json")]
        return launch.prepare(command, tuning.ranks, tuning.threads, self.tools).run_quietly()

    def _time(self, tuning: Tuning, must_run: bool = False) -> float:
        """Seconds a step, or those of the whole run if it has no steps."""
        if (done := self._try(tuning)).returncode:
            sys.stderr.buffer.write(done.stderr)
            if must_run:
                raise Reported(done.returncode)
            return math.inf
        self.report = json.loads((self.scratch / "report.json").read_bytes())
        if self.report["steps"]:
            return float(self.report["stepping_seconds"] / self.report["steps"])
        return float(self.report["total_seconds"])

    def _lengthen_trials(self, usual: Tuning) -> None:
        """Until one lasts about as long as was asked, or is the whole run."""
        while True:
            step = self._time(usual, must_run=True)
            if self.report["steps"] < self.steps or step * self.steps >= self.seconds / 2:
                break
            self.steps = min(math.ceil(self.seconds / step), 16 * self.steps)
        steps = self.report["steps"]
        print(f"trials of {steps} steps" if steps else "trials of the whole run", flush=True)

    @staticmethod
    def _splits(best: Tuning, layout: str, parts: dict[str, int]) -> list[list[str]]:
        present = {axis: count for axis, count in parts.items() if count > 1}
        spelt = [
            ",".join(f"{axis}:{count}" for axis, count in grid.items())
            for grid in grids([axis for axis in parts if "+" not in axis], best.ranks)
            if grid != present
        ]
        return [[*best.settings.get("--split", []), f"{layout}={grid}"] for grid in spelt]

    def _vary(self, best: Tuning, option: str, choices: list[list[str]]) -> Tuning:
        others = [best._replace(settings=best.settings | {option: values}) for values in choices]
        return self._choose(option, best, others)

    def _choose(self, subject: str, best: Tuning, others: list[Tuning]) -> Tuning:
        if not others:
            return best
        print(f"{subject}:", flush=True)
        times = []
        for tuning in (best, *others):
            times.append(self._time(tuning))
            print(f"  {1e3 * times[-1]:10.4g} ms   {tuning}", flush=True)
        seconds, challenger = min(zip(times[1:], others, strict=True), key=lambda pair: pair[0])
        wins = LEAST_GAIN * seconds < times[0] and all(
            LEAST_GAIN * self._time(challenger) < self._time(best) for _ in range(REMATCHES)
        )
        return challenger if wins else best

    def _conclude(self, usual: Tuning, best: Tuning) -> Tuning:
        if best != usual:
            pairs = [(self._time(usual), self._time(best)) for _ in range(1 + REMATCHES)]
            before, after = map(min, zip(*pairs, strict=True))
            if after < before:
                print(f"{before / after:.2f} times as fast as the defaults")
                return best
        print("nothing was clearly faster than the defaults")
        return usual
