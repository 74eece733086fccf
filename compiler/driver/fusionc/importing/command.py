"""Chooses the reader, and writes what it gives."""

import os
import tempfile
from argparse import Namespace
from pathlib import Path

from ..errors import Failure
from . import arrays, datasets, equilibria, namelists, tables


def _text_of(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeError:
        raise Failure(f"'{path}' is not UTF-8 text; save it with that encoding") from None


def _kind_of(path: Path, text: str) -> str:
    if "eqdsk" in path.suffix.lower() or equilibria.looks_like_one(text):
        return "geqdsk"
    return (
        "namelist" if path.suffix.lower() == ".nml" or namelists.looks_like_one(text) else "table"
    )


def _destination(args: Namespace, suffix: str) -> Path:
    # EFIT's names, such as g123456.01000, have no ending to replace.
    name = args.file.name if args.file.suffix[1:].isdecimal() else args.file.stem
    path: Path = args.output or Path(name + suffix)
    if not path.parent.is_dir():
        raise Failure(f"cannot write '{path}': there is no folder '{path.parent}'")
    if path.exists() and (path.samefile(args.file) or not path.is_file()):
        raise Failure(
            f"cannot write '{path}': it is the input, or no plain file; name another with -o"
        )
    if (
        path.exists()
        and not args.overwrite
        and not datasets.was_imported(path)
        and not path.read_bytes().startswith(namelists.MARK.encode())
    ):
        raise Failure(f"'{path}' is there already; give --overwrite, or name another with -o")
    return path


def main(args: Namespace) -> int:
    if not args.file.is_file():
        raise Failure(f"cannot find the file '{args.file}'")
    is_numpy = args.format == "npy" or (
        not args.format and args.file.suffix.lower() in (".npy", ".npz")
    )
    text = "" if is_numpy else _text_of(args.file)
    kind = "npy" if is_numpy else args.format or _kind_of(args.file, text)
    path = _destination(args, ".toml" if kind == "namelist" else ".h5")
    with tempfile.TemporaryDirectory(prefix=".fusionc-", dir=path.parent) as beside:
        draft = Path(beside, "draft")
        if kind == "namelist":
            draft.write_text(namelists.convert(text, args), encoding="utf-8")
            listing = []
        else:
            readers = {
                "npy": lambda: arrays.read(args),
                "geqdsk": lambda: equilibria.read(text, args.file),
                "table": lambda: tables.read(text, args),
            }
            found = readers[kind]()
            datasets.write(found, draft, os.fsencode(args.file.name).decode(errors="replace"))
            listing = [f"  {datasets.describe(*item)}".rstrip() for item in found.items()]
        draft.replace(path)
    print(f"wrote '{path}'", *listing, sep="\n")
    return 0
