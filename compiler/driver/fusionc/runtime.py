"""Finds a build of the runtime library that suits a toolchain."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from . import cache, packages, toolchain
from .errors import Failure, broken_toolchain
from .installation import RUNTIME_BUILD, RUNTIME_SOURCES, built
from .toolchain import Probe, Toolchain

LIBRARY = "libfusion_runtime.a"
LINK_FLAGS = "link-flags.txt"


def identity() -> object:
    return cache.stamps(RUNTIME_SOURCES, RUNTIME_BUILD / LIBRARY, RUNTIME_BUILD / LINK_FLAGS)


def _flags(folder: Path) -> list[str]:
    return list(filter(None, built(folder / LINK_FLAGS).read_text().splitlines()))


def libraries() -> list[Path]:
    """Those that the usual build of the runtime needs."""
    return [Path(flag) for flag in _flags(RUNTIME_BUILD) if not flag.startswith("-")]


def link_arguments(tools: Toolchain, probe: Probe) -> list[str]:
    folder, usual = RUNTIME_BUILD, toolchain.of_runtime()
    suits = tools == usual or (usual.is_present() and probe.abi == usual.probe().abi)
    if not (suits and all(library.exists() for library in libraries())):
        inputs = tools.identity(), cache.stamps(RUNTIME_SOURCES)
        folder = cache.entry("runtimes", inputs, lambda empty: _build(tools, empty))
    return [str(built(folder / LIBRARY)), *_flags(folder)]


def _build(tools: Toolchain, folder: Path) -> None:
    if not shutil.which("cmake"):
        raise packages.missing("the tool that builds the runtime", "cmake")
    print(f"fusionc: building the runtime for {tools.name}; this is done once", file=sys.stderr)
    work = folder / "work"
    compiler = " ".join(tools.cxx or tools.mpicxx)
    commands = [
        ["cmake", f"-S{RUNTIME_SOURCES}", f"-B{work}", f"-DMPI_CXX_COMPILER={tools.mpicxx[0]}"],
        ["cmake", "--build", str(work), "--parallel", str(len(os.sched_getaffinity(0)))],
    ]
    environment = tools.environment() | {"CXX": compiler}
    for command in commands:
        done = subprocess.run(command, capture_output=True, env=environment)
        if lack := re.search(r"cannot find .*?conda-forge's\s+\S+", os.fsdecode(done.stderr), re.S):
            raise Failure(" ".join(lack[0].split()))
        if done.returncode:
            raise broken_toolchain(f"the runtime does not build with {tools.name}", done)
    for name in (LIBRARY, LINK_FLAGS):
        (work / name).rename(folder / name)
    shutil.rmtree(work)
