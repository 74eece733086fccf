"""`fusionc tune` searches, saves what it finds, and `fusionc run` uses that."""

import json
import math
import os
from pathlib import Path

import pytest

from fusionc import tune
from fusionc.tunings import Tuning
from harness import EXAMPLES, fusionc, succeeded

HEAT = EXAMPLES / "heat3d.fus"


def run(*words):
    done = fusionc("run", HEAT, *words, "--overwrite", "--report", "report.json")
    said = [line for line in succeeded(done).stderr.splitlines() if "as tuned" in line]
    return said, json.loads(Path("report.json").read_text())


class Pretence(tune.Tuner):
    """A machine on which each of some words takes a fifth off the time."""

    GOOD = ("-n 4", "d=x:2,y:2", "isend", "--tile-kib 64", "--time-depth 8")

    def _time(self, tuning, must_run=False):
        regions = [{"kind": "kernel"}, {"kind": "transpose"}]
        self.report = {"steps": 2, "regions": regions, "splits": {"d": {"x": 4, "y": 1}}}
        if "shared" in tuning.words():
            return math.inf
        return 0.8 ** sum(words in str(tuning) for words in self.GOOD)


def test_the_search_finds_each_better_choice(monkeypatch):
    monkeypatch.setattr(tune, "launches", lambda *_: [(1, 4), (2, 2), (4, 1)])
    found = Pretence(Path(), [], None, 1, Path()).search(None, None, is_tiled=True)
    assert str(found) == "-n 4 -j 1 --split d=x:2,y:2 --exchange isend --tile-kib 64 --time-depth 8"


def test_later_runs_of_the_same_sizes_use_the_winner():
    done = succeeded(fusionc("tune", HEAT, "N=12", "steps=4", "-n", 2, "-j", 1, "--seconds", 0.01))
    assert all(words in done.stdout for words in ("blocks=z:2", "--tile-kib 64", "--time-depth 8"))
    assert not Path("heat3d.out").exists()

    [path] = Path(os.environ["FUSIONC_CACHE"], "tunings").iterdir()
    [entry] = json.loads(path.read_text())
    winner = Tuning(2, 1, {"--split": ["blocks=z:2"], "--time-depth": ["8"]})
    path.write_text(json.dumps([entry | {"tuning": winner._asdict()}]))
    said, report = run("N=12", "steps=9")
    assert said == [f"fusionc: as tuned: {winner}"]
    assert (report["ranks"], report["splits"]["blocks"]["z"]) == (2, 2)
    assert run("N=12", "-n", 2, "--prefer", "y")[1]["splits"]["blocks"]["y"] == 2
    for words in (["N=13"], ["N=12", "-n", 3], ["N=12", "--no-tuning"]):
        assert run(*words)[0] == []
    for spoilt in ('[{"sizes": 1, "tun', '[{"sizes": 1, "tuning": {"ranks": 2}}]', "3"):
        path.write_text(spoilt)
        assert run("N=12")[0] == []


@pytest.mark.parametrize(
    ("word", "message"), [("M=3", "unknown param 'M'"), ("--out", "unknown option")]
)
def test_a_bad_command_line_is_refused_and_saves_nothing(word, message):
    done = fusionc("tune", HEAT, word)
    assert done.returncode == 2 and message in done.stderr
    assert not Path(os.environ["FUSIONC_CACHE"], "tunings").exists()
