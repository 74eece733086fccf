"""The command line."""

import argparse
import contextlib
import math
import os
import signal
import sys
from pathlib import Path

from . import VERSION, commands, targets, utilities
from .capturing.places import Place
from .errors import Failure, Reported

Parser = argparse.ArgumentParser

# The program's options that take a value. Knowing them keeps a value from being taken for SPEC.
PROGRAM_OPTIONS = {
    "--params": ("FILE", "read params from a TOML file; the command line wins"),
    "--split": ("NAME=AXIS:N,...", "fix a decomposition's process grid"),
    "--prefer": ("AXIS,...", "the order in which axes are split"),
    "--exchange": ("HOW", "auto, pairwise, isend, alltoallv, alltoallw or shared"),
    "--integrals": ("HOW", "sums over split axes: auto, reduce or local"),
    "--solver": ("NAME=METHOD", "another method for the solves whose first unknown is NAME"),
    "--tile-kib": ("N", "the data in a tile (default: a quarter of a core's L2 cache)"),
    "--time-depth": ("N", "the most steps in a tile (default: 32)"),
    "--out": ("DIR", "where results go (default: the spec's name, then .out)"),
    "--report": ("FILE", "write the timing table as JSON"),
    "--trace": ("FILE", "write a timeline that Perfetto opens"),
}
# And those that only a whole run takes.
RUN_OPTIONS = {
    "--checkpoint-every": ("STEPS|TIME", "take checkpoints, as often as 500 or 30m"),
    "--walltime": ("TIME", "stop with a checkpoint within this time"),
    "--stage": ("DIR", "write checkpoints to node-local storage first"),
    "--trial": ("N", "time so many steps, and write no results"),
    "--progress": ("STYLE", "auto, bar, lines or none"),
}


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number, 1 or more, not '{text}'")
    return int(text)


def _whole(text: str) -> int:
    if not (text.isdecimal() and len(text) < 19):
        raise argparse.ArgumentTypeError(f"expected a whole number, 0 or more, not '{text}'")
    return int(text)


def _place(text: str) -> Place:
    if place := Place.parse(text):
        return place
    raise argparse.ArgumentTypeError(f"expected LINE, FILE:LINE or LINE:COLUMN, not '{text}'")


def _amount(text: str) -> float:
    with contextlib.suppress(ValueError):
        if 0 <= float(text) < math.inf:
            return float(text)
    raise argparse.ArgumentTypeError(f"expected a number, 0 or more, not '{text}'")


def _definition(text: str) -> str:
    name, equals, _ = text.partition("=")
    if not (name and equals):
        raise argparse.ArgumentTypeError(f"expected name=value, not '{text}'")
    return text


def _add_defines(parser: Parser) -> None:
    parser.add_argument(
        "-D",
        dest="defines",
        action="append",
        default=[],
        type=_definition,
        metavar="name=value",
        help="fix a param at compile time",
    )


def _add_build_options(parser: Parser) -> None:
    add = parser.add_argument
    add(
        "--target",
        choices=targets.NAMES,
        default="native",
        metavar="NAME",
        help=f"the processor: {', '.join(targets.NAMES)} (default: native)",
    )
    add("--precision", choices=["double", "single"], default="double", help="of fields and kernels")
    add("-O0", dest="optimize", action="store_false", help="skip every optional optimisation")
    add("--debug", action="store_true", help="check bounds, and fill stale halos with NaN")
    add("--reproducible", action="store_true", help="the same bits on any ranks, threads and split")
    add(
        "--no-time-tiling",
        dest="time_tiling",
        action="store_false",
        help="run each time step by itself",
    )
    add(
        "--link",
        dest="links",
        action="append",
        default=[],
        metavar="FILE",
        help="C or Fortran source, or an object or a library, that defines 'extern' functions",
    )


