"""Each target's kernels build without warnings, use its vectors, and give the same numbers."""

import functools
import platform
import re
import shutil
import tempfile
from pathlib import Path

import numpy as np
import pytest

from fusionc import build, targets, toolchain
from harness import (
    EXAMPLES,
    ROOT,
    TESTS,
    compile_spec,
    differences,
    execute,
    fusionc,
    interpret,
    launch,
    succeeded,
)

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="the host must be x86-64")

SPEC = TESTS / "targets" / "kernels.fus"
PRECISIONS = ("double", "single")
STRICT = ("-O2", "-Wall", "-Wextra", "-Werror", build.INCLUDE)
STRICT += tuple(flag for flag in build.FLAGS if flag != "-Wno-psabi")
TRIPLES = {"aarch64": "aarch64-linux-gnu", "ppc64le": "powerpc64le-linux-gnu"}
# The processor that qemu plays, and a multiply-add on whole vectors of doubles and of singles.
FOREIGN = {
    "neon": ("cortex-a72", r"fmla\s+v\d+\.2d", r"fmla\s+v\d+\.4s"),
    "sve256": (
        "max,sve256=on,sve-default-vector-length=32",
        r"fm(la|ad)\s+z\d+\.d",
        r"fm(la|ad)\s+z\d+\.s",
    ),
    "sve512": ("max,sve512=on", r"fm(la|ad)\s+z\d+\.d", r"fm(la|ad)\s+z\d+\.s"),
    "a64fx": ("a64fx", r"fm(la|ad)\s+z\d+\.d", r"fm(la|ad)\s+z\d+\.s"),
    # The C library uses an instruction that a real POWER8 accepts, and qemu's does not.
    "vsx": ("power9", r"xvmadd[am]dp", r"xvmadd[am]sp"),
}
X86 = {
    "x86-64-v2": (r"mulp[ds]\s+%xmm", r"ymm|vfmadd"),
    "avx2": (r"vfmadd\d+p[ds]\s.*%ymm", r"zmm"),
    "avx512": (r"vfmadd\d+p[ds]\s.*%zmm", r"\bmulp[ds]"),
}
PARTS = {"Complex": "double", "SingleComplex": "float"}


def need(*programs):
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")


def target_of(name):
    return targets.describe(name, toolchain.chosen())


def generated(name, precision, spec=SPEC):
    words = ["--target", name, "--precision", precision, "--emit", "cpp"]
    return succeeded(fusionc("compile", spec, *words)).stdout


def call_of(name, parameters, stream):
    """C++ that calls one kernel on rows that begin and end in the middle of a vector."""
    before, arguments, after = [], [], []
    for kind, label in re.findall(r"\s*(?:\[\[\w+\]\] )?(.*?)(\w+)(?:,|$)", parameters):
        if pointer := re.fullmatch(r"(const )?(\w+) \*__restrict ", kind):
            element = pointer[2]
            before.append(f"bench::Buffer<{element}, {PARTS.get(element, element)}> {label};")
            arguments.append(f"{label}.origin()")
            after += [] if pointer[1] else [f'{label}.print("{label}");']
        elif known := re.fullmatch(r"x_begin_|x_end_|y_begin_|y_end_|stream_", label):
            values = {"x_begin_": 1, "x_end_": 4, "y_begin_": 3, "y_end_": 151, "stream_": stream}
            arguments.append(str(values[known[0]]))
        elif "Scheme" in kind:
            arguments.append("bench::Grid()")
        else:
            arguments.append(
                "bench::stride" if "stride" in label else "0.37" if "double" in kind else "1"
            )
    return f"{{ {' '.join(before)} {name}({', '.join(arguments)}); {' '.join(after)} }}"


def with_own_main(source):
    """The kernels and the check of the processor, with no other part of the runtime."""
    kernels = source[: source.index("void simulate(")]
    check = re.search(r"\[\[gnu::constructor.*?\n}\n", source, re.DOTALL)[0]
    found = re.findall(r"void (kernel\d+)\((.*?)\) {", kernels, re.DOTALL)
    calls = [call_of(name, words, stream) for name, words in found for stream in (0, 1)]
    body = "\n".join(calls)
    return f'{kernels}{check}}}\n#include "{TESTS}/targets/bench.h"\nint main() {{\n{body}\n}}\n'


def build_kernels(name, precision, folder):
    target = target_of(name)
    compiler = f"{TRIPLES[target.family]}-g++" if target.family in TRIPLES else "g++"
    need(compiler, f"qemu-{target.family}")
    source, check = folder / "kernels.cpp", folder / "check.o"
    source.write_text(with_own_main(generated(name, precision)))
    flags = [flag for flag in STRICT if flag != "-fopenmp"]
    succeeded(execute(compiler, *flags, "-c", ROOT / "runtime/core/processor.cpp", "-o", check))
    succeeded(execute(compiler, *flags, *target.flags, "-S", source, "-o", folder / "kernels.s"))
    link = [compiler, *target.flags, "-static", folder / "kernels.s", check]
    succeeded(execute(*link, "-o", folder / "kernels"))
    return folder / "kernels"


