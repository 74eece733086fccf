"""Each way of installing, and emitted projects. Most build everything again, and so are slow."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from harness import (
    EXAMPLES,
    ROOT,
    TESTS,
    check_physics,
    compile_spec,
    execute,
    fusionc,
    launch,
    records,
    shell,
    shell_blocks,
    succeeded,
    write_spec,
)

# As if there were none of the libraries that a spec need not use.
BARE = [f"-D{name}_INCLUDE_DIR=" for name in ("FFTW", "UTF8PROC")]


def slowly(*command, **how):
    return succeeded(execute(*command, patience=3600, **how))


def checkout():
    """A copy of the project, with its uncommitted changes, as a repository."""
    folder = Path("checkout").absolute()
    shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns("build", ".*", "__pycache__"))
    shutil.copy(ROOT / ".gitignore", folder)
    shell(
        "git init -q; git add .; git -c user.name=test -c user.email= commit -qm Copy", cwd=folder
    )
    return folder


def check_install(programs):
    shell("fusionc --version; fusionc examples heat3d; fusionc run heat3d.fus -n 2", path=programs)
    check_physics("heat3d", "heat3d.out")
    shell("fusionc plot heat3d.out; fusionc compile heat3d.fus --emit project", path=programs)
    assert str(programs.parent) in shell("fusionc doctor", path=programs).stdout
    shell("fusionc examples fortran_filter", path=programs)
    shell(shell_blocks(Path("fortran_filter/README.md")), cwd="fortran_filter", path=programs)
    assert str(programs.parent) in Path("fortran_filter/build/CMakeCache.txt").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("way", ["folder", "wheel", "git"])
def test_pip_installs_a_fusionc_that_needs_no_checkout(way):
    source, home = checkout(), Path("Zoë's env").absolute()
    slowly(sys.executable, "-m", "venv", home)
    pip, wanted = [home / "bin" / "python", "-m", "pip"], source
    if way == "wheel":
        slowly(*pip, "wheel", "--no-deps", source)
        [wanted] = Path().glob("fusionc-*.whl")
    slowly(*pip, "install", f"git+file://{source}" if way == "git" else wanted)
    shutil.rmtree(source)
    check_install(home / "bin")


@pytest.mark.slow
def test_cmake_installs_a_fusionc_that_needs_no_checkout():
    source, prefix = checkout(), Path("Zoë's programs").absolute()
    slowly("cmake", "-S", source, "-B", source / "build", "-G", "Ninja")
    slowly("cmake", "--build", source / "build")
    slowly("cmake", "--install", source / "build", "--prefix", prefix)
    shutil.rmtree(source)
    check_install(prefix / "bin")


def build_project(folder, *options):
    slowly("cmake", "-S", folder, "-B", folder / "build", *options)
    slowly("cmake", "--build", folder / "build", "--parallel", os.cpu_count())
    return folder / "build"


@pytest.mark.slow
def test_a_project_builds_with_mpich():
    folder = Path("Zoë's project").absolute()
    succeeded(fusionc("compile", EXAMPLES / "nemorb_filter.fus", "--emit", "project", "-o", folder))
    program = build_project(folder, "-DMPI_CXX_COMPILER=mpicxx.mpich") / "nemorb_filter"
    assert "libmpi.so" not in succeeded(execute("ldd", program)).stdout
    done = slowly("mpirun.mpich", "-n", 3, program, env={"OMP_NUM_THREADS": "1"})
    assert "on 3 ranks" in done.stderr
    check_physics("nemorb_filter", "nemorb_filter.out")


@pytest.mark.slow
def test_a_project_needs_only_what_its_spec_uses_and_holds_its_routines(tmp_path):
    Path("own").mkdir()
    Path("own/two.h").write_text("#define TWO 2\n")
    Path("a.c").write_text('#include "own/two.h"\ndouble a(double x) { return TWO*x; }\n')
    Path("b.f90").write_text(
        "module m\ncontains\nreal(8) function b(x)\nreal(8) x\nb = x + 1\nend\nend\n"
    )
    text = "extern a(real): real; extern b(real): real\noutput result { c = a(b(3)) }"
    words = ["--link", "a.c", "--link", "b.f90", "--emit", "project"]
    succeeded(fusionc("compile", write_spec(tmp_path, text), *words))
    shutil.rmtree("own")
    program = build_project(Path("spec-project"), *BARE) / "spec"
    needed = succeeded(execute("readelf", "--dynamic", program)).stdout
    assert not [name for name in ("fftw", "sleef", "fmt", "xxhash", "utf8proc") if name in needed]
    succeeded(launch(program, ranks=3))
    assert records("spec.out/result.h5", "c") == [8]


def test_the_job_script_goes_on_until_the_run_has_ended():
    folder, spec = Path('Zoë\'s "new" $job').absolute(), TESTS / "programs" / "hosts" / "plate.fus"
    succeeded(fusionc("compile", spec, "--emit", "project", "-o", folder))
    (folder / "build").mkdir()
    compile_spec(spec, folder / "build" / "plate")
    succeeded(execute("shellcheck", folder / "job.slurm"))
    # SLURM's own programs: one starts the job's step, and the other takes the requeue.
    mocks = {"srun": 'shift 2; exec "$@"', "scontrol": 'echo "$@" >>requeued'}
    for name, text in mocks.items():
        Path(name).write_text(f"#!/bin/sh\n{text}\n")
        Path(name).chmod(0o755)
    env = {
        "SLURM_SUBMIT_DIR": str(folder),
        "SLURM_JOB_ID": "7",
        "PATH": f"{Path.cwd()}:{os.environ['PATH']}",
    }
    job = ["bash", folder / "job.slurm", "--out", "it's out"]
    assert execute(*job, "--walltime", "1s", "steps=1000000000", env=env).returncode == 75
    succeeded(execute(*job, "steps=0", env=env))
    assert Path("requeued").read_text() == "requeue 7\n"

    (folder / "job.slurm").write_text("edited")
    succeeded(fusionc("compile", spec, "--emit", "project", "-o", folder))
    assert (folder / "job.slurm").read_text() == "edited"
    assert "is not empty" in fusionc("compile", spec, "--emit", "project", "-o", ".").stderr
