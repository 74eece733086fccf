"""Decides whether the compiler gets a case right, with the reference interpreter as the judge."""

import contextlib
import io
import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from random import Random
from typing import NamedTuple
from unittest import mock

import numpy as np

import harness
from fusionc import cli
from fusionc.errors import Failure, Reported
from fusref.compare import datasets
from fusref.errors import FusError
from generator import write_input
from restarts import checkpoints

LARGEST = 1e4  # Beyond this, the tolerance on a dataset would hide errors in its small values.
NUDGE = 1e-13  # Some hundreds of roundings.


class Unfit(Exception):
    """The case proves nothing: it is invalid, blows up, or amplifies rounding."""


class Unstable(Unfit):
    """The case amplifies rounding. Its `fault` is the difference that this may explain."""

    def __init__(self, fault):
        super().__init__("amplifies rounding")
        self.fault = fault


class Fault(NamedTuple):
    kind: str  # "compile", "run", "hang", "wrong", "plan", "restart" or "bits"
    run: int  # Its place among the case's runs.
    details: str


def _nudged(text, sign):
    random = Random(0)

    def nudge(match):
        value = np.pi if match[0] == "pi" else float(match[0])
        return repr(value * (1 + sign * NUDGE * random.uniform(-1, 1)))

    # A field's first value may hold no literal, as with noise, so give it one.
    text = re.sub(r"(?m)^(field .*: (?:real|complex) = )(.*)", r"\g<1>1.0*(\2)", text)
    return re.sub(r"\b(\d+\.\d+|pi\b)", nudge, text)


def _interpret(spec, out, settings):
    try:
        with contextlib.chdir(spec.parent):
            return harness.interpret(spec, out, settings)
    except FusError as error:
        raise Unfit(f"invalid: {error}") from None


def expectations(case, folder):
    """The interpreter's folder and text for each run's settings. Raises `Unfit` if it has none."""
    spec = harness.write_spec(folder, case.text)
    write_input(folder)
    results = {}
    for number, settings in enumerate(dict.fromkeys(run.settings for run in case.runs)):
        expected = folder / f"expected{number}"
        results[settings] = expected, _interpret(spec, expected, settings)
        arrays = [array for file in expected.glob("*.h5") for array in datasets(file).values()]
        if not arrays or not all(np.all(np.abs(1.0 * array) < LARGEST) for array in arrays):
            raise Unfit("blows up")
    return spec, results


def instabilities(spec, settings, expected):
    """How the expected results change if the spec's reals move by little more than rounding."""
    changes = []
    for sign in (1, -1):  # A value that lies on a jump crosses it in only one direction.
        nudged = harness.write_spec(spec.parent, _nudged(spec.read_text(), sign), "nudged.fus")
        _interpret(nudged, out := spec.parent / f"nudged{sign}", settings)
        changes += harness.differences(expected, out, harness.RTOL / 10, harness.ATOL)
    return changes


def _environment(run):
    small_machine = harness.SMALL_NODES | harness.SHORT_MESSAGES
    return (harness.TINY_TILES if run.tiny_tiles else {}) | (
        small_machine if run.small_machine else {}
    )


def _build_options(case, run):
    return (*case.options, *["-O0"] * run.plain)


class Failed(Exception):
    """Its arguments are a fault's kind and details."""


def _compile(spec, program, options):
    """Gives the warnings. In this process the driver has already started, and probed the tools."""
    # Open MPI's wrapper puts these flags last. A build of plain loops is quickest unoptimised.
    flags = {"OMPI_CXXFLAGS": "-fuse-ld=lld" + " -O0" * ("-O0" in options)}
    args = cli.parse(["compile", str(spec), "-o", str(program), *options])
    said = io.TextIOWrapper(io.BytesIO())
    try:
        with mock.patch.dict(os.environ, flags), contextlib.redirect_stderr(said):
            args.act(args)
    except (Failure, Reported) as failure:
        raise Failed("compile", f"{said.buffer.getvalue().decode()}{failure}") from None
    return said.buffer.getvalue().decode()


