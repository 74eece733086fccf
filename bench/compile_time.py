"""Shows how each stage of a compilation grows with the spec, in CPU seconds and peak memory.

After `scripts/setup` and `source build/activate`:  python bench/compile_time.py
"""

import argparse
import re
import tempfile
from pathlib import Path

from fusionc import build, stages, targets, toolchain
from fusionc.installation import OPT, TRANSLATE
from fusionc.options import Options
from growing_specs import FAMILIES
from processes import usage

STAGES = ("front end", "passes", "printer", "C++")


def measure(spec: Path, with_cpp: bool) -> str:
    field, loops, source, made = map(spec.with_suffix, (".field", ".loops", ".cpp", ".o"))
    options, tools = Options(), toolchain.chosen()
    passes = stages.pipeline(options, targets.describe(options.target, tools))
    used = [
        usage(TRANSLATE, "--import-fus", spec, stages.LOCATIONS, "-o", field),
        usage(OPT, field, *passes, stages.LOCATIONS, "--mlir-timing", "-o", loops),
        usage(TRANSLATE, "--emit-cpp", loops, "-o", source),
    ]
    lines = source.read_text().count("\n")
    if with_cpp:
        with build.prepared(field.read_bytes(), options, tools) as product:
            source.write_bytes(product.source())
        words: list[str | Path] = [*product.flags, build.INCLUDE, "-c", source, "-o", made]
        used.append(usage(*tools.mpicxx, *words, env=tools.environment()))
    shares = re.findall(r"\( *([\d.]+)%\) +(?!Total)(\S+)$", used[1].errors, re.MULTILINE)
    share, slowest = max((float(share), name) for share, name in shares)
    cells = "".join(f"{one.seconds:8.2f} s {one.peak_bytes / 1e6:5.0f} MB" for one in used)
    return f"{lines:9}{cells}   {slowest} {share:.0f}%"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", help=f"of {', '.join(FAMILIES)} (default: all)")
    parser.add_argument("--sizes", type=int, nargs="+", help="in place of each family's own")
    parser.add_argument("--no-cpp", action="store_true", help="leave out the C++ compiler")
    args = parser.parse_args()
    if unknown := set(args.families) - set(FAMILIES):
        parser.error(f"there is no family '{unknown.pop()}'")
    names = "".join(f"{name:>19}" for name in STAGES[: len(STAGES) - args.no_cpp])
    print(f"{'spec':14}C++ lines{names}   slowest pass")
    with tempfile.TemporaryDirectory() as scratch:
        spec = Path(scratch, "spec.fus")
        for name in args.families or FAMILIES:
            write, sizes = FAMILIES[name]
            for size in args.sizes or sizes:
                spec.write_text(write(size))
                print(f"{name:8}{size:6}{measure(spec, not args.no_cpp)}", flush=True)


if __name__ == "__main__":
    main()
