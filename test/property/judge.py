"""Decides whether the compiler gets a case right, with the reference interpreter as the judge."""

import contextlib
import json
import re
import tempfile
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

import harness
from fusref.compare import datasets
from fusref.errors import FusError
from generator import write_input

LARGEST = 1e4  # Beyond this, the tolerance on a dataset would hide errors in its small values.
NUDGE = 1e-13  # Some hundreds of roundings.


class Unfit(Exception):
    """The case proves nothing: it is invalid, blows up, or amplifies rounding."""


class Fault(NamedTuple):
    kind: str  # "compile", "run", "wrong", "plan" or "bits"
    run: int  # Its place among the case's runs.
    details: str


def _nudged(text):
    random = Random(0)

    def nudge(match):
        return repr(float(match[0]) * (1 + NUDGE * random.uniform(-1, 1)))

    return re.sub(r"\b\d+\.\d+", nudge, text)


def expectations(case, folder):
    """The interpreter's folder and text for each run. Raises `Unfit` if they are unreliable."""
    spec = harness.write_spec(folder, case.text)
    nudged = harness.write_spec(folder, _nudged(case.text), "nudged.fus")
    write_input(folder)
    results = []
    for number, run in enumerate(case.runs):
        expected = folder / f"expected{number}"
        try:
            with contextlib.chdir(folder):
                results.append((expected, harness.interpret(spec, expected, run.settings)))
                harness.interpret(nudged, folder / "nudged", run.settings)
        except FusError as error:
            raise Unfit(f"invalid: {error}") from None
        arrays = [array for file in expected.glob("*.h5") for array in datasets(file).values()]
        if not arrays or not all(np.all(np.abs(1.0 * array) < LARGEST) for array in arrays):
            raise Unfit("blows up")
        if harness.differences(expected, folder / "nudged", harness.RTOL / 10, harness.ATOL):
            raise Unfit("amplifies rounding")
    return spec, results


def _environment(run):
    small_machine = harness.SMALL_NODES | harness.SHORT_MESSAGES
    return (harness.TINY_TILES if run.tiny_tiles else {}) | (
        small_machine if run.small_machine else {}
    )


def _plan_errors(command, run, report_file, folder):
    words = ("--dry-run", "--json", "--ranks", run.ranks)
    done = harness.launch(*command, *words, threads=run.threads, cwd=folder, env=_environment(run))
    if done.returncode:
        return f"--dry-run gave exit status {done.returncode}\n{done.stderr}"
    plan, report = json.loads(done.stdout), json.loads(report_file.read_text())
    return "\n".join(harness.plan_errors(plan, report))


def _bit_errors(run, found, folder):
    """How a reproducible run differs from the plainest launch of the same problem."""
    plain = folder / f"plain-{found.name}"
    done = harness.launch(folder / "program", *run.settings, "--out", plain, cwd=folder)
    if done.returncode:
        return f"exit status {done.returncode} on one rank\n{done.stderr}"
    return "" if "PETSc" in done.stderr else "\n".join(harness.bit_differences(plain, found))


def find_fault(case):
    """The first way in which the compiled program fails, or None."""
    with tempfile.TemporaryDirectory(prefix="fusionc-case-") as scratch:
        folder = Path(scratch)
        spec, results = expectations(case, folder)
        done = harness.fusionc("compile", spec, "-o", folder / "program", *case.options)
        if done.returncode:
            return Fault("compile", 0, done.stderr)
        reproducible = "--reproducible" in case.options and "PETSc" not in done.stderr
        for number, (run, (expected, printed)) in enumerate(zip(case.runs, results, strict=True)):
            found = folder / f"found{number}"
            command = (folder / "program", *run.settings, *run.options)
            done = harness.launch(
                *(*command, "--out", found, "--report", found / "report.json"),
                ranks=run.ranks,
                threads=run.threads,
                cwd=folder,
                env=_environment(run),
            )
            if done.returncode:
                return Fault("run", number, f"exit status {done.returncode}\n{done.stderr}")
            if wrong := harness.differences(expected, found):
                return Fault("wrong", number, "\n".join(wrong))
            notes = "".join(re.findall(r"^note .*\n", done.stdout, re.MULTILINE))
            if notes != printed:
                return Fault("wrong", number, f"printed {notes!r}, expected {printed!r}")
            if wrong := _plan_errors(command, run, found / "report.json", folder):
                return Fault("plan", number, wrong)
            same_bits = reproducible and "PETSc" not in done.stderr
            if same_bits and (wrong := _bit_errors(run, found, folder)):
                return Fault("bits", number, wrong)
    return None


def describe(case, fault):
    """The spec, under comments that say what went wrong and how to see it again."""
    run = case.runs[fault.run]
    variables = [f"{name}={value}" for name, value in _environment(run).items()]
    launch = ["-n", str(run.ranks), "-j", str(run.threads), *run.settings, *run.options]
    command = " ".join([*variables, "fusionc run SPEC", *case.options, *launch])
    comments = [command, *fault.details.splitlines()[:12]]
    return "".join(f"# {line}\n" for line in comments) + case.text
