"""A run that is stopped and restarted is the run that was never stopped."""

import json
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest

from harness import (
    SMALL_NODES,
    TESTS,
    compile_spec,
    contents,
    differences,
    interpret,
    launch,
    records,
    succeeded,
    write_spec,
)
from restarts import SPEC, checkpoints, differing

CLOCK_SPEC = """\
param tolerance = 0.0
field rate = 1
field budget = 2
run(dt: 0.1/rate, until: t + budget) {
  rate *= 1.05
  budget *= 0.5
  if budget < tolerance { stop }
}
output history(every: 4) { rate }
"""

# After step 2, the first filter's support shrinks. The second's has grown by then.
CHANGING_FILTERS_SPEC = """\
param steps = 6
import "sizes.fus"
grid g { y = periodic(0, 1, 6); x = periodic(0, 1, N); z = periodic(0, 1, 20) }
decompose d[y, x]
filter fading(m: x, n: z) = abs(n) <= 1 + 7*(step < 2) and abs(m) <= 3 + index(y)
filter flaring(m: x, n: z) = abs(m) <= 1 + 9*(step == 1) and abs(n) <= 4
field u[g] = noise(1, g)
run(dt: 1, steps: steps) { u = u/2 + fading(u^2)/4 + flaring(u)/4 }
output result { u }
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The program, a whole run, and the first half of one."""
    folder = tmp_path_factory.mktemp("checkpoints")
    program = compile_spec(write_spec(folder, SPEC), folder / "program")
    succeeded(launch(program, "--out", folder / "whole"))
    succeeded(launch(program, "steps=20", "--checkpoint-every", 8, "--out", folder / "half"))
    return folder


@pytest.fixture
def restart(built):
    """Goes on with a copy of the half run, in `out`."""
    shutil.copytree(built / "half", "out", symlinks=True)
    return lambda *words, **how: launch(built / "program", "--restart", "--out=out", *words, **how)


def test_the_spec_matches_the_interpreter(built):
    interpret(built / "spec.fus", "expected")
    for folder in (Path("expected"), built / "whole"):
        assert records(folder / "small.h5", "u").dtype == np.float32
    assert differences("expected", built / "whole") == []


def test_a_restart_gives_the_same_bits_and_records(built, restart):
    assert records("out/movie.h5", "step").tolist() == [0, 7, 14, 20]
    done = succeeded(restart("--report", "report.json"))
    assert done.stdout == ""
    assert "step-000000020" in done.stderr and "'steps' has changed from 20 to 40" in done.stderr
    assert differing(built / "whole", "out") == []
    assert json.loads(Path("report.json").read_text())["steps"] == 20
    assert [path.name for path in checkpoints("out")] == ["step-000000020", "step-000000040"]
    before = contents(Path("out/checkpoints"))
    succeeded(restart())
    assert differing(built / "whole", "out") == []
    assert contents(Path("out/checkpoints")) == before
    assert {path.suffix for path in Path("out").iterdir()} == {"", ".h5"}


def test_each_job_may_have_other_ranks_splits_and_threads(built, restart):
    succeeded(restart("steps=23", "--split", "y:3", ranks=3, env=SMALL_NODES))
    succeeded(restart("steps=28", "--split", "x:2,y:2", "--stage", "stage", ranks=4, threads=2))
    succeeded(
        restart("steps=35", "--checkpoint-every=1", "--stage=stage", ranks=5, env=SMALL_NODES)
    )
    names = sorted(path.name for path in checkpoints("out")[-1].iterdir())
    assert names == ["index.h5", "node-0.h5", "node-1.h5", "node-2.h5"]
    with h5py.File("out/checkpoints/latest/index.h5") as index:
        assert (index.attrs["fusion.checkpoint_version"], index.attrs["steps"]) == (1, 35)
        assert (index.attrs["fusion.spec"], index["step"][()]) == (SPEC, 35)
        for name in ("u", "B", "z", "visits", "medium"):
            assert np.array_equal(index[name][()], records("out/last.h5", name)[0])
        assert index["total"][()] == records("out/history.h5", "total")[-1]
        assert [dim.keys() for dim in index["B"].dims] == [["y"], ["x_half"]]
        others = {"total", "time", "step", "x", "x_half", "y"}
        assert set(index) == {"u", "B", "z", "visits", "medium"} | others
    succeeded(restart(ranks=2))
    assert differing(built / "whole", "out") == []
    assert list(Path("stage").iterdir()) == []


