"""`extern` functions, in each of the ways in which people write them."""

from pathlib import Path

import pytest

from harness import differences, execute, fusionc, interpret, records, succeeded, write_spec

USES = """
grid g { x = periodic(0, 1, 37); y = range(3) }
field u[y, x] = rate(x, 2)
stencil s(w) = rate(w[x+1], index(y))
run(dt: 0.1, steps: 2) {
  let old = u
  solve u: rate(t + 1, 1)*u == s(old)/2
}
output result { u, one = rate(0.5, 3), extern = 1 }
"""
DECLARED = "extern rate(real, int): real\n"
BODY = "  rate = z + x*x/4\nend function\n"
SOURCES = {
    "rate.c": "double rate(double x, int z) { return z + x*x/4; }\n",
    "old.f": "      REAL*8 FUNCTION RATE(X, IZ)\n      REAL*8 X\n"
    "      RATE = IZ + X*X/4\n      END\n",
    "by value.f90": "function rate(x, z) bind(c)\n  real(8), value :: x\n  real(8) :: rate\n"
    f"  integer(8), value :: z\n{BODY}",
    "bound.f90": f"function rate(x, z) bind(c)\n  real(8) :: x, rate\n  integer :: z\n{BODY}",
    "module.f90": "module atoms\ncontains\nelemental function rate(x, z)\n"
    f"  real(8), intent(in) :: x\n  real(8) :: rate\n"
    f"  integer, intent(in) :: z\n{BODY}end module\n",
}


def run(*words):
    return fusionc("run", "spec.fus", "--overwrite", *words)


@pytest.mark.parametrize("name", SOURCES)
def test_a_routine_gives_what_its_formula_does(name, tmp_path):
    interpret(write_spec(tmp_path, "let rate(x, z) = z + x*x/4" + USES), "expected")
    write_spec(tmp_path, DECLARED + USES)
    Path(name).write_text(SOURCES[name])
    ways = [[name, "-n", 3, "-j", 2]]
    if name in ("rate.c", "old.f"):
        succeeded(execute("gfortran", "-c", "-fPIC", name, "-o", "rate.o"))
        succeeded(execute("gfortran", "-shared", "rate.o", "-o", "librate.so"))
        ways += [["rate.o", "-O0"], ["librate.so", "--precision", "single"]]
    for words in ways:
        succeeded(run("--link", *words))
        assert differences("expected", "spec.out", 1e-6 if "single" in words else 1e-9) == []


def test_the_c_library_needs_no_file_and_a_changed_header_is_seen(tmp_path):
    declared = "extern tgamma(real): real; extern pick_one(): int\n"
    write_spec(tmp_path, declared + "output result { a = tgamma(5) + 7 // pick_one() }")
    Path("one.c").write_text('#include "one.h"\nint pick_one(void) { return ONE; }\n')
    for value, expected in [(1, 31), (2, 27)]:
        Path("one.h").write_text(f"#define ONE {value}\n")
        succeeded(run("--link", "one.c"))
        assert records("spec.out/result.h5", "a") == [expected]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.c", "int other;", "spec.fus:1:8: extern 'rate' is not defined; give its"),
        ("a.c", "float rate(float x, int z) { return x; }", "must be 'double rate(double, int)'"),
        ("a.c", "double rate(", "'a.c' does not compile"),
        ("a.c", "double no(void); double rate(double x, int z) { return no(); }", "do not link"),
        ("a.f90", "function rate(x)\n  rate = x\nend function", "has other types in 'a.f90'"),
        ("a.f90", SOURCES["module.f90"].replace("real(8)", "real"), "in the module 'atoms'"),
        ("a.py", "", "expected C or Fortran source"),
    ],
)
def test_a_routine_that_does_not_fit_is_refused(name, text, message, tmp_path):
    write_spec(tmp_path, DECLARED + USES)
    Path(name).write_text(text + "\n")
    done = run("--link", name)
    assert done.returncode == 1 and message in done.stderr, done.stderr
