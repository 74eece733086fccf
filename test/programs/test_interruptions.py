"""Signals, time limits, kills, full disks and other jobs: none of them loses a run."""

import os
import random
import shutil
import signal
import time
from pathlib import Path

import h5py
import numpy as np
import pytest

from harness import SMALL_NODES, compile_spec, contents, launch, records, succeeded, write_spec
from restarts import SPEC, Job, bits, checkpoints, differing, wait_for

KILLS = int(os.environ.get("FUSION_KILLS", "6"))
ENDLESS = ("steps=1e15", "every=1000", "--out=out")
LARGE = ("Nx=300", "Ny=260")  # Its records go straight to their files.


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    folder = tmp_path_factory.mktemp("interruptions")
    return compile_spec(write_spec(folder, SPEC), folder / "program")


def has_stepped():
    path = Path("out/history.h5")
    return path.exists() and len(records(path, "step")) > 1


def ends_as_one_run(program, *settings):
    """Restarts the run in `out` for a few more steps, and compares it with a whole one."""
    step = int(checkpoints("out")[-1].name.removeprefix("step-"))
    settings = (*settings, "every=1000", f"steps={step + 10}")
    succeeded(launch(program, *settings, "--restart", "--out=out"))
    succeeded(launch(program, *settings, "--out=whole"))
    assert differing("whole", "out") == []


@pytest.mark.parametrize(("number", "ranks"), [(signal.SIGTERM, 3), (signal.SIGUSR1, 1)])
def test_a_signal_to_one_rank_checkpoints_and_exits_with_75(program, number, ranks):
    with Job(program, *ENDLESS, *LARGE, ranks=ranks) as job:
        wait_for(has_stepped)
        os.kill(job.workers()[-1], number)
        status, errors = job.end()
    step = records("out/history.h5", "step")[-1]
    assert status == 75 and errors.count(f"step {step} with a checkpoint, since {number.name}") == 1
    assert len(records("out/last.h5", "step")) == 0
    assert not (records("out/movie.h5", "step") % 1000).any()
    ends_as_one_run(program, *LARGE)


def test_walltime_stops_a_run_that_has_made_progress(program):
    done = launch(program, *ENDLESS, *LARGE, "--walltime", "0:00:01", "--checkpoint-every", "0.1s")
    assert done.returncode == 75 and "--walltime" in done.stderr
    step = records("out/history.h5", "step")[-1]
    assert launch(program, *ENDLESS, *LARGE, "--walltime=1ms", "--restart").returncode == 75
    assert records("out/history.h5", "step")[-1] == step + 1
    ends_as_one_run(program, *LARGE)


def test_outputs_can_be_read_while_the_job_runs_and_a_second_job_is_refused(program):
    seen = {}

    def read():
        with h5py.File("out/movie.h5") as file:
            count = len(file["time"])
            for step, u in zip(file["step"][:count], file["u"][:count], strict=True):
                assert np.array_equal(seen.setdefault(step, u), u)
        return len(seen) > 20

    with Job(program, "steps=1e15", "every=3", *LARGE, "--out=out", "--checkpoint-every=4") as job:
        wait_for(lambda: checkpoints("out"))
        wait_for(read)
        os.kill(job.workers()[0], signal.SIGSTOP)
        for option in ("--restart", "--overwrite"):
            done = launch(program, *LARGE, "--out=out", option)
            assert done.returncode == 1 and f"another job (process {job.process.pid}" in done.stderr
        os.kill(job.workers()[0], signal.SIGUSR1)
        os.kill(job.workers()[0], signal.SIGCONT)
        assert job.end()[0] == 75
    succeeded(launch(program, f"steps={max(seen)}", "every=3", *LARGE, "--out=whole"))
    assert np.array_equal(list(seen.values()), records("whole/movie.h5", "u"))


