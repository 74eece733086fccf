"""The processors that programs are built for. `targets.toml` describes them."""

import platform
import tomllib
from pathlib import Path
from typing import Any, NamedTuple

from .errors import Failure
from .installation import DRIVER
from .toolchain import Toolchain

DESCRIBED: dict[str, dict[str, Any]] = tomllib.loads((DRIVER / "targets.toml").read_text())
ALIASES = {alias: name for name, facts in DESCRIBED.items() for alias in facts.get("aliases", ())}
NAMES = ("native", "generic", *DESCRIBED, *ALIASES)

FAMILY_MACROS = {"x86_64": "__x86_64__", "aarch64": "__aarch64__", "ppc64le": "__powerpc64__"}
# The entries of /proc/cpuinfo that tell processors apart, on x86, Arm and POWER.
PROCESSOR_KEYS = {"model name", "model", "flags", "Features", "CPU implementer", "CPU part", "cpu"}
SVE_BYTES = Path("/proc/sys/abi/sve_default_vector_length")


class Target(NamedTuple):
    """The defaults hold for every 64-bit processor."""

    name: str
    flags: tuple[str, ...]
    family: str | None = None
    vector_bits: int = 128
    registers: int = 16
    fma: bool = False
    second_cache_kib: int = 0
    last_cache_kib: int = 0


def _native_flags() -> tuple[str, ...]:
    if platform.machine() == "x86_64":
        return ("-march=native",)
    # Left alone, a compiler writes SVE for any length, which its vector types cannot use.
    sve = [f"-msve-vector-bits={8 * int(SVE_BYTES.read_text())}"] if SVE_BYTES.exists() else []
    return ("-mcpu=native", *sve)


def describe(name: str, tools: Toolchain) -> Target:
    """Only `native` and `generic` need the toolchain to work."""
    if facts := DESCRIBED.get(ALIASES.get(name, name)):
        known = {key: value for key, value in facts.items() if key in Target._fields}
        return Target(name, **known)._replace(flags=tuple(facts["flags"]))
    flags = _native_flags() if name == "native" else ()
    macros = tools.probe(flags).macros
    for facts in DESCRIBED.values():
        if facts["macros"].items() <= macros.items():
            return Target(name, flags, None, facts["vector_bits"], facts["registers"], facts["fma"])
    return Target(name, flags)


def require_family(target: Target, tools: Toolchain) -> None:
    if target.family and FAMILY_MACROS[target.family] not in tools.probe().macros:
        raise Failure(
            f"the target '{target.name}' is for {target.family}, but {tools.name} builds for "
            "another family of processors; compile on such a machine, or set MPICXX and CXX to a "
            "cross toolchain. '--emit cpp' needs neither"
        )


def identity(name: str) -> list[str]:
    """What a target means on this machine: a cache may be shared by unlike nodes."""
    if name != "native":
        return [name, platform.machine()]
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    return sorted({line for line in lines if line.partition(":")[0].strip() in PROCESSOR_KEYS})
