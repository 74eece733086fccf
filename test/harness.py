"""Runs fusionc, compiled programs and the reference interpreter for the tests."""

import contextlib
import io
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import h5py
import numpy as np

from fusionc import toolchain
from fusionc.launch import QUIET
from fusref.compare import compare_directories, datasets
from fusref.program import Program
from specs.check_kinetic import CHECKS as KINETIC_CHECKS

TESTS = Path(__file__).resolve().parent
ROOT = TESTS.parent
EXAMPLES = ROOT / "examples"
FUSIONC = ROOT / "build" / "bin" / "fusionc"

RTOL, ATOL = 1e-9, 1e-12
HUNG_AFTER_SECONDS = 300

# For tests that call mpirun themselves, which must keep their jobs apart as docs/programs.md says.
MPI_FOLDER = tempfile.TemporaryDirectory(prefix="mpi-", ignore_cleanup_errors=True)
ENVIRONMENT = {
    "OMPI_MCA_orte_tmpdir_base": MPI_FOLDER.name,
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    # Tests run more ranks and threads than there are cores, so nothing may spin.
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMP_WAIT_POLICY": "passive",
    # Looking for network adapters would take most of each launch.
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    # And looking for PCI devices and GPUs, half of the rest.
    "HWLOC_PLUGINS_PATH": os.devnull,
    "HWLOC_COMPONENTS": "-linuxio",
}
# Tiles of three points, shared among threads, so that small arrays have many seams.
TINY_TILES = {"FUSION_SWEEP_TILE": "3"}
# Nodes of two ranks, and messages of a few numbers, so that small runs behave as large ones.
SMALL_NODES = {"FUSION_NODE_RANKS": "2"}
SHORT_MESSAGES = {"FUSION_MESSAGE_BYTES": "256"}
EXCHANGES = ("auto", "pairwise", "isend", "alltoallv", "alltoallw", "shared")


def execute(*command, cwd=None, env=None, patience=HUNG_AFTER_SECONDS):
    """Runs a command to its end. A hang is an error, and leaves no process behind."""
    with subprocess.Popen(
        [str(word) for word in command],
        cwd=cwd,
        env=os.environ | ENVIRONMENT | (env or {}),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="surrogateescape",
        start_new_session=True,
    ) as process:
        try:
            output, errors = process.communicate(timeout=patience)
        except BaseException:
            os.killpg(process.pid, signal.SIGTERM)  # mpirun passes this on to its ranks.
            raise
    return subprocess.CompletedProcess(process.args, process.returncode, output, errors)


def succeeded(done):
    assert done.returncode == 0, f"{done.args} gave {done.returncode}:\n{done.stdout}{done.stderr}"
    return done


def fusionc(*arguments, cwd=None, env=None):
    return execute(FUSIONC, *arguments, cwd=cwd, env=env)


def blocks(text, language):
    """The fenced blocks of one language in a page of the docs."""
    return re.findall(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)


def shell_blocks(page):
    """The commands that a page of the docs shows, as one script."""
    return "\n".join(blocks(page.read_text(), "sh"))


def shell(script, cwd=None, path=FUSIONC.parent):
    """Runs commands as a user would, with `path` and this Python at the front of PATH."""
    folders = [str(path), str(Path(sys.executable).parent), os.environ["PATH"]]
    return succeeded(
        execute("bash", "-ec", script, cwd=cwd, env={"PATH": os.pathsep.join(folders)})
    )


def compile_spec(spec, program, *options):
    succeeded(fusionc("compile", spec, "-o", program, *options))
    return program


def launch_command(program, *arguments, ranks=1, threads=1, env=None):
    """How a user would start a compiled program, directly or under mpirun, and its environment."""
    mpirun = [toolchain.chosen().launcher(), "--oversubscribe", "--bind-to", "none"]
    command = [*mpirun, "-n", ranks, program] if ranks > 1 else [program]
    return [*command, *arguments], QUIET | {"OMP_NUM_THREADS": str(threads)} | (env or {})


def launch(program, *arguments, cwd=None, **how):
    command, env = launch_command(program, *arguments, **how)
    return execute(*command, cwd=cwd, env=env)


def plan(program, *arguments, ranks, **how):
    """What a compiled program forecasts for a launch."""
    done = launch(program, *arguments, "--dry-run", "--json", "--ranks", ranks, **how)
    return json.loads(succeeded(done).stdout)


def reported(program, *arguments, out, **how):
    """Runs a compiled program, and gives its report."""
    succeeded(launch(program, *arguments, "--out", out, "--report", f"{out}/report.json", **how))
    return json.loads(Path(out, "report.json").read_text())


def plan_errors(forecast, report):
    """How a plan differs from its run. Its traffic may differ if it says that it is an estimate."""
    keys = ["splits"] + ["steps", "bytes_sent", "messages_sent"] * (not forecast["estimates"])
    return [
        f"{k}: planned {forecast[k]}, ran {report[k]}" for k in keys if forecast[k] != report[k]
    ]


def interpret(spec, out, settings=()):
    """Runs the reference interpreter, with `name=value` settings. Returns what it printed."""
    usual = sys.getrecursionlimit()
    sys.setrecursionlimit(20_000)  # Long formulas make deep trees.
    try:
        with np.errstate(all="ignore"), contextlib.redirect_stdout(io.StringIO()) as printed:
            Program(Path(spec), dict(setting.split("=", 1) for setting in settings)).run(Path(out))
    finally:
        sys.setrecursionlimit(usual)
    return printed.getvalue()


def differences(expected, found, rtol=RTOL, atol=ATOL):
    """How the results in one folder fail to match those in another; empty if they match."""
    with np.errstate(all="ignore"):
        findings = list(compare_directories(Path(expected), Path(found), rtol, atol))
    assert findings, f"{expected} holds no results"
    return [finding.text for finding in findings if not finding.passed]


def bit_differences(expected, found):
    """The datasets in one folder whose bytes are not those in another."""
    files = sorted(expected.glob("*.h5"))
    assert files, f"{expected} holds no results"
    return [
        f"{file.name}: the bits of '{name}' differ"
        for file, theirs in [(file, datasets(found / file.name)) for file in files]
        for name, array in datasets(file).items()
        if array.tobytes() != theirs[name].tobytes()
    ]


def check_physics(name, out):
    script = "check_kinetic.py" if name in KINETIC_CHECKS else "check_fields.py"
    succeeded(execute(sys.executable, TESTS / "specs" / script, name, out))


def records(path, item):
    with h5py.File(path) as file:
        return file[item][()]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def write_spec(folder, text, name="spec.fus"):
    path = folder / name
    path.write_text(text, encoding="utf-8")
    return path
