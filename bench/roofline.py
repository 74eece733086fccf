"""Draws the explicit schemes against this machine's roofs, with time tiling and without.

After `scripts/setup` and `source build/activate`:
    python bench/roofline.py docs/pictures/roofline.png
"""

import argparse
import statistics
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

import ours
from cases import CASES

SCHEMES = ("heat3d", "xmode", "fullwave", "sound", "conduction")
Report = dict[str, Any]


def quickest(name: str, options: list[str], threads: int, scratch: Path) -> Report:
    words = [*options, *ours.launch(CASES[name].full, threads, 1)]
    reports = [ours.report(CASES[name].spec, words, scratch) for _ in range(ours.REPEATS)]
    return min(reports, key=lambda report: report["stepping_seconds"])


def place_of(report: Report) -> tuple[float, float]:
    """The flops a byte and the GFlop/s of the kernel that runs in every step and takes longest."""
    kernel = next(
        r for r in report["regions"] if r["kind"] == "kernel" and r["calls"] >= report["steps"]
    )
    return kernel["flops"] / kernel["bytes"], kernel["GFlop_per_s"]


def draw(runs: dict[str, tuple[Report, Report]], threads: int) -> Figure:
    reports = [report for pair in runs.values() for report in pair]
    memory, peak = (
        statistics.median(r[f"roof_{key}_per_s"] for r in reports) for key in ("GB", "GFlop")
    )
    figure = Figure(figsize=(7, 4.4), layout="constrained")
    axes = figure.subplots()
    intensity = np.geomspace(0.2, 4, 200)
    label = f"roofs: {memory:.0f} GB/s, {peak:.0f} GFlop/s"
    axes.loglog(intensity, np.minimum(memory * intensity, peak), color="black", label=label)
    for name, (untiled, tiled) in runs.items():
        (x, low), (_, high) = place_of(untiled), place_of(tiled)
        [line] = axes.plot([x, x], [low, high], "-o", markevery=[1], label=name)
        axes.plot(x, low, "o", color=line.get_color(), markerfacecolor="white")
    axes.set_xticks([0.25, 0.5, 1, 2, 4], ["0.25", "0.5", "1", "2", "4"])
    rates = [rate * threads for rate in (5, 10, 20, 40)]
    axes.set_yticks(rates, [str(rate) for rate in rates])
    axes.minorticks_off()
    axes.set_xlabel("flops for each byte that a single step must move")
    axes.set_ylabel("GFlop/s")
    axes.set_title(
        f"Single steps (hollow) and tiled steps (filled), on {threads} thread" + "s" * (threads > 1)
    )
    axes.legend(loc="lower right")
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", type=Path)
    parser.add_argument("--threads", type=int, default=1)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        runs = {
            name: (
                quickest(name, ["--no-time-tiling"], args.threads, Path(scratch)),
                quickest(name, [], args.threads, Path(scratch)),
            )
            for name in SCHEMES
        }
    draw(runs, args.threads).savefig(args.picture, dpi=100)


if __name__ == "__main__":
    main()