def _add_product_options(parser: Parser, output_help: str) -> None:
    add = parser.add_argument
    add("-o", dest="output", type=Path, metavar="PROG", help=output_help)
    add(
        "--emit",
        choices=["field", "dist", "loops", "cpp", "project"],
        help="print that stage, and stop; or write a CMake project to the folder -o",
    )
    add = parser.add_argument_group("for 'fusionc replay'").add_argument
    add(
        "--capture",
        type=_place,
        metavar="[FILE:]LINE",
        help="also save the inputs and results of the statement there, when it first runs",
    )
    add("--capture-step", type=_whole, metavar="N", help="wait until step N")
    add("--capture-skip", type=_whole, metavar="N", help="then let the statement run N times first")


def _add_launch_options(parser: Parser, usual_ranks: str | None, passed_on: list[str]) -> None:
    """`usual_ranks` is for the help. Without it the user must give a number."""
    add = parser.add_argument
    add(
        "-n",
        "--ranks",
        type=_count,
        required=usual_ranks is None,
        metavar="N",
        help="MPI ranks" + f" (default: {usual_ranks})" * (usual_ranks is not None),
    )
    add("-j", dest="threads", type=_count, help="threads a rank (default: a share of the cores)")
    group = parser.add_argument_group("passed to the program, with each name=value")
    for option in passed_on:
        metavar, text = (PROGRAM_OPTIONS | RUN_OPTIONS)[option]
        group.add_argument(
            option,
            dest="for_program",
            action="extend",
            default=[],
            type=lambda value, option=option: [option, value],  # type: ignore[misc]
            metavar=metavar,
            help=text,
        )


def _add_tolerances(parser: Parser) -> None:
    add = parser.add_argument
    add("--rtol", type=_amount, help="of a record's largest value (default: 1e-9; 1e-4 in single)")
    add("--atol", type=_amount, help="always allowed (default: 1e-12; 1e-6 in single)")


def _add_replay(parser: Parser) -> None:
    add = parser.add_argument
    add("path", type=Path, metavar="PATH", help="a capture, or the --out of a run with --capture")
    add("--spec", dest="edited", type=Path, metavar="SPEC", help="check this edited spec instead")
    add("--line", type=_place, metavar="[FILE:]LINE", help="its statement (default: found for you)")
    add("--repeats", type=_count, default=20, metavar="N", help="timed passes (default: 20)")
    _add_tolerances(parser)
    _add_defines(parser)
    _add_build_options(parser)
    own = ("--params", "--out", "--report")
    _add_launch_options(parser, "1", [option for option in PROGRAM_OPTIONS if option not in own])
    parser.set_defaults(act=commands.replay, ranks=1, precision=None)


