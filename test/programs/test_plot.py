"""`fusionc plot` draws the values that were asked for, with their labels."""

import re
import sys
from pathlib import Path
from unittest import mock
from xml.etree import ElementTree

import h5py
import numpy as np
import pytest
import xarray
from matplotlib.figure import Figure
from PIL import Image

from fusionc import cli
from harness import fusionc, succeeded, write_spec

SPEC = """
grid g { r = cells(1, 2, 6); theta = periodic(0, 2*pi, 12); z = nodes(0, 1, 5) }
field u[r, theta, z+1/2]
field wave[r]: complex
run(dt: 0.25, steps: 41) {
  u = (1 + t)*r*cos(theta) + 10*z
  wave = r*exp((0.2 - 0.7i)*t)
}
output fields(every: 10) { u, wave, R = 3 + r*cos(theta), Z = 2*r*sin(theta) }
output history(every: 2) { mode = exp((0.2 - 0.7i)*t), standing = exp(-0.1*t)*cos(1.5*t + 1) }
output final { total = sum(u, g), high = u[z: 0] > 2 }
"""


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plot")
    out = folder / "l'été $x^$ 100%"
    cache = {"FUSIONC_CACHE": str(folder / "cache")}
    succeeded(fusionc("run", write_spec(folder, SPEC), "--out", out, env=cache))
    return out


def plot(*words):
    """The status, and the panels of the last picture."""
    argv = ["fusionc", "plot", *map(str, words)]
    with (
        mock.patch.object(sys, "argv", argv),
        mock.patch.object(Figure, "savefig", autospec=True, side_effect=Figure.savefig) as save,
    ):
        return cli.main(), save.call_args[0][0].axes if save.called else []


def test_with_no_options_each_output_gets_a_picture(out):
    succeeded(fusionc("plot", out))
    for name in ("fields", "history", "final"):
        assert Image.open(out / f"{name}.png").size[0] > 500
    assert xarray.open_dataset(out / "fields.h5").u.dims == ("time", "r", "theta", "z_half")


def test_a_slice_is_taken_by_name_and_labelled(out):
    _, (axes, bar) = plot(out, "u", "--at", "theta=6.2", "--at", "t=5", "-o", "u.pdf")
    assert (axes.get_xlabel(), axes.get_ylabel(), bar.get_ylabel()) == ("r", "z", "u")
    assert axes.get_title() == "u at t = 5, theta = 0"
    with h5py.File(out / "fields.h5") as file:
        assert (axes.collections[0].get_array() == file["u"][2, :, 0, :].T).all()


@pytest.mark.parametrize(
    ("words", "box"), [(["--polar"], (0, 1, 1)), (["--map", "R,Z"], (3, 1, 2))]
)
def test_a_plane_is_mapped(out, words, box):
    _, (axes, _) = plot(out / "fields.h5", "u", *words, "--log", "-o", "u.png")
    places, radius = axes.collections[0].get_coordinates(), 2 - 1 / 12
    assert np.allclose(places.max((0, 1)), [box[0] + box[1] * radius, box[2] * radius])
    assert np.allclose(places[:, 0], places[:, -1])


def test_a_fit_finds_the_growth_rate_and_the_frequency(out, capsys):
    assert plot(out, "history", "--fit", "-o", "a.png")[0] == 0
    _, [axes] = plot(out, "wave", "--fit", "2:11", "--log", "-o", "a.png")
    found = re.findall(r"growth rate (\S+), frequency (\S+),", capsys.readouterr().out)
    assert np.allclose(np.array(found, float), [[0.2, 0.7], [-0.1, 1.5], [0.2, 0.7]])
    assert axes.get_yscale() == "log"


def test_a_film_has_a_frame_for_each_record(out):
    assert plot(out, "fields.u", "-o", "u.gif")[0] == 0
    assert Image.open("u.gif").n_frames == 6


def test_xdmf_leads_to_each_record(out):
    assert plot(out, "fields", "--xdmf", "--polar")[0] == 0
    frames = ElementTree.parse(out / "fields.xdmf").findall(".//Attribute[@Name='u']/..")

    def array(frame, path):
        file, _, name = frame.find(f"{path}/DataItem").text.partition(":")
        with h5py.File(out / file) as data:
            return data[name][()]

    assert [float(frame.find("Time").get("Value")) for frame in frames][-2:] == [10, 10.25]
    x, _, z = array(frames[-1], "Geometry").T
    assert np.allclose(array(frames[-1], "Attribute").ravel(), 11 * x + 10 * z)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["wav"], "did you mean 'wave'"),
        (["--at", "y=1"], "there is no axis 'y'"),
        (["--at", "z=3"], "outside that axis"),
        (["history", "--polar"], "no item has one periodic axis"),
        (["final", "--fit"], "several records"),
        (["-o", "a.doc"], "end its name in .png"),
    ],
)
def test_a_bad_request_names_its_cause(out, words, message, capsys):
    assert plot(out, *words)[0] in (1, 2)
    assert message in capsys.readouterr().err and not list(Path().iterdir())
