"""The arguments of the commands that take no spec. Each is imported only if it runs."""

import argparse
import importlib
from collections.abc import Callable
from pathlib import Path

from .errors import Failure

Parser = argparse.ArgumentParser


def _act(module: str) -> Callable[[argparse.Namespace], int]:
    def act(args: argparse.Namespace) -> int:
        try:
            status: int = importlib.import_module(f"{__package__}.{module}").main(args)
        except ModuleNotFoundError as error:
            raise Failure(
                f"cannot find the Python package '{error.name}'; install it with pip"
            ) from None
        return status

    return act


def _add_plot(parser: Parser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="a run's --out, or one of its files")
    add("name", nargs="?", metavar="NAME", help="an output, an item, or OUTPUT.ITEM (default: all)")
    add("-o", dest="output", type=Path, metavar="FILE", help="default: DIR/NAME.png")
    add("--at", action="append", default=[], metavar="AXIS=VALUE", help="a slice; time is an axis")
    add("--log", action="store_true", help="show sizes on a log scale")
    add("--part", choices=["real", "imag", "abs", "arg"], help="of complex values")
    grid = parser.add_mutually_exclusive_group().add_argument
    grid("--polar", action="store_true", help="take a periodic axis for an angle")
    grid("--map", metavar="X,Y", help="place each point at the values of two items")
    kind = parser.add_mutually_exclusive_group().add_argument
    kind("--animate", action="store_true", help="go through the records; so does -o FILE.gif")
    kind("--xdmf", action="store_true", help="write DIR/NAME.xdmf for ParaView instead")
    kind(
        "--fit",
        nargs="?",
        const="",
        metavar="FROM:TO",
        help="find a growth rate and a frequency between two times (default: the second half)",
    )


def _add_import(parser: Parser) -> None:
    add = parser.add_argument
    add("file", type=Path, metavar="FILE")
    add("-o", dest="output", type=Path, metavar="OUT", help="default: FILE's name, .h5 or .toml")
    add("--overwrite", action="store_true", help="replace OUT, even if no import made it")
    add("--format", choices=["table", "npy", "geqdsk", "namelist"], help="default: by its content")
    add = parser.add_argument_group("tables").add_argument
    add("--columns", metavar="NAME,...", help="name the columns")
    add("--scale", metavar="COLUMN", help="the one that gives positions (default: the first)")
    add("--separator", choices=["comma", "semicolon", "tab", "bar", "space"])
    add("--decimal", choices=["point", "comma"])
    add("--skip", type=int, default=0, metavar="N", help="leave out the first N lines")
    add = parser.add_argument_group(".npy and .npz").add_argument
    add("--name", help="of the dataset (default: the file's)")
    add(
        "--axis",
        action="append",
        default=[],
        metavar="NAME=FIRST:LAST",
        help="a scale for each dimension in turn; or NAME=FILE.npy",
    )
    add = parser.add_argument_group("namelists").add_argument
    add("--spec", type=Path, help="keep the params that this spec has, in its spelling")
    add("--group", action="append", default=[], metavar="NAME", help="take only these groups")


def add_commands(add_parser: Callable[..., Parser]) -> None:
    def command(name: str, module: str, summary: str) -> Parser:
        parser = add_parser(name, help=summary, description=summary, allow_abbrev=False)
        parser.set_defaults(act=_act(module))
        return parser

    _add_plot(command("plot", "plotting.command", "draw a run's outputs"))
    summary = "turn a table, .npy or G-EQDSK file into HDF5, or a namelist into a params file"
    _add_import(command("import", "importing.command", summary))
    add = command("examples", "examples", "list the examples, or copy one out").add_argument
    add("name", nargs="?", metavar="NAME")
    add("-o", dest="output", type=Path, default=Path(), metavar="DIR", help="default: this folder")
    command("doctor", "doctor", "check that all that fusionc needs is there, and works")
    add = command("lsp", "lsp", "serve an editor, over standard input and output").add_argument
    add("--stdio", action="store_true", help=argparse.SUPPRESS)  # Some editors add it.
