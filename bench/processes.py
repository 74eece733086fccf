"""Starts the programs that are measured."""

import os
import subprocess
import sys
import time
from pathlib import Path

from cases import Params


def call(*command: str | Path, env: dict[str, str] | None = None) -> str:
    words = [str(word) for word in command]
    try:
        done = subprocess.run(words, env=os.environ | (env or {}), capture_output=True, text=True)
    except FileNotFoundError:
        sys.exit(f"error: cannot find the program '{words[0]}'")
    if done.returncode:
        sys.exit(
            f"{done.stdout}{done.stderr}error: status {done.returncode} from {' '.join(words)}"
        )
    return done.stdout


def wall_seconds(*command: str | Path, env: dict[str, str]) -> float:
    start = time.perf_counter()
    call(*command, env=env)
    return time.perf_counter() - start


def settings(params: Params) -> list[str]:
    return [f"{name}={value}" for name, value in params.items()]
