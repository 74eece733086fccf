"""`--emit project`: a folder that builds on a machine without fusionc."""

import re
import shutil
from pathlib import Path

from . import build, library, packages, routines, stages
from .errors import Failure
from .installation import RUNTIME_SOURCES, runtime_facts

# Libraries that are only headers, or can be. Each carries its licence.
VENDORED = ("CLI", "toml++", "nlohmann", "fmt", "xxhash.h")
# The user is meant to edit these, so a second emit leaves them alone.
TO_EDIT = ("job.slurm",)
INCLUDED = re.compile(rb"""^\s*#?\s*include\s*["']([^"']+)["']""", re.MULTILINE | re.IGNORECASE)


def _with_includes(file: Path, found: dict[Path, None]) -> None:
    if file.is_file() and file not in found:
        found[file] = None
        for name in INCLUDED.findall(file.read_bytes()):
            _with_includes((file.parent / name.decode(errors="replace")).resolve(), found)


def _linked_files(links: tuple[str, ...]) -> dict[Path, Path]:
    """Where in the project each goes, with what it includes. They keep their relative places."""
    found: dict[Path, None] = {}
    for file in links:
        _with_includes(Path(file).resolve(), found)
    top = next(p for p in next(iter(found)).parents if all(f.is_relative_to(p) for f in found))
    return {file: "linked" / file.relative_to(top) for file in found}


def _vendored() -> list[Path]:
    paths = [Path(runtime_facts()[name], name) for name in VENDORED]
    for path in paths:
        if not path.exists():
            raise packages.missing("the headers", str(path))
    return paths


def write(product: build.Product, folder: Path) -> None:
    is_ours = library.was_generated(folder / "CMakeLists.txt")
    if folder.exists() and not is_ours and any(folder.iterdir()):
        raise Failure(
            f"'{folder}' is not empty, and is no project of fusionc's; name another with -o"
        )
    links, headers = product.facts["links"], _vendored()
    places = _linked_files(links) if links else {}
    sources = [places[Path(file).resolve()] for file in links]
    files = {"main.cpp": product.source()}
    if product.linkage.shims:
        sources.append(Path("linked", routines.SHIMS))
        files[str(sources[-1])] = product.linkage.shims.encode()
    product.facts.update(
        flags=product.flags,
        linked=[(routines.kind_of(path), path) for path in sources],
        needs_fortran="-lgfortran" in product.linkage.flags,
        libraries=stages.emit_libraries(product.loops),
    )
    files |= {name: product.fill(f"project/{name}") for name in ("CMakeLists.txt", "README.md")}
    if product.facts["library"]:
        files |= library.interfaces(product)
    else:
        files["job.slurm"] = product.fill("project/job.slurm")
    files |= {str(place): file.read_bytes() for file, place in places.items()}

    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if not (name in TO_EDIT and (folder / name).exists()):
            (folder / name).write_bytes(text)
    shutil.rmtree(folder / "runtime", ignore_errors=True)
    shutil.copytree(RUNTIME_SOURCES, folder / "runtime")
    (vendor := folder / "runtime" / "vendor").mkdir()
    for path in headers:
        (shutil.copytree if path.is_dir() else shutil.copy)(path, vendor / path.name)
