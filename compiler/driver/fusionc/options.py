"""The choices that shape a compiled program."""

from typing import NamedTuple


class Options(NamedTuple):
    target: str = "native"
    optimize: bool = True
    debug: bool = False
    defines: tuple[str, ...] = ()  # Each is `name=value`.
    reproducible: bool = False
    time_tiling: bool = True
    single: bool = False
    library: bool = False
    links: tuple[str, ...] = ()  # The files that define the spec's `extern` functions.
    first_passes: tuple[str, ...] = ()  # Flags of `fusion-opt`, for passes before the pipeline.
