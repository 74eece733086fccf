"""`--library`: hosts in C, Fortran and Python."""

import os
import sys
from pathlib import Path

import pytest

from fusionc import toolchain
from harness import (
    EXAMPLES,
    TESTS,
    TINY_TILES,
    differences,
    execute,
    fusionc,
    interpret,
    launch,
    succeeded,
    write_spec,
)

HOSTS = TESTS / "programs" / "hosts"
# Between them: tiles and probes, transposes, slices, solvers, chains, and specs with no steps.
STEERED = [
    *sorted(TESTS.glob("programs/schedules/*.fus")),
    *sorted(TESTS.glob("programs/operators/*.fus")),
    TESTS / "conformance" / "linked" / "response.fus",
    EXAMPLES / "advect_lines.fus",
]
if os.environ.get("FUSION_ALL_LIBRARIES"):
    STEERED += sorted(p for p in TESTS.glob("conformance/*/*.fus") if p.parent.name != "rejected")


def build(spec, *options):
    succeeded(fusionc("compile", spec, "--library", *options))


def wrapper(name):
    return Path(toolchain.chosen().mpicxx[0]).with_name(name)


def python(script, *words, **how):
    env = {"PYTHONPATH": str(Path.cwd()), **how.pop("env", {})}
    return succeeded(launch(sys.executable, HOSTS / script, *words, env=env, **how))


def linked(name):
    return [f"-L{Path.cwd()}", f"-l{name}", f"-Wl,-rpath,{Path.cwd()}", "-o", "host"]


def test_a_c_host():
    build(HOSTS / "plate.fus")
    strict = ["-std=c99", "-Wall", "-Wextra", "-Werror", "-pedantic", "-I."]
    succeeded(execute(wrapper("mpicc"), *strict, HOSTS / "host.c", *linked("plate"), "-lm"))
    for ranks in (1, 3):
        done = succeeded(launch("./host", ranks=ranks))
        assert (done.stdout, done.stderr) == ("passed\n", "")
    assert not list(Path().glob("*.out"))


@pytest.mark.parametrize("module", ["mpi", "mpi_f08"])
def test_a_fortran_host(module):
    build(HOSTS / "plate.fus")
    strict = ["-std=f2018", "-Wall", "-Werror", "-fcheck=all", "-cpp", f"-DMPI_MODULE={module}"]
    succeeded(
        execute(wrapper("mpifort"), *strict, "plate.f90", HOSTS / "host.f90", *linked("plate"))
    )
    for ranks in (1, 3):
        assert succeeded(launch("./host", ranks=ranks)).stdout == "passed\n"


@pytest.mark.parametrize("precision", ["double", "single"])
def test_a_python_host(precision):
    build(HOSTS / "plate.fus", "--precision", precision)
    build(write_spec(Path(), (HOSTS / "plate.fus").read_text(), "2 plätes.fus"))
    for ranks in (1, 3):
        assert python("host.py", f"{ranks}.out", ranks=ranks, threads=2).stdout == "passed\n"


@pytest.mark.parametrize("spec", STEERED, ids=lambda spec: spec.stem)
def test_a_host_that_steps_and_rewrites_fields_changes_no_result(spec):
    interpret(spec, "expected")
    build(spec)
    python("steer.py", spec.stem, "found", ranks=3, threads=2, env=TINY_TILES)
    assert differences("expected", "found") == []


def test_the_users_own_file_is_never_replaced():
    Path("plate.py").write_text("mine")
    done = fusionc("compile", HOSTS / "plate.fus", "--library")
    assert done.returncode == 1 and "would destroy your file" in done.stderr
    assert [path.name for path in Path().glob("*plate*")] == ["plate.py"]
