"""Builds and runs the peers. Each takes `name=value` arguments, and prints lines of JSON."""

import json
import os
import sys
from pathlib import Path
from typing import Any

from cases import Params
from processes import call, settings, wall_seconds

HERE = Path(__file__).resolve().parent
PEERS = HERE / "peers"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "fusionc-bench"
FLAGS = ["-O3", "-march=native", "-ffast-math", "-fopenmp", "-Wall", "-Wextra"]


def _interpreter() -> Path:
    venv, requirements = CACHE / "venv", HERE / "requirements.txt"
    stamp, python = venv / "requirements.txt", venv / "bin" / "python"
    if not (python.exists() and stamp.exists() and stamp.read_text() == requirements.read_text()):
        print(f"installing the peers into {venv}", file=sys.stderr)
        call(sys.executable, "-m", "venv", venv)
        call(python, "-m", "pip", "install", "--quiet", "-r", requirements)
        stamp.write_text(requirements.read_text())
    return python


def _command(peer: str, scratch: Path) -> list[Path]:
    source = PEERS / peer
    if source.suffix == ".py":
        return [_interpreter(), source]
    call("g++", *FLAGS, source, "-o", scratch / source.stem)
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


def speed(peer: str, params: Params, threads: int, scratch: Path) -> dict[str, dict[str, Any]]:
    """By name, each result's `seconds_per_step` and `check`."""
    command, env = _command(peer, scratch), _environment(threads, CACHE)
    lines = call(*command, *settings(params), "once=0", env=env).splitlines()
    return {k: v for line in lines if line.startswith("{") for k, v in json.loads(line).items()}


def first_result_seconds(peer: str, params: Params, threads: int, empty: Path) -> float:
    env = _environment(threads, empty)
    return wall_seconds(*_command(peer, empty), *settings(params), "once=1", env=env)