def _parsers() -> tuple[Parser, dict[str, Parser]]:
    top = Parser(prog="fusionc", description="Compiles .fus specs into MPI and OpenMP programs.")
    top.add_argument("--version", action="version", version=f"fusionc {VERSION}")
    choice = top.add_subparsers(dest="command", metavar="COMMAND", required=True)

    def command(name: str, summary: str, own_help: bool = False) -> Parser:
        parser = choice.add_parser(
            name, help=summary, description=summary, allow_abbrev=False, add_help=not own_help
        )
        parser.add_argument("spec", type=Path, metavar="SPEC", nargs="?" if own_help else None)
        _add_defines(parser)
        return parser

    command("check", "report a spec's errors, and build nothing").set_defaults(act=commands.check)

    parser = command("compile", "build a stand-alone MPI program")
    parser.set_defaults(act=commands.compile_)
    _add_build_options(parser)
    _add_product_options(parser, "the file to write (default: the spec's name, in this folder)")
    parser.add_argument(
        "--library",
        action="store_true",
        help="build a library for C, Fortran and Python instead, in the folder -o",
    )

    parser = command("run", "compile through a cache, then launch", own_help=True)
    parser.set_defaults(act=commands.run)
    parser.add_argument("-h", "--help", action="store_true", help="with SPEC, list its params too")
    _add_build_options(parser)
    _add_product_options(parser, "keep a copy of the program")
    _add_launch_options(parser, "1, or as tuned", [*PROGRAM_OPTIONS, *RUN_OPTIONS])
    parser.add_argument(
        "--no-tuning", dest="tuning", action="store_false", help="ignore what 'tune' has saved"
    )

    parser = command("tune", "time tiles, splits, exchanges and launches, and save the winners")
    parser.set_defaults(act=commands.tune)
    _add_build_options(parser)
    _add_launch_options(parser, "each number that fills the machine", ["--params"])
    parser.add_argument(
        "--seconds", type=_amount, default=1.0, help="of stepping in each trial (default: 1)"
    )

    parser = command("plan", "forecast a launch's splits, memory and traffic, without running it")
    parser.set_defaults(act=commands.plan)
    _add_build_options(parser)
    _add_launch_options(
        parser, None, ["--params", "--split", "--prefer", "--exchange", "--integrals"]
    )
    parser.add_argument("--json", action="store_true", help="print JSON")

    parser = command("explain", "say, line by line, what the optimiser did")
    parser.set_defaults(act=commands.explain)
    _add_build_options(parser)

    parser = command("verify", "compare -O0 on one rank with the optimised program on several")
    parser.set_defaults(act=commands.verify)
    _add_build_options(parser)
    _add_launch_options(parser, "3", ["--params"])
    parser.set_defaults(ranks=3)
    parser.add_argument(
        "--split", metavar=PROGRAM_OPTIONS["--split"][0], help="the optimised run's process grid"
    )
    _add_tolerances(parser)

    summary = "check and time alone the statement that a run with --capture has saved"
    _add_replay(choice.add_parser("replay", help=summary, description=summary, allow_abbrev=False))
    utilities.add_commands(choice.add_parser)
    return top, choice.choices


def _refuse_conflicts(parser: Parser, args: argparse.Namespace) -> None:
    given = {name for name, value in vars(args).items() if value is not None and value is not False}
    if given & {"capture_step", "capture_skip"} and "capture" not in given:
        parser.error("--capture-step and --capture-skip need --capture LINE")
    if {"capture", "library"} <= given:
        parser.error("a library cannot --capture; compile the spec as a program")
    if "line" in given and "edited" not in given:
        parser.error("--line needs --spec")


def parse(words: list[str]) -> argparse.Namespace:
    top, parsers = _parsers()
    args, rest = top.parse_known_args(words)
    parser = parsers[args.command]
    options = [word for word in rest if word.startswith("-")]
    if args.command in ("plan", "tune", "verify", "replay") and options:
        parser.error(f"unknown option '{options[0]}'")
    if args.command == "replay" and (strays := [word for word in rest if "=" not in word]):
        parser.error(f"unknown argument '{strays[0]}'; an edited spec goes after --spec")
    if args.command == "run" and "--library" in options:
        parser.error("a library has nothing to run; build it with 'fusionc compile --library'")
    _refuse_conflicts(parser, args)
    if "for_program" in args:
        # argparse drops a `--` straight after SPEC, but PETSc's options need it.
        if "--" in words and "--" not in rest and Path(words[words.index("--") - 1]) == args.spec:
            rest.insert(len(rest) - len(words[words.index("--") + 1 :]), "--")
        args.for_program = [*args.for_program, *rest]
    elif rest:
        hint = "; to fix a param, write -D name=value" * (
            "=" in rest[0].lstrip("-") and "defines" in args
        )
        parser.error(f"unknown argument '{rest[0]}'{hint}")
    if getattr(args, "help", False):
        parser.print_help()
        if not args.spec:
            parser.exit()
        print()
        args.for_program, args.ranks, args.tuning = ["--help"], 1, False
    if args.command == "run" and not args.spec:
        parser.error("the following arguments are required: SPEC")
    return args


def main() -> int:
    args = parse(sys.argv[1:])
    try:
        status: int = args.act(args)
        sys.stdout.flush()
        return status
    except Reported as reported:
        return reported.status
    except Failure as failure:
        print(f"fusionc: error: {failure}", file=sys.stderr)
        return failure.status
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except OSError as error:
        subject = f"'{error.filename}': " if error.filename else ""
        print(f"fusionc: error: {subject}{error.strerror or error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