def written_by(*command):
    lines = succeeded(execute(*command)).stdout.splitlines()
    return [(label, [*map(float.fromhex, rest)]) for label, *rest in map(str.split, lines)]


@functools.cache
def expected(precision):
    """What the kernels write with AVX2, whose whole programs are compared with the interpreter."""
    with tempfile.TemporaryDirectory() as folder:
        program = build_kernels("avx2", precision, Path(folder))
        return written_by("qemu-x86_64", "-cpu", "max", program)


@pytest.mark.parametrize("precision", PRECISIONS)
@pytest.mark.parametrize("name", FOREIGN)
def test_foreign_kernels_run_under_qemu(name, precision, tmp_path):
    processor, *instructions = FOREIGN[name]
    program = build_kernels(name, precision, tmp_path)
    assert re.search(instructions[PRECISIONS.index(precision)], Path("kernels.s").read_text())
    found = written_by(f"qemu-{target_of(name).family}", "-cpu", processor, program)
    assert len(found) > 20
    for (label, numbers), (_, right) in zip(found, expected(precision), strict=True):
        # Sums take their terms in another order, and `tanh` and `hypot` are another library's.
        rounding = 1e-13 if precision == "double" else 3e-7
        np.testing.assert_allclose(numbers, right, rtol=rounding, atol=1e-13, err_msg=label)


def test_the_wrong_arm_processor_is_named(tmp_path):
    program = build_kernels("sve512", "double", tmp_path)
    faults = {
        "cortex-a72": "lacks ATOMICS, SVE",
        FOREIGN["sve256"][0]: "has SVE vectors of 256 bits, not 512",
    }
    for processor, fault in faults.items():
        done = execute("qemu-aarch64", "-cpu", processor, program)
        assert (done.returncode, done.stdout) == (1, "")
        assert f"compiled for the target 'sve512', but this processor {fault}\n" in done.stderr


def test_the_wrong_x86_processor_is_named(tmp_path):
    need("qemu-x86_64")
    program = compile_spec(EXAMPLES / "heat3d.fus", tmp_path / "program", "--target", "avx512")
    done = execute("qemu-x86_64", "-cpu", "Nehalem", program)
    assert done.returncode == 1
    assert (
        "target 'avx512', but this processor lacks avx, avx2, fma, bmi, bmi2, avx512f"
        in done.stderr
    )


@pytest.mark.parametrize("precision", PRECISIONS)
@pytest.mark.parametrize("name", X86)
def test_x86_targets(name, precision, tmp_path):
    target, (wanted, unwanted) = target_of(name), X86[name]
    Path("main.cpp").write_text(generated(name, precision))
    for compiler in ("g++", "clang++"):
        succeeded(execute(compiler, *STRICT, *target.flags, "-S", "main.cpp"))
        assembly = Path("main.s").read_text()
        assert re.search(wanted, assembly) and not re.search(unwanted, assembly), compiler
    if (
        not targets.DESCRIBED[name]["macros"].items()
        <= toolchain.chosen().probe(("-march=native",)).macros.items()
    ):
        return
    spec = tmp_path / "spec.fus"
    spec.write_text(SPEC.read_text() + "output waves { a = sin(u) + cos(v)*exp(w) + log(2 + u) }\n")
    interpret(spec, tmp_path / "expected")
    program = compile_spec(spec, tmp_path / "program", "--target", name, "--precision", precision)
    succeeded(launch(program, "--out", "found", ranks=3))
    assert (
        differences("expected", "found", **({"rtol": 1e-4} if precision == "single" else {})) == []
    )


@pytest.mark.parametrize("spec", ["gysela5d", "hasegawa_wakatani", "xmode"])
def test_examples_build_without_warnings(spec):
    for precision, compiler in zip(
        PRECISIONS * 2, ("g++", "clang++", "clang++", "g++"), strict=True
    ):
        Path("main.cpp").write_text(generated("avx2", precision, EXAMPLES / f"{spec}.fus"))
        succeeded(execute(compiler, *STRICT, "-march=x86-64-v3", "-fsyntax-only", "main.cpp"))


def test_widths_and_caches_follow_the_target():
    for name, facts in targets.DESCRIBED.items():
        remarks = succeeded(fusionc("explain", EXAMPLES / "heat3d.fus", "--target", name)).stdout
        assert f"vector width {facts['vector_bits'] // 64}," in remarks
    assert ".second = 640L << 10" in generated("a64fx", "double")
    assert generated("sve", "double").count("Real8") == generated("sve512", "double").count("Real8")


def test_a_foreign_target_needs_its_toolchain():
    done = fusionc("compile", EXAMPLES / "heat3d.fus", "--target", "neon")
    assert done.returncode == 1
    assert "the target 'neon' is for aarch64" in done.stderr and "cross toolchain" in done.stderr
