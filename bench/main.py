"""Measures fusionc beside its peers, one after the other, and prints the ratios."""

import argparse
import fcntl
import json
import math
import statistics
import sys
import tempfile
from pathlib import Path
from typing import Any

import ours
import theirs
from cases import (
    CASES,
    CYCLES_RANKS,
    CYCLES_SIZES,
    CYCLES_SMALL_SIZES,
    CYCLES_SPEC,
    CYCLES_VARIANTS,
    LIMITS_FULL,
    LIMITS_SMALL,
    SUMS_FULL,
    SUMS_KINDS,
    SUMS_SMALL,
    Case,
    Params,
)
from processes import settings

Figures = dict[str, Any]
VARIANTS = {
    "reproducible": ["--reproducible"],
    "single": ["--precision", "single"],
    "untiled": ["--no-time-tiling"],
}
MEASURES = ("speed", "memory", "first", "scaling", *VARIANTS)
NAMES = (*CASES, "cycles", "sums", "limits")


def speed(case: Case, params: Params, threads: int, ranks: int, scratch: Path) -> Figures:
    peers: Figures = {}
    for peer in case.peers:
        peers |= theirs.speed(peer, params, threads * ranks, scratch, case.libraries)
    for peer in case.mpi_peers if ranks > 1 or not case.peers else ():
        peers |= theirs.mpi_speed(peer, params, threads * ranks, scratch, case.libraries)
    times, check = ours.speed(case, params, threads, ranks, scratch)
    best = min(times)
    print(f"  fusionc       {1e3 * best:9.3f} ms a step   slowest run +{max(times) / best - 1:.0%}")
    for name, peer in peers.items():
        if not math.isclose(peer["check"], check, rel_tol=1e-9):
            sys.exit(f"error: {name} gives {peer['check']}, but fusionc gives {check}")
        peer["ratio"] = peer["seconds_per_step"] / best
        print(
            f"  {name:13} {1e3 * peer['seconds_per_step']:9.3f} ms a step   "
            f"fusionc is {peer['ratio']:.2f} times as fast"
        )
    return {"seconds_per_step": best, "runs": times, "check": check, "peers": peers}


def memory(case: Case, params: Params, threads: int, scratch: Path) -> Figures:
    peak, fields = ours.peak_bytes(case, params, threads, scratch), 8 * case.field_points(params)
    print(f"  peak memory   {peak / 1e6:9.1f} MB          {peak / fields:.3f} times the fields")
    return {"peak_bytes": peak, "field_bytes": fields}


def scaling(case: Case, larger: Params, threads: int, ranks: int, scratch: Path) -> Figures:
    rows = []
    for params in (case.full, larger):
        points = case.field_points(params)
        seconds = min(ours.speed(case, params, threads, ranks, scratch).seconds_per_step) / points
        peak = ours.peak_bytes(case, params, threads, scratch) / points
        print(f"  {points:9} points   {1e9 * seconds:6.1f} ns a step and {peak:.0f} bytes for each")
        rows.append({"points": points, "seconds_per_point": seconds, "bytes_per_point": peak})
    return {"scaling": rows}


def variant(label: str, spec: str, words: list[str], options: list[str], scratch: Path) -> Figures:
    """The time with some options over that without."""
    pairs = ours.in_turns(spec, words, options, scratch)
    seconds = statistics.median(changed for _, changed in pairs)
    least, *_, most = ratios = sorted(changed / usual for usual, changed in pairs)
    ratio = statistics.median(ratios)
    print(
        f"  {label:13} {1e3 * seconds:9.3f} ms a step   with {' '.join(options)}, {ratio:.2f} "
        f"times the time without ({least:.2f} to {most:.2f}), or {1 / ratio:.2f} times the speed"
    )
    return {label: {"seconds_per_step": seconds, "ratio": ratio}}


def sums(params: Params, threads: int, ranks: int, scratch: Path) -> Figures:
    print(f"sums {' '.join(settings(params))} ranks={ranks} threads={threads}")
    figures: Figures = {}
    for kind in SUMS_KINDS:
        words = [*ours.launch(params, threads, ranks), f"kind={kind}"]
        figures |= variant(kind, "bench/sums.fus", words, VARIANTS["reproducible"], scratch)
    return figures


