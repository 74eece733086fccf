"""Where the rest of fusionc is."""

from pathlib import Path

from .errors import Failure

DRIVER = Path(__file__).resolve().parent
ROOT = DRIVER.parents[2]
TEMPLATES = ROOT / "templates"
RUNTIME_SOURCES = ROOT / "runtime"
RUNTIME_BUILD = ROOT / "build" / "runtime"
OPT = ROOT / "build" / "bin" / "fusion-opt"
TRANSLATE = ROOT / "build" / "bin" / "fusion-translate"


def built(path: Path) -> Path:
    if not path.exists():
        raise Failure(f"{path} has not been built; run {ROOT / 'scripts' / 'setup'}")
    return path
