"""The last step of `cmake --install`: gives the driver a Python of its own, and `bin/fusionc`."""

import subprocess
import sys
import tomllib
import venv
from pathlib import Path

# It finds the rest from its own place, whatever that is called, and through any link to it.
LAUNCHER = """#!/bin/sh
home=$(dirname "$(readlink -f "$0")")/../lib/fusionc
exec "$home/venv/bin/python" -I -c '
import sys
sys.path.insert(0, sys.argv.pop(1))
from fusionc.cli import main
sys.exit(main())' "$home" "$@"
"""


def main(prefix: Path) -> None:
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    folder, launcher = prefix / "lib" / "fusionc" / "venv", prefix / "bin" / "fusionc"
    venv.create(folder, symlinks=True, with_pip=True)
    install = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([folder / "bin" / "python", *install, *project["dependencies"]], check=True)
    launcher.parent.mkdir(exist_ok=True)
    launcher.write_text(LAUNCHER)
    launcher.chmod(0o755)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
