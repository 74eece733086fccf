"""Whatever a spec's names, comments, messages and paths hold, it stays text."""

import re
from pathlib import Path

import h5py
import pytest

from fusionc import build, library
from harness import (
    compile_spec,
    differences,
    execute,
    fusionc,
    interpret,
    launch,
    records,
    succeeded,
    write_spec,
)

AWKWARD = "*/ /* %s %n {} {{ 7*7 }} {% raw %} ??/ $(touch made) `touch made` \\x41 é 波"


def test_comments_and_messages_stay_text(tmp_path):
    text = f"""\
# {AWKWARD} ")" \\
param label = "{AWKWARD}"  # {AWKWARD} "); \\
param ok = true
check ok, "{AWKWARD}"
grid g {{ x = periodic(0, 1, 8) }}
field u[x] = x  # {AWKWARD} \\
run(dt: 1, steps: 1) {{
  u = 2*u  # {AWKWARD} \\
  print label, "{AWKWARD}"
}}
output result {{ u }}
"""
    spec = write_spec(tmp_path, text)
    printed = interpret(spec, tmp_path / "expected")
    program = compile_spec(spec, tmp_path / "program")
    assert printed.count(AWKWARD) == 2
    assert printed in succeeded(launch(program)).stdout
    assert differences(tmp_path / "expected", tmp_path / "spec.out") == []
    assert succeeded(launch(program, "--help")).stdout.count(AWKWARD) == 3
    assert AWKWARD in launch(program, "ok=false", "--out", "other").stderr
    with h5py.File("spec.out/result.h5") as file:
        assert text in [value for value in file.attrs.values() if isinstance(value, str)]
    assert not Path("made").exists()


def test_names_that_mean_something_in_cpp(tmp_path):
    text = """\
param int = 3; param NULL = 0.5; param context = 2; param errno = 1.5; param θ = 0.25
grid namespace { for = periodic(0, 1, 6); double = nodes(0, 1, 5) }
field class[for, double] = sin(2*pi*for) + double*NULL
field main[for] = θ*for; field std = errno; field ψ[for] = 1; field φ[for] = 2; field __LINE__ = 1
pipeline delete(this) { this += class[for+1, double+0]*context }
run(dt: 0.1, steps: int) {
  let fusion = main[for-1]*std
  delete(class)
  main = fusion + ψ;  ψ = φ*__LINE__ + main;  φ += ψ[for+1]
}
output template { class, main, ψ, φ, EOF = sum(class, namespace) }
"""
    spec = write_spec(tmp_path, text)
    interpret(spec, tmp_path / "expected")
    succeeded(fusionc("run", spec, "-n", "2"))
    assert differences(tmp_path / "expected", tmp_path / "spec.out") == []


@pytest.mark.parametrize("stem", ["-a \"b\" 'c' $(touch made) \\ %s é", "@new\nline"])
def test_any_file_name(stem, tmp_path):
    text = "grid g { x = periodic(0, 1, 4) }\nfield u[x] = 3\nrun(dt: 1, steps: 1) { u += x }\n"
    write_spec(tmp_path, text + "output result { u }\n", f"{stem}.fus")
    succeeded(fusionc("run", f"./{stem}.fus", "-n", "2"))
    assert list(records(f"{stem}.out/result.h5", "u")[0]) == [3, 3.25, 3.5, 3.75]
    assert not Path("made").exists()


def test_an_output_cannot_be_named_out_of_its_folder(tmp_path):
    # NFKC makes slashes and dots of the last three.
    for name in ['"../up"', "../up", "a\uff0fb", "\u2100", "\u2025"]:
        done = fusionc("check", write_spec(tmp_path, f"output {name} {{ value = 1 }}"))
        assert done.returncode == 1 and "[syntax]" in done.stderr, name


def interfaces_of(name):
    fields = [{"name": "u", "type": "real", "axes": ["x"]}]
    facts = {"name": name, "fields": fields, "pipelines": [], "single": False}
    return library.interfaces(build.Product(facts, None, [], b""))


def test_a_library_named_like_any_word_of_its_fortran_module():
    def module(name):
        [text] = [text for file, text in interfaces_of(name).items() if file.endswith(".f90")]
        return text.decode()

    code = re.sub(r"!.*", "", module("spec"))
    names = set(re.findall(r"\b(?!spec)[A-Za-z]\w*", code))
    assert {"shape", "transfer", "c_ptr", "fus_array", "status"} < names
    private = {name for name in names if name.startswith("fus_")}
    # The modules of one file must not be named like each other's functions.
    for some in (names - private, private, {"FUS", "fus_c", "own"}):
        Path("modules.f90").write_text("".join(map(module, sorted(some))))
        succeeded(execute("mpifort", "-fsyntax-only", "modules.f90"))


def test_a_library_whose_calls_hide_those_of_c_has_a_warning(capsys):
    interfaces_of("timers")
    assert capsys.readouterr().err == ""
    interfaces_of("timer")
    assert "'timer_create' hides the C library's" in capsys.readouterr().err


def test_a_message_does_not_make_a_project_need_a_library(tmp_path):
    text = 'start { print "elementary::sin declare_transform( Method::spectral" }'
    succeeded(fusionc("compile", write_spec(tmp_path, text), "--emit", "project"))
    needs = re.findall(r"set\(FUSION_NEEDS_(.*)\)", Path("spec-project/CMakeLists.txt").read_text())
    assert needs == ["FFTW OFF", "SLEEF OFF"]


def test_a_spec_saved_on_windows(tmp_path):
    text = "# A ramp.\nparam N = 4\t# points\ngrid g { x = range(N) }\noutput result { u = 2*x }"
    Path("spec.fus").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    succeeded(fusionc("run", "spec.fus"))
    assert list(records("spec.out/result.h5", "u")[0]) == [0, 2, 4, 6]
