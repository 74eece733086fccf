"""Runs clang-tidy on the sources of Ninja build folders, but not again on one that has passed.

A pass is remembered by the content of all that bears on it, so it serves other checkouts too.
"""

import functools
import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
PASSES = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "fusionc-lint"


class Unit(NamedTuple):
    folder: Path
    source: Path
    mark: Path  # Exists if the source has passed as it now is.


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


@functools.cache
def digest(folder: Path, name: str) -> str:
    return hashlib.sha256((folder / name).read_bytes()).hexdigest()


def included_files(folder: Path) -> dict[str, list[str]]:
    """What each object file was built from, as the compiler told Ninja."""
    paragraphs = output_of("ninja", "-C", folder, "-t", "deps").strip().split("\n\n")
    return {
        heading.partition(": #deps")[0]: [line.strip() for line in lines]
        for heading, *lines in map(str.splitlines, paragraphs)
    }


def units(folder: Path, settings: list[str]) -> list[Unit]:
    includes, found = included_files(folder), []
    for entry in json.loads((folder / "compile_commands.json").read_text()):
        source = Path(entry["file"])
        if source.is_relative_to(ROOT / "build"):
            continue
        made = entry["command"].rpartition(" -o ")[2].partition(" -c ")[0]
        # A precompiled header's bytes differ between builds. The files behind it are listed too.
        texts = [name for name in includes[made] if not name.endswith((".pch", "cmake_pch.hxx"))]
        inputs = [*settings, entry["command"].replace(str(ROOT), "")]
        inputs += sorted(digest(folder, name) for name in texts)
        found.append(
            Unit(folder, source, PASSES / hashlib.sha256(ascii(inputs).encode()).hexdigest())
        )
    return found


def passes(unit: Unit) -> bool:
    done = subprocess.run(
        ["clang-tidy", "--quiet", "-p", unit.folder, unit.source], capture_output=True, text=True
    )
    if done.returncode:
        print(done.stdout or done.stderr, end="", flush=True)
    else:
        unit.mark.touch()
    return not done.returncode


def main() -> int:
    version = output_of("clang-tidy", "--version").strip().splitlines()
    settings = [line for line in version if "version" in line] + [digest(ROOT, ".clang-tidy")]
    every = [unit for folder in sys.argv[1:] for unit in units(Path(folder).resolve(), settings)]
    changed = [unit for unit in every if not unit.mark.exists()]
    print(f"clang-tidy: {len(changed)} of {len(every)} files to check", flush=True)
    PASSES.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return 0 if all(list(pool.map(passes, changed))) else 1


if __name__ == "__main__":
    sys.exit(main())
