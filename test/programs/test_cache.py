"""`fusionc run` compiles when something that affects the program has changed, and only then."""

import os
import shlex
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from fusionc import build, cache, runtime, toolchain
from fusionc.options import Options
from harness import fusionc, records, succeeded, write_spec

SPEC = 'import "constants.fus"\nparam N = 2\noutput result { value = N*factor }\n'


@pytest.fixture
def compiler(tmp_path, monkeypatch):
    """Makes CXX a script that notes each of its calls in the file `calls`."""
    script, real = tmp_path / "counting-c++", shlex.join(toolchain.chosen().cxx)
    calls = shlex.quote(str(tmp_path / "calls"))
    script.write_text(f'#!/bin/sh\necho "$*" >>{calls}\nexec {real} "$@"\n')
    script.chmod(0o755)
    monkeypatch.setenv("CXX", str(script))
    write_spec(tmp_path, SPEC)
    write_spec(tmp_path, "let factor = 10\n", "constants.fus")
    return script


def run(*arguments):
    """The spec's result, and whether the C++ compiler was called."""
    Path("calls").unlink(missing_ok=True)
    succeeded(fusionc("run", "spec.fus", "--overwrite", *arguments))
    return records("spec.out/result.h5", "value")[0], Path("calls").exists()


def test_a_second_run_compiles_nothing(compiler):
    assert run() == (20, True)
    assert run() == (20, False)
    assert run("N=3", "-n", "2", "-j", "2") == (30, False)
    Path("spec.fus").touch()
    assert run() == (20, False)


def test_a_changed_spec_import_or_compiler_compiles(compiler, tmp_path):
    run()
    write_spec(tmp_path, "let factor = 11\n", "constants.fus")
    assert run() == (22, True)
    write_spec(tmp_path, SPEC.replace("N*", "N + "))
    assert run() == (13, True)
    compiler.write_text(compiler.read_text() + "# A new release.\n")
    assert run() == (13, True)


def test_each_option_has_its_own_program(compiler):
    run()
    assert run("-D", "N=5") == (50, True)
    for option in ("-O0", "--debug", "--target=generic"):
        assert run(option) == (20, True), option
    assert run() == (20, False)


def test_simultaneous_runs_share_one_build(compiler):
    outs = "abcdefgh"
    with ThreadPoolExecutor(len(outs)) as pool:
        list(pool.map(lambda out: succeeded(fusionc("run", "spec.fus", "--out", out)), outs))
    assert Path("calls").read_text().count("main.cpp") == 1
    assert [records(f"{out}/result.h5", "value")[0] for out in outs] == [20] * len(outs)


def test_a_linked_file_is_compiled_once_a_run_and_its_headers_count(compiler, tmp_path):
    write_spec(tmp_path, "extern f(real): real\noutput result { value = f(2) }\n")
    Path("f.c").write_text('#include "f.h"\ndouble f(double x) { return FACTOR*x; }\n')
    for factor, builds in [(3, 1), (3, 0), (4, 1)]:
        Path("f.h").write_text(f"#define FACTOR {factor}\n")
        assert run("--link", "f.c")[0] == 2 * factor
        calls = Path("calls").read_text()
        assert (calls.count(" -c "), calls.count("main.cpp")) == (1, builds)


@pytest.fixture
def entry(monkeypatch):
    """Gives the place of a program in the cache, without building it."""
    monkeypatch.setattr(build, "_product", lambda *arguments: None)
    monkeypatch.setattr(build, "link", lambda *arguments: None)
    return lambda **options: build.cached(b"", Options(**options), toolchain.chosen(), "spec")


def test_every_option_is_in_the_key(entry):
    Path("f.o").touch()
    others = {"target": "generic", "links": ("f.o",)}
    changes = [
        {name: others.get(name, not usual if isinstance(usual, bool) else ("other",))}
        for name, usual in Options._field_defaults.items()
    ]
    assert len({entry(**change) for change in [{}, {}, *changes]}) == 1 + len(changes)


@pytest.mark.parametrize(
    ("module", "name", "file"),
    [
        (runtime, "RUNTIME_SOURCES", "include/fusion/kernel.h"),
        (runtime, "RUNTIME_BUILD", runtime.LIBRARY),
        (runtime, "RUNTIME_BUILD", runtime.LINK_FLAGS),
        *[(build, name, "part") for name in ("OPT", "TRANSLATE", "TEMPLATES", "DRIVER")],
    ],
)
def test_the_runtime_and_fusionc_itself_are_in_the_key(module, name, file, entry, monkeypatch):
    monkeypatch.setattr(module, name, Path("stand-in"))
    path = Path("stand-in", file)
    path.parent.mkdir(parents=True)
    path.write_text("old")
    before = entry()
    assert entry() == before
    path.write_text("newer")
    assert entry() != before


@pytest.mark.parametrize("name", ["g++", "wrapped-c++"])
def test_a_compiler_behind_a_wrapper_is_in_the_key(name, entry, tmp_path, monkeypatch):
    real = tmp_path / name
    real.touch(0o755)
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{tmp_path}")
    monkeypatch.setenv("OMPI_CXX", "wrapped-c++")
    before = entry()
    real.write_text("A new release.")
    assert entry() != before


def test_a_failed_build_leaves_no_entry():
    def fail(folder):
        (folder / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cache.entry("things", 1, fail)
    folder = cache.entry("things", 1, lambda folder: (folder / "whole").touch())
    assert [path.name for path in folder.iterdir()] == ["whole"]


def test_the_cache_does_not_grow_for_ever(monkeypatch):
    monkeypatch.setattr(cache, "MOST_ENTRIES", 3)
    folders = [cache.entry("things", number, lambda folder: None) for number in range(5)]
    assert sum(folder.exists() for folder in folders) == 3