def cycles(small: bool, scratch: Path) -> Figures:
    sizes = CYCLES_SMALL_SIZES if small else CYCLES_SIZES
    runs = [(n, 1) for n in sizes] + [(sizes[0], ranks) for ranks in CYCLES_RANKS]
    print(f"cycles of {CYCLES_SPEC}, by N and ranks")
    figures: Figures = {}
    for variant in CYCLES_VARIANTS:
        counts = figures[variant] = {
            f"{n}/{ranks}": ours.iterations(CYCLES_SPEC, [variant, f"N={n}"], ranks, scratch)
            for n, ranks in runs
        }
        print(f"  {variant:13}", "   ".join(f"{run}: {count}" for run, count in counts.items()))
    return figures


def print_speedups(results: list[Figures]) -> None:
    """Of each case, over its first thread count."""
    firsts: dict[str, Figures] = {}
    for figures in results:
        first = firsts.setdefault(figures["case"], figures)
        if first is not figures and "seconds_per_step" in figures:
            ratio = figures["speedup"] = first["seconds_per_step"] / figures["seconds_per_step"]
            print(
                f"{figures['case']} is {ratio:.2f} times as fast on {figures['threads']} threads "
                f"as on {first['threads']}"
            )


def first_result(case: Case, threads: int, scratch: Path) -> Figures:
    empty = Path(tempfile.mkdtemp(dir=scratch))
    cold, warm = ours.first_result_seconds(case, threads, empty)
    figures, beside = {"cold_seconds": cold, "warm_seconds": warm}, ""
    if case.devito:
        devito = theirs.first_result_seconds(case.devito, case.small, threads, empty)
        figures["devito_cold_seconds"], beside = devito, f"devito {devito:.2f} s; "
    print(f"  first result  {cold:9.2f} s           {beside}run again {warm:.2f} s")
    return figures


def measure(name: str, threads: int, args: argparse.Namespace, scratch: Path) -> Figures:
    figures: Figures = {"case": name, "threads": threads, "ranks": args.ranks}
    if name == "limits":
        params = LIMITS_SMALL if args.small else LIMITS_FULL
        found = theirs.speed("limits.cpp", params, threads * args.ranks, scratch)
        rates = f"triad {found['triad']['GB_per_s']} GB/s, {found['fma']['GFlop_per_s']} GFlop/s"
        print(f"limits threads={threads * args.ranks}\n  {rates}")
        return figures | found
    if name == "cycles":
        return figures | cycles(args.small, scratch)
    if name == "sums":
        params = SUMS_SMALL if args.small else SUMS_FULL
        return figures | sums(params, threads, args.ranks, scratch)
    case = CASES[name]
    params = figures["params"] = case.small if args.small else case.full
    print(f"{name} {' '.join(settings(params))} ranks={args.ranks} threads={threads}")
    if "speed" in args.only:
        figures |= speed(case, params, threads, args.ranks, scratch)
    if "memory" in args.only:
        figures |= memory(case, params, threads, scratch)
    if "first" in args.only:
        figures |= first_result(case, threads, scratch)
    if "scaling" in args.only and case.larger and not args.small:
        figures |= scaling(case, case.larger, threads, args.ranks, scratch)
    for label, options in VARIANTS.items():
        if label in args.only:
            words = ours.launch(params, threads, args.ranks)
            figures |= variant(label, case.spec, words, options, scratch)
    return figures


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    add = parser.add_argument
    add("case", choices=[*NAMES, "all"], nargs="*", default="all")
    add("--threads", type=positive, nargs="+", default=[1], metavar="N", help="each in turn")
    add("--ranks", type=positive, default=1, metavar="N", help="peers get as many threads in all")
    add("--small", action="store_true", help="use the specs' default sizes")
    add("--only", choices=MEASURES, nargs="+", default=MEASURES, help="what to measure")
    add("--json", type=Path, metavar="FILE", help="write the figures there too")
    args = parser.parse_args()

    names = NAMES if "all" in args.case else args.case
    theirs.CACHE.mkdir(parents=True, exist_ok=True)
    with (theirs.CACHE / "lock").open("w") as lock, tempfile.TemporaryDirectory() as scratch:
        fcntl.flock(lock, fcntl.LOCK_EX)  # Two at once would spoil each other's timings.
        results = [
            measure(name, threads, args, Path(scratch))
            for name in names
            for threads in ([1] if name == "cycles" else args.threads)
        ]
    print_speedups(results)
    if args.json:
        args.json.write_text(json.dumps(results, indent=2) + "\n")


if __name__ == "__main__":
    main()