def test_changed_params_are_logged_and_leave_earlier_records_alone(built, restart):
    succeeded(restart("steps=30", "nu=0.2", "dt=0.02"))
    succeeded(restart("steps=33", "nu=0.2", "dt=0.02"))
    first_half = records(built / "half/history.h5", "damping")
    with h5py.File("out/history.h5") as file:
        assert np.array_equal(file["damping"][:21], first_half)
        assert np.array_equal(file["damping"][21:], 0.2 * file["total"][21:])
        np.testing.assert_allclose(file["time"][20:], 0.2 + 0.02 * np.arange(14), rtol=1e-15)
        assert file.attrs["nu"] == 0.2
        assert "step 20: param 'nu' has changed from 0.1 to 0.2\n" in file.attrs["fusion.changes"]


def test_a_record_that_was_due_stays_when_the_schedule_changes(restart):
    succeeded(restart("steps=21"))
    succeeded(restart("steps=25", "every=4"))
    assert records("out/movie.h5", "step").tolist() == [0, 7, 14, 21, 24, 25]


def test_an_output_may_be_left_out_of_a_job(built, restart):
    without = write_spec(Path(), SPEC.replace("output movie", "# output movie"))
    other = compile_spec(without, "./other", "-O0")
    succeeded(launch(other, "--restart", "--out=out", "steps=30"))
    succeeded(restart())
    assert records("out/movie.h5", "step").tolist() == [0, 7, 14, 20, 35, 40]


def test_a_check_of_constant_fields_guards_a_restart(restart):
    refused(restart("nu=0.3"), "unstable")


def test_a_spec_with_no_run_starts_afresh_if_a_param_has_changed():
    text = "param k = 1\nfield u\nstart { u = k; print k }\noutput result { u }\n"
    program = compile_spec(write_spec(Path(), text), "./program")
    for k, printed in (1, "1\n"), (1, ""), (2, "2\n"), (2, ""):
        assert succeeded(launch(program, "--restart", f"k={k}")).stdout == printed
        assert records("spec.out/result.h5", "u").tolist() == [k]


def test_a_run_ends_where_it_would_have_whatever_its_clock_reads(tmp_path):
    program = compile_spec(write_spec(tmp_path, CLOCK_SPEC), tmp_path / "program")
    for out, setting in ("timed", "tolerance=0"), ("stopped", "tolerance=1e-3"):
        succeeded(launch(program, setting, "--out", f"{out}-whole"))
        succeeded(launch(program, setting, "--out", out, "--checkpoint-every", 10))
        succeeded(launch(program, setting, "--out", out, "--restart"))
        assert differing(f"{out}-whole", out) == []
        shutil.rmtree(checkpoints(out)[-1])
        succeeded(launch(program, setting, "--out", out, "--restart"))
        assert differing(f"{out}-whole", out) == []


def test_changing_filters_go_on_with_the_same_bits_and_an_edited_import_is_logged():
    spec = write_spec(Path(), CHANGING_FILTERS_SPEC)
    write_spec(Path(), "param N = 96\n", "sizes.fus")
    program = compile_spec(spec, "./program")
    for split, ranks in ("y:1", 1), ("y:2,x:2", 4):
        for out, *words in (
            ("whole", "--overwrite"),
            ("parts", "--overwrite", "steps=3", "--checkpoint-every=9"),
            ("parts", "--restart", "steps=4"),
            ("parts", "--restart"),
        ):
            done = succeeded(launch(program, *words, "--split", split, "--out", out, ranks=ranks))
            assert "the text of the spec has changed" not in done.stderr
        assert differing("whole", "parts") == []

    write_spec(Path(), "param N = 2*48\n", "sizes.fus")
    done = succeeded(launch(compile_spec(spec, "./edited", "-O0"), "--restart", "--out=parts"))
    assert "the text of the spec has changed" in done.stderr


def flip(path, offset):
    data = bytearray(path.read_bytes())
    data[offset] ^= 0x10
    path.write_bytes(data)


