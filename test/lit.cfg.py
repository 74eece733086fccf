"""Configures lit for the compiler's own tests: `lit -sv test`, or any file or folder under it."""

import os
import re
from pathlib import Path

import lit.formats

config = globals()["config"]  # lit runs this file with `config` already defined.

tests = Path(__file__).resolve().parent
build = tests.parent / os.environ.get("FUSIONC_BUILD", "build")
llvm = re.search(r"^MLIR_TBLGEN:\w+=(.*)/", (build / "CMakeCache.txt").read_text(), re.MULTILINE)

config.name = "fusionc"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".fus", ".test"]
# `Inputs` holds files that tests read; the other folders belong to pytest.
config.excludes = [
    "Inputs",
    "conformance",
    "formats",
    "fuzz",
    "programs",
    "property",
    "reference",
    "sanitized",
    "specs",
    "targets",
]
config.test_source_root = str(tests)
config.test_exec_root = str(build / "test")
config.substitutions.append(("%root", str(tests.parent)))
config.environment["PATH"] = os.pathsep.join([str(build / "bin"), llvm[1], os.environ["PATH"]])
