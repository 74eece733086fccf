"""`fusionc run` compiles when something that affects the program has changed, and only then."""

import shlex
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from fusionc import cache, toolchain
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
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda out: succeeded(fusionc("run", "spec.fus", "--out", out)), "abc"))
    assert Path("calls").read_text().count("main.cpp") == 1
    assert [records(f"{out}/result.h5", "value")[0] for out in "abc"] == [20, 20, 20]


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
