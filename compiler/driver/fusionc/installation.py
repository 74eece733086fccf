"""Where the rest of fusionc is."""

import os
from pathlib import Path

from .errors import Failure

DRIVER = Path(__file__).resolve().parent
# An installed driver holds the rest, laid out as in a checkout.
IS_INSTALLED = (DRIVER / "parts").is_dir()
ROOT = DRIVER / "parts" if IS_INSTALLED else DRIVER.parents[2]
TEMPLATES = ROOT / "templates"
EXAMPLES = ROOT / "examples"
RUNTIME_SOURCES = ROOT / "runtime"
BUILD = ROOT / os.environ.get("FUSIONC_BUILD", "build")
RUNTIME_BUILD = BUILD / "runtime"
OPT = BUILD / "bin" / "fusion-opt"
TRANSLATE = BUILD / "bin" / "fusion-translate"


def built(path: Path) -> Path:
    if not path.exists():
        remedy = "install fusionc again" if IS_INSTALLED else f"run {ROOT / 'scripts' / 'setup'}"
        raise Failure(f"{path} has not been built; {remedy}")
    return path


def runtime_facts() -> dict[str, str]:
    """What the runtime was built with: compilers, and the folders of header-only libraries."""
    lines = built(RUNTIME_BUILD / "facts.txt").read_text().splitlines()
    return {name: value for name, _, value in (line.partition("=") for line in lines)}
