"""Tries many random specs against the interpreter, and keeps those that fail as files."""

import argparse
import hashlib
import secrets
import sys
from collections import Counter
from pathlib import Path

import hypothesis

from cases import for_cases
from generator import write_input
from judge import Unfit, Unstable, describe, find_fault
from shrink import shrink


def keep(folder, label, case, fault):
    path = folder / f"{label}-{hashlib.sha256(case.text.encode()).hexdigest()[:8]}.fus"
    folder.mkdir(parents=True, exist_ok=True)
    write_input(folder)
    path.write_text(describe(case, fault))
    return path


def main():
    parser = argparse.ArgumentParser(prog="scripts/campaign", description=__doc__)
    add = parser.add_argument
    add("--seed", type=int, default=secrets.randbelow(10**6), help="default: a new one")
    add("--count", type=int, default=200, help="specs to try (default: 200)")
    add("--shrink", type=float, default=120, metavar="SECONDS", help="for each failure (120)")
    add("--keep", type=Path, default=Path("campaign.out"), metavar="DIR", help="(campaign.out)")
    add("--reproducible", action="store_true", help="compile every spec so, not one in four")
    args = parser.parse_args()
    print(f"seed {args.seed}", flush=True)
    outcomes = Counter()

    @for_cases(args.seed, args.count)
    def attempt(case):
        if args.reproducible and "--reproducible" not in case.options:
            case = case._replace(options=(*case.options, "--reproducible"))
        try:
            fault = find_fault(case)
        except Unstable as unstable:
            path = keep(args.keep, "unstable", case, unstable.fault)
            print(f"set aside: {path} differs, but {unstable}", flush=True)
            hypothesis.reject()
        except Unfit as unfit:
            print(f"set aside: {unfit}", flush=True)
            hypothesis.reject()
        outcomes["failed" if fault else "passed"] += 1
        if outcomes.total() % 25 == 0:
            print(f"{outcomes.total()} of {args.count} tried", flush=True)
        if fault:
            path = keep(args.keep, fault.kind, case, fault)  # Even if shrinking is interrupted.
            print(f"spec {outcomes.total()}: {path}", flush=True)
            path.write_text(describe(*shrink(case, fault, args.shrink)))

    attempt()
    print(f"{outcomes['passed']} passed, {outcomes['failed']} failed")
    return 1 if outcomes["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
