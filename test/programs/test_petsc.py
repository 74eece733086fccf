"""Programs that solve through PETSc, and how they come by it."""

import re
import shutil

import pytest

from harness import (
    ROOT,
    TESTS,
    compile_spec,
    differences,
    execute,
    interpret,
    launch,
    reported,
    succeeded,
)

SPEC = TESTS / "programs" / "petsc" / "dense_rows.fus"
PLUGIN = ROOT / "build/runtime/solve/petsc/plugin/libfusion_petsc.so"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("petsc")
    interpret(SPEC, folder / "expected")
    compile_spec(SPEC, folder / "program")
    return folder


@pytest.mark.parametrize(("method", "ranks"), [("direct", 1), ("direct", 4), ("petsc", 3)])
def test_dense_rows_match_the_interpreter(built, method, ranks, tmp_path):
    choices = [f"--solver={unknown}={method}" for unknown in "acpqe"]
    report = reported(built / "program", *choices, out=tmp_path / "out", ranks=ranks)
    assert [solve["method"] for solve in report["solves"]] == [method] * 5
    assert differences(built / "expected", tmp_path / "out") == []


def test_a_copy_needs_no_file_of_ours_and_is_not_linked_with_petsc(built, tmp_path):
    copy = shutil.copy(built / "program", tmp_path / "copy")
    assert "libpetsc" not in succeeded(execute("ldd", copy)).stdout
    loaded = succeeded(launch(copy, "--out", "out", env={"LD_DEBUG": "files"})).stderr
    assert "libpetsc" in loaded
    assert PLUGIN.name not in loaded


def test_a_broken_petsc_is_one_clear_error(built, tmp_path):
    [name] = re.findall(r"(libpetsc\S*) =>", succeeded(execute("ldd", PLUGIN)).stdout)
    (tmp_path / name).write_text("not a library")
    env = {"LD_LIBRARY_PATH": str(tmp_path)}
    done = launch(built / "program", "--out", "out", ranks=2, env=env)
    assert done.returncode == 1
    [line] = done.stderr.splitlines()
    assert re.search(rf"dense_rows.fus:\d+:\d+: error: .*PETSc cannot be loaded: .*{name}", line)


def test_options_reach_their_own_solve_or_are_named(built):
    options = ["-a_ksp_converged_reason", "-c_ksp_tyep", "cg", "-ksp_type", "cg", "-log_view"]
    done = succeeded(launch(built / "program", "--out", "out", "--", *options, ranks=2))
    assert done.stdout.count("Linear solve converged") == 2
    assert "PETSc Performance Summary" in done.stdout
    assert re.findall(r"warning: PETSc has not used (.*);", done.stderr) == [
        "-ksp_type",
        "-ksp_tyep",
    ]
