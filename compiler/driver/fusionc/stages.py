"""From a spec to C++ text, through `fusion-translate` and `fusion-opt`."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

from . import packages
from .errors import Failure, Reported, our_bug
from .installation import OPT, TRANSLATE, built
from .options import Options
from .targets import Target

LOCATIONS = "--mlir-print-debuginfo"


def _start(command: list[str], given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    done = subprocess.run(command, input=given, capture_output=True)
    lack = re.search(rb"error while loading shared libraries: ([^:]+):", done.stderr)
    if lack and done.returncode == 127:
        raise packages.missing("the library", os.fsdecode(lack[1]))
    return done


def _run(tool: Path, arguments: list[str], given: bytes) -> subprocess.CompletedProcess[bytes]:
    done = _start([str(built(tool)), *arguments], given)
    if done.returncode:
        raise our_bug(f"{tool.name} failed", done, given)
    return done


def import_spec(spec: Path, options: Options, *flags: str) -> bytes:
    """Checks a spec, shows its diagnostics, and gives its module in the `field` dialect."""
    if spec.is_dir():
        raise Failure(f"'{spec}' is a folder, not a spec")
    if not spec.exists():
        raise Failure(f"cannot find the spec '{spec}'")
    # The tools would take these first characters for an option, or for a file of options.
    name = f"./{spec}" if str(spec).startswith(("-", "@")) else str(spec)
    command = [str(built(TRANSLATE)), "--import-fus", name, LOCATIONS, *flags]
    command += [f"--define={define}" for define in options.defines]
    command += ["--reproducible"] if options.reproducible else []
    command += ["--library"] if options.library else []
    done = _start(command)
    if done.returncode not in (0, 1):
        raise our_bug("the front end failed", done, spec.read_bytes())
    sys.stderr.buffer.write(done.stderr)
    sys.stderr.flush()
    if done.returncode:
        raise Reported(1)
    return done.stdout


def index(text: str, path: str) -> dict[str, Any]:
    """The names and diagnostics of a spec's text, were it saved at this path."""
    done = _run(TRANSLATE, ["--index-fus", f"--spec-path={path}"], text.encode(errors="replace"))
    found: dict[str, Any] = json.loads(done.stdout)
    return found


def pipeline(options: Options, target: Target, *more: str) -> list[str]:
    settings = [
        f"optimize={options.optimize}".lower(),
        f"vector-bits={target.vector_bits}",
        f"registers={target.registers}",
        f"fma={target.fma}".lower(),
        f"debug={options.debug}".lower(),
        f"reproducible={options.reproducible}".lower(),
        f"single={options.single}".lower(),
        f"tile-time={options.time_tiling}".lower(),
        *more,
    ]
    return [*options.first_passes, f"--fusion-pipeline={' '.join(settings)}"]


def apply(module: bytes, flag: str) -> bytes:
    """The module after one pass."""
    return _run(OPT, [flag, LOCATIONS], module).stdout


def lower(module: bytes, options: Options, target: Target) -> bytes:
    return _run(OPT, [*pipeline(options, target), LOCATIONS], module).stdout


def show(module: bytes, options: Options, target: Target, stage: str) -> bytes:
    """The module after a stage, for people to read."""
    return _run(OPT, pipeline(options, target, f"stop-after={stage}"), module).stdout


def remarks(module: bytes, options: Options, target: Target) -> str:
    """What the passes say about their decisions, as MLIR prints diagnostics."""
    quiet = ["--mlir-print-op-on-diagnostic=false", "-o", os.devnull]
    done = _run(OPT, [*pipeline(options, target, "explain=true"), *quiet], module)
    return os.fsdecode(done.stderr)


def emit_body(loops: bytes) -> str:
    return os.fsdecode(_run(TRANSLATE, ["--emit-cpp"], loops).stdout)


def emit_libraries(loops: bytes) -> list[str]:
    return _run(TRANSLATE, ["--emit-libraries"], loops).stdout.decode().split()


def emit_manifest(module: bytes) -> dict[str, Any]:
    manifest: dict[str, Any] = json.loads(_run(TRANSLATE, ["--emit-manifest"], module).stdout)
    return manifest
