"""Wraps the printed kernels in `templates/main.cpp.j2`."""

import os
from typing import Any

import jinja2

from . import VERSION
from .installation import TEMPLATES

# `?` could begin a trigraph. Octal escapes have three digits, so they cannot swallow what follows.
ESCAPES = {byte: f"\\{byte:03o}" for byte in range(256) if not 0x20 <= byte < 0x7F}
ESCAPES |= {ord("\n"): "\\n", ord('"'): '\\"', ord("\\"): "\\\\", ord("?"): "\\?"}
LITERAL_BYTES = 100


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


def program_source(manifest: dict[str, Any], body: str) -> bytes:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["cpp_string"] = cpp_string
    source = environment.get_template("main.cpp.j2").render(manifest, body=body, version=VERSION)
    return os.fsencode(source)
