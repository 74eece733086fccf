"""Fortran namelists, as params files."""

import contextlib
import io
import re
import sys
import warnings
from argparse import Namespace
from typing import Any

import f90nml
import tomli_w

from .. import stages
from ..errors import Failure, suggest
from ..options import Options

MARK = "# Imported by fusionc"


def looks_like_one(text: str) -> bool:
    return bool(re.search(r"^\s*[&$][A-Za-z]\w*(\s|$)", text, re.MULTILINE))


def _groups(text: str, args: Namespace) -> list[tuple[str, Any]]:
    parser = f90nml.Parser()
    parser.global_start_index = 1
    try:
        # It prints its scanner's tables if it fails, and only warns where it drops a value.
        with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="error"):
            groups: list[tuple[str, Any]] = list(parser.reads(text + "\n").items())
    except Exception as error:  # It has no class of its own for them.
        reason = str(error) or "is a closing quote or '/' missing?"
        raise Failure(f"'{args.file}' is not a valid namelist: {reason}") from None
    names = [str(name) for name, _ in groups]
    if not names:
        raise Failure(f"'{args.file}' has no namelist group, such as '&input ... /'")
    for name in args.group:
        if name.lower() not in names:
            raise Failure(f"there is no group '{name}'{suggest(name.lower(), names)}", 2)
    wanted = [name.lower() for name in args.group] or names
    return [(str(name), group) for name, group in groups if name in wanted]


def _obstacle(value: object) -> str:
    """Why no param can have this value."""
    if isinstance(value, list):
        if None in value:
            return "some of its elements are not given"
        if all(type(item) in (int, float) for item in value):
            return ""
        return "a list holds only numbers, in one dimension"
    if value is None:
        return "it has no value"
    return "" if isinstance(value, bool | int | float | str) else "no param has such a type"


def _spec_params(args: Namespace) -> list[dict[str, Any]]:
    params: list[dict[str, Any]] = stages.emit_manifest(stages.import_spec(args.spec, Options()))[
        "params"
    ]
    return params


def _spelling(name: str, text: str) -> str:
    """Fortran is blind to case, but a spec is not, so the file's own is kept."""
    code = re.sub(r"""'[^'\n]*'|"[^"\n]*"|!.*""", "", text)
    found = re.search(rf"\b{re.escape(name)}(?=\s*[=(%])", code, re.IGNORECASE)
    return found[0] if found else name


def convert(text: str, args: Namespace) -> str:
    params = _spec_params(args) if args.spec else None
    taken: dict[str, tuple[str, object]] = {}
    lines = [f"{MARK} from a namelist."]
    for group, entries in _groups(text, args):
        lines += ["", f"# &{group}"]
        for key, value in entries.items():
            name, reason = _spelling(key, text), _obstacle(value)
            if params is not None:
                alike = [param for param in params if param["name"].lower() == key]
                if len(alike) > 1:
                    both = " and ".join(f"'{param['name']}'" for param in alike)
                    raise Failure(f"'{name}' could set either of the spec's {both}; rename one")
                reason = reason if alike else "the spec has no such param"
                name = alike[0]["name"] if alike else name
                if not reason and alike[0]["type"] == "list" and not isinstance(value, list):
                    value = [value]
            if reason:
                print(f"fusionc: warning: '{name}' is left out: {reason}", file=sys.stderr)
                lines.append(f"# {name} = {value!r}")
            elif key not in taken:
                value = value.rstrip() if isinstance(value, str) else value
                taken[key] = group, value
                lines.append(tomli_w.dumps({name: value}).strip())
            elif taken[key][1] != value:
                first, known = taken[key]
                raise Failure(
                    f"'{name}' is {known!r} in &{first}, and {value!r} in &{group}; a params file "
                    "has one value for each name, so choose with --group, or rename one"
                )
    return "\n".join([*lines, ""])
