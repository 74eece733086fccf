"""Finds each `extern` function among the files of `--link`, and how it must be called."""

import contextlib
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from . import packages
from .errors import Failure
from .toolchain import Toolchain

FORTRAN = {".f", ".for", ".f77", ".f90", ".f95", ".f03", ".f08"}
COMPILED = {".o", ".a", ".so"}
C_TYPES = {"real": "double", "int": "int"}
FORTRAN_TYPES = {"real": "real(c_double)", "int": "integer(c_int)"}
# What gfortran's prototypes may have for each of a spec's types.
STAND_INS = {"real": {"double", "float"}, "int": {"int", "long", "long long"}}
SHIMS = "fusion_routines.f90"

Declared = dict[str, Any]  # An entry of the manifest.


class Binding(NamedTuple):
    symbol: str
    result: str  # In C, as are the parameters.
    parameters: list[str]


class Linkage(NamedTuple):
    bindings: list[Binding]
    objects: list[Path]
    flags: list[str]
    shims: str  # Fortran that gives C names to functions of modules.


def kind_of(file: Path) -> str:
    if file.suffix.lower() in FORTRAN:
        return "Fortran"
    if file.suffix == ".c":
        return "C"
    if COMPILED.intersection(file.suffixes):
        return "compiled"
    raise Failure(f"cannot link '{file}': expected C or Fortran source, or a .o, .a or .so file")


def _refuse(routine: Declared, reason: str) -> Failure:
    return Failure(f"{routine['place']}: extern '{routine['name']}' {reason}")


def _by_value(routine: Declared, symbol: str, mark: str = "") -> Binding:
    parameters = [C_TYPES[kind] + mark for kind in routine["parameters"]]
    return Binding(symbol, C_TYPES[routine["result"]], parameters)


