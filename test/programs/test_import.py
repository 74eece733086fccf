"""`fusionc import` gives the same numbers however a file was saved, or says why it cannot."""

import io
import re
import sys
import tomllib
from pathlib import Path
from unittest import mock

import h5py
import numpy as np
import pytest
from freeqdsk import geqdsk

from fusionc import cli
from harness import fusionc, records, succeeded, write_spec

CLEAN = "r,ne\n0.5,2.5e19\n1.25,-1e-100\n2,1500.5\n"
COLUMNS = {"r": [0.5, 1.25, 2], "ne": [2.5e19, -1e-100, 1500.5]}
TABLES = {
    "clean": CLEAN,
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "blank rows": CLEAN.replace("\n", "\n\n,\n"),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", "   "),
    "typed": CLEAN.replace(",", ", ").replace("19", "19  # the core").replace("-1e", "\u22121e"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ",").replace("1500", "1.500"),
    "quoted": '"r","ne"\n"0,5","2,5e19"\n"1,25",-1e-100\n2,"1500,5"\n',
    "titles": "Shot 4711, at 2.5 s\nDensity profile,,\n\n" + CLEAN,
    "savetxt": "# A profile\n# r ne\n" + CLEAN[5:].replace(",", " "),
    "units": CLEAN.replace("r,ne", "r [m] ne (m^-3)").replace(",", " "),
    "row of units": CLEAN.replace("ne\n", "ne\n[m],[m^-3]\n"),
    "labels": re.sub(r"(?m)^(.+),", r"\1,a note,", CLEAN),
    "empty column": CLEAN.replace("ne\n", "ne,Te\n"),
    "margin": re.sub(r"(?m)^(.+)$", r",\1,", CLEAN),
    "fortran": "! r ne\n 3\n 5.0D-01 2.5D+19\n 1.25E+00-0.1-099\n 2. 1.5005d3\n",
}
REFUSED = {
    "r,ne\n1,2\n2,\n3,4\n": ":3: column 2 has no value",
    "r,ne\n0.1,n/a\n2.5,3\n3.5,4\n": ":2: 'n/a' is not a number",
    "r,ne\n1,2\n2,3\nTotal,5\n": ":4: 'Total' is not a number",
    "r\tne\n1\t1,234\n2\t5,678\n": ":2: it is not clear what '1,234' means",
    "r;ne\n0.5;1,5\n": "it is not clear what '1,5' means",
    "1,5\n2,75\n": "may be one number or two",
    "a,a\n1,2\n": "two columns 'a'",
    "Nothing here\n": "has no rows of numbers",
}


def imported(name, text, *words):
    """The status of an import, run in this process."""
    if text is not None:
        Path(name).write_bytes(text.encode())
    with mock.patch.object(sys, "argv", ["fusionc", "import", name, *words]):
        return cli.main()


def contents(path):
    with h5py.File(path) as file:
        return {name: dataset[()].tolist() for name, dataset in file.items()}


@pytest.mark.parametrize("kind", TABLES)
def test_a_table_gives_its_columns(kind):
    assert imported("l'été 1.txt", TABLES[kind]) == 0
    assert contents("l'été 1.h5") == COLUMNS


@pytest.mark.parametrize("text", REFUSED)
def test_an_unclear_table_is_refused_with_its_line(text, capsys):
    assert imported("a.csv", text) == 1
    assert REFUSED[text] in capsys.readouterr().err
    assert not Path("a.h5").exists()


def test_options_settle_what_is_unclear():
    assert imported("a.txt", "1\t1,234\n2\t5,678\n", "--decimal", "point", "--columns", "x,y") == 0
    assert contents("a.h5") == {"x": [1, 2], "y": [1234, 5678]}
    assert imported("a.txt", "1,5\n2,75\n", "--separator", "space", "--decimal", "comma") == 0
    assert contents("a.h5") == {"column_1": [1.5, 2.75]}


def test_only_an_earlier_import_is_replaced(capsys):
    Path("a.h5").write_text("mine")
    assert imported("a.csv", CLEAN) == 1 and "--overwrite" in capsys.readouterr().err
    assert imported("a.csv", None, "-o", "a.csv", "--overwrite") == 1
    assert (Path("a.h5").read_text(), Path("a.csv").read_text()) == ("mine", CLEAN)


