"""Sets the passes' remarks under the source lines that they are about."""

import re
import shutil
import textwrap
from pathlib import Path

REMARK = re.compile(r"^(.+?):(\d+):\d+: remark: (.*)$", re.MULTILINE)
GUTTER = 6


def report(diagnostics: str) -> str:
    # A dict keeps the passes' order and drops repeats, such as those from each stage of `evolve`.
    files: dict[str, dict[int, dict[str, None]]] = {}
    for file, line, text in REMARK.findall(diagnostics):
        files.setdefault(file, {}).setdefault(int(line), {})[text] = None
    if not files:
        return "The spec has no work on arrays, so there is nothing to explain."
    return "\n\n".join(_section(file, lines) for file, lines in files.items())


def _section(file: str, remarks: dict[int, dict[str, None]]) -> str:
    path = Path(file)
    # Bytes, since Python's text also breaks lines at characters at which the language does not.
    source = dict(enumerate(path.read_bytes().splitlines() if path.is_file() else [], start=1))
    margin = " " * GUTTER + " | "
    wrapper = textwrap.TextWrapper(
        shutil.get_terminal_size((1000, 0)).columns,
        initial_indent=margin + "  - ",
        subsequent_indent=margin + "    ",
    )
    paragraphs = [file]
    for number, texts in sorted(remarks.items()):
        line = source.get(number, b"").decode("utf-8-sig", errors="replace").strip()
        paragraphs.append("\n".join([f"{number:{GUTTER}} | {line}", *map(wrapper.fill, texts)]))
    return "\n\n".join(paragraphs)
