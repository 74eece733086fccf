"""Measures what checkpoints and outputs cost, each beside its yardstick in the same run.

After `scripts/setup` and `source build/activate`:  python bench/checkpoints.py [--folder DIR]
"""

import argparse
import json
import re
import shutil
import statistics
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

from processes import call, wall_seconds

XMODE = Path(__file__).resolve().parents[1] / "examples" / "xmode.fus"
SPEC = """
param N = 512
param steps = 1
grid g { x = periodic(0, 1, N), y = periodic(0, 1, 512), z = periodic(0, 1, 256) }
decompose blocks[x, y]
field u[g] = noise(1, g)
field v[g]
run(dt: 0.1, steps: steps) {
  v += dt*(u[x+1] - u[z-1])
  u += dt*(v[z+1] - v[x-1])
}
"""
PLANE_BYTES = 2 * 8 * 512 * 256


class Runner:
    def __init__(self, args: argparse.Namespace, scratch: Path) -> None:
        self.args, self.scratch = args, scratch

    def run(self, text: str, *words: str) -> dict[str, Any]:
        """The report, with the peak resident memory of the largest process."""
        spec, report, peak = (self.scratch / name for name in ("spec.fus", "report.json", "peak"))
        spec.write_text(text)
        call("fusionc", "run", spec, "--help")  # The compiler's memory must not count.
        call(
            *("/usr/bin/time", "-f", "%M", "-o", peak, "fusionc", "run", spec),
            *words,
            *("-n", str(self.args.ranks), "-j", str(self.args.threads)),
            *("--out", self.scratch / "out", "--report", report),
        )
        shutil.rmtree(self.scratch / "out", ignore_errors=True)
        return {**json.loads(report.read_text()), "peak": int(peak.read_text())}

    def dd_seconds(self, size: int) -> float:
        target = self.scratch / "dd"
        words = "if=/dev/zero", f"of={target}", "bs=1M", f"count={size >> 20}", "conv=fsync"
        seconds = wall_seconds("dd", *words, env={})
        target.unlink()
        return seconds


def checkpoint_seconds(report: dict[str, Any]) -> float:
    return sum(float(row["seconds"]) for row in report["regions"] if row["kind"] == "checkpoint")


def copy_seconds(size: int) -> float:
    source, target = np.ones(size // 8), np.ones(size // 8)
    times = []
    for _ in range(3):
        start = time.perf_counter()
        np.copyto(target, source)
        times.append(time.perf_counter() - start)
    return min(times)


def show(what: str, values: list[float]) -> None:
    middle = statistics.median(values)
    print(f"{what:58} {middle:6.3f}   from {min(values):.3f} to {max(values):.3f}", flush=True)


def measure_checkpoints(runner: Runner, args: argparse.Namespace) -> None:
    size, rounds = args.planes * PLANE_BYTES, range(args.repeats)
    planes, final = f"N={args.planes}", "--checkpoint-every=1000000"
    plain, rates, peaks, pauses = runner.run(SPEC, planes), [], [], []
    for _ in rounds:
        yardstick, report = runner.dd_seconds(size), runner.run(SPEC, planes, final)
        rates.append(yardstick / checkpoint_seconds(report))
        peaks.append(report["peak"] / plain["peak"])
    show(f"rate of a checkpoint of {size / 1e9:.2f} GB, over that of dd", rates)
    show("peak memory with a checkpoint, over that without", peaks)
    for _ in rounds:
        words = (
            f"steps={2 * args.gap - 1}",
            f"--checkpoint-every={args.gap}",
            f"--stage={args.stage}",
        )
        rows = runner.run(SPEC, planes, *words)["regions"]
        [pause] = [row["seconds"] for row in rows if row["name"] == "staged state"]
        pauses.append(pause / copy_seconds(size))
    show("pause of a staged checkpoint, in copies of the state", pauses)


def measure_output(runner: Runner, args: argparse.Namespace) -> None:
    text = XMODE.read_text()
    bare = text[: re.search(r"^output", text, re.MULTILINE).start()]  # type: ignore[union-attr]
    field = re.findall(r"^field (\w+)\[x[^]]*, y", bare, re.MULTILINE)[0]
    probed = bare + f"output probe(every: 1) {{ value = {field}[x: 5, y: 5] }}\n"
    for sizes in ([], ["Nx=1500", "Ny=1000", "duration=1"]):
        ratios = [
            runner.run(probed, *sizes)["stepping_seconds"]
            / runner.run(bare, *sizes)["stepping_seconds"]
            for _ in range(3 * args.repeats)
        ]
        show(f"xmode {' '.join(sizes)} with a scalar each step, over none", ratios)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=Path(), help="on the disk to measure")
    parser.add_argument("--stage", default="/dev/shm", help="a RAM disk")
    parser.add_argument("--planes", type=int, default=512, help="of 2 MB each")
    parser.add_argument("--gap", type=int, default=30, help="steps between staged checkpoints")
    parser.add_argument("--ranks", type=int, default=1)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", choices=["checkpoints", "output"])
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=args.folder) as scratch:
        runner = Runner(args, Path(scratch))
        if args.only != "output":
            measure_checkpoints(runner, args)
        if args.only != "checkpoints":
            measure_output(runner, args)


if __name__ == "__main__":
    main()
