"""What a run says about its own speed, its timeline, and how it spends its threads."""

import collections
import itertools
import json
from pathlib import Path

import numpy as np
import pytest

from harness import (
    EXAMPLES,
    TINY_TILES,
    compile_spec,
    differences,
    interpret,
    launch,
    records,
    reported,
    succeeded,
    write_spec,
)

# Nearly all the work is in the first tenth of the rows.
LOPSIDED = """
param Nx = 200
param Ny = 50
param steps = 4
grid g { x = nodes(0, 1, Nx), y = periodic(0, 1, Ny) }
decompose d[x]
field u[g] = noise(1, g)
field v[g]
run(dt: 0.1, steps: steps) {
  v = tanh(u[y+1]) + atan(u[y-1] + v) + erf(v) where x < 0.1
  u = (u + v[x-1])/2 where interior(x)
}
output result(every: 2) { total = sum(u*v, g) }
output last { u, v }
"""


@pytest.fixture(scope="module")
def heat(tmp_path_factory):
    return compile_spec(EXAMPLES / "heat3d.fus", tmp_path_factory.mktemp("heat") / "program")


@pytest.fixture(scope="module")
def lopsided(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lopsided")
    return compile_spec(write_spec(folder, LOPSIDED), folder / "program")


@pytest.mark.parametrize(("ranks", "env"), [(1, {}), (3, {}), (2, TINY_TILES)])
def test_kernels_count_their_bytes_and_flops(heat, ranks, env):
    report = reported(heat, "N=20", "steps=7", out="out", ranks=ranks, threads=2, env=env)
    [kernel] = [
        each for each in report["regions"] if (each["kind"], each["line"]) == ("kernel", 23)
    ]
    assert (kernel["bytes"], kernel["flops"]) == (16 * 7 * 18**3, 15 * 7 * 18**3)
    assert kernel["GB_per_s"] == pytest.approx(kernel["bytes"] / kernel["seconds"] / 1e9)
    balance, communication = report["load_balance"], report["communication_efficiency"]
    assert 0 < balance <= 1 and 0 < communication <= 1
    assert report["parallel_efficiency"] == pytest.approx(balance * communication)


def test_an_idle_rank_shows_in_the_efficiency_and_the_advice(lopsided):
    words = ["Nx=1000", "Ny=2000", "steps=40", "--report", "report.json"]
    table = succeeded(launch(lopsided, *words, "--out", "out", ranks=2)).stderr
    report = json.loads(Path("report.json").read_text())
    assert report["parallel_efficiency"] < 0.8
    assert 0.1 < report["roof_GB_per_s"] < 2000 and 0.1 < report["roof_GFlop_per_s"] < 2000
    assert "of the stepping was lost to" in report["advice"]
    assert f"advice: {report['advice']}\n" in table and "parallel efficiency" in table


def test_threads_with_too_little_work_count_as_idle(heat):
    assert reported(heat, "N=6", "steps=5000", out="out", threads=4)["load_balance"] < 0.9


@pytest.mark.parametrize("threads", [2, 3, 5])
def test_uneven_work_gives_the_same_results(lopsided, threads):
    interpret(lopsided.with_name("spec.fus"), "expected")
    for depth in (1, 32):
        how = {"threads": threads, "env": TINY_TILES}
        succeeded(launch(lopsided, "--time-depth", depth, "--out", depth, **how))
        assert differences("expected", str(depth)) == []


def test_the_trace_has_nested_events_for_each_rank_and_thread(heat):
    path = Path("new folder", "trace.json")
    how = {"ranks": 2, "threads": 2, "env": TINY_TILES}
    succeeded(launch(heat, "N=24", "steps=5", "--time-depth", 1, "--trace", path, **how))
    lanes = collections.defaultdict(list)
    for event in json.loads(path.read_text())["traceEvents"]:
        if event["ph"] == "X":
            lanes[event["pid"], event["tid"]].append(event)
    assert sorted(lanes) == [(0, 0), (0, 1), (1, 0), (1, 1)]
    assert {"kernel", "exchange", "combine", "write"} <= {event["cat"] for event in lanes[1, 0]}
    assert sum(event["args"]["line"] == 23 for event in lanes[1, 1]) >= 5
    for events in lanes.values():
        spans = [(round(1e3 * e["ts"]), round(1e3 * (e["ts"] + e["dur"]))) for e in events]
        assert not any(a < c < b < d for (a, b), (c, d) in itertools.permutations(spans, 2))


def test_a_trace_that_cannot_be_written_costs_no_results(heat):
    Path("file").touch()
    done = launch(heat, "N=8", "--trace", "file/trace.json", "--out", "out", ranks=3)
    assert done.returncode == 1
    assert done.stderr.count("cannot write the trace 'file/trace.json': Not a directory") == 1
    assert Path("out/result.h5").exists()


def test_a_trial_writes_nothing(heat):
    words = ["N=40", "--trial", 5, "--report", "report.json", "--out", "out"]
    succeeded(launch(heat, *words, ranks=2, env=TINY_TILES))
    report = json.loads(Path("report.json").read_text())
    assert report["steps"] == 5
    assert max(region.get("bytes", 0) for region in report["regions"]) == 16 * 5 * 38**3
    assert not Path("out").exists()


def test_only_kernels_in_the_time_loop_flush_what_underflows():
    text = """
grid g { x = periodic(0, 1, 40) }
field start_up[x] = 1e-300 * (1e-10 + x*1e-10)
field front[x] = 1e-300 * (1 + x)
field scalar = 1e-300
run(dt: 1, steps: 1) { front *= 1e-10; scalar *= 1e-10 }
output result { start_up, front, scalar }
"""
    program = compile_spec(write_spec(Path(), text), Path("program").absolute())
    succeeded(launch(program, "--out", "out", threads=2, env=TINY_TILES))
    assert np.all(records("out/result.h5", "start_up") > 0)
    assert records("out/result.h5", "scalar") > 0
    assert np.all(records("out/result.h5", "front") == 0)
