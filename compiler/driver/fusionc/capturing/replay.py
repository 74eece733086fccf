"""Runs a statement alone on a capture's inputs, compares its results, and times it."""

import json
import os
import sys
from pathlib import Path
from typing import NamedTuple

import h5py
import numpy as np

from .. import differences, launch
from ..differences import Array, Tolerance
from ..errors import Failure, Reported, counted
from ..toolchain import Toolchain
from .places import Manifest
from .stored import Capture


def _axes(item: h5py.Dataset) -> list[str]:
    return [dimension.label for dimension in item.dims][1:]


def _record(item: h5py.Dataset, axes: list[str]) -> Array | None:
    """Its first record, in another order if an edit has changed a field's. None for other axes."""
    if len(axes) != item.ndim - 1:
        return None
    own, order = _axes(item), list[int]()
    for axis in axes:
        # An axis has its own name, and then perhaps `_half`.
        alike = [n for name in (axis, f"{axis}_half") for n, its in enumerate(own) if its == name]
        order += [n for n in alike if n not in order][:1]
    return np.asarray(item[0]).transpose(order) if len(order) == len(axes) else None


def _spoken(name: str) -> str:
    """An item's name as the user knows it."""
    field, _, rest = name.partition(".")[2].partition(".")
    if rest == "rate":
        return f"the rate of '{field}'"
    return f"'{field}' as an earlier 'let' or call froze it" if rest else f"'{field}'"


def _toml(value: object) -> str:
    items = np.asarray(value).tolist()
    return json.dumps(items) if isinstance(items, bool) else repr(items)


def _duration(seconds: float) -> str:
    unit, size = next(((u, s) for u, s in [("s", 1), ("ms", 1e-3)] if seconds >= s), ("us", 1e-6))
    return f"{seconds / size:.4g} {unit}"


class Replay(NamedTuple):
    capture: Capture
    where: str
    manifest: Manifest
    tolerance: Tolerance
    scratch: Path

    def stage_inputs(self) -> None:
        """As plain datasets, which must have the right shape: an output's would be regridded."""
        with h5py.File(self.capture.inputs) as saved, h5py.File(self._inputs, "w") as plain:
            for wanted in self.manifest["inputs"]:
                name, axes = wanted["name"], wanted["axes"]
                # Every record has the clock, which an edited statement may have come to read.
                stored = {"fusion.t": "time", "fusion.step": "step"}.get(name, name)
                if stored not in saved:
                    raise Failure(
                        f"{self.where}: the statement uses {_spoken(name)}, which the capture does "
                        "not hold; capture a statement or a block that uses it"
                    )
                if (values := _record(saved[stored], axes)) is None:
                    raise Failure(
                        f"{self.where}: {_spoken(name)} has the axes [{', '.join(axes)}], but the "
                        f"capture's has [{', '.join(_axes(saved[stored]))}]"
                    )
                plain[name] = values

    @property
    def _inputs(self) -> Path:
        return self.scratch / "captured.h5"

    def _settings(self) -> list[str]:
        """TOML holds every number, and the command line every text."""
        free = {param["name"] for param in self.manifest["params"] if not param["fixed"]}
        params = {name: value for name, value in self.capture.params.items() if name in free}
        texts = {name: value for name, value in params.items() if isinstance(value, str)}
        lines = [f'"{n}" = {_toml(value)}\n' for n, value in params.items() if n not in texts]
        (file := self.scratch / "params.toml").write_text("".join(lines), encoding="utf-8")
        texts["replay.inputs"] = str(self._inputs)
        return ["--params", str(file), *(f'{name}="{text}"' for name, text in texts.items())]

    def run(
        self,
        command: list[str],
        repeats: int,
        ranks: int,
        threads: int | None,
        tools: Toolchain,
    ) -> None:
        """The first pass is not among the repeats: it touches memory, and sets up solvers."""
        program, *words = command
        own = [*self._settings(), f"replay.passes={repeats + 1}", "--out", str(self.scratch)]
        own += ["--report", str(self.scratch / "report.json")]
        start = launch.prepare([program, *own, *words], ranks, threads, tools)
        done = start.run_quietly(FUSION_LAPS=str(self.scratch / "laps"))
        if done.returncode:
            staged, saved = os.fsencode(self._inputs), os.fsencode(self.capture.inputs)
            sys.stderr.buffer.write(done.stderr.replace(staged, saved))
            raise Reported(done.returncode)

    def _difference(self, saved: h5py.Dataset, found: h5py.Dataset) -> str | None:
        subject = _spoken(saved.name[1:])
        expected, values = np.asarray(saved[0]), _record(found, _axes(saved))
        if values is None or values.shape != expected.shape:
            return f"{subject} has other axes or sizes than in the capture"
        wrong = differences.differing_points(expected, values, self.tolerance)
        if not wrong.any():
            return None
        return differences.describe(subject, "the capture has", saved, expected, values, wrong)

    def check(self) -> bool:
        """Says whether the results match."""
        if self.capture.results is None:
            print(
                f"{self.where}: error: the statement ran here, but the captured run ended inside "
                "it, so there are no results to compare",
                file=sys.stderr,
            )
            return False
        with h5py.File(self.capture.results) as saved, h5py.File(self.scratch / "replay.h5") as own:
            names, made = ({n for n in file if n.startswith("field.")} for file in (saved, own))
            notes = [f"it no longer sets {_spoken(name)}" for name in sorted(names - made)]
            notes += [f"it sets {_spoken(name)} too" for name in sorted(made - names)]
            notes += filter(
                None, (self._difference(saved[n], own[n]) for n in sorted(names & made))
            )
        limits = f"rtol {self.tolerance.relative:g}, atol {self.tolerance.absolute:g}"
        if notes:
            heading = (
                f"{self.where}: error: the result differs from that of step {self.capture.step}"
            )
            print(f"{heading} ({limits})", *notes, sep="\nnote: ", file=sys.stderr)
        else:
            results = ", ".join(map(_spoken, sorted(names)))
            print(f"ok: {self.where} gives {results} as in step {self.capture.step} ({limits})")
        return not notes

    def print_times(self) -> None:
        """A pass takes as long as its slowest rank."""
        report = json.loads((self.scratch / "report.json").read_text(encoding="utf-8"))
        rank, began, seconds = np.loadtxt(self.scratch / "laps", unpack=True)
        first, *repeats = np.max([seconds[rank == each] for each in np.unique(rank)], axis=0)
        print(
            f"time: best {_duration(min(repeats))}, median {_duration(np.median(repeats))}, "
            f"of {counted(len(repeats), 'repeat')} on {counted(report['ranks'], 'rank')} of "
            f"{counted(report['threads'], 'thread')}"
        )
        print(f"apart: set-up {_duration(began.min())}, first pass {_duration(first)}")
        for solve in report["solves"]:
            print(
                f"solve for '{solve['name']}' by {solve['method']}, over all passes: "
                f"{counted(solve['calls'], 'call')} in {_duration(solve['solve_seconds'])}, "
                f"{counted(solve['setups'], 'set-up')} in {_duration(solve['setup_seconds'])}"
            )
