"""The processors that programs are built for."""

import platform
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

# Each target's flags for the C++ compiler. Its vector unit follows from the macros that they set.
FLAGS: dict[str, tuple[str, ...]] = {
    "native": ("-march=native" if platform.machine() == "x86_64" else "-mcpu=native",),
    "generic": (),
}

# The first macro that is defined gives the width. Every 64-bit processor has at least 128 bits.
VECTOR_BITS = {"__AVX512F__": 512, "__AVX__": 256}
FMA_MACROS = {"__FMA__", "__FP_FAST_FMA", "__ARM_FEATURE_FMA"}

# The entries of /proc/cpuinfo that tell processors apart, on x86, Arm and POWER.
PROCESSOR_KEYS = {"model name", "model", "flags", "Features", "CPU implementer", "CPU part", "cpu"}


class Target(NamedTuple):
    vector_bits: int
    fma: bool


def describe(macros: Mapping[str, str]) -> Target:
    bits = next((bits for macro, bits in VECTOR_BITS.items() if macro in macros), 128)
    return Target(bits, not FMA_MACROS.isdisjoint(macros))


def identity(name: str) -> list[str]:
    """What a target means on this machine: a cache may be shared by unlike nodes."""
    if name != "native":
        return [name, platform.machine()]
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    return sorted({line for line in lines if line.partition(":")[0].strip() in PROCESSOR_KEYS})
