"""The compiler agrees with the reference interpreter on what a spec means, or why it is wrong."""

import re

import pytest

from harness import (
    EXAMPLES,
    TESTS,
    TINY_TILES,
    compile_spec,
    differences,
    fusionc,
    interpret,
    launch,
    succeeded,
)

CASES = TESTS / "conformance"
NOT_LOWERED = [
    spec for k in ("transform", "interp", "solve", "linked") for spec in CASES.glob(f"{k}/*")
]

PLAIN = [(1, 1, {}), (3, 1, {}), (4, 1, {})]
THREADED = [(1, 2, TINY_TILES), (3, 2, TINY_TILES)]
# For each build, the ranks, threads and environment of its runs.
BUILDS = {"optimised": PLAIN + THREADED, "-O0": PLAIN, "--debug": [(1, 1, {}), (4, 2, TINY_TILES)]}


def each(specs):
    return pytest.mark.parametrize("spec", sorted(specs), ids=lambda spec: spec.stem)


@pytest.mark.parametrize("build", BUILDS)
@each(CASES.glob("stencil/*.fus"))
def test_matches_the_interpreter(spec, build, tmp_path):
    interpret(spec, tmp_path / "expected")
    program = compile_spec(spec, tmp_path / "program", *[build] * build.startswith("-"))
    for ranks, threads, env in BUILDS[build]:
        out = tmp_path / f"{ranks}-ranks-{threads}-threads"
        succeeded(launch(program, "--out", out, ranks=ranks, threads=threads, env=env))
        assert differences(tmp_path / "expected", out) == [], out.name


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


@each([*EXAMPLES.glob("*.fus"), *TESTS.glob("specs/*.fus"), *NOT_LOWERED])
def test_check_accepts(spec):
    assert "error" not in succeeded(fusionc("check", spec)).stderr


@each(NOT_LOWERED)
def test_compile_says_what_it_does_not_support(spec):
    done = fusionc("compile", spec)
    assert done.returncode == 1
    assert re.match(rf"{re.escape(str(spec))}:\d+:\d+: error: .*not supported yet", done.stderr)
