"""Semi-Lagrangian advection: bad feet and axes, and what GYSELA stores and sends."""

import math
import re
from pathlib import Path

import numpy as np
import pytest

from harness import (
    EXAMPLES,
    EXCHANGES,
    SHORT_MESSAGES,
    SMALL_NODES,
    TINY_TILES,
    bit_differences,
    compile_spec,
    differences,
    launch,
    plan,
    plan_errors,
    records,
    reported,
    succeeded,
    write_spec,
)

BAD_FEET = """\
param degree = 3
param Ny = 9
grid g { s = range(12), x = periodic(0, 1, 10), y = nodes(0, 1, Ny) }
field u[g] = 1 + noise(1, g)/4
field zero[s]
let wild = if s == 1 then zero/zero else if s == 2 then 1/zero else if s == 3 then -1/zero \
else if s == 4 then 1e300 else if s == 5 then -1e19 else 0.03*s
output result {
  round_lines = interp(u, x: x + wild, using: spline(degree))
  walled_lines = interp(u, y: y + wild, using: spline(degree))
  round_points = interp(u, x: x + wild*(1 + x), using: lagrange(degree))
  walled_points = interp(u, y: y + wild*(1 + y), using: spline(degree))
  both = interp(u, x: x + wild*(1 + y), y: y + wild*(1 + x), using: spline(degree))
}
"""
MEDIUM = ("Nr=65", "Ntheta=32", "Nvarphi=32", "Nv=32", "Nmu=8", "t_end=16")
SMALL = ("Nr=13", "Ntheta=7", "Nvarphi=6", "Nv=10", "Nmu=2", "t_end=32")


@pytest.fixture(scope="module")
def bad_feet(tmp_path_factory):
    folder = tmp_path_factory.mktemp("feet")
    return compile_spec(write_spec(folder, BAD_FEET), folder / "program")


@pytest.fixture(scope="module")
def gysela(tmp_path_factory):
    return compile_spec(EXAMPLES / "gysela5d.fus", tmp_path_factory.mktemp("gysela") / "program")


@pytest.mark.parametrize("degree", [1, 3, 5])
def test_a_wild_foot_spoils_only_its_own_point(bad_feet, degree):
    succeeded(launch(bad_feet, f"degree={degree}", "--out", "out", ranks=2))
    for item in ("round_lines", "walled_lines", "round_points", "walled_points", "both"):
        [values] = records("out/result.h5", item)
        assert np.isnan(values[1]).all(), item
        tame = np.delete(values, [1] if "walled" in item else [1, 2, 3], axis=0)
        assert (abs(tame - 1) < 1).all(), item
        if "walled" not in item:
            assert np.isnan(values[2:4]).all(), item


def test_an_infinite_foot_stops_at_the_wall(bad_feet):
    succeeded(launch(bad_feet, "--out", "out"))
    [lines], [points] = (records("out/result.h5", f"walled_{how}") for how in ("lines", "points"))
    assert lines[2:6] == pytest.approx(points[2:6], abs=1e-13)
    assert np.ptp(lines[2:6], axis=2).max() == 0


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("Ny=3", "'y' has too few points for an interpolant of this degree"),
        ("Ny=5 degree=5", "'y' has too few points for an interpolant of this degree"),
        ("degree=2", "the degree of 'spline' must be 1, 3 or 5"),
        ("degree=7", "the degree of 'spline' must be 1, 3 or 5"),
    ],
)
def test_an_unsuitable_degree_is_named(bad_feet, words, message):
    done = launch(bad_feet, *words.split(), ranks=3)
    assert (done.returncode, done.stderr.count(message)) == (1, 1), done.stderr
    assert "spec.fus:" in done.stderr


@pytest.mark.parametrize(("ranks", "most"), [(1, 2.6), (4, 3)])
def test_gysela_keeps_two_copies_of_f(gysela, ranks, most):
    peak = reported(gysela, *MEDIUM, out="out", ranks=ranks)["memory_peak_bytes"]
    assert plan(gysela, *MEDIUM, ranks=ranks)["memory_bytes"] == pytest.approx(peak, rel=0.05)
    large = plan(gysela, "Nr=129", "Ntheta=64", "Nvarphi=32", "Nv=32", "Nmu=8", ranks=ranks)
    share = 8 * 129 * 64 * 32 * 32 * 8 / ranks
    assert 2 * share < large["memory_bytes"] < most * share
    assert sum(array["bytes"] > share / 2 for array in large["arrays"]) == 2


def test_a_step_transposes_f_at_most_five_times(gysela):
    words = ("Nr=32", "Ntheta=16", "Nvarphi=16", "Nv=32", "Nmu=1", "t_end=64")
    report = reported(gysela, *words, out="out", ranks=4)
    forecast = plan(gysela, *words, ranks=4)
    assert plan_errors(forecast, report) == []
    one_transpose = 8 * 32 * 16 * 16 * 32 * 3 / 4
    moves = [sender for sender in forecast["senders"] if sender["kind"] == "transpose"]
    large = [move["bytes_per_step"] for move in moves if move["bytes_per_step"] > one_transpose / 2]
    assert 2 * one_transpose <= sum(large) <= 5 * one_transpose


def test_overlapped_transposes_give_the_same_bits_with_every_exchange(gysela):
    reported(gysela, *SMALL, out="alone")
    env = TINY_TILES | SMALL_NODES | SHORT_MESSAGES
    for exchange in EXCHANGES:
        reported(gysela, *SMALL, "--exchange", exchange, out=exchange, ranks=3, env=env)
        assert bit_differences(Path("auto"), Path(exchange)) == []
    assert differences(Path("alone"), Path("auto"), atol=1e-10) == []


def test_a_solve_by_lines_takes_another_method(gysela):
    reported(gysela, *SMALL, out="banded")
    report = reported(gysela, *SMALL, "--solver", "f=direct", out="direct", ranks=2)
    assert {solve["method"] for solve in report["solves"] if solve["name"] == "f"} == {"direct"}
    assert differences(Path("banded"), Path("direct"), atol=1e-10) == []


def test_a_plan_for_the_largest_grid(gysela):
    sizes = ("Nr=1024", "Ntheta=4096", "Nvarphi=1024", "Nv=128", "Nmu=2")
    forecast = plan(gysela, *sizes, ranks=65536)
    f = 8 * 1024 * 4096 * 1024 * 128 * 2
    assert [math.prod(split.values()) for split in forecast["splits"].values()] == [65536] * 2
    assert forecast["arrays"][0]["name"] == "f"
    assert f / 65536 < forecast["arrays"][0]["bytes"] < 2 * f / 65536
    moved = sum(sender["bytes_per_step"] for sender in forecast["senders"] if sender["name"] == "f")
    assert moved == pytest.approx(5 * f, rel=0.01)


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_run_that_cannot_fit_names_the_ranks_that_would(gysela, ranks):
    sizes = ("Nr=1024", "Ntheta=1024", "Nvarphi=256", "Nv=128", "Nmu=16")
    done = launch(gysela, *sizes, "--out", "out", ranks=ranks)
    [(has, unit, enough)] = re.findall(
        r"which has ([\d.]+) (.)B; they would fit on (\d+) ranks", done.stderr
    )
    assert done.returncode == 1
    assert not list(Path().glob("out/*.h5"))
    node = float(has) * 1000 ** " kMGT".index(unit)
    assert plan(gysela, *sizes, ranks=int(enough))["memory_bytes"] * ranks < node
    assert plan(gysela, *sizes, ranks=int(enough) // 2)["memory_bytes"] * ranks > node
