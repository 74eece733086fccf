"""From a checked spec to a program."""

import contextlib
import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from . import cache, routines, runtime, stages, targets
from .errors import Failure, broken_toolchain, our_bug
from .installation import DRIVER, OPT, RUNTIME_SOURCES, TEMPLATES, TRANSLATE
from .options import Options
from .toolchain import Toolchain

# The kernels spell out their own FMAs, so that a point has the same bits in a vector or outside.
FLAGS = (
    *("-std=c++20", "-fopenmp", "-ffp-contract=off", "-fno-math-errno", "-fno-trapping-math"),
    "-Wno-psabi",
)
INCLUDE = f"-I{RUNTIME_SOURCES / 'include'}"
# Where GCC 12 vectorises a complex product at the end of a row, it fuses what it was told not to.
REPRODUCIBLE_FLAGS = ("-fno-tree-vectorize",)

# If this does not build either, a failure is not the generated code's.
EMPTY_PROGRAM = b"""#include "fusion/program.h"
int main(int argc, char **argv) { return fusion::run_main({}, argc, argv); }
"""


class Product(NamedTuple):
    """All that the templates and the linker need."""

    facts: dict[str, Any]
    linkage: routines.Linkage
    flags: list[str]  # For the C++ compiler, without the runtime's folder.
    loops: bytes  # The module that the body is printed from.

    def fill(self, template: str) -> bytes:
        from . import render  # Jinja2 takes longer to import than a cached run takes to start.

        return render.fill(template, self.facts)

    def source(self) -> bytes:
        return self.fill("library/library.cpp" if self.facts["library"] else "main.cpp")


def _product(module: bytes, options: Options, tools: Toolchain, linker: routines.Linker) -> Product:
    target, manifest = targets.describe(options.target, tools), stages.emit_manifest(module)
    flags = [*FLAGS, *target.flags, "-O2" if options.optimize else "-O1"]
    flags += ["-g"] if options.debug else []
    flags += REPRODUCIBLE_FLAGS if options.reproducible else ()
    linkage = linker.resolve(manifest["routines"])
    loops = stages.lower(module, options, target)
    more = {"target": target, "bindings": linkage.bindings, "body": stages.emit_body(loops)}
    return Product(manifest | options._asdict() | more, linkage, flags, loops)


@contextlib.contextmanager
def prepared(module: bytes, options: Options, tools: Toolchain) -> Iterator[Product]:
    """The linkage's objects last as long as the block."""
    with routines.compiled(options.links, tools) as linker:
        yield _product(module, options, tools, linker)


def link(product: Product, tools: Toolchain, result: Path, more_flags: Sequence[str] = ()) -> None:
    target, source = product.facts["target"], product.source()
    targets.require_family(target, tools)
    libraries = runtime.link_arguments(tools, tools.probe(target.flags))
    with tempfile.TemporaryDirectory(prefix="fusionc-") as scratch:
        file, made = Path(scratch, "main.cpp"), Path(scratch, "program")
        own: list[str | Path] = [*product.linkage.objects, *product.linkage.flags]
        words: list[str | Path] = [*product.flags, INCLUDE, *more_flags, file, "-o", made]
        file.write_bytes(source)
        if (done := tools.run(*words, *own, *libraries)).returncode:
            file.write_bytes(EMPTY_PROGRAM)
            if (control := tools.run(*words, *libraries)).returncode:
                raise broken_toolchain(f"{tools.name} cannot build an empty program", control)
            if own and b"error: ld returned" in done.stderr:
                raise Failure(
                    f"the files of --link do not link:\n{os.fsdecode(done.stderr).strip()}"
                )
            raise our_bug("the generated C++ does not compile", done, source)
        install(made, result)


def build(module: bytes, options: Options, tools: Toolchain, program: Path) -> None:
    with prepared(module, options, tools) as product:
        link(product, tools, program)


def install(made: Path, program: Path) -> None:
    """Replaces a program in one move, so that one that is running, or good, is never damaged."""
    with tempfile.TemporaryDirectory(prefix=".fusionc-", dir=program.parent) as beside:
        Path(shutil.copy(made, beside)).replace(program)


def cached(module: bytes, options: Options, tools: Toolchain, name: str) -> Path:
    """The program, built only if no earlier run has built it."""
    # The module holds the spec's text and all that it imports.
    inputs = [module, name, options, targets.identity(options.target), tools.identity()]
    inputs += [runtime.identity(), cache.stamps(OPT, TRANSLATE, TEMPLATES, DRIVER)]
    inputs += [os.getcwd()] if options.links else []
    with routines.compiled(options.links, tools) as linker:
        # Only the objects tell whether something that the linked files include has changed.
        inputs += [hashlib.sha256(made.read_bytes()).digest() for made in linker.objects]

        def fill(folder: Path) -> None:
            link(_product(module, options, tools, linker), tools, folder / name)

        return cache.entry("programs", inputs, fill) / name
