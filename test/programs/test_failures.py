"""A program that cannot go on says why, once, on any number of ranks, and destroys nothing."""

import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest

from harness import compile_spec, contents, launch, records, succeeded, write_spec

SPEC = """\
param N = 8
param gain = 0.5
param divisor = 1
param row = 0
param limit = 100
param input = "input.h5"
check gain < 1, "the gain would be unstable"
grid g { x = nodes(0, 1, N) }
field u[x] = read(input, "profile", x)
field k[x]: int
run(dt: 0.1, steps: 3) {
  u = gain*u
  k = 12 // (if index(x) == N - 1 then divisor else 1)
  check step < limit, "past the limit"
}
output result(every: 1) { u, k, probe = u[x: row] }
"""
PROFILE = np.arange(8.0)

# The arguments, the exit status, and what the message must name.
BEFORE_ANY_RESULT = {
    "unknown param": (["gian=0.1"], 2, ["gian", "gain"]),
    "text for a number": (["gain=high"], 2, ["gain", "high"]),
    "fraction for an int": (["N=7.5"], 2, ["N", "7.5"]),
    "unknown option": (["--fast"], 2, ["--fast"]),
    "size of zero": (["N=0"], 1, ["spec.fus:8:", "'x'"]),
    "failed check": (["gain=2"], 1, ["spec.fus:7:", "the gain would be unstable"]),
    "missing input": (["input=absent.h5"], 1, ["spec.fus:9:", "absent.h5"]),
    "input of another shape": (["N=9"], 1, ["spec.fus:9:", "profile"]),
}
WHILE_RUNNING = {
    "check": (["limit=1"], 1, ["spec.fus:14:", "past the limit"]),
    "division by zero on one rank": (["divisor=0"], 1, ["spec.fus:13:", "zero"]),
    "pick out of range": (["row=8"], 1, ["spec.fus:16:", "range"]),
}

on_any_ranks = pytest.mark.parametrize("ranks", [1, 3, 4])


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """A folder with the program, its input, and the results of one good run."""
    folder = tmp_path_factory.mktemp("failures")
    compile_spec(write_spec(folder, SPEC), folder / "program")
    with h5py.File(folder / "input.h5", "w") as file:
        file["profile"] = PROFILE
    succeeded(launch(folder / "program", "--out", "earlier", cwd=folder))
    return folder


@pytest.fixture
def program(built, tmp_path):
    shutil.copy(built / "input.h5", tmp_path)
    shutil.copytree(built / "earlier", tmp_path / "earlier")
    return built / "program"


def assert_one_message(done, status, words):
    assert done.returncode == status, done.stderr
    [message] = [line for line in done.stderr.splitlines() if "error" in line.lower()]
    assert [word for word in words if word not in message] == [], message


@on_any_ranks
@pytest.mark.parametrize("case", BEFORE_ANY_RESULT)
def test_a_bad_start_spares_even_results_it_may_overwrite(program, case, ranks):
    arguments, status, words = BEFORE_ANY_RESULT[case]
    before = contents(Path("earlier"))
    done = launch(program, *arguments, "--out", "earlier", "--overwrite", ranks=ranks)
    assert_one_message(done, status, words)
    assert contents(Path("earlier")) == before


@on_any_ranks
@pytest.mark.parametrize("case", WHILE_RUNNING)
def test_a_fault_stops_every_rank(program, case, ranks):
    arguments, status, words = WHILE_RUNNING[case]
    assert_one_message(launch(program, *arguments, ranks=ranks), status, words)


@on_any_ranks
def test_a_late_fault_spares_results_it_may_overwrite(program, ranks):
    before = contents(Path("earlier"))
    assert (
        launch(program, "limit=1", "--out", "earlier", "--overwrite", ranks=ranks).returncode == 1
    )
    assert contents(Path("earlier")).items() >= before.items()
    assert np.array_equal(records("earlier/result.h5.failed", "u"), [PROFILE, PROFILE / 2])


@on_any_ranks
def test_records_from_before_a_fault_can_be_read(program, ranks):
    assert launch(program, "limit=1", ranks=ranks).returncode == 1
    assert np.array_equal(records("spec.out/result.h5", "u"), [PROFILE, PROFILE / 2])


@on_any_ranks
def test_earlier_results_are_replaced_only_on_request(program, ranks):
    before = contents(Path("earlier"))
    arguments = ["gain=0.25", "--out", "earlier"]
    assert_one_message(launch(program, *arguments, ranks=ranks), 1, ["earlier", "--overwrite"])
    assert contents(Path("earlier")) == before
    succeeded(launch(program, *arguments, "--overwrite", ranks=ranks))
    assert np.array_equal(records("earlier/result.h5", "u")[1], PROFILE / 4)


@on_any_ranks
def test_an_unwritable_out(program, ranks):
    # Permissions would not stop root, but nobody can make a folder inside a file.
    assert_one_message(launch(program, "--out", "input.h5/out", ranks=ranks), 1, ["input.h5/out"])
    assert np.array_equal(records("input.h5", "profile"), PROFILE)
