"""Starts the programs that are measured."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from cases import Params


class Usage(NamedTuple):
    seconds: float  # Of processors, for a command and its children.
    peak_bytes: int
    errors: str  # What it wrote to standard error.


def _finish(
    *command: str | Path, env: dict[str, str] | None = None
) -> subprocess.CompletedProcess[str]:
    words = [str(word) for word in command]
    try:
        done = subprocess.run(words, env=os.environ | (env or {}), capture_output=True, text=True)
    except FileNotFoundError:
        sys.exit(f"error: cannot find the program '{words[0]}'")
    if done.returncode:
        sys.exit(
            f"{done.stdout}{done.stderr}error: status {done.returncode} from {' '.join(words)}"
        )
    return done


def call(*command: str | Path, env: dict[str, str] | None = None) -> str:
    return _finish(*command, env=env).stdout


def usage(*command: str | Path, env: dict[str, str] | None = None) -> Usage:
    # A direct child would inherit this process's peak; one of GNU time does not.
    with tempfile.NamedTemporaryFile("r") as figures:
        done = _finish("time", "-f", "%U %S %M", "-o", figures.name, *command, env=env)
        user, system, kibibytes = figures.read().split()
    return Usage(float(user) + float(system), 1024 * int(kibibytes), done.stderr)


def wall_seconds(*command: str | Path, env: dict[str, str]) -> float:
    start = time.perf_counter()
    call(*command, env=env)
    return time.perf_counter() - start


def settings(params: Params) -> list[str]:
    return [f"{name}={value}" for name, value in params.items()]
