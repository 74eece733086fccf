"""The C++ compiler and MPI that build programs."""

import functools
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

from . import cache, packages
from .errors import Failure, broken_toolchain
from .installation import runtime_facts

# The variables through which Open MPI's, MPICH's and Intel's wrappers are told their compiler.
WRAPPED_COMPILER = ("OMPI_CXX", "MPICH_CXX", "I_MPI_CXX")
BUILD_VARIABLES = (
    *WRAPPED_COMPILER,
    *("OMPI_CPPFLAGS", "OMPI_CXXFLAGS", "OMPI_LDFLAGS", "OMPI_LIBS"),
    *("CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "LD_RUN_PATH"),
    *("COMPILER_PATH", "GCC_EXEC_PREFIX"),
)
PROBE = (
    b"#include <version>\n#define OMPI_SKIP_MPICXX\n#define MPICH_SKIP_MPICXX\n#include <mpi.h>\n"
)
# Object files can be linked together if they agree on these: the processor's family, the standard
# library, and the OpenMP library, which differs between GCC and Clang.
ABI_MACROS = (
    *("__x86_64__", "__aarch64__", "__powerpc64__", "__clang__"),
    *("_GLIBCXX_RELEASE", "_GLIBCXX_USE_CXX11_ABI", "_LIBCPP_VERSION"),
)


class Probe(NamedTuple):
    macros: dict[str, str]
    abi: tuple[str | None, ...]


class Toolchain(NamedTuple):
    mpicxx: tuple[str, ...]
    cxx: tuple[str, ...]  # Empty for the wrapper's own choice.

    @property
    def name(self) -> str:
        return f"'{shlex.join(self.mpicxx)}'" + (f" over '{shlex.join(self.cxx)}'" * bool(self.cxx))

    def environment(self) -> dict[str, str]:
        chosen = dict.fromkeys(WRAPPED_COMPILER if self.cxx else (), " ".join(self.cxx))
        return os.environ | chosen

    def is_present(self) -> bool:
        return all(shutil.which(words[0]) for words in self if words)

    def require(self) -> None:
        if self.cxx and not shutil.which(self.cxx[0]):
            raise packages.missing("the C++ compiler", self.cxx[0], ", or set CXX")
        if not shutil.which(self.mpicxx[0]):
            raise packages.missing("MPI's compiler", self.mpicxx[0], ", or set MPICXX")

    def run(self, *arguments: str | Path, given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        command = [*self.mpicxx, *arguments]
        self.require()
        return subprocess.run(command, input=given, capture_output=True, env=self.environment())

    @functools.cache  # noqa: B019 (a process has only a few toolchains)
    def probe(self, flags: tuple[str, ...] = ()) -> Probe:
        done = self.run("-std=c++20", *flags, "-dD", "-E", "-x", "c++", "-", given=PROBE)
        text = os.fsdecode(done.stdout)
        mpi_header = re.search(r'^# \d+ "(.*/mpi\.h)"', text, re.MULTILINE)
        if done.returncode or not mpi_header:
            raise broken_toolchain(f"{self.name} cannot compile C++20 with MPI", done)
        macros = dict(re.findall(r"^#define (\w+) ?(.*)$", text, re.MULTILINE))
        return Probe(macros, (os.path.realpath(mpi_header[1]), *map(macros.get, ABI_MACROS)))

    def identity(self) -> object:
        """Changes when the toolchain does. It runs nothing, so that a cached run starts at once."""
        # Wrappers end in one of the usual compilers, without saying which.
        words = [*self.mpicxx, *self.cxx, "c++", "g++", "clang++"]
        words += [word for name in WRAPPED_COMPILER for word in os.environ.get(name, "").split()]
        # The first on PATH may only lead to a later one, as ccache's links do.
        found = [shutil.which(word, path=folder) for word in words for folder in os.get_exec_path()]
        programs = dict.fromkeys(Path(path).resolve() for path in found if path)
        return self, cache.stamps(*programs), [os.environ.get(name) for name in BUILD_VARIABLES]

    def launcher(self) -> str:
        """The `mpirun` of the same MPI: Debian's pairs are named like `mpicxx.mpich`."""
        wrapper = Path(self.mpicxx[0])
        beside = shutil.which(wrapper.with_name("mpirun" + wrapper.suffix))
        if found := beside or shutil.which("mpirun"):
            return found
        raise packages.missing("the launcher of several ranks", "mpirun")


def _command(variable: str) -> tuple[str, ...]:
    """A variable that names a program, perhaps with arguments, as make reads it."""
    text = os.environ.get(variable, "").strip()
    if not text:
        return ()
    program, *arguments = [text] if shutil.which(text) else text.split()
    if found := shutil.which(program):
        return (os.path.abspath(found), *arguments)
    raise Failure(
        f"cannot find the program '{program}', which {variable} names; {packages.remedy(program)}"
    )


def of_runtime() -> Toolchain:
    """The toolchain with which set-up built the runtime."""
    facts = runtime_facts()
    return Toolchain((facts["mpicxx"],), (facts["cxx"],))


def chosen() -> Toolchain:
    mpicxx, cxx = _command("MPICXX"), _command("CXX")
    if mpicxx:
        return Toolchain(mpicxx, cxx)
    usual = of_runtime()
    # A wheel may have been built on another machine.
    if not usual.is_present() and (found := shutil.which("mpicxx")):
        return Toolchain((found,), cxx)
    return Toolchain(usual.mpicxx, cxx or usual.cxx)
