"""Chooses what to draw, and where it goes."""

import os
from argparse import Namespace
from pathlib import Path

from ..errors import Failure, suggest
from . import figures, fits, xdmf
from .grids import Mapping
from .items import TIME, Item, opened
from .panels import Style

Outputs = dict[str, list[Item]]
POOR_FIT = 0.05


def _chosen(outputs: Outputs, name: str | None) -> Outputs:
    """By the name of the picture."""
    if not name or name in outputs:
        return {own: items for own, items in outputs.items() if items and name in (None, own)}
    pairs = [(output, item) for output, items in outputs.items() for item in items]
    found = {f"{o}.{i.name}": [i] for o, i in pairs if name in (i.name, f"{o}.{i.name}")}
    if not found:
        known = [*outputs, *(item.name for _, item in pairs)]
        raise Failure(f"there is no output or item '{name}'{suggest(name, known)}", 2)
    return found


def _places(given: list[str], chosen: Outputs) -> dict[str, float]:
    known = [axis.name for items in chosen.values() for item in items for axis in item.axes]
    places = {}
    for word in (part for text in given for part in text.split(",")):
        name, _, value = (part.strip() for part in word.partition("="))
        name = TIME if name == "t" else name if name in known else name.removesuffix("_half")
        if name not in known:
            raise Failure(f"--at: there is no axis '{name}'{suggest(name, known)}", 2)
        try:
            places[name] = float(value)
        except ValueError:
            raise Failure(
                f"--at takes an axis and a number, as in z=0.5, not '{word}'", 2
            ) from None
    return places


def _mapping(outputs: Outputs, args: Namespace) -> Mapping:
    names = [name.strip() for name in args.map.split(",")] if args.map else []
    if args.map and len(names) != 2:
        raise Failure(f"--map takes two items, as in R,Z, not '{args.map}'", 2)
    return Mapping(args.polar, [next(iter(_chosen(outputs, name).values()))[0] for name in names])


def _prepared(chosen: Outputs, kind: str, args: Namespace) -> Outputs:
    """The slices that suit this kind of result."""
    places = _places(args.at, chosen)
    most, suits, lack = {
        "picture": (2, lambda item: True, ""),
        "fit": (0, lambda item: item.moves, "several records"),
        "film": (2, lambda item: item.moves and item.space, "an axis and several records"),
        "xdmf": (3, lambda item: item.space, "an axis"),
    }[kind]
    sliced = {
        name: list(filter(suits, (item.at(places).narrowed(most) for item in items)))
        for name, items in chosen.items()
    }
    if not any(sliced.values()):
        raise Failure(f"that needs an item with {lack}, and there is none")
    return {name: items for name, items in sliced.items() if items}


def _fitted(items: list[Item], window: str, is_lenient: bool) -> list[fits.Fit | None]:
    found: list[fits.Fit | None] = []
    for item in items:
        try:
            found.append(fit := fits.fit(item, window))
        except Failure as failure:
            if not is_lenient or failure.status != 1:
                raise
            print(f"{item.title()}: {failure}")
            found.append(None)
            continue
        remark = ", so it is no single mode" * (fit.misfit > POOR_FIT)
        span = f"{fit.times[0]:g} <= t <= {fit.times[-1]:g}"
        print(f"{item.title()}: {fit}, over {span}; it is off by {fit.misfit:.1%}{remark}")
    return found


def main(args: Namespace) -> int:
    folder, name = args.folder, args.name
    if folder.is_file():
        folder, name = folder.parent, f"{folder.stem}.{name}" if name else folder.stem
    ending = args.output.suffix.lower() if args.output else ""
    kind, suffix = ("picture" if args.fit is None else "fit"), ".png"
    if args.xdmf or ending in (".xdmf", ".xmf"):
        kind, suffix = "xdmf", ".xdmf"
    elif args.animate or ending in (".gif", ".mp4"):
        kind, suffix = "film", ".gif"
    if args.output and (ending == ".h5" or not args.output.parent.is_dir()):
        raise Failure(f"cannot write '{args.output}': name a picture, in a folder that exists")
    with opened(folder) as outputs:
        style = Style(args.log, args.part, _mapping(outputs, args))
        chosen = _prepared(_chosen(outputs, name), kind, args)
        everything = [item for items in chosen.values() for item in items]
        if style.mapping.is_given() and not any(map(style.mapping.grid_of, everything)):
            need = "one periodic axis and one other" if args.polar else f"the axes of {args.map}"
            raise Failure(f"no item has {need} in its plane; choose another with --at")
        if args.output and kind in ("picture", "fit"):
            chosen = {", ".join(chosen): everything}
        for own, items in chosen.items():
            path: Path = args.output or folder / (own + suffix)
            if args.output and len(chosen) > 1:
                path = path.with_stem(f"{path.stem}-{own}")
            heading = f"{os.fsencode(folder.resolve().name).decode(errors='replace')}: {own}"
            if kind == "xdmf":
                xdmf.write(items, style.mapping, path)
            elif kind == "film":
                figures.film(items, style, heading, path)
            else:
                found = _fitted(items, args.fit, len(everything) > 1) if kind == "fit" else []
                figures.picture(items, found, style, heading, path)
            print(f"wrote '{path}'")
    return 0
