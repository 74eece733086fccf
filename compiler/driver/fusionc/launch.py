"""Command lines that start a program on ranks and threads."""

import os
import secrets
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from .toolchain import Toolchain

# The program says what went wrong; Open MPI's banners about its exit status would bury that.
QUIET = {"OMPI_MCA_orte_execute_quiet": "1", "PRTE_MCA_prte_execute_quiet": "1"}


class Machine(NamedTuple):
    cores: int  # Those that this process may use. Hardware threads do not count.
    whole: bool  # It may use them all, so that MPI's numbering of cores is also ours.

    @staticmethod
    def here() -> "Machine":
        allowed = os.sched_getaffinity(0)
        lists = [Path(f"/sys/devices/system/cpu/cpu{n}/topology/core_cpus_list") for n in allowed]
        cores = {path.read_text() if path.exists() else path for path in lists}
        return Machine(len(cores), len(allowed) == os.cpu_count())


class Placement(NamedTuple):
    environment: dict[str, str]  # Defaults: the user's own settings win.
    open_mpi_flags: list[str]


def place(ranks: int, threads: int, machine: Machine) -> Placement:
    """Binds only a run that fills the machine: smaller ones would pile up on its first cores."""
    if ranks * threads == machine.cores and machine.whole:
        flags = ["--map-by", f"slot:PE={threads}", "--bind-to", "core"]
        return Placement({"OMP_PLACES": "cores", "OMP_PROC_BIND": "close"}, flags)
    # Left alone, Open MPI binds a rank to one core, and all its threads with it.
    flags = ["--oversubscribe", "--bind-to", "none"]
    if ranks * threads > machine.cores:
        return Placement({"OMP_WAIT_POLICY": "passive", "OMPI_MCA_mpi_yield_when_idle": "1"}, flags)
    return Placement({}, flags)


class Launch(NamedTuple):
    command: list[str]
    environment: dict[str, str]

    def run_quietly(self, **variables: str) -> subprocess.CompletedProcess[bytes]:
        """Keeps only the errors. The status is 1 if a signal ended the run."""
        done = subprocess.run(
            self.command,
            env=self.environment | variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        )
        done.returncode = done.returncode if done.returncode >= 0 else 1
        return done


def asked_threads() -> int | None:
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return (int(asked) if asked.isdecimal() else 0) or None


def usual_threads(ranks: int) -> int:
    """OMP_NUM_THREADS decides, or else the ranks share the cores."""
    return asked_threads() or max(Machine.here().cores // ranks, 1)


def _own_session_folder(environment: dict[str, str]) -> dict[str, str]:
    """Keeps Open MPI 4's jobs from removing each other's folder; see runtime/comm/job.cpp."""
    base = environment.get("OMPI_MCA_orte_tmpdir_base") or tempfile.gettempdir()
    return {"OMPI_MCA_orte_top_session_dir": f"{base}/fusionc-mpi-{secrets.token_hex(8)}"}


def prepare(command: list[str], ranks: int, threads: int | None, tools: Toolchain) -> Launch:
    threads = threads or usual_threads(ranks)
    placement = place(ranks, threads, Machine.here())
    environment = QUIET | placement.environment | os.environ | {"OMP_NUM_THREADS": str(threads)}
    if ranks == 1:
        return Launch(command, environment)
    mpirun = tools.launcher()
    version = subprocess.run([mpirun, "--version"], capture_output=True).stdout
    flags = placement.open_mpi_flags if b"open-mpi" in version else []
    environment = _own_session_folder(environment) | environment
    return Launch([mpirun, "-n", str(ranks), *flags, *command], environment)