class Trial:
    """One run of a case's program, and the checks of it."""

    def __init__(self, program, run, out):
        self.program, self.run, self.out = program, run, out
        self.words = (*run.settings, *run.options)

    def _launch(self, *words, ranks=1, refusal=None):
        how = {"threads": self.run.threads, "cwd": self.out.parent, "env": _environment(self.run)}
        done = harness.launch(self.program, *self.words, *words, ranks=ranks, **how)
        if done.returncode and not (refusal and refusal in done.stderr):
            raise Failed("run", f"exit status {done.returncode} with {words}\n{done.stderr}")
        return done

    def _plan(self):
        words = ("--dry-run", "--json", "--ranks", self.run.ranks)
        done = self._launch(*self.run.split, *words, refusal="error: --split: ")
        if done.returncode:
            return json.loads(self._launch(*words).stdout), ()
        return json.loads(done.stdout), self.run.split

    def _require_results(self, kind, expected):
        if wrong := harness.differences(expected, self.out):
            raise Failed(kind, "\n".join(wrong))

    def check(self, expected, printed, same_bits):
        run, report = self.run, self.out / "report.json"
        plan, split = self._plan()
        keeping = ("--checkpoint-every", run.restart.every) if run.restart else ()
        done = self._launch(
            *split, *keeping, "--out", self.out, "--report", report, ranks=run.ranks
        )
        self._require_results("wrong", expected)
        notes = "".join(re.findall(r"^note .*\n", done.stdout, re.MULTILINE))
        if notes != printed:
            raise Failed("wrong", f"printed {notes!r}, expected {printed!r}")
        plan["estimates"] += ["checkpoints are not counted"] * bool(run.restart)
        if wrong := harness.plan_errors(plan, json.loads(report.read_text())):
            raise Failed("plan", "\n".join(wrong))
        if run.restart:
            for folder in checkpoints(self.out)[1:]:
                shutil.rmtree(folder)
            self._launch(*keeping, "--out", self.out, "--restart", ranks=run.restart.ranks)
            self._require_results("restart", expected)
        if same_bits and "PETSc" not in done.stderr:
            self._check_bits()

    def _check_bits(self):
        """A reproducible run equals the plainest launch of the same problem."""
        plain = self.out.with_name(f"plain-{self.out.name}")
        done = harness.launch(self.program, *self.run.settings, "--out", plain, cwd=plain.parent)
        if done.returncode:
            raise Failed("run", f"exit status {done.returncode} on one rank\n{done.stderr}")
        if "PETSc" not in done.stderr and (wrong := harness.bit_differences(plain, self.out)):
            raise Failed("bits", "\n".join(wrong))


def find_fault(case):
    """The first way in which the compiled programs fail, or None."""
    with tempfile.TemporaryDirectory(prefix="fusionc-case-") as scratch:
        folder = Path(scratch)
        spec, results = expectations(case, folder)
        warnings = {}
        for number, run in enumerate(case.runs):
            program, options = folder / f"program{run.plain:d}", _build_options(case, run)
            try:
                if program not in warnings:
                    warnings[program] = _compile(spec, program, options)
                same_bits = "--reproducible" in options and "PETSc" not in warnings[program]
                Trial(program, run, folder / f"found{number}").check(
                    *results[run.settings], same_bits
                )
            except Failed as failed:
                kind, details = failed.args
                if kind in ("wrong", "restart") and (
                    changes := instabilities(spec, run.settings, results[run.settings][0])
                ):
                    details = "\n".join([details, "and the interpreter, when nudged:", *changes])
                    raise Unstable(Fault(kind, number, details)) from None
                return Fault(kind, number, details)
            except subprocess.TimeoutExpired as expired:
                return Fault("hang", number, str(expired))
    return None


def describe(case, fault):
    """The spec, under comments that say what went wrong and how to see it again."""
    run = case.runs[fault.run]
    variables = [f"{name}={value}" for name, value in _environment(run).items()]
    launch = ["-n", str(run.ranks), "-j", str(run.threads), *run.settings, *run.options]
    comments = [" ".join([*variables, "fusionc run SPEC", *_build_options(case, run), *launch])]
    if run.split:
        comments += [f"with {' '.join(run.split)}, unless that is refused"]
    if run.restart:
        every, ranks = run.restart
        comments += [f"with --checkpoint-every {every}; then --restart -n {ranks} from the older"]
    comments += fault.details.splitlines()[:40]
    return "".join(f"# {line}\n" for line in comments) + case.text
