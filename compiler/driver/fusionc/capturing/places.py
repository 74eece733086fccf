"""Finds the statement that the user means."""

import difflib
import re
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import Failure, suggest

Manifest = dict[str, Any]


class Place(NamedTuple):
    file: str | None  # None for the spec itself.
    line: int
    column: int | None  # None for the first statement on the line.

    @staticmethod
    def parse(text: str) -> "Place | None":
        found = re.fullmatch(r"(?:(?![0-9]+:)(.+?):)?([0-9]{1,9})(?::([0-9]{1,9}))?", text, re.S)
        return found and Place(found[1], int(found[2]), int(found[3]) if found[3] else None)


def _file(given: str | None, files: list[str]) -> str:
    """A path may start from the working folder or from the spec's, or be a bare name."""
    if given is None:
        return files[0]
    paths = {Path(given).resolve(), (Path(files[0]).parent / given).resolve()}
    found = [file for file in files if Path(file).resolve() in paths]
    found = found or [file for file in files if Path(file).name == given]
    if len(found) > 1:
        raise Failure(f"'{given}' may be {' or '.join(map(repr, found))}; give its whole path")
    if not found:
        raise Failure(f"'{given}' is neither the spec nor a file it imports{suggest(given, files)}")
    return found[0]


def copies_at(place: Place, manifest: Manifest) -> list[int]:
    """The numbers of a marked statement: one for each call of the pipeline that holds it."""
    file = _file(place.file, manifest["files"])
    own = {n: each for n, each in enumerate(manifest["statements"]) if each["file"] == file}
    columns = sorted({each["column"] for each in own.values() if each["line"] == place.line})
    where = f"{file}:{place.line}"
    if not columns:
        lines = {each["line"] for each in own.values() if each["has_results"]}
        near = sorted(sorted(lines, key=lambda line: (abs(line - place.line), line))[:2])
        hint = f"; the nearest lines are {' and '.join(map(str, near))}" if near else ""
        raise Failure(
            f"{where}: no statement begins on this line in 'start', 'run' or a pipeline that they "
            f"call{hint}"
        )
    if place.column is not None and place.column not in columns:
        raise Failure(
            f"{where}: no statement begins at column {place.column}; "
            f"choose from {', '.join(map(str, columns))}"
        )
    useful = [
        each["column"]
        for each in own.values()
        if each["line"] == place.line and each["has_results"]
        if place.column in (None, each["column"])
    ]
    if not useful:
        raise Failure(
            f"{where}: this statement changes no field, so it has no result; choose an assignment, "
            "a solve, or a block or call that holds one"
        )
    start = place.line, min(useful)
    return [n for n, each in own.items() if (each["line"], each["column"]) == start]


def line_after_edit(line: int, old: str, new: str) -> int | None:
    """Where a line has moved to. None if it is gone, or among new lines that could each be it."""
    before, after = ([each.strip() for each in text.split("\n")] for text in (old, new))
    matcher = difflib.SequenceMatcher(None, before, after, autojunk=False)
    for _, first, end, new_first, new_end in matcher.get_opcodes():
        if not first < line <= end:
            continue
        if end - first == new_end - new_first:
            return new_first + line - first
        # An assignment, a call or a block keeps its first word.
        word = re.split(r"\W", before[line - 1])[0]
        alike = [n + 1 for n in range(new_first, new_end) if re.split(r"\W", after[n])[0] == word]
        return alike[0] if len(alike) == 1 else None
    return None
