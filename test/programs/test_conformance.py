"""The compiler agrees with the reference interpreter on what a spec means, or why it is wrong."""

import re

import pytest

from harness import (
    ROOT,
    SHORT_MESSAGES,
    SMALL_NODES,
    TESTS,
    TINY_TILES,
    compile_spec,
    differences,
    fusionc,
    interpret,
    plan,
    plan_errors,
    reported,
)

CASES = TESTS / "conformance"

PLAIN = [(1, 1, {}), (3, 1, {}), (4, 1, {})]
THREADED = [(1, 2, TINY_TILES), (3, 2, TINY_TILES)]
# For each build, the ranks, threads and environment of its runs.
BUILDS = {"optimised": PLAIN + THREADED, "-O0": PLAIN, "--debug": [(1, 1, {}), (4, 2, TINY_TILES)]}
SMALL_MACHINE = TINY_TILES | SMALL_NODES | SHORT_MESSAGES
TRANSFORM_BUILDS = {
    "optimised": [*PLAIN, (2, 1, {}), (7, 1, {}), (1, 2, TINY_TILES), (4, 2, SMALL_MACHINE)],
    "-O0": [(3, 1, {})],
    "--debug": [(4, 2, TINY_TILES)],
}
SOLVE_BUILDS = {"optimised": [*PLAIN, (2, 2, SMALL_MACHINE)], "--debug": [(4, 2, TINY_TILES)]}
INTERP_BUILDS = SOLVE_BUILDS | {"-O0": [(3, 1, {})]}


def each(specs):
    return pytest.mark.parametrize("spec", sorted(specs), ids=lambda spec: spec.stem)


def check_runs(spec, build, runs, folder):
    """Each run gives the interpreter's results, and sends what its plan says."""
    interpret(spec, folder / "expected")
    program = compile_spec(spec, folder / "program", *[build] * build.startswith("-"))
    for ranks, threads, env in runs:
        out, how = folder / f"{ranks}-ranks-{threads}-threads", {"ranks": ranks, "env": env}
        report = reported(program, out=out, threads=threads, **how)
        assert differences(folder / "expected", out) == [], out.name
        if ranks > 1:
            assert plan_errors(plan(program, **how), report) == [], out.name


@pytest.mark.parametrize("build", BUILDS)
@each(CASES.glob("stencil/*.fus"))
def test_matches_the_interpreter(spec, build, tmp_path):
    check_runs(spec, build, BUILDS[build], tmp_path)


@pytest.mark.parametrize("build", TRANSFORM_BUILDS)
@each(CASES.glob("transform/*.fus"))
def test_transforms_match_the_interpreter(spec, build, tmp_path):
    check_runs(spec, build, TRANSFORM_BUILDS[build], tmp_path)


@pytest.mark.parametrize("build", SOLVE_BUILDS)
@each([*CASES.glob("solve/*.fus"), *CASES.glob("linked/*.fus")])
def test_solves_match_the_interpreter(spec, build, tmp_path):
    check_runs(spec, build, SOLVE_BUILDS[build], tmp_path)


@pytest.mark.parametrize("build", INTERP_BUILDS)
@each(CASES.glob("interp/*.fus"))
def test_interpolants_match_the_interpreter(spec, build, tmp_path):
    check_runs(spec, build, INTERP_BUILDS[build], tmp_path)


@each(ROOT.glob("bench/*.fus"))
def test_benchmarks_match_the_interpreter(spec, tmp_path):
    check_runs(spec, "optimised", [(3, 2, TINY_TILES)], tmp_path)


@each(CASES.glob("rejected/*.fus"))
def test_is_refused_at_the_marked_line(spec, tmp_path):
    lines = spec.read_text().splitlines()
    [marked] = [number for number, line in enumerate(lines, 1) if line.endswith("# error")]
    for command in ("check", "compile"):
        done = fusionc(command, spec)
        assert done.returncode == 1
        places = re.findall(r"^(.*):(\d+):\d+: error: .* \[[a-z-]+\]$", done.stderr, re.MULTILINE)
        assert places[:1] == [(str(spec), str(marked))], done.stderr
    assert not (tmp_path / spec.stem).exists()
