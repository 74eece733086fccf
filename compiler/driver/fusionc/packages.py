"""Which package supplies each thing that fusionc needs, for the message that says it is missing."""

from .errors import Failure

# By a part of the thing's name: Debian's package, and conda-forge's. The first that fits counts.
SUPPLIERS = {
    "hdf5": ("libhdf5-openmpi-dev", "hdf5=*=mpi_openmpi_*"),
    "petsc": ("libpetsc-real-dev", "petsc=*=real_*"),
    "mpirun": ("openmpi-bin", "openmpi"),
    "mpi": ("libopenmpi-dev", "openmpi"),
    "clang": ("clang-22", "clangxx"),
    "++": ("g++", "gxx"),
    "fortran": ("gfortran", "gfortran"),
    "cmake": ("cmake", "cmake"),
    "make": ("make", "make"),
    "mlir": ("libmlir-22-dev", "mlir=22"),
    "llvm": ("llvm-22-dev", "llvmdev=22"),
    "antlr": ("libantlr4-runtime-dev", "antlr-cpp-runtime"),
    "fftw": ("libfftw3-dev", "fftw"),
    "lapack": ("libopenblas-openmp-dev", "liblapack"),
    "sleef": ("libsleef-dev", "sleef"),
    "fmt": ("libfmt-dev", "fmt"),
    "utf8proc": ("libutf8proc-dev", "libutf8proc"),
    "xxhash": ("libxxhash-dev", "xxhash"),
    "libz": ("zlib1g-dev", "zlib"),
    "cli": ("libcli11-dev", "cli11"),
    "toml": ("libtomlplusplus-dev", "tomlplusplus"),
    "nlohmann": ("nlohmann-json3-dev", "nlohmann_json"),
    "nm": ("binutils", "binutils"),
}


def remedy(thing: str) -> str:
    """`thing` is the name of a program, a library or a header, perhaps with its folder."""
    name = thing.rpartition("/")[2].lower().replace("toml++", "toml")
    for part, (debian, conda) in SUPPLIERS.items():
        if part in name:
            return f"install Debian's {debian}, or conda-forge's {conda}"
    return "install it"


def missing(what: str, thing: str, more: str = "") -> Failure:
    return Failure(f"cannot find {what} '{thing}'; {remedy(thing)}{more}")
