"""`--capture` and `fusionc replay`."""

import re
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest

from fusionc.capturing.places import Place, line_after_edit
from harness import (
    TESTS,
    compile_spec,
    contents,
    differences,
    fusionc,
    interpret,
    launch,
    records,
    succeeded,
    write_spec,
)

FOLDER = TESTS / "programs" / "captures"
LINES = {
    found[1]: str(number)
    for number, line in enumerate((FOLDER / "everything.fus").read_text().splitlines(), 1)
    if (found := re.search(r"  # (\w+)$", line))
} | {"imported": "parts.fus:3"}
QUICK = ("frozen", "rate", "imported")
SETTINGS = ["N=10", "gain=0.25", "weights=[3,4]", "mode=all"]

SPEC = """\
param rise = 1.0
grid g { x = periodic(0, 1, 8); y = range(2) }
field u[x, y] = index(x) + 10*y
field v[x, y]
field other[x] = 1
run(dt: 1, steps: 6) {
  let old = u
  u += rise; print step
  if step >= 2 {
    v = u*old[x+1]
  }
}
output result { v }
"""


def failed(done, status=1):
    assert done.returncode == status, done.stderr
    return done.stderr


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=[] if n in QUICK else pytest.mark.slow) for n in LINES]
)
def test_a_capture_replays_without_its_spec_and_changes_no_output(name):
    shutil.copytree(FOLDER, "captures")
    step = 0 if name == "start" else 2
    wishes = ["--capture", LINES[name], "--capture-step", step]
    wishes += ["--capture-skip", 1] * (name in ("rate", "stage"))
    spec = "captures/everything.fus"
    succeeded(fusionc("run", spec, *wishes, *SETTINGS, "-n", 2, "-j", 1, "--out", "out"))
    interpret(spec, "expected", SETTINGS)
    assert differences("expected", "out") == []
    assert [path.name for path in Path("out").glob("*.h5")] == ["state.h5"]

    shutil.rmtree("captures")
    Path("out/capture").rename("moved")
    said = succeeded(fusionc("replay", "moved", "-n", 3, "-j", 1, "--repeats", 2)).stdout
    assert re.match(rf"ok: \S*{LINES[name]} gives .* as in step {step} ", said)
    assert "of 2 repeats on 3 ranks of 1 thread\n" in said


def test_what_a_capture_holds_and_what_an_edit_changes():
    write_spec(Path(), SPEC)
    done = launch(compile_spec("spec.fus", "./program", "--capture", 10), "rise=2")
    assert "the capture is in 'spec.out/capture'" in succeeded(done).stderr
    assert done.stdout.split() == list("012345")
    old = np.arange(8.0)[:, None] + [4, 14]
    with h5py.File("spec.out/capture/inputs.h5") as file:
        held = {name: file[name][()].tolist() for name in file if "." in name}
        assert (list(file["step"]), list(file["time"]), file.attrs["rise"]) == ([2], [2], 2)
    assert held == {
        "capture.call": [0],
        "field.u": [(old + 2).tolist()],
        "field.u.before.1": [old.tolist()],
        "field.v": [(0 * old).tolist()],
    }
    [v] = records("spec.out/capture/results.h5", "field.v")
    assert np.array_equal(v, (old + 2) * np.roll(old, -1, axis=0))

    def edited(*changes):
        text = SPEC
        for before, after in changes:
            text = text.replace(before, after)
        return fusionc("replay", "spec.out", "--spec", write_spec(Path(), text, "new.fus"))

    before = contents(Path("spec.out"))
    named = ("    v = u*old[x+1]", "    let next = old[x+1]\n    v = next*u")
    assert "ok: new.fus:11 gives 'v'" in succeeded(edited(named, ("[x, y]", "[y, x]"))).stdout
    assert failed(edited(("u*old[x+1]", "u*old[x+1] + (index(x) == 3 and y == 1)"))).endswith(
        f"note: 'v' is {v[3, 1] + 1}, where the capture has {v[3, 1]}, at x = 0.375 (index 3), "
        "y = 1 (index 1); 1 of 16 points differ\n"
    )
    assert "uses 'other', which the capture does not hold" in failed(edited(("u*old", "other*old")))
    assert "give --line" in failed(edited(("    v = u*old[x+1]\n", "")))
    assert contents(Path("spec.out")) == before

    with h5py.File("spec.out/capture/inputs.h5", "r+") as file:
        file.attrs["fusion.capture"] = '{"format_version": 2}'
    assert "has format version 2" in failed(fusionc("replay", "spec.out"))
    Path("spec.out/capture/inputs.h5").write_text("spoilt")
    assert "is damaged" in failed(fusionc("replay", "spec.out/capture/results.h5"))


def test_a_capture_outlives_restarts():
    write_spec(Path(), "param steps = 2\n" + SPEC.replace("steps: 6", "steps: steps"))
    run = ["run", "spec.fus", "--capture", 11, "--checkpoint-every", 1, "--restart"]
    assert "warning: nothing was captured" in succeeded(fusionc(*run)).stderr
    assert "the statement at spec.fus:11 never ran" in failed(fusionc("replay", "spec.out"))
    succeeded(fusionc(*run, "steps=4", "rise=3"))
    succeeded(fusionc(*run, "steps=6", "rise=5"))
    with h5py.File("spec.out/capture/inputs.h5") as file:
        assert (list(file["step"]), file.attrs["rise"]) == ([2], 3)
    assert "capture of another statement" in failed(fusionc(*run, "--capture-step", 5))