def test_earlier_results_outlast_jobs_that_do_not_finish(program):
    succeeded(launch(program, "--out=out", "--restart"))
    good = bits("out")
    for depth, number in enumerate((signal.SIGTERM, signal.SIGKILL), 1):
        with Job(program, *ENDLESS, "--overwrite") as job:
            wait_for(Path("out/last.h5" + ".earlier" * depth).exists)
            os.kill(job.workers()[0], number)
            job.end()
    done = launch("prlimit", "--fsize=200000", program, "Ny=300", "--out=out", "--overwrite")
    assert done.returncode == 1 and "the earlier results in 'out' are kept" in done.stderr
    for path in Path("out").glob("*.h5.earlier.earlier"):
        path.replace(path.with_suffix("").with_suffix(""))
    assert bits("out") == good


def test_a_vanished_staging_folder_ends_the_job_with_a_checkpoint(program):
    with Job(program, *ENDLESS, "--checkpoint-every=50", "--stage=stage/own", ranks=2) as job:
        wait_for(lambda: checkpoints("out"))
        shutil.rmtree("stage")
        status, errors = job.end()
    assert status == 1 and errors.count("the staging folder 'stage/own' has vanished") == 1
    assert checkpoints("out")[-1].name in errors
    ends_as_one_run(program)


@pytest.mark.parametrize(
    ("limit", "named"), [(1_500_000, "the checkpoint"), (6_000_000, "'out/movie.h5'")]
)
def test_a_full_disk_is_an_error_that_damages_nothing(program, limit, named):
    """A limit on the size of files stands in for the disk."""
    settings = (*LARGE, "every=1000" if "checkpoint" in named else "every=4")
    succeeded(launch(program, *settings, "--out=whole"))
    succeeded(launch(program, *settings, "--out=out", "steps=3", "--checkpoint-every=2"))
    before = contents(Path("out/checkpoints"))
    if "checkpoint" in named:
        for large in ("out/movie.h5", "out/last.h5", "whole/movie.h5"):
            Path(large).unlink()
    done = launch(
        "prlimit", f"--fsize={limit}", program, *settings, "--out=out", "--restart",
        "--checkpoint-every=30",
    )  # fmt: skip
    assert done.returncode == 1 and f"cannot write {named}" in done.stderr, done.stderr
    assert contents(Path("out/checkpoints")) == before
    assert bits("out")
    succeeded(launch(program, *settings, "--out=out", "--restart"))
    assert set(differing("whole", "out")) <= set(bits("out")) - set(bits("whole"))


def assert_is_a_beginning(expected, found):
    """Each output opens, and has every record up to the newest checkpoint."""
    reached = max((int(path.name.removeprefix("step-")) for path in checkpoints(found)), default=-1)
    for path in Path(found).glob("*.h5"):
        with h5py.File(Path(expected, path.name)) as whole, h5py.File(path) as part:
            count = len(part["time"])
            assert path.stem == "last" or count >= np.sum(whole["step"][()] <= reached)
            for name, item in part.items():
                if item.maxshape[0] is None:
                    assert np.array_equal(item[:count], whole[name][:count]), (path, name)


@pytest.mark.parametrize("seed", range(0, KILLS, 3))
def test_kills_at_random_moments(program, seed):
    """Jobs that spend most of their time on files are killed three times in each run."""
    draw = random.Random(seed)
    settings = (*draw.choice([LARGE, ("Nx=40", "Ny=30")]), "steps=120")
    succeeded(launch(program, *settings, "--out=whole"))
    kills = 0
    while kills < 3:
        options = [f"--checkpoint-every={draw.choice([1, 2, 5])}", "--restart", "--out=out"]
        options += draw.choice([[], ["--stage=stage"]])
        with Job(program, *settings, *options, ranks=draw.randint(1, 3), env=SMALL_NODES) as job:
            # The lock names its owner as soon as a job has begun on the folder.
            lock = Path("out/.lock")
            wait_for(lambda: lock.exists() or job.process.poll() is not None)  # noqa: B023
            time.sleep(draw.uniform(0, 0.5) ** 2)
            was_running = job.process.poll() is None
        assert_is_a_beginning("whole", "out")
        lock.unlink(missing_ok=True)
        kills += was_running
        if not was_running:
            assert job.process.returncode == 0 and differing("whole", "out") == []
            shutil.rmtree("out")
    succeeded(launch(program, *settings, "--restart", "--out=out"))
    assert differing("whole", "out") == []
