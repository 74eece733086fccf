"""Shows the results of `examples/fullwave.fus`: its figures, a sketch in text, and a PNG file."""

import sys
from pathlib import Path

import numpy as np
import xarray
from matplotlib.figure import Figure

SHADES = " .:-=+*#%@"
CELLS_A_CHARACTER = {"x_half": 2, "z_half": 4}


def sketch(field: xarray.DataArray) -> str:
    size = (field**0.5).coarsen(CELLS_A_CHARACTER, boundary="trim").reduce(np.max)
    levels = (size / size.max() * (len(SHADES) - 1)).round().astype(int)
    rows = ["".join(SHADES[level] for level in row) for row in levels.to_numpy().T[::-1]]
    edge = f"+{'-' * len(rows[0])}+"
    return "\n".join([edge, *(f"|{row}|" for row in rows), edge])


def picture(fields: xarray.Dataset) -> Figure:
    figure = Figure(figsize=(11, 4), layout="constrained")
    figure.suptitle(f"A wave packet in a tokamak's cross-section, at t = {float(fields.time):.3g}")
    panels = {"Ez": ("Electric field Ez", "RdBu_r"), "heat": ("Heat absorbed", "inferno")}
    for axes, (name, (title, colours)) in zip(figure.subplots(1, 2), panels.items(), strict=True):
        fields[name].T.plot.imshow(ax=axes, cmap=colours)
        axes.set(title=title, xlabel="x / wavelength", ylabel="z / wavelength", aspect="equal")
    return figure


def main(folder: Path) -> None:
    fields = xarray.load_dataset(folder / "fields.h5").isel(time=-1)
    balance = xarray.load_dataset(folder / "balance.h5")
    print(f"\nWhere the wave heated the plasma, over x and z:\n{sketch(fields.heat)}")
    print(f"The plasma absorbed {float(balance.absorbed[-1]):.1%} of the wave's energy.")
    print(f"Energy plus heat was conserved to {float(abs(balance.error).max()):.1e}.")
    picture(fields).savefig(folder / "fullwave.png", dpi=120)
    print(f"The picture is {folder / 'fullwave.png'}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
