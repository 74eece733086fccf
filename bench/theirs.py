"""Builds and runs the peers. Each takes `name=value` arguments, and prints lines of JSON."""

import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cases import Params
from processes import call, settings, wall_seconds

HERE = Path(__file__).resolve().parent
PEERS = HERE / "peers"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "fusionc-bench"
FLAGS = ["-O3", "-march=native", "-ffast-math", "-fopenmp", "-Wall", "-Wextra"]
FLAGS += ["-isystem/usr/include/hypre"]

Libraries = tuple[str, ...]
Results = dict[str, dict[str, Any]]  # By name, each one's `seconds_per_step` and `check`.


def _interpreter() -> Path:
    venv, requirements = CACHE / "venv", HERE / "requirements.txt"
    stamp, python = venv / "requirements.txt", venv / "bin" / "python"
    if not (python.exists() and stamp.exists() and stamp.read_text() == requirements.read_text()):
        print(f"installing the peers into {venv}", file=sys.stderr)
        call(sys.executable, "-m", "venv", venv)
        call(python, "-m", "pip", "install", "--quiet", "-r", requirements)
        stamp.write_text(requirements.read_text())
    return python


def _command(
    peer: str, scratch: Path, libraries: Libraries = (), compiler: str = "g++"
) -> list[Path]:
    source = PEERS / peer
    if source.suffix == ".py":
        return [_interpreter(), source]
    call(compiler, *FLAGS, source, "-o", scratch / source.stem, *(f"-l{n}" for n in libraries))
    return [scratch / source.stem]


def _environment(threads: int, cache: Path) -> dict[str, str]:
    return {
        "OMP_NUM_THREADS": str(threads),
        "OPENBLAS_NUM_THREADS": "1",
        "DEVITO_LANGUAGE": "openmp",
        "DEVITO_LOGGING": "ERROR",
        "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",  # Huge pages, as NumPy's arrays have.
        # Where pystencils and Devito keep their compiled kernels.
        "XDG_CACHE_HOME": str(cache),
        "TMPDIR": str(cache),
    }


def _results(command: Sequence[str | Path], params: Params, threads: int) -> Results:
    output = call(*command, *settings(params), "once=0", env=_environment(threads, CACHE))
    lines = [line for line in output.splitlines() if line.startswith("{")]
    return {name: result for line in lines for name, result in json.loads(line).items()}


def speed(
    peer: str, params: Params, threads: int, scratch: Path, libraries: Libraries = ()
) -> Results:
    return _results(_command(peer, scratch, libraries), params, threads)


def mpi_speed(
    peer: str, params: Params, ranks: int, scratch: Path, libraries: Libraries
) -> Results:
    command = _command(peer, scratch, libraries, "mpicc" if peer.endswith(".c") else "mpicxx")
    return _results(["mpirun", "-n", str(ranks), *command], params, 1)


def first_result_seconds(peer: str, params: Params, threads: int, empty: Path) -> float:
    env = _environment(threads, empty)
    return wall_seconds(*_command(peer, empty), *settings(params), "once=1", env=env)
