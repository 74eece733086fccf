"""Choosing a method at run time, what the report says of a solve, and how a solve fails."""

from pathlib import Path

import pytest

from harness import (
    EXAMPLES,
    compile_spec,
    differences,
    interpret,
    launch,
    plan,
    reported,
    succeeded,
    write_spec,
)

HOLLOW = EXAMPLES / "poisson_hollow.fus"
SMALL = ("N=24", "steps=2")
HARDEST = (*SMALL, "points=9", "varying=true")

SPEC = """\
param rtol = 1e-10
param most = 100
param source = 1.0
param slope = 1.0
param twin = 0.5
param wave = 0.0; param N = 41
grid g { x = nodes(0, 1, N); y = nodes(0, 1, N - 4) }
field u[g]; field a[x]; field b[x]; field w[g]; field k[x] = 1
boundary u[g] = dirichlet(0); boundary w[g] = dirichlet(0)
let local(value) = if index(x) == 39 and index(y) == 35 then value else 1
run(dt: 1, steps: 4) {
  solve u: deriv2(u, x) + deriv2(u, y)/local(slope) == t + sqrt(local(source))
    using multigrid(rtol: rtol, max_iterations: most)
  if step == 2 { k += x }
  solve { a: k*a + b == 1; b: k*a + (if index(x) == 40 then twin else 2)*b == x }
  solve w: (1 + x)*deriv2(w, x) + deriv2(w, y) + wave*w == 1 + x*y
}
output result { u, a, b, w }
"""
# The arguments, the exit status, and what the message must name.
FAILURES = {
    "too few iterations": (["most=1"], 1, ["spec.fus:12:", "'u'", "multigrid", "residual"]),
    "rtol below rounding": (["rtol=1e-20"], 1, ["spec.fus:12:", "1e-20", "residual"]),
    "negative rtol": (["rtol=-1"], 1, ["spec.fus:13:", "rtol", "positive"]),
    "right side of NaN": (["source=-1"], 1, ["spec.fus:12:", "finite", "residual nan"]),
    "infinite coefficient": (["slope=0"], 1, ["spec.fus:12:", "finite", "residual nan"]),
    "NaN for direct": (["source=-1", "--solver", "u=direct"], 1, ["spec.fus:12:", "NaN"]),
    "singular": (["twin=1"], 1, ["spec.fus:15:", "'a'", "singular", "residual"]),
    "misfit": (["--solver", "u=spectral"], 2, ["spec.fus:12:", "'u[", "use 'multigrid'"]),
    "not a first unknown": (["--solver", "b=direct"], 2, ["'b'", "u, a, w"]),
    "unknown method": (["--solver", "u=drect"], 2, ["did you mean 'direct'?"]),
}


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    folder = tmp_path_factory.mktemp("solvers")
    return compile_spec(write_spec(folder, SPEC), folder / "program")


@pytest.fixture(scope="module")
def hollow(tmp_path_factory):
    """The program, beside the interpreter's results for its hardest case."""
    folder = tmp_path_factory.mktemp("hollow")
    interpret(HOLLOW, folder / "expected", HARDEST)
    return compile_spec(HOLLOW, folder / "program")


def solves(report):
    return {row["name"]: row for row in report["solves"]}


@pytest.mark.parametrize("ranks", [1, 3])
@pytest.mark.parametrize("case", FAILURES)
def test_a_failure_stops_every_rank_with_its_reason(program, case, ranks):
    arguments, status, parts = FAILURES[case]
    done = launch(program, *arguments, ranks=ranks)
    assert done.returncode == status
    [message] = [line for line in done.stderr.splitlines() if "error:" in line]
    assert [part for part in parts if part not in message] == [], message
    assert status == 1 or not Path("spec.out").exists()


def test_the_report_accounts_for_each_solve(program):
    report = reported(program, out="out", ranks=3)
    u, a, w = (solves(report)[name] for name in "uaw")
    assert (u["line"], u["method"], u["calls"], u["setups"]) == (12, "multigrid", 4, 1)
    assert 0 < u["residual"] <= 1e-10
    assert 1 < u["iterations"] < u["total_iterations"]
    assert min(u["setup_seconds"], u["solve_seconds"]) > 0
    assert (a["method"], a["iterations"], a["setups"]) == ("banded", 0, 2)
    assert (w["method"], w["abandoned"]) == ("multigrid", {})
    regions = {row["name"]: row["calls"] for row in report["regions"] if row["kind"] == "solve"}
    assert regions == {"u": 4, "a": 4, "w": 4}
    assert "solve u (line 12) by multigrid: 1 set-up in" in succeeded(launch(program)).stderr


def test_an_automatic_choice_falls_back(program):
    """With so many waves in the box the operator is far from definite."""
    settings = ["N=201", "wave=5e4"]
    interpret(program.parent / "spec.fus", "expected", settings)
    w = solves(reported(program, *settings, out="out", ranks=3))["w"]
    assert (w["method"], list(w["abandoned"])) == ("direct", ["multigrid"])
    assert differences(Path("expected"), Path("out")) == []


def test_options_reach_the_methods(program):
    options = ["--solver", "u=multigrid(rtol: 1e-3)", "--solver", 'w=petsc("-pc_type jacobi")']
    rows = solves(reported(program, *options, out="spec"))
    assert 1e-8 < rows["u"]["residual"] <= 1e-3
    assert rows["w"]["iterations"] > 20
    done = launch(program, *options, "--", "-w_pc_type", "lu", "-u_pc_type", "none")
    assert "at most 1 iteration," in succeeded(done).stderr.partition("solve w ")[2]
    assert "warning: no solve uses PETSc" not in done.stderr


@pytest.mark.parametrize(
    ("method", "ranks"),
    [
        *(("multigrid", ranks) for ranks in (1, 3, 4)),
        *((f'multigrid(krylov: "{krylov}")', 3) for krylov in ("cg", "gmres", "none")),
        *((method, 4) for method in ("direct", "lowrank(eps: 1e-4)", "bddc", "fetidp", "petsc")),
        ('petsc("-ksp_type cg -pc_type hypre")', 3),
    ],
)
def test_every_method_that_fits_gives_the_interpreters_answer(hollow, method, ranks):
    report = reported(hollow, *HARDEST, "--solver", f"phi={method}", out="out", ranks=ranks)
    assert {row["method"] for row in report["solves"]} == {method.partition("(")[0]}
    # The error in the history is a hundredth of the solution that the tolerance is for.
    assert differences(hollow.parent / "expected", Path("out"), atol=1e-9) == []


@pytest.mark.parametrize(("varying", "setups"), [("false", 1), ("true", 3)])
def test_set_up_is_redone_only_when_a_coefficient_may_have_changed(hollow, varying, setups):
    report = reported(hollow, *SMALL, f"varying={varying}", "--solver", "phi=direct", out="out")
    [row] = report["solves"]
    assert (row["calls"], row["setups"]) == (3, setups)
    assert row["factor_entries"] > 24**2


def test_a_plan_counts_the_solvers_memory(hollow):
    """The solver takes more than the arrays do, and the one in the other branch takes nothing."""
    size = ("N=512", "steps=0")
    forecast, report = plan(hollow, *size, ranks=2), reported(hollow, *size, out="out", ranks=2)
    assert forecast["memory_bytes"] == pytest.approx(report["memory_forecast_bytes"], rel=0.2)
    assert "solve at line" in plan(hollow, "N=65536", ranks=4096)["estimates"][0]
