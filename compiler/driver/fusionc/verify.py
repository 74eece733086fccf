"""Runs `-O0` on one rank against the optimised program on several, and traces a difference.

Watching a program changes how it is optimised. So the first comparison adds only a record of the
fields at the start and the end; closer ones follow, over fewer steps, if that shows a difference.
"""

import math
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import h5py

from . import build, differences, launch
from .differences import Difference, Tolerance
from .errors import Failure, Reported, counted
from .options import Options
from .toolchain import Toolchain

# The outputs and items that the pass `observe-state` adds.
STEPS, STATEMENTS = "verify.steps.h5", "verify.[0-9]*.h5"
LINE, SEQUENCE = "verify.line.", "verify.sequence"

NEVER = 2**62
TRACE_BYTES = 256 * 2**20  # About how much a traced run may write.
WRITES_PER_STEP = 4  # A guess at how often a step assigns to each field.


class Trial(NamedTuple):
    module: bytes
    name: str
    options: Options
    tools: Toolchain
    arguments: list[str]  # For both programs.
    split: list[str]  # For the optimised one alone.
    ranks: int
    threads: int | None
    tolerance: Tolerance
    scratch: Path

    @property
    def expected(self) -> Path:
        return self.scratch / "expected"

    @property
    def found(self) -> Path:
        return self.scratch / "found"

    def run(self, observed: str) -> None:
        """Runs both programs, with these settings of `observe-state`."""
        options = self.options._replace(first_passes=(f"--observe-state={observed}",))
        plain = self._launch(options._replace(optimize=False), [], 1, 1, self.expected)
        if plain.returncode:
            sys.stderr.buffer.write(plain.stderr)
            raise Reported(plain.returncode)
        tuned = self._launch(options, self.split, self.ranks, self.threads, self.found)
        if tuned.returncode:
            message = "-O0 ran on one rank, but the optimised program did not run to its end:\n"
            status = 2 if tuned.returncode == 2 else 1
            raise Failure(message + os.fsdecode(tuned.stderr).rstrip(), status)

    def _launch(
        self, options: Options, more: list[str], ranks: int, threads: int | None, out: Path
    ) -> subprocess.CompletedProcess[bytes]:
        shutil.rmtree(out, ignore_errors=True)
        program = build.cached(self.module, options, self.tools, self.name)
        command = [str(program), *self.arguments, *more, "--out", str(out)]
        return launch.prepare(command, ranks, threads, self.tools).run_quietly()

    def compare(self, pattern: str) -> list[Difference]:
        return differences.between(self.expected, self.found, pattern, self.tolerance)


def _earliest(found: list[Difference]) -> Difference:
    return min(found, key=lambda difference: difference.step)


def _sequence(difference: Difference) -> float:
    """A statement that only the optimised program ran has no place in the reference's order."""
    with h5py.File(difference.file) as file:
        order = file[SEQUENCE]
        return int(order[difference.record]) if difference.record < len(order) else math.inf


def _place(difference: Difference) -> str:
    with h5py.File(difference.file) as file:
        name = next(name for name in file if name.startswith(LINE))
        line = f":{file[name][0]}" if len(file[name]) else ""
        return unquote(name.removeprefix(LINE)) + line


def _first_statement(trial: Trial, steps: range, at_once: int) -> str | None:
    for first in steps[::at_once]:
        trial.run(f"mode=statements first={first} last={min(first + at_once, steps.stop)}")
        found = trial.compare(STATEMENTS)
        # After one program has taken another branch, every later count differs.
        values = [each for each in found if not each.text.startswith(f"'{SEQUENCE}'")]
        if found:
            culprit = min(values or found, key=lambda each: (each.step, _sequence(each)))
            return (
                f"{_place(culprit)}: error: this is the first statement whose result differs, "
                f"in step {culprit.step}\nnote: {culprit.text}"
            )
    return None


def _trace(trial: Trial, seen: Difference) -> str:
    """Narrows a difference to some steps, then to a statement."""
    with h5py.File(trial.expected / STEPS) as file:
        last = int(file["step"][-1])
        size = sum(item.nbytes for item in file.values()) // len(file["step"])
    records = max(TRACE_BYTES // size, 2)
    every = max(math.ceil(last / records), 1)
    trial.run(f"mode=steps every={every}")
    if in_fields := trial.compare(STEPS):
        seen = min(_earliest(in_fields), seen, key=lambda difference: difference.step)
    steps = range(max(seen.step - every, 0), max(seen.step, 1))
    if statement := _first_statement(trial, steps, max(records // WRITES_PER_STEP, 1)):
        return statement
    subject = "the fields" if seen.file.name == STEPS else f"the output '{seen.file.stem}'"
    return (
        f"fusionc: error: the programs differ in {subject} at step {seen.step}\nnote: {seen.text}\n"
        "note: no assignment differs when each is recorded, which also keeps them from being fused"
    )


def verify(trial: Trial) -> int:
    trial.run(f"mode=steps every={NEVER}")
    if found := trial.compare("*.h5"):
        print("fusionc: the programs differ; looking for the first statement", file=sys.stderr)
        print(_trace(trial, _earliest(found)), file=sys.stderr)
        print(
            "note: an unstable or chaotic problem amplifies rounding; try fewer steps, or a wider "
            "--rtol. Otherwise this is a bug in fusionc; please report it",
            file=sys.stderr,
        )
        return 1
    ranks = counted(trial.ranks, "rank")
    print(
        f"ok: the optimised program on {ranks} matches -O0 on one, in every output and final field "
        f"(rtol {trial.tolerance.relative:g}, atol {trial.tolerance.absolute:g})"
    )
    return 0
