"""`fusionc plan` and `--dry-run`. The other suites compare plans with the runs that they make."""

import json
from pathlib import Path

import pytest

from harness import (
    compile_spec,
    contents,
    fusionc,
    launch,
    plan,
    plan_errors,
    reported,
    succeeded,
    write_spec,
)

SPEC = """\
param N = 24
param steps = 7
check N > 2, "too few points"
grid g { x = periodic(0, 1, N); y = cells(0, 1, N) }
decompose tiles[x, y]
field u[g] = noise(1, g)
boundary u[y] = neumann(0)
run(dt: 1, steps: steps) {
  u = (u[x+1, y+1] + u[x-1, y-1])/4 + u[x: 1]/4 + cumsum(u, y)/N^2 - mean(u, x)/8
  check maxval(abs(u), g) > 0, "it has vanished"
  print "stepped"
}
output history(every: 3) { total = sum(u, g) }
"""
ADAPTIVE = """\
param N = 8
grid g { x = periodic(0, 1, N) }
field u[x] = 1 + noise(1, x)/2
run(dt: 0.5/(N*maxval(u, x)), until: 1) {
  u += dt*N*u*(u[x-1] - u)
  while maxval(u, x) > 0.9 { u *= 0.9 }
}
"""
MASKED_INTS = """\
grid g { x = periodic(0, 1, 8) }
field u[x] = noise(1, x)
field k[x]: int = 1 + index(x) % 3
run(dt: 1, steps: 3) {
  repeat 2 {
    k = 1 + (k[x+1] + step) % 3
    u += FORMULA where u > 0 and step != 1
    u -= mean(u, x)
  }
}
output state { u, k }
"""


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plan")
    return compile_spec(write_spec(folder, SPEC), folder / "program")


@pytest.mark.parametrize(
    ("size", "ranks", "split"), [(3, 8, "x:2,y:4"), (25, 6, "x:3,y:2"), (1100, 4, "x:2,y:2")]
)
def test_traffic_is_exact_whether_or_not_arrays_are_computed(program, size, ranks, split):
    words = (f"N={size}", "--split", split)
    forecast = plan(program, *words, ranks=ranks)
    assert forecast["estimates"] == []
    assert plan_errors(forecast, reported(program, *words, out="out", ranks=ranks)) == []
    assert {"exchange", "slice", "scan", "combine"} == {row["kind"] for row in forecast["senders"]}


def test_memory_is_the_reports(program):
    forecast = plan(program, "N=2000", "steps=1", ranks=3)
    report = reported(program, "N=2000", "steps=1", out="out", ranks=3)
    assert forecast["memory_bytes"] == pytest.approx(report["memory_forecast_bytes"], rel=0.02)
    assert "u" in [array["name"] for array in forecast["arrays"]]
    held = sum(array["bytes"] for array in forecast["arrays"]) + forecast["buffer_bytes"]
    assert held == pytest.approx(forecast["memory_bytes"], rel=0.02)


def test_sizes_beyond_this_machine(program):
    forecast = plan(program, "N=400000", ranks=10000)
    assert 8 * 400000**2 / 10000 < forecast["memory_bytes"] < 5 * 8 * 400000**2 / 10000


def test_nearby_counts_balance_better(program):
    forecast = plan(program, ranks=17)
    assert forecast["balance"] == pytest.approx(24 / (2 * 17))
    assert {other["ranks"]: other["balance"] for other in forecast["nearby"]} == dict.fromkeys(
        (9, 12, 16, 18, 24, 32), 1
    )


def test_a_long_run_is_counted_in_part(program):
    forecast = plan(program, "steps=1e12", ranks=2)
    assert "only the first" in forecast["estimates"][0]
    exact = plan(program, "steps=30000", ranks=2)["bytes_per_step"]
    assert forecast["bytes_per_step"] == pytest.approx(exact, rel=1e-4)


def test_a_course_that_arrays_steer_is_exact_only_while_they_are_small(tmp_path):
    program = compile_spec(write_spec(tmp_path, ADAPTIVE), tmp_path / "program")
    small, large = plan(program, ranks=2), plan(program, "N=1e8", ranks=2)
    assert small["estimates"] == []
    assert plan_errors(small, reported(program, out="out", ranks=2)) == []
    assert "depends on arrays" in large["estimates"][0]
    assert large["bytes_per_step"] > 0
    assert plan(program, "N=1e8", ranks=1)["estimates"] == large["estimates"]


@pytest.mark.parametrize(
    ("formula", "doubts"),
    [("2*minval(k, x) + 7 // sum(k, x) + 5 // (sum(k, x) - 1)", 1), ("7 // (step - 1)", 0)],
    ids=["of totals that are not computed", "of the step"],
)
def test_only_alarms_that_a_run_raises_are_counted(formula, doubts, tmp_path):
    """An overflow or a zero divisor has the ranks ask each other whether a mask hides it."""
    spec = write_spec(tmp_path, MASKED_INTS.replace("FORMULA", formula))
    program = compile_spec(spec, tmp_path / "program")
    forecast = plan(program, ranks=2)
    assert ["raise no fault" in reason for reason in forecast["estimates"]] == [True] * doubts
    assert plan_errors(forecast | {"estimates": []}, reported(program, out="out", ranks=2)) == []


def test_a_dry_run_is_the_plan_of_its_launch_and_touches_nothing(program, tmp_path):
    succeeded(launch(program))
    before = contents(tmp_path)
    text = succeeded(launch(program, "--dry-run", "--overwrite", "--report", "r", ranks=3)).stdout
    assert text == succeeded(launch(program, "--dry-run", "--ranks", 3)).stdout
    assert "split: tiles=x:3\n" in text
    assert "stepped" not in text
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (("--dry-run", "--ranks", "4", "--split", "x:3"), 2, "needs 3 ranks, but this run has 4"),
        (("--dry-run", "--ranks", "0"), 2, "--ranks"),
        (("--ranks", "4"), 2, "--ranks requires --dry-run"),
        (("--dry-run", "M=3"), 2, "'M'"),
        (("--dry-run", "N=2"), 1, "too few points"),
    ],
)
def test_bad_launches_are_refused(program, words, status, message):
    done = launch(program, *words, ranks=2)
    assert (done.returncode, done.stdout, done.stderr.count(message)) == (status, "", 1)


def test_the_command(tmp_path):
    spec = write_spec(tmp_path, SPEC)
    Path("run.toml").write_text("N = 64\nsteps = 2\n")
    words = ("--ranks", "8", "steps=5", "--params", "run.toml", "--prefer", "y", "--json")
    forecast = json.loads(succeeded(fusionc("plan", spec, *words)).stdout)
    assert (forecast["splits"], forecast["steps"]) == ({"tiles": {"x": 1, "y": 8}}, 5)
    assert "on 8 ranks" in succeeded(fusionc("plan", spec, "--ranks", "8")).stdout
    assert not Path("spec.out").exists()
    done = fusionc("plan", spec)
    assert (done.returncode, "--ranks" in done.stderr) == (2, True)
