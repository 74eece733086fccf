"""`fusionc doctor`: looks for each thing that fusionc needs, and then tries them together."""

import ctypes.util
import functools
import importlib.util
import os
import shutil
import subprocess
import tempfile
from argparse import Namespace
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from . import VERSION, build, launch, packages, runtime, stages, toolchain
from .errors import Failure, Reported
from .installation import ROOT
from .options import Options

MODULES = {
    "jinja2": "",
    "h5py": "",
    "numpy": "",
    "matplotlib": "plot",
    "freeqdsk": "import",
    "f90nml": "import",
    "tomli_w": "import",
    "pygls": "lsp",
    "mpi4py": "libraries in Python",
}
SPEC = "grid g { x = periodic(0, 1, 16) }\nfield u[x] = 1\nstart { print sum(u[x+1], x) }\n"
PATIENCE_SECONDS = 120


class Check(NamedTuple):
    subject: str
    look: Callable[[], str]  # Gives what it found, or fails.
    only_for: str = ""  # The feature that needs it, if others do without.


def _program(name: str) -> str:
    if found := shutil.which(name):
        return found
    raise packages.missing("the program", name)


def _library(name: str) -> str:
    if found := ctypes.util.find_library(name):
        return found
    raise packages.missing("the library", name)


def _file(path: Path) -> str:
    if path.exists():
        return str(path)
    raise packages.missing("the library", str(path))


def _module(name: str) -> str:
    if importlib.util.find_spec(name):
        return "found"
    raise Failure(f"cannot find it; run 'pip install {name}'")


def _front_end() -> str:
    stages.index(SPEC, "doctor.fus")
    return str(ROOT)


def _toolchain() -> str:
    tools = toolchain.chosen()
    return f"{tools.name}, version {tools.probe().macros['__VERSION__']}"


def _trial(scratch: Path, ranks: int, *words: str) -> str:
    tools, spec, program = toolchain.chosen(), scratch / "doctor.fus", scratch / "doctor"
    if not program.exists():
        solves = "field p[x]\nparam lu = false\nstart { if lu { solve p: p == u using direct } }\n"
        spec.write_text(SPEC + solves)
        build.build(stages.import_spec(spec, Options()), Options(), tools, program)
    start = launch.prepare([str(program), "--trial", "1", *words], ranks, 1, tools)
    try:
        done = subprocess.run(
            start.command, env=start.environment, capture_output=True, timeout=PATIENCE_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise Failure(f"it did not end in {PATIENCE_SECONDS} s") from None
    if done.returncode or done.stdout.split() != [b"16.0"]:
        raise Failure(os.fsdecode(done.stderr + done.stdout).strip())
    return "it works"


def _checks(scratch: Path) -> Iterator[Check]:
    bind = functools.partial
    yield Check("compiler", _front_end)
    yield Check("C++ and MPI", _toolchain)
    yield Check("launcher", lambda: toolchain.chosen().launcher())
    for path in runtime.libraries():
        yield Check(path.name.partition(".")[0], bind(_file, path))
    yield Check("LAPACK", bind(_library, "lapack"), "response solves")
    yield Check("CMake", bind(_program, "cmake"), "projects, and other toolchains")
    yield Check("make", bind(_program, "make"), "projects, and other toolchains")
    yield Check("Fortran", bind(_program, os.environ.get("FC") or "gfortran"), "Fortran routines")
    for name, feature in MODULES.items():
        yield Check(name, bind(_module, name), feature)
    yield Check("one rank", bind(_trial, scratch, 1))
    yield Check("two ranks", bind(_trial, scratch, 2))
    yield Check("PETSc", bind(_trial, scratch, 1, "lu=true"), "sparse solvers")


def main(_: Namespace) -> int:
    print(f"fusionc {VERSION}")
    faults = 0
    with tempfile.TemporaryDirectory(prefix="fusionc-doctor-") as scratch:
        for subject, look, only_for in _checks(Path(scratch)):
            try:
                verdict, text = "ok", look()
            except (Failure, Reported) as failure:
                verdict = "absent" if only_for else "FAILED"
                text = f"{failure}" + f" (needed only for {only_for})" * bool(only_for)
                faults += not only_for
            print(f"{verdict:7} {subject:18} {text}", flush=True)
    print(f"{faults} of the checks failed" if faults else "fusionc is ready")
    return 1 if faults else 0
