"""Runs each example at its own size and with ten times the points, and on very many ranks.

After `scripts/setup` and `source build/activate`:  python bench/growth.py
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from fusionc import differences, launch, toolchain
from ours import ROOT
from processes import call, usage

TOLERANCE = differences.Tolerance(relative=1e-9, absolute=1e-12)


class Example(NamedTuple):
    larger: str  # The params that give about ten times the points.
    points: float  # Exactly how many times.
    timed: str  # A duration at which the usual size takes some tenths of a second.
    brief: str  # And one of a few steps.


EXAMPLES = {
    "heat3d": Example("N=104", 10.2, "steps=2000", "steps=3"),
    "xmode_kernel": Example("Nx=475 Ny=316", 10, "steps=6000", "steps=3"),
    "xmode": Example("Ny=400", 9.8, "duration=120", "duration=0.2"),
    "fullwave": Example("Nx=405 Nz=304", 10, "steps=2000", "steps=3"),
    "nemorb_filter": Example("Ns=20 Nchi=512 Nphi=128", 10, "steps=200", "steps=2"),
    "hasegawa_wakatani": Example("N=200", 9.8, "duration=20", "duration=0.1"),
    "advect_lines": Example("N=43", 10.3, "steps=30", "steps=2"),
    "advect4d": Example("Nr=80 Ntheta=32 Nv=64", 10, "steps=15", "steps=1"),
    "vlasov_poisson": Example("Nx=128 Nv=320", 10, "t_end=300", "t_end=0.2"),
    "diocotron": Example("Nr=361 Ntheta=256", 10, "t_end=20", "t_end=0.2"),
    "itg_screw_pinch": Example("Nr=83 Ntheta=32 Nv=64", 10.1, "t_end=320", "t_end=16"),
    "gysela5d": Example("Nr=83 Ntheta=32 Nvarphi=16", 10.1, "t_end=32", "t_end=16"),
    "poisson_bench": Example("N=205", 9.9, "steps=300", "steps=1"),
    "poisson_hollow": Example("N=204", 10.2, "steps=200", "steps=1"),
    "poisson_disk": Example("N=101", 9.8, "", ""),
    "poisson_hex": Example("N=101", 9.8, "", ""),
    "solovev": Example("N=202", 10, "", ""),
    "edge_species": Example("Nx=310 Ny=120", 10, "steps=1", "steps=1"),
    "alfven_solve": Example("Nr=2000", 10, "steps=1000", "steps=2"),
    "slab_response": Example("Nz=320", 10, "t_end=100", "t_end=0.4"),
    "cyclone": Example("Nv=128 Nmu=30", 10, "t_end=10", "t_end=0.1"),
    "flux_tube": Example("Nx=16 Ny=16 Nv=30", 10, "steps=30", "steps=2"),
}


def cost(program: Path, example: Example, sizes: str) -> tuple[float, int]:
    """The CPU seconds of a run on one thread, and its peak memory."""
    report, env = program.with_name("report.json"), {"OMP_NUM_THREADS": "1"}
    command: list[str | Path] = [
        program,
        *sizes.split(),
        "--out",
        report.with_name("out"),
        "--overwrite",
    ]
    # A report takes time of its own, to measure the machine.
    call(*command, *example.brief.split(), "--report", report, env=env)
    used = usage(*command, *example.timed.split(), env=env)
    return used.seconds, json.loads(report.read_text())["memory_peak_bytes"]


def idle_seconds() -> float:
    """What any program takes to start and to end."""
    with tempfile.TemporaryDirectory() as scratch:
        spec, program = Path(scratch, "empty.fus"), Path(scratch, "empty")
        spec.touch()
        call("fusionc", "compile", spec, "-o", program)
        return min(usage(program, "--out", Path(scratch, str(n))).seconds for n in range(3))


def grow(program: Path, example: Example, idle: float) -> str:
    usual, large = (cost(program, example, sizes) for sizes in ("", example.larger))
    seconds = [max(one[0] - idle, 0.01) for one in (usual, large)]
    return (
        f"{example.points:5.1f} x points: {seconds[0]:5.2f} s to {seconds[1]:5.2f} s "
        f"({seconds[1] / seconds[0]:4.1f} x), {usual[1] / 1e6:5.1f} MB to {large[1] / 1e6:5.1f} MB "
        f"({large[1] / usual[1]:4.1f} x)"
    )


def crowd(program: Path, example: Example, ranks: int) -> str:
    outs = {count: program.with_name(f"on-{count}") for count in (1, ranks)}
    for count, out in outs.items():
        words = [str(program), *example.brief.split(), "--out", str(out), "--overwrite"]
        start = launch.prepare(words, count, 1, toolchain.chosen())
        call(*start.command, env=start.environment)
    if found := differences.between(outs[1], outs[ranks], "*.h5", TOLERANCE):
        sys.exit(f"error: on {ranks} ranks, {found[0].text}")
    return f"{len(list(outs[1].glob('*.h5')))} files are the same on {ranks} ranks as on 1"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("examples", nargs="*", help="default: all")
    parser.add_argument("--ranks", type=int, default=64, help="1 leaves that check out")
    args = parser.parse_args()
    if unknown := set(args.examples) - set(EXAMPLES):
        parser.error(f"there is no example '{unknown.pop()}'")
    idle = idle_seconds()
    for name in args.examples or EXAMPLES:
        with tempfile.TemporaryDirectory() as scratch:
            program = Path(scratch, name)
            call("fusionc", "compile", ROOT / "examples" / f"{name}.fus", "-o", program)
            print(f"{name:18}{grow(program, EXAMPLES[name], idle)}", flush=True)
            if args.ranks > 1:
                print(f"{'':18}{crowd(program, EXAMPLES[name], args.ranks)}", flush=True)


if __name__ == "__main__":
    main()