class Linker:
    """Compiles the files into `scratch`, in order, since a module must come before its users."""

    def __init__(self, files: list[Path], tools: Toolchain, scratch: Path) -> None:
        self.tools, self.scratch = tools, scratch
        self.objects: list[Path] = []
        self.homes: dict[str, Path] = {}  # Of each function.
        self.needs_fortran = False
        self.shims = ""
        for file in files:
            self._add(file)

    def _fortran(self, *arguments: str | Path) -> subprocess.CompletedProcess[bytes]:
        compiler = os.environ.get("FC") or "gfortran"
        if not shutil.which(compiler):
            raise packages.missing("the Fortran compiler", compiler, ", or set FC")
        # Threads call a function at once, so its local arrays must not be static.
        command = [compiler, "-O2", "-fPIC", "-frecursive", *arguments]
        return subprocess.run(command, capture_output=True, cwd=self.scratch)

    def _add(self, file: Path) -> None:
        if not file.is_file():
            raise Failure(f"cannot find the file '{file}', which --link names")
        made = file.absolute()
        if (kind := kind_of(file)) != "compiled":
            made = self.scratch / f"{len(self.objects)}.o"
            words: list[str | Path] = ["-c", file.absolute(), "-o", made]
            is_c = kind == "C"
            done = self.tools.run("-xc", "-O2", "-fPIC", *words) if is_c else self._fortran(*words)
            if done.returncode:
                raise Failure(f"'{file}' does not compile:\n{os.fsdecode(done.stderr).strip()}")
        if not shutil.which("nm"):
            raise packages.missing("the program", "nm")
        listing = ["nm", "--portability", "-D" if ".so" in made.suffixes else "-g", made]
        symbols = os.fsdecode(subprocess.run(listing, capture_output=True).stdout)
        for symbol in re.findall(r"^([^\s@]+)\S* [TWi] ", symbols, re.MULTILINE):
            self.homes.setdefault(symbol, file)
        self.needs_fortran |= kind == "Fortran" or "_gfortran_" in symbols
        self.objects.append(made)

    def bind(self, routine: Declared) -> Binding:
        name, lower = routine["name"], routine["name"].lower()
        in_modules = [s for s in self.homes if re.fullmatch(rf"__\w+_MOD_{lower}", s)]
        found = [s for s in dict.fromkeys([name, f"{lower}_"]) if s in self.homes] + in_modules
        if not found and lower in self.homes and kind_of(self.homes[lower]) == "Fortran":
            found = [lower]
        if len(found) > 1:
            raise _refuse(routine, f"is defined more than once, as {' and '.join(found)}")
        if not found:
            if not self._is_declared(routine, "#include <math.h>\n"):
                raise _refuse(routine, "is not defined; give its C or Fortran file with --link")
            return _by_value(routine, name)
        symbol, file = found[0], self.homes[found[0]]
        if kind_of(file) == "compiled":
            return _by_value(routine, symbol, "" if symbol == name else " *")
        if kind_of(file) == "Fortran":
            return self._shim(routine, symbol) if in_modules else self._read(routine, symbol, file)
        binding = _by_value(routine, name)
        if symbol != name or not self._is_declared(routine, "", "-include", file):
            wanted = f"{binding.result} {name}({', '.join(binding.parameters)})"
            raise _refuse(routine, f"must be '{wanted}', but in '{file}' it has other types")
        return binding

    def _is_declared(self, routine: Declared, heading: str, *flags: str | Path) -> bool:
        binding = _by_value(routine, routine["name"])
        types = f"__typeof__({binding.symbol}), {binding.result}({','.join(binding.parameters)})"
        text = f'{heading}_Static_assert(__builtin_types_compatible_p({types}), "");\n'
        return not self.tools.run(
            *flags, "-fsyntax-only", "-xc", "-", given=text.encode()
        ).returncode

    def _read(self, routine: Declared, symbol: str, file: Path) -> Binding:
        """The Fortran compiler knows the kinds, and which arguments go by value."""
        flags = ["-fsyntax-only", "-fc-prototypes", "-fc-prototypes-external"]
        text = re.sub(r" /\*.*?\*/", "", os.fsdecode(self._fortran(*flags, file.absolute()).stdout))
        found = re.search(rf"^([\w ]+) {symbol} \((.*)\);$", text, re.MULTILINE)
        result, listed = found.groups() if found else ("", "")
        parameters = [
            re.sub(r"^const |\s*\w+$", "", part.strip())
            for part in listed.split(",")
            if part not in ("", "void")
        ]
        kinds = [routine["result"], *routine["parameters"]]
        types = [result, *(parameter.rstrip(" *") for parameter in parameters)]
        if len(kinds) != len(types) or not all(
            own in STAND_INS[kind] for kind, own in zip(kinds, types, strict=True)
        ):
            seen = f", which in C are '{result} ({listed})'" if found else ""
            raise _refuse(routine, f"has other types in '{file}'{seen}")
        return Binding(symbol, result, parameters)

    def _shim(self, routine: Declared, symbol: str) -> Binding:
        module, _, name = symbol.removeprefix("__").partition("_MOD_")
        label, kinds = f"fusion_routine_{len(self.objects)}", routine["parameters"]
        names = ", ".join(f"a{number}" for number in range(len(kinds)))
        lines = [f"function {label}({names}) bind(c)", "  use iso_c_binding"]
        lines += [f"  use {module}, only: routine => {name}"]
        lines += [f"  {FORTRAN_TYPES[kind]}, value :: a{i}" for i, kind in enumerate(kinds)]
        lines += [f"  {FORTRAN_TYPES[routine['result']]} :: {label}"]
        text = "\n".join([*lines, f"  {label} = routine({names})", "end function", ""])
        source, made = self.scratch / SHIMS, self.scratch / f"{label}.o"
        source.write_text(text)
        if (done := self._fortran("-ffree-line-length-none", "-c", SHIMS, "-o", made)).returncode:
            why = os.fsdecode(done.stderr).strip().splitlines()[-1].removeprefix("Error: ")
            raise _refuse(routine, f"has other types in the module '{module}': {why}")
        self.shims += text
        self.objects.insert(0, made)
        return _by_value(routine, label)

    def resolve(self, routines: list[Declared]) -> Linkage:
        bindings = [self.bind(routine) for routine in routines]
        flags = [f"-Wl,-rpath,{made.parent}" for made in self.objects if ".so" in made.suffixes]
        flags += ["-lgfortran"] * self.needs_fortran
        return Linkage(bindings, self.objects, flags, self.shims)


@contextlib.contextmanager
def compiled(files: tuple[str, ...], tools: Toolchain) -> Iterator[Linker]:
    """The objects last as long as the block."""
    with tempfile.TemporaryDirectory(prefix="fusionc-") as scratch:
        yield Linker([Path(file) for file in files], tools, Path(scratch))
