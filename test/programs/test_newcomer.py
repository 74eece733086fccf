"""What a newcomer tries first."""

import re
import sys
from pathlib import Path

from harness import EXAMPLES, ROOT, blocks, execute, fusionc, shell, shell_blocks, succeeded

TUTORIAL = (ROOT / "docs" / "tutorial.md").read_text()


def test_the_demo_shows_its_result():
    succeeded(fusionc("run", EXAMPLES / "fullwave.fus", "-n", "2", "--out", "demo"))
    shown = succeeded(execute(sys.executable, ROOT / "scripts/lib/show_demo.py", "demo")).stdout
    assert 10 < float(re.search(r"absorbed ([\d.]+)%", shown)[1]) < 90
    assert Path("demo/fullwave.png").read_bytes().startswith(b"\x89PNG")


def tutorial(language):
    return "\n".join(blocks(TUTORIAL, language))


def test_the_tutorial_works_as_written():
    Path("pulse.fus").write_text(tutorial("fus"))
    shell(tutorial("sh"))
    printed = succeeded(execute(sys.executable, "-c", tutorial("python"))).stdout
    assert f"It prints `{printed.strip()}`" in TUTORIAL
    assert Path("pulse.png").exists()


def test_doctor_passes_here_and_names_a_package_for_what_is_missing():
    said = succeeded(fusionc("doctor")).stdout
    assert "FAILED" not in said and "absent" not in said and said.endswith("fusionc is ready\n")
    for variable, name, package in [("CXX", "g++-0", "g++"), ("MPICXX", "mpicxx0", "libopenmpi")]:
        for words in (["doctor"], ["run", EXAMPLES / "heat3d.fus"]):
            done = fusionc(*words, env={variable: name})
            assert (
                done.returncode == 1 and f"install Debian's {package}" in done.stdout + done.stderr
            )


def test_examples_are_listed_and_copied_but_never_over_a_file():
    listed = {
        line.split()[0] for line in succeeded(fusionc("examples")).stdout.splitlines() if line
    }
    assert listed >= {path.stem for path in EXAMPLES.iterdir()}
    succeeded(fusionc("examples", "heat3d"))
    assert Path("heat3d.fus").read_bytes() == (EXAMPLES / "heat3d.fus").read_bytes()
    Path("heat3d.fus").write_text("mine")
    assert "is there already" in fusionc("examples", "heat3d").stderr
    assert Path("heat3d.fus").read_text() == "mine"
    assert "did you mean 'heat3d'" in fusionc("examples", "heat").stderr


def follow(example):
    """Copies an example out, does as its README says, and gives what that prints."""
    succeeded(fusionc("examples", example, "-o", "Zoë's work"))
    folder = Path("Zoë's work", example)
    return shell(shell_blocks(folder / "README.md"), cwd=folder).stdout, folder


def test_a_fortran_program_hands_its_filter_to_a_spec():
    printed, folder = follow("fortran_filter")
    printed += shell("build/host", cwd=folder).stdout
    errors = [float(error) for error in re.findall(r"largest error: (.*)", printed)]
    assert len(errors) == 2 and max(errors) < 1e-13


def test_python_drives_a_scan():
    printed, folder = follow("python_scan")
    assert shell("python scan.py", cwd=folder).stdout == printed
    rows = [[float(word) for word in line.split()] for line in printed.splitlines()[1:]]
    assert len(rows) == 8 and all(abs(rate / theory - 1) < 1e-3 for _, rate, theory in rows)


def test_reflectometry_runs_through_imported_files():
    printed, folder = follow("reflectometry")
    cut_off, fading = map(float, re.search(r"is at R = (\S+) .* R = (\S+)", printed).groups())
    # An Airy function fades within a fraction of a wavelength, 8.6 mm, of its turning point.
    assert 2.05 < cut_off < 2.15 and abs(cut_off - fading) < 0.006
    assert (folder / "reflectometry.out" / "wave.png").exists()
