"""From a checked spec to a program."""

import shutil
import tempfile
from pathlib import Path

from . import cache, runtime, stages, targets
from .errors import broken_toolchain, our_bug
from .installation import DRIVER, OPT, RUNTIME_SOURCES, TEMPLATES, TRANSLATE
from .options import Options
from .targets import Target
from .toolchain import Toolchain

# The kernels spell out their own FMAs, so that a point has the same bits in a vector or outside.
FLAGS = (
    *("-std=c++20", "-fopenmp", "-ffp-contract=off", "-fno-math-errno", "-fno-trapping-math"),
    *("-Wno-psabi", f"-I{RUNTIME_SOURCES / 'include'}"),
)
# Where GCC 12 vectorises a complex product at the end of a row, it fuses what it was told not to.
REPRODUCIBLE_FLAGS = ("-fno-tree-vectorize",)

# If this does not build either, a failure is not the generated code's.
EMPTY_PROGRAM = b"""#include "fusion/program.h"
int main(int argc, char **argv) { return fusion::run_main({}, argc, argv); }
"""


def generate(module: bytes, options: Options, target: Target) -> bytes:
    from . import render  # Jinja2 takes longer to import than a cached run takes to start.

    body = stages.emit_body(stages.lower(module, options, target))
    manifest = stages.emit_manifest(module) | {
        "reproducible": options.reproducible,
        "single": options.single,
        "target": target,
    }
    return render.program_source(manifest, body)


def build(module: bytes, options: Options, tools: Toolchain, program: Path) -> None:
    target = targets.describe(options.target, tools)
    targets.require_family(target, tools)
    source = generate(module, options, target)
    flags = [*FLAGS, *target.flags, "-O2" if options.optimize else "-O1"]
    flags += ["-g"] if options.debug else []
    flags += REPRODUCIBLE_FLAGS if options.reproducible else ()
    libraries = runtime.link_arguments(tools, tools.probe(target.flags))
    with tempfile.TemporaryDirectory(prefix="fusionc-") as scratch:
        file, made = Path(scratch, "main.cpp"), Path(scratch, "program")
        arguments: list[str | Path] = [*flags, file, *libraries, "-o", made]
        file.write_bytes(source)
        done = tools.run(*arguments)
        if done.returncode:
            file.write_bytes(EMPTY_PROGRAM)
            if (control := tools.run(*arguments)).returncode:
                raise broken_toolchain(f"{tools.name} cannot build an empty program", control)
            raise our_bug("the generated C++ does not compile", done, source)
        install(made, program)


def install(made: Path, program: Path) -> None:
    """Replaces a program in one move, so that one that is running, or good, is never damaged."""
    with tempfile.TemporaryDirectory(prefix=".fusionc-", dir=program.parent) as beside:
        Path(shutil.copy(made, beside)).replace(program)


def cached(module: bytes, options: Options, tools: Toolchain, name: str) -> Path:
    """The program, built only if no earlier run has built it."""
    # The module holds the spec's text and all that it imports.
    inputs = [module, name, options, targets.identity(options.target), tools.identity()]
    inputs += [runtime.identity(), cache.stamps(OPT, TRANSLATE, TEMPLATES, DRIVER)]
    folder = cache.entry("programs", inputs, lambda new: build(module, options, tools, new / name))
    return folder / name
