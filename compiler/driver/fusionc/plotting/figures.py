"""Lays panels out as a picture, or as the frames of a film."""

import math
from pathlib import Path

import numpy as np
from matplotlib import animation
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..errors import Failure
from . import panels
from .fits import Fit
from .items import Item
from .panels import Style

PANEL_INCHES = 5.2, 3.8
MOST_FRAMES, FRAMES_A_SECOND = 200, 10


def _lay_out(figure: Figure, count: int, heading: str) -> list[Axes]:
    columns = min(count, 3 if count > 4 or count == 3 else 2)
    rows = math.ceil(count / columns)
    figure.clear()
    figure.set_size_inches(columns * PANEL_INCHES[0], rows * PANEL_INCHES[1] + 0.2)
    figure.suptitle(heading, parse_math=False)
    return [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def picture(
    items: list[Item], fits: list[Fit | None], style: Style, heading: str, path: Path
) -> None:
    figure = Figure(layout="constrained")
    if path.suffix[1:].lower() not in figure.canvas.get_supported_filetypes():
        raise Failure(f"cannot write '{path}'; end its name in .png, .pdf, .svg, .gif or .mp4", 2)
    drawn, numbers = (
        [item for item in items if item.free],
        [item for item in items if not item.free],
    )
    places = _lay_out(figure, len(drawn) + bool(numbers), heading)
    for axes, item, fit in zip(places, drawn, fits or [None] * len(drawn), strict=False):
        panels.draw(axes, item, style, fit)
    if numbers:
        panels.tabulate(places[-1], numbers)
    figure.savefig(path, dpi=110)


def film(items: list[Item], style: Style, heading: str, path: Path) -> None:
    """The items have space, and the same records."""
    kind = {".gif": "pillow", ".mp4": "ffmpeg"}.get(path.suffix.lower())
    if not kind or not animation.writers.is_available(kind):
        raise Failure(f"cannot write '{path}'; a film is a .gif, or an .mp4 if ffmpeg is installed")
    count = len(items[0].axes[0].points)
    records = np.linspace(0, count - 1, min(count, MOST_FRAMES)).round().astype(int)
    limits = []
    for item in items:
        each = [panels.range_of(style.shown(item.record(n))[0], style.log) for n in records]
        limits.append(panels.range_of(np.array([end for end in each if end != (1, 1)]), style.log))
    figure = Figure(layout="constrained")
    _lay_out(figure, len(items), heading)
    writer = animation.writers[kind](fps=FRAMES_A_SECOND)
    with writer.saving(figure, path, dpi=80):
        for number in records:
            for axes, item, ends in zip(
                _lay_out(figure, len(items), heading), items, limits, strict=True
            ):
                panels.draw(axes, item.record(number), style, limits=ends)
            writer.grab_frame()
