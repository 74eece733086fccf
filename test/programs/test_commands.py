"""`fusionc`'s commands, as typed."""

import json
import os
import platform
import re
import sys
from pathlib import Path

import pytest

from fusionc.cli import parse
from fusionc.launch import Machine, place
from harness import EXAMPLES, FUSIONC, execute, fusionc, launch, records, succeeded, write_spec

HEAT = EXAMPLES / "heat3d.fus"
SCALAR = "param N = 2  # a count\noutput result { value = 10*N }\n"


def test_compile_names_the_program_after_the_spec(tmp_path):
    succeeded(fusionc("compile", write_spec(tmp_path, SCALAR, "ten.fus"), "-D", "N=4"))
    succeeded(execute("./ten"))
    assert records("ten.out/result.h5", "value")[0] == 40
    refused = launch("./ten", "N=5", "--overwrite")
    assert (refused.returncode, "N" in refused.stderr) == (2, True)


@pytest.mark.parametrize(
    ("stage", "shown", "gone"),
    [
        ("field", "field.store @T", "dist."),
        ("dist", "dist.", "field.store @T"),
        ("loops", "scf.for", "field.store"),
        ("cpp", "fusion::run_main", "scf.for"),
    ],
)
def test_emit_prints_a_stage_and_builds_nothing(stage, shown, gone):
    text = succeeded(fusionc("compile", HEAT, "--emit", stage)).stdout
    assert shown in text
    assert gone not in text
    assert not Path("heat3d").exists()


def test_explain_speaks_of_source_lines():
    text = succeeded(fusionc("explain", HEAT)).stdout
    update = re.search(r"^ +\d+ \| T \+= dt.*\n((?: +\|.*\n)+)", text, re.MULTILINE)
    assert update, text
    assert "halo" in text
    assert "vector" in update[1]


def test_run_passes_on_options_and_the_exit_status(tmp_path):
    write_spec(tmp_path, SCALAR)
    succeeded(fusionc("run", "--out", "here", "spec.fus", "N=3", "-n5", "-j2", "--report=r.json"))
    assert records("here/result.h5", "value")[0] == 30
    report = json.loads(Path("r.json").read_text())
    assert (report["ranks"], report["threads"]) == (5, 2)
    for ranks in ("1", "3"):
        done = fusionc("run", "spec.fus", "M=3", "-n", ranks)
        assert done.returncode == 2
        assert "MPI" not in done.stderr and "mpirun" not in done.stderr
    assert "a count" in succeeded(fusionc("run", "spec.fus", "--help")).stdout


@pytest.mark.parametrize(("options", "has_bar"), [((), True), (("--progress", "none"), False)])
def test_a_terminal_gets_a_bar_from_several_ranks(options, has_bar, tmp_path):
    spec = write_spec(tmp_path, "field u = 0\nrun(dt: 1, steps: 10^12) { u += 1 }")
    on_terminal = "import pty, sys; pty.spawn(sys.argv[1:])"
    words = ("run", spec, "-n", "2", "--walltime", "3s", *options)
    shown = execute(sys.executable, "-c", on_terminal, FUSIONC, *words).stdout
    assert "--restart" in shown
    assert ("\033[?7l[" in shown) == has_bar


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ([], 2, "COMMAND"),
        (["run"], 2, "SPEC"),
        (["check", "absent.fus"], 1, "cannot find the spec 'absent.fus'"),
        (["check", "."], 1, "is a folder"),
        (["check", "spec.fus", "-D", "M=1"], 1, "'M'"),
        (["compile", "spec.fus", "N=3"], 2, "-D name=value"),
        (["compile", "spec.fus", "-o", "spec.fus"], 1, "could destroy a spec"),
        (["compile", "spec.fus", "-o", "absent/program"], 1, "there is no folder 'absent'"),
        (["run", "spec.fus", "-n", "0"], 2, "1 or more"),
        (["run", "spec.fus", "--library"], 2, "fusionc compile --library"),
        (["verify", "spec.fus", "--rtol", "nan"], 2, "0 or more"),
        (["verify", "spec.fus", "--out", "here"], 2, "unknown option '--out'"),
    ],
)
def test_a_mistake_gets_a_message(arguments, status, words, tmp_path):
    spec = write_spec(tmp_path, SCALAR)
    done = fusionc(*arguments)
    assert done.returncode == status
    assert words in done.stderr
    assert "Traceback" not in done.stderr
    assert spec.read_text() == SCALAR


@pytest.mark.parametrize(
    ("env", "words"),
    [
        ({"CXX": "no-such-compiler"}, "which CXX names"),
        ({"MPICXX": "no-such-wrapper"}, "which MPICXX names"),
        ({"CXX": "false"}, "the toolchain is at fault"),
        ({"FUSIONC_CACHE": "spec.fus/cache"}, "set FUSIONC_CACHE"),
    ],
)
def test_a_bad_environment_gets_a_message(env, words, tmp_path):
    done = fusionc("run", write_spec(tmp_path, SCALAR), env=env | {"TMPDIR": str(tmp_path)})
    assert done.returncode == 1
    [message] = done.stderr.splitlines()
    assert words in message


@pytest.mark.parametrize("line", ["./s.fus", "s.fus -n 2", "-n 2 s.fus", "--restart s.fus"])
def test_run_passes_on_the_mark_before_petsc_options(line):
    passed = parse(["run", *line.split(), "--", "-phi_pc_type", "lu"]).for_program
    assert passed == ["--restart"] * ("--restart" in line) + ["--", "-phi_pc_type", "lu"]


@pytest.mark.parametrize("option", ["--checkpoint-every 500", "--stage /tmp", "--progress none"])
def test_an_option_before_the_spec_keeps_its_value(option):
    args = parse(["run", *option.split(), "s.fus"])
    assert (args.spec, args.for_program) == (Path("s.fus"), option.split())


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_run_shares_no_folder_of_open_mpi_with_others(ranks, tmp_path):
    """Another job may remove the usual one at any moment. Here a file has taken its place."""
    (base := tmp_path / "sessions").mkdir()
    (usual := base / f"ompi.{platform.node().partition('.')[0]}.{os.getuid()}").touch()
    spec = write_spec(tmp_path, SCALAR)
    succeeded(fusionc("run", spec, "-n", ranks, env={"OMPI_MCA_orte_tmpdir_base": str(base)}))
    assert list(base.iterdir()) == [usual]


def test_only_a_run_that_fills_the_machine_is_bound():
    def binding(ranks, threads, machine):
        flags = place(ranks, threads, machine).open_mpi_flags
        return flags[flags.index("--bind-to") + 1]

    assert binding(2, 4, Machine(8, whole=True)) == "core"
    assert binding(2, 4, Machine(8, whole=False)) == "none"
    assert binding(2, 2, Machine(8, whole=True)) == "none"
    assert binding(4, 4, Machine(8, whole=True)) == "none"