DAMAGE = {
    "flipped head": lambda path: flip(path, 30),
    "flipped middle": lambda path: flip(path, path.stat().st_size // 2),
    "flipped end": lambda path: flip(path, -1),
    "cut": lambda path: path.write_bytes(path.read_bytes()[:-1]),
    "emptied": lambda path: path.write_bytes(b""),
    "gone": Path.unlink,
}


@pytest.mark.parametrize("name", ["index.h5", "node-0.h5"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_checkpoint_is_named_and_the_previous_is_used(built, restart, name, damage):
    DAMAGE[damage](checkpoints("out")[-1] / name)
    done = succeeded(restart(ranks=3 if damage == "flipped end" else 1))
    assert done.stderr.count(f"step-000000020' is damaged: {name}") == 1
    assert "restarting from 'out/checkpoints/step-000000016'" in done.stderr
    assert differing(built / "whole", "out") == []


def refused(done, *words):
    assert done.returncode == 1
    assert [word for word in words if done.stderr.count(word) != 1] == [], done.stderr


def test_what_cannot_go_on_says_why_and_changes_nothing(built, restart):
    before = contents(Path("out"))
    done = restart("Nx=14", "Ny=11", ranks=3)
    refused(done, "axis 'x' has 12 points in the checkpoint, but 14 now", "'y' has 10 points")
    refused(
        restart("width=2"), "'x' has points from 0.0 to 1.0 in the checkpoint, but from 0.0 to 2"
    )
    refused(launch(built / "program", "--out", "out"), "--restart", "--overwrite")

    changed = SPEC.replace("field total\n", "field total: int\nfield extra[y]\n")
    changed = changed.replace("B[y, x+1/2]", "B[x+1/2, y]").replace("dt*maxval(u, g)", "1")
    other = compile_spec(write_spec(Path(), changed.replace("visits", "calls")), "./other", "-O0")
    refused(
        launch(other, "--restart", "--out", "out"),
        "'total' is real with no axes in the checkpoint, but int with no axes now",
        "'B' is real [y, x+1/2] in the checkpoint, but real [x+1/2, y] now",
        "'extra' is not in the checkpoint",
        "'visits' is in the checkpoint, but not in the spec",
    )
    assert contents(Path("out")) == before

    for folder in checkpoints("out"):
        flip(folder / "node-0.h5", -1)
    before = contents(Path("out"))
    refused(restart(), "no checkpoint in 'out/checkpoints' is whole")
    assert contents(Path("out")) == before


def test_an_output_that_does_not_fit_must_be_moved_away(built, restart):
    shutil.copy("out/small.h5", "out/movie.h5")
    before = contents(Path("out"))
    refused(
        restart(), "cannot go on with 'out/movie.h5': its item 'u' has shape (6, 5), not (12, 10)"
    )
    assert contents(Path("out")) == before
    Path("out/movie.h5").unlink()
    assert "'out/movie.h5' lacks 3 records" in succeeded(restart()).stderr
    assert records("out/movie.h5", "step").tolist() == [21, 28, 35, 40]


def test_restart_starts_afresh_only_where_nothing_would_be_lost(built):
    program = built / "program"
    assert succeeded(launch(program, "--restart", "--out", "new")).stdout == "starting\n"
    assert differing(built / "whole", "new") == []
    shutil.copytree(built / "whole", "plain")
    refused(
        launch(program, "--restart", "--out", "plain"), "no checkpoint to go on from", "--overwrite"
    )
    for folder in checkpoints("new"):
        shutil.rmtree(folder)
    refused(launch(program, "--restart", "--out", "new"), "no checkpoint to go on from")
    refused(launch(program, "--restart", "--out", "young", "spoil=1"), "blown up")
    succeeded(launch(program, "--restart", "--out", "young"))
    assert differing(built / "whole", "young") == []
    succeeded(launch(program, "--overwrite", "--out", "young", "steps=3"))
    assert not Path("young/checkpoints").exists() and not list(Path("young").glob("*.earlier"))


def test_an_overwriting_run_that_fails_at_once_brings_back_the_checkpoints(built, restart):
    words = "--out=out", "--overwrite", "--checkpoint-every=5", "spoil=2"
    refused(launch(built / "program", *words), "blown up", "earlier results")
    succeeded(restart())
    assert differing(built / "whole", "out") == []


@pytest.mark.parametrize(("ranks", "options"), [(1, []), (4, ["--stage=stage", "--split=x:2,y:2"])])
def test_a_blow_up_is_caught_before_it_is_saved(built, restart, ranks, options):
    refused(
        restart("spoil=29", "--checkpoint-every=5", *options, ranks=ranks),
        "field 'u' is nan at point [x: 5, y: 3], where x = 0.454545, y = 0.3, at step 30",
        "the last good checkpoint is 'out/checkpoints/step-000000025'",
    )
    succeeded(restart())
    assert differing(built / "whole", "out") == []


@pytest.mark.parametrize(
    ("words", "named"),
    [
        ("--checkpoint-every=0", "at least 1"),
        ("--checkpoint-every=2.5", "whole number"),
        ("--checkpoint-every=often", "30m"),
        ("--walltime=90", "90m"),
        ("--walltime=10:30", "10:30:00 or 0:10:30"),
    ],
)
def test_bad_options_are_explained(built, words, named):
    done = launch(built / "program", words)
    assert done.returncode == 2 and named in done.stderr


def test_files_of_format_version_1_open(tmp_path):
    """The fixture was written by the first release with checkpoints, on 3 ranks of 2 nodes."""
    fixture = TESTS / "formats" / "version-1"
    shutil.copytree(fixture / "half.out", "out")
    program = compile_spec(fixture / "spec.fus", tmp_path / "program")
    assert "at step 5" in succeeded(launch(program, "--restart", "--out=out", ranks=2)).stderr
    interpret(fixture / "spec.fus", "expected")
    assert differences("expected", "out") == []
