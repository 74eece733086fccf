"""Makes the pictures of the README and the gallery. Run it after `source build/activate`."""

import re
import shutil
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# The params of each example's run, and what to plot.
PICTURES = {
    "fullwave": ("", "Ez"),
    "xmode": ("duration=30", "Ey"),
    "hasegawa_wakatani": ("turbulent=true duration=200", "Omega"),
    "diocotron": ("eps=1e-2 Ntheta=256 t_end=35", "rho --polar"),
    "vlasov_poisson": ("k=0.2 n=[0.5,0.5] u=[2.4,-2.4] vth=[1,1] vmax=10 t_end=45", "f"),
    "cyclone": ("", "phi_0 --fit 60:80 --log"),
    "flux_tube": ("Nx=16 Ny=16", "phi --at theta=0"),
    "nemorb_filter": ("", "section --polar"),
}


def commands(page: Path, language: str) -> str:
    return "".join(re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(), re.M | re.S))


def draw(name: str, script: str, plot: str, folder: Path) -> None:
    script += f"\nfusionc plot {name}.out {plot} -o picture.png"
    subprocess.run(["bash", "-fec", script], cwd=folder, check=True)
    [picture] = folder.rglob("picture.png")
    shutil.move(picture, ROOT / f"docs/pictures/{name}.png")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "beam.fus").write_text(commands(ROOT / "README.md", "fus"))
        draw("beam", "fusionc run beam.fus", "", folder)
        for name, (params, plot) in PICTURES.items():
            draw(name, f"fusionc examples {name}; fusionc run {name}.fus {params}", plot, folder)
        steps = commands(ROOT / "examples/reflectometry/README.md", "sh")
        opening = "fusionc examples reflectometry; cd reflectometry\n"
        draw("reflectometry", opening + steps, "EZ", folder)


if __name__ == "__main__":
    main()
