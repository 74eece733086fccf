"""Makes the module of a program that captures a statement, and of one that replays it."""

import json
import os
from pathlib import Path
from typing import TYPE_CHECKING

from .. import stages
from ..errors import Failure
from ..options import Options
from .places import Manifest, Place, copies_at, line_after_edit

if TYPE_CHECKING:
    from .stored import Capture

MARKS = "--mark-statements"


def capturing(spec: Path, options: Options, place: Place, step: int, skip: int) -> bytes:
    module = stages.import_spec(spec, options, MARKS)
    number = copies_at(place, stages.emit_manifest(module))[0]
    return stages.apply(module, f"--capture-statement=statement={number} step={step} skip={skip}")


def _import_saved(capture: "Capture", options: Options, scratch: Path) -> bytes:
    (name, text), *imports = capture.texts.items()
    spec, bundle = scratch / "spec.fus", scratch / "imports.json"
    spec.write_text(text, encoding="utf-8")
    bundle.write_text(json.dumps(dict(imports)))
    return stages.import_spec(spec, options, MARKS, f"--spec-path={name}", f"--imports={bundle}")


def _place_after_edit(capture: "Capture", manifest: Manifest) -> Place:
    def from_spec(file: str, spec: str) -> str:
        return "" if file == spec else os.path.relpath(file, Path(spec).parent)

    wanted, old = from_spec(capture.file, next(iter(capture.texts))), capture.texts[capture.file]
    for file, text in zip(manifest["files"], manifest["texts"], strict=True):
        is_same_file = from_spec(file, manifest["files"][0]) == wanted
        if is_same_file and (line := line_after_edit(capture.line, old, text)):
            return Place(file, line, _column_after_edit(capture, text.split("\n")[line - 1]))
    raise Failure(
        f"cannot tell where the statement of {capture.file}:{capture.line} is in the edited spec; "
        "give --line"
    )


def _column_after_edit(capture: "Capture", new: str) -> int | None:
    """What stands before the statement on its line must be as it was, but for the indent."""
    before = (
        capture.texts[capture.file].split("\n")[capture.line - 1][: capture.column - 1].lstrip()
    )
    if not new.lstrip().startswith(before):
        raise Failure(
            f"the edit has changed what stands before the statement of {capture.file}:"
            f"{capture.line} on its line; give --line LINE:COLUMN"
        )
    return len(new) - len(new.lstrip()) + len(before) + 1 if before else None


def replaying(
    capture: "Capture", options: Options, edited: Path | None, place: Place | None, scratch: Path
) -> tuple[bytes, str]:
    """Also gives the statement's file and line."""
    if edited:
        module = stages.import_spec(edited, options, MARKS)
        manifest = stages.emit_manifest(module)
        place = place or _place_after_edit(capture, manifest)
    else:
        module = _import_saved(capture, options, scratch)
        manifest = stages.emit_manifest(module)
        place = Place(capture.file, capture.line, capture.column)
    copies = copies_at(place, manifest)
    where = "{file}:{line}".format_map(manifest["statements"][copies[0]])
    if len(copies) not in (1, capture.calls):
        raise Failure(
            f"{where}: the spec reaches this statement through {len(copies)} calls, and the "
            f"captured spec through {capture.calls}, so it is not clear which call to replay"
        )
    number = copies[capture.call if len(copies) > 1 else 0]
    return stages.apply(module, f"--isolate-statement=statement={number}"), where
