"""A compiled program's params, options and files."""

import json
from pathlib import Path

import numpy as np
import pytest
import xarray

from harness import compile_spec, differences, interpret, launch, records, succeeded, write_spec

SPEC = """\
# A wave on a strip.
param N = 12             # points along x
param speed = 0.5        # of the wave
param twice = 2*speed
param mass = [1.0, 2.0]
grid g { x = periodic(0, 1, N); y = cells(0, 1, 5) }
decompose tiles[x, y]
field u[x+1/2, y]: complex = exp(2i*pi*x) * y
boundary u[y] = neumann(0)
run(dt: 0.01, steps: 4) {
  u += dt*(speed*deriv(u, x) + 0.1*deriv2(u, y))
  if step == 3 { print "last step", step }
}
output result(every: 2) { u, follower = twice, heavy = pick(mass, 1) }
"""


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    folder = tmp_path_factory.mktemp("options")
    return compile_spec(write_spec(folder, SPEC, "strip.fus"), folder / "program")


def test_help_lists_the_params_and_runs_nothing(program):
    text = succeeded(launch(program, "--help", ranks=3)).stdout
    assert text.count("A wave on a strip.") == 1
    [line] = [line for line in text.splitlines() if "speed=0.5" in line]
    assert line.endswith("of the wave")
    assert not Path("strip.out").exists()


def test_the_command_line_wins_over_a_params_file(program):
    Path("run.toml").write_text("N = 7\nspeed = 0.25\nmass = [3, 4.5]\n")
    succeeded(launch(program, "--params", "run.toml", "speed=2", ranks=3))
    assert records("strip.out/result.h5", "u").shape == (3, 7, 5)
    assert records("strip.out/result.h5", "follower")[0] == 4
    assert records("strip.out/result.h5", "heavy")[0] == 4.5


@pytest.mark.parametrize("split", ["x:4", "y:4", "x:2,y:2"])
def test_any_split_gives_the_same_result(program, split, tmp_path):
    interpret(program.with_name("strip.fus"), tmp_path / "expected")
    succeeded(launch(program, "--split", f"tiles={split}", ranks=4))
    assert differences(tmp_path / "expected", tmp_path / "strip.out") == []


def test_one_rank_prints(program):
    assert succeeded(launch(program, ranks=3)).stdout.count("last step 3\n") == 1


def test_the_report(program):
    succeeded(launch(program, "--report", "report.json", ranks=3, threads=2))
    report = json.loads(Path("report.json").read_text())
    assert (report["ranks"], report["threads"], report["steps"]) == (3, 2, 4)
    assert report["bytes_sent"] > report["messages_sent"] > 0
    assert report["memory_forecast_bytes"] > 0
    assert {"setup_seconds", "stepping_seconds", "memory_peak_bytes"} <= report.keys()
    assert {"kernel", "exchange", "write"} <= {region["kind"] for region in report["regions"]}
    assert any(region["line"] == 11 and region["calls"] >= 4 for region in report["regions"])


def test_xarray_opens_the_results_with_their_coordinates(program):
    succeeded(launch(program, ranks=3))
    result = xarray.load_dataset("strip.out/result.h5")
    assert result.u.dims == ("time", "x_half", "y")
    assert list(result.step) == [0, 2, 4]
    np.testing.assert_allclose(result.time, [0, 0.02, 0.04])
    np.testing.assert_allclose(result.x_half, (np.arange(12) + 0.5) / 12)
    np.testing.assert_allclose(result.u[0], np.exp(2j * np.pi * result.x_half) * result.y)