@pytest.mark.slow
@pytest.mark.parametrize("options", ["-O0", "--debug", "--reproducible", "--precision single"])
def test_a_replay_with_other_options_and_an_edited_import(options):
    shutil.copytree(FOLDER, "captures")
    succeeded(fusionc("run", "captures/everything.fus", "--capture", "parts.fus:3", "--out", "out"))
    succeeded(fusionc("replay", "out", *options.split()))
    Path("captures").rename("copy")
    parts = Path("copy/parts.fus")
    parts.write_text("\n" + parts.read_text().replace("+= share", "-= share"))
    Path("captures").symlink_to("copy")  # The spec imports through this name too.
    said = failed(fusionc("replay", "out", "--spec", "copy/everything.fus", *options.split()))
    assert said.startswith("copy/parts.fus:4: error: the result differs from that of step 0")


@pytest.mark.slow
def test_a_statement_that_fails_in_single_precision_with_a_fixed_param():
    block = 'if step >= 2 { check rise < 2, "too steep"'
    write_spec(Path(), SPEC.replace("if step >= 2 {", block))
    wishes = ["--capture", 9, "--capture-step", 2, "-D", "rise=2", "--precision", "single"]
    assert "too steep" in failed(fusionc("run", "spec.fus", *wishes))
    assert "too steep" in failed(fusionc("replay", "spec.out"))
    assert "no results to compare" in failed(fusionc("replay", "spec.out", "-D", "rise=1"))


@pytest.mark.slow
def test_a_statement_that_reads_a_file_and_calls_a_routine():
    with h5py.File("table.h5", "w") as file:
        file["a"] = np.arange(4.0)
    Path("twice.c").write_text("double twice(double a) { return 2 * a; }")
    head = "extern twice(real): real; grid g { x = range(4) }; field u[x]\n"
    write_spec(Path(), head + 'start { u = twice(read("table.h5", "a", x))\n u += 1 }')
    succeeded(fusionc("run", "spec.fus", "--capture", 2, "--link", "twice.c"))
    assert "twice" in failed(fusionc("replay", "spec.out"))
    succeeded(fusionc("replay", "spec.out", "--link", "twice.c"))
    succeeded(fusionc("run", "spec.fus", "--capture", 3, "--link", "twice.c", "--overwrite"))
    Path("table.h5").unlink()
    succeeded(fusionc("replay", "spec.out"))


@pytest.mark.slow
def test_files_that_an_earlier_capture_left_are_ignored():
    write_spec(Path(), "field u = 1\nrun(dt: 1, steps: 3) {\n  evolve rk4(dt) { u' = u }\n}")
    succeeded(fusionc("run", "spec.fus", "--capture", "3:20", "--capture-skip", 3))
    assert "the rate of 'u' as in step 0" in succeeded(fusionc("replay", "spec.out")).stdout
    succeeded(fusionc("run", "spec.fus", "--capture", 3, "--capture-step", 2, "--overwrite"))
    assert "gives 'u' as in step 2" in succeeded(fusionc("replay", "spec.out")).stdout


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("run spec.fus --capture 4", 1, "spec.fus:4: no statement begins on this line"),
        ("run spec.fus --capture 7", 1, "spec.fus:7: this statement changes no field"),
        ("run spec.fus --capture 8:4", 1, "no statement begins at column 4; choose from 3, 14"),
        ("run spec.fus --capture spek.fus:8", 1, "did you mean 'spec.fus'?"),
        ("run spec.fus --capture v", 2, "expected LINE"),
        ("run spec.fus --capture-step 0", 2, "need --capture"),
        ("compile spec.fus --capture 8 --library", 2, "a library cannot --capture"),
        ("replay .", 1, "'.' holds no capture"),
        ("replay . spec.fus", 2, "an edited spec goes after --spec"),
    ],
)
def test_refusals(words, status, message):
    write_spec(Path(), SPEC)
    assert message in failed(fusionc(*words.split()), status)
    assert [path.name for path in Path().iterdir()] == ["spec.fus"]


def test_places():
    assert Place.parse("12") == (None, 12, None)
    assert Place.parse("12:5") == (None, 12, 5)
    assert Place.parse("a:b.fus:12:5") == ("a:b.fus", 12, 5)
    assert Place.parse("a.fus") is None
    assert line_after_edit(2, "a = 1\nb = 2\nc = 3", "# new\na = 1\nb = 4\nc = 3") == 3
    assert line_after_edit(2, "a = 1\nb = 2\nc = 3", "a = 1\nb = 4\nb += 1\nc = 3") is None


def test_a_capture_of_the_first_format_still_replays():
    assert "ok" in succeeded(fusionc("replay", TESTS / "formats" / "capture-1", "-n", 2)).stdout
