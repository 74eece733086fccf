"""Reads a capture. docs/capture.md gives its format."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import h5py

from ..errors import Failure

FORMAT_VERSION = 1
DESCRIPTION = "fusion.capture"


class Capture(NamedTuple):
    folder: Path
    inputs: Path
    results: Path | None  # None if the run ended inside the statement.
    texts: dict[str, str]  # By the files' names; the spec's is first.
    file: str
    line: int
    column: int
    call: int  # Which of the statement's copies ran.
    calls: int
    step: int
    single: bool
    defines: list[str]
    params: dict[str, Any]


def _folder_of(path: Path) -> Path:
    if not path.exists():
        raise Failure(f"cannot find '{path}'")
    for folder in (path / "capture", path if path.is_dir() else path.parent):
        if (folder / "inputs.h5").is_file() and (path.is_dir() or path.suffix == ".h5"):
            return folder
    raise Failure(f"'{path}' holds no capture; 'fusionc run SPEC --capture LINE' makes one")


def _captured_step(path: Path, description: str) -> int | None:
    """None for a copy that did not run, and for a file that an earlier capture has left."""
    with h5py.File(path) as file:
        if file.attrs.get(DESCRIPTION) == description and len(file["time"]) > 0:
            return int(file["step"][0])
    return None


def _load(folder: Path) -> Capture:
    with h5py.File(folder / "inputs.h5") as file:
        description = file.attrs[DESCRIPTION]
    facts = json.loads(description)
    if facts["format_version"] != FORMAT_VERSION:
        raise Failure(
            f"the capture '{folder}' has format version {facts['format_version']}, and this "
            f"fusionc reads version {FORMAT_VERSION}"
        )
    steps = {path: _captured_step(path, description) for path in folder.glob("inputs*.h5")}
    # After a restart, another copy may have run first.
    filled = [(step, path) for path, step in steps.items() if step is not None]
    if not filled:
        late = f" from step {facts['step']} on" * (facts["step"] > 0)
        ran = f"did not run {facts['skip'] + 1} times" if facts["skip"] else "never ran"
        raise Failure(
            f"the capture '{folder}' is empty: the statement at {facts['file']}:{facts['line']} "
            f"{ran}{late}"
        )
    step, inputs = min(filled)
    results = inputs.with_name(inputs.name.replace("inputs", "results"))
    with h5py.File(inputs) as file:
        return Capture(
            folder=folder,
            inputs=inputs,
            results=results if _captured_step(results, description) == step else None,
            texts=dict(zip(facts["files"], facts["texts"], strict=True)),
            call=int(file["capture.call"][0]),
            step=step,
            params={name: value for name, value in file.attrs.items() if "." not in name},
            **{key: facts[key] for key in ("file", "line", "column", "calls", "single", "defines")},
        )


def load(path: Path) -> Capture:
    """`path` is a capture's folder, one of its files, or the `--out` that holds it."""
    folder = _folder_of(path)
    try:
        return _load(folder)
    except (OSError, KeyError, ValueError, TypeError, IndexError) as fault:
        raise Failure(f"the capture '{folder}' is damaged: {fault}") from None
