"""`fusionc examples`. An example is a spec, or a folder with a README."""

import shutil
import textwrap
from argparse import Namespace
from pathlib import Path

from .errors import Failure, suggest
from .installation import EXAMPLES


def _summary(path: Path) -> str:
    text = (path / "README.md" if path.is_dir() else path).read_text(encoding="utf-8")
    opening = " ".join(line.lstrip("# ") for line in text.partition("\n\n")[0].splitlines())
    return textwrap.shorten(opening.partition(". ")[0].rstrip("."), 78, placeholder=" ...")


def main(args: Namespace) -> int:
    paths = [
        *sorted(EXAMPLES.glob("*.fus")),
        *sorted(p.parent for p in EXAMPLES.glob("*/README.md")),
    ]
    known = {path.stem: path for path in paths}
    if not args.name:
        for name, path in known.items():
            print(f"{name:20} {_summary(path)}")
        print("\n'fusionc examples NAME' copies one into this folder.")
        return 0
    name = args.name.removesuffix(".fus")
    if name not in known:
        raise Failure(f"there is no example '{name}'{suggest(name, known)}", 2)
    source, copy = known[name], args.output / known[name].name
    if copy.exists():
        raise Failure(f"'{copy}' is there already; name another folder with -o")
    args.output.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, copy, ignore=shutil.ignore_patterns("__pycache__"))
    else:
        shutil.copyfile(source, copy)
    print(f"wrote '{copy}'")
    return 0
