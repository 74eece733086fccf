"""Finds a build of the runtime library that suits a toolchain."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from . import cache, toolchain
from .errors import broken_toolchain
from .installation import RUNTIME_BUILD, RUNTIME_SOURCES, built
from .toolchain import Probe, Toolchain

LIBRARY = "libfusion_runtime.a"
LINK_FLAGS = "link-flags.txt"


def identity() -> object:
    return cache.stamps(RUNTIME_SOURCES, RUNTIME_BUILD / LIBRARY, RUNTIME_BUILD / LINK_FLAGS)


def link_arguments(tools: Toolchain, probe: Probe) -> list[str]:
    folder, usual = RUNTIME_BUILD, toolchain.of_runtime()
    if tools != usual and probe.abi != usual.probe().abi:
        inputs = tools.identity(), cache.stamps(RUNTIME_SOURCES)
        folder = cache.entry("runtimes", inputs, lambda empty: _build(tools, empty))
    flags = built(folder / LINK_FLAGS).read_text().splitlines()
    return [str(built(folder / LIBRARY)), *filter(None, flags)]


def _build(tools: Toolchain, folder: Path) -> None:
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
        if done.returncode:
            raise broken_toolchain(f"the runtime does not build with {tools.name}", done)
    for name in (LIBRARY, LINK_FLAGS):
        (work / name).rename(folder / name)
    shutil.rmtree(work)
