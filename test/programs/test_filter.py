"""The NEMORB filter: its results however data moves, and what it sends and stores."""

import pytest

from harness import (
    EXAMPLES,
    EXCHANGES,
    SHORT_MESSAGES,
    SMALL_NODES,
    check_physics,
    compile_spec,
    launch,
    plan,
    plan_errors,
    records,
    reported,
)

SPEC = EXAMPLES / "nemorb_filter.fus"
ONE_PLANE = ("Ns=1", "Nchi=512", "Nphi=256")


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return compile_spec(SPEC, tmp_path_factory.mktemp("filter") / "program")


@pytest.mark.parametrize(
    ("ranks", "split"),
    [(2, ""), (7, ""), (2, "phi:2"), (3, "phi:3"), (4, "phi:2,s:2"), (7, "phi:7")],
)
def test_any_split_gives_the_physics(program, ranks, split):
    options = ("--split", f"planes={split}") if split else ()
    report = reported(program, *options, out="out", ranks=ranks)
    check_physics(SPEC.stem, "out")
    forecast = plan(program, *options, ranks=ranks)
    assert (forecast["estimates"], plan_errors(forecast, report)) == ([], [])


@pytest.mark.parametrize(
    ("ranks", "env"),
    [(3, {}), (4, SMALL_NODES), (3, SMALL_NODES | SHORT_MESSAGES)],
    ids=["one node", "small nodes", "short messages"],
)
def test_every_exchange_gives_the_same_bits(program, ranks, env):
    words = ("Ns=3", "Nchi=36", "Nphi=22", "steps=3", "--split", f"planes=phi:{ranks}")
    forecast = plan(program, *words, ranks=ranks, env=env)
    reported(program, *words[:4], out="alone")
    bits = set()
    for exchange in EXCHANGES:
        report = reported(
            program, *words, "--exchange", exchange, out=exchange, ranks=ranks, env=env
        )
        assert report["bytes_sent"] > 0
        assert plan_errors(forecast, report) == [], exchange
        section = records(f"{exchange}/result.h5", "section")
        assert section == pytest.approx(records("alone/result.h5", "section"), abs=1e-13)
        bits.add(section.tobytes() + records(f"{exchange}/result.h5", "rms").tobytes())
    assert len(bits) == 1


def test_surfaces_are_split_while_there_are_enough(program):
    forecast = plan(program, "Ns=64", ranks=2)
    assert (forecast["splits"]["planes"], forecast["bytes_sent"]) == ({"phi": 1, "s": 2}, 0)


def test_one_plane_sends_only_the_modes_that_survive(program):
    report = reported(program, *ONE_PLANE, out="out", ranks=4)
    assert report["splits"]["planes"] == {"phi": 4, "s": 1}
    # A transpose leaves a quarter of the data where it is.
    two_transposes = 2 * 8 * 512 * 256 * 3 / 4
    assert 0 < report["bytes_sent"] / report["steps"] < 0.45 * two_transposes
    forecast = plan(program, *ONE_PLANE, ranks=4)
    assert (forecast["estimates"], plan_errors(forecast, report)) == ([], [])
    assert forecast["bytes_per_step"] == report["bytes_sent"] / report["steps"]


def test_little_is_stored_beside_rho(program):
    sizes, rho = ("Ns=64", "Nchi=512", "Nphi=256", "steps=1"), 8 * 64 * 512 * 256
    peak = reported(program, *sizes, out="out")["memory_peak_bytes"]
    assert rho < peak < 1.5 * rho
    assert plan(program, *sizes, ranks=1)["memory_bytes"] == pytest.approx(peak, rel=0.1)


def test_a_plan_for_iter(program):
    forecast = plan(program, "Ns=512", "Nchi=2048", "Nphi=1024", ranks=65536)
    rho = 8 * 512 * 2048 * 1024
    assert forecast["splits"]["planes"] == {"phi": 128, "s": 512}
    assert forecast["balance"] == 1
    assert rho / 65536 < forecast["memory_bytes"] < rho / 1024
    assert 0 < forecast["bytes_per_step"] < 2 * rho


def test_an_unknown_exchange_is_refused(program):
    done = launch(program, "--exchange", "pairwize", ranks=2)
    assert done.returncode == 2
    assert done.stderr.count("'pairwize'") == 1
    assert "pairwise" in done.stderr
