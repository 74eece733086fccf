"""Fills the files of `templates/`, in which users' text stays text."""

import functools
import keyword
import os
import re
import unicodedata
from typing import Any

import jinja2

from . import VERSION
from .installation import RUNTIME_SOURCES, TEMPLATES

# `?` could begin a trigraph. Octal escapes have three digits, so they cannot swallow what follows.
ESCAPES = {byte: f"\\{byte:03o}" for byte in range(256) if not 0x20 <= byte < 0x7F}
ESCAPES |= {ord("\n"): "\\n", ord('"'): '\\"', ord("\\"): "\\\\", ord("?"): "\\?"}
LITERAL_BYTES = 100
LONGEST_NAME = 40  # Fortran allows 63 characters, with the names of the calls.
# A Fortran module cannot have the name of an intrinsic that it calls, or of anything that it uses.
FORTRAN_USES = re.compile(
    r"adjustl|all|int|merge|present|product|shape|size|transfer|trim|strlen"
    r"|mpi_comm|mpi_f08|iso_c_binding"
    r"|c_(char|(double|float)(_complex)?|f_pointer|int|int64_t|loc|null_char|null_ptr|ptr|size_t)",
    re.IGNORECASE,
)


def cpp_string(text: str) -> str:
    """Adjacent C++ literals, one a line, that spell the text whatever it holds."""
    # The runtime's strings end at a NUL, so its symbol stands in and the rest is kept.
    data = text.replace("\0", "\N{SYMBOL FOR NULL}").encode(errors="surrogateescape")
    pieces = [
        line[start : start + LITERAL_BYTES].decode("latin-1").translate(ESCAPES)
        for line in data.splitlines(keepends=True)
        for start in range(0, len(line), LITERAL_BYTES)
    ]
    return '"' + '"\n"'.join(pieces) + '"'


def identifier(name: str) -> str:
    """A spec's name as C, Fortran, Python, CMake and SLURM all take it."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    word = re.sub(r"\W+", "_", plain).strip("_")[:LONGEST_NAME]
    return word if word[:1].isalpha() and not keyword.iskeyword(word) else f"fus_{word}"


def fortran_module(name: str) -> str:
    return f"{name}_module" if FORTRAN_USES.fullmatch(name) else name


def cmake_string(text: str) -> str:
    return '"' + re.sub(r'([\\"$;])', r"\\\1", str(text)) + '"'


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([TEMPLATES, RUNTIME_SOURCES / "include"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"cpp_string": cpp_string, "cmake_string": cmake_string}
    environment.filters["fortran_module"] = fortran_module
    return environment


def fill(template: str, facts: dict[str, Any]) -> bytes:
    common = {"version": VERSION, "id": identifier(facts["name"])}
    return os.fsencode(_environment().get_template(f"{template}.j2").render(facts | common))