def equilibrium():
    rng = np.random.default_rng(1)
    data = {name: rng.uniform(-1, 1, 7).round(6) for name in ("fpol", "pres", "qpsi")}
    data |= {"nx": 7, "ny": 4, "rdim": 3, "zdim": 6, "rleft": 1, "zmid": 1, "rcentr": 2}
    data |= {"bcentr": -2.5, "rmagx": 2.1, "zmagx": 0.1, "simagx": -1, "sibdry": 2, "cpasma": 1e6}
    data |= {"psi": rng.uniform(-1, 1, (7, 4)).round(6), "rbdry": [1.5, 2], "zbdry": [0.5, -1]}
    geqdsk.write(data, text := io.StringIO())
    return data, text.getvalue()


def reheaded(header):
    return lambda text: header + text[text.index("\n") :]


STRAYS = {
    "clean": lambda text: text,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n\r\n"),
    "no comment": reheaded("  7  4"),
    "no flag": reheaded("EFIT 7 4"),
    "more after the sizes": reheaded(f"{'EFIT':48}   0   7   4 v2"),
    "no gaps": lambda text: re.sub(r"(E[+-]\d\d) ", r"\1", text),
    "free format": lambda text: re.sub(r"(E[+-]\d\d)", r"\1  ", text).replace("E+", "D+"),
    "extras": lambda text: text + " 0 0.1E+01 0\n &OUT1\n ISHOT=1\n /\n",
    "no boundary": lambda text: text[: text.rindex("    2    0")],
}


@pytest.mark.parametrize("kind", STRAYS)
def test_an_equilibrium_gives_psi_on_its_scales(kind):
    data, text = equilibrium()
    assert imported("g1.00100", STRAYS[kind](text)) == 0
    found = contents("g1.00100.h5")
    assert (found["psi"], found["qpsi"]) == (data["psi"].tolist(), data["qpsi"].tolist())
    assert (found["R"], found["Z"]) == ([1, 1.5, 2, 2.5, 3, 3.5, 4], [-2, 0, 2, 4])
    assert (found["psi_axis"], found["B_centre"]) == (-1, -2.5)
    assert found.get("Z_boundary") == (None if kind == "no boundary" else [0.5, -1])


def test_a_truncated_equilibrium_is_refused(capsys):
    assert imported("a.geqdsk", equilibrium()[1][:900]) == 1
    assert "a grid of 7 x 4 needs 83 numbers" in capsys.readouterr().err


NAMELIST = """! A run
&Grid  NX = 8, dT=1.5D-2 ! a comment
  MASS(1) = 2.0, mass(2:3) = 2*0.5
/
$physics LINEAR=.TRUE. name='it''s  ' extra=(1,2) $end
"""


def test_a_namelist_sets_params_in_any_case(tmp_path, capsys):
    spec = 'param Nx = 1; param dt = 0.1; param mass = [1]; param linear = false; param name = ""\n'
    write_spec(tmp_path, spec + "start { print Nx, dt, pick(mass, 2), linear, name }")
    assert imported("in.nml", "\ufeff" + NAMELIST.replace("\n", "\r\n")) == 0
    assert "'extra' is left out" in capsys.readouterr().err
    printed = succeeded(fusionc("run", "spec.fus", "--params", "in.toml")).stdout
    assert printed == "8 0.015 0.5 true it's\n"
    assert imported("in.nml", "&a NX=3 MASS=4 other=1 /", "--spec", "spec.fus") == 0
    assert tomllib.loads(Path("in.toml").read_text()) == {"Nx": 3, "mass": [4]}


@pytest.mark.parametrize(
    ("text", "message"),
    [("&a n=1 /\n&b N=2 /", "is 1 in &a, and 2 in &b"), ("&a n='1 /", "not a valid namelist")],
)
def test_an_unclear_namelist_is_refused(text, message, capsys):
    assert imported("in.nml", text) == 1 and message in capsys.readouterr().err


def test_a_spec_reads_what_was_imported(tmp_path):
    np.save("plane.npy", np.asfortranarray(np.arange(6).reshape(2, 3)).astype(">f4"))
    np.save("Z.npy", [4.0, 2, 1])
    assert imported("plane.npy", None, "--axis", "R=0:1", "--axis", "Z=Z.npy") == 0
    assert imported("a.csv", CLEAN) == 0
    items = 'a = read("plane.h5", "plane", R: 0.5, Z: 3), b = read("a.h5", "ne", r: 1.625)'
    succeeded(fusionc("run", write_spec(tmp_path, f"output result {{ {items} }}")))
    assert [records("spec.out/result.h5", item)[0] for item in "ab"] == [2, 750.25]
    np.save("objects.npy", np.array([{}]))
    assert imported("objects.npy", None) == 1
