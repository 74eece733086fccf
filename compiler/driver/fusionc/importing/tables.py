"""Columns of numbers, as programs write them, spreadsheets save them, and people type them."""

import csv
import re
import sys
from argparse import Namespace
from typing import NamedTuple

import numpy as np

from ..errors import Failure, suggest
from .datasets import NUMBER, Dataset, is_monotonic, to_float

# A tie goes to the first.
SEPARATORS = {"semicolon": ";", "tab": "\t", "bar": "|", "comma": ",", "space": " "}
COMMENT = re.compile(r"""^["'\s]*(?:[#!%]+|//|```)|\s[#!].*""")
PLAIN = re.compile(rf"{NUMBER}|[+-]?(?:nan|inf|infinity)", re.IGNORECASE)
# Perhaps a number, depending on what the marks in it mean.
NUMERIC = re.compile(
    r"[+-]?(?:\d|[.,]\d)(?:\d|[.,']\d|\s\d{3}(?!\d))*\.?(?:[eEdDqQ][+-]?\d+|[+-]\d{3})?"
)
UNITS = re.compile(r"(.*?)\s*[\[(](.*)[\])]")


class Row(NamedTuple):
    number: int  # Of its line.
    cells: list[str]
    is_comment: bool

    def has_numbers(self) -> bool:
        return not self.is_comment and all(map(_is_numeric, filter(None, self.cells)))


def _is_numeric(cell: str) -> bool:
    return bool(NUMERIC.fullmatch(cell) or PLAIN.fullmatch(cell))


def _split(line: str, separator: str) -> list[str]:
    if separator == " ":
        # Fixed formats leave no gap before a sign, and a name's units may stand apart from it.
        line = re.sub(r"(?<=[eEdD][+-]\d\d)(?=[+-]\d*\.\d)", " ", line)
        found = re.findall(r'"([^"]*)"|(\S+(?<![\])])\s*(?:\[[^]]*\]|\([^)]*\))|\S+)', line)
        return [quoted or bare for quoted, bare in found]
    cells = [
        cell.strip()
        for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    ]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _rows(lines: list[tuple[int, str]], separator: str) -> list[Row]:
    rows = []
    for number, line in lines:
        is_comment = bool(COMMENT.match(line)) and not re.match(
            r"\s*#[A-Z/0]+[!?A]\s*(?:[,;\t]|$)", line
        )
        if any(cells := _split(COMMENT.sub("", line), separator)):
            rows.append(Row(number, cells, is_comment))
    return rows


def _without_labels(rows: list[Row]) -> list[Row]:
    """Empties the columns that hold text in every row of data."""
    data = [row for row in rows if not row.is_comment and any(map(_is_numeric, row.cells))]
    data = [row for row in data if len(row.cells) == len(data[-1].cells)]
    columns = zip(*(row.cells for row in data), strict=True)
    kept = [len(data) < 2 or any(map(_is_numeric, column)) for column in columns]
    cells = {
        row.number: [c * keep for c, keep in zip(row.cells, kept, strict=True)] for row in data
    }
    return [row._replace(cells=cells.get(row.number, row.cells)) for row in rows]


class Table:
    def __init__(self, text: str, args: Namespace) -> None:
        self.args = args
        plain = text.replace("\N{MINUS SIGN}", "-").splitlines()
        lines = [(n, line) for n, line in enumerate(plain, 1) if n > args.skip and line.strip()]
        names = [args.separator] if args.separator else list(SEPARATORS)
        if args.decimal == "comma" and not args.separator:
            names.append(names.pop(names.index("comma")))
        readings = {name: _rows(lines, SEPARATORS[name]) for name in names}
        if not any(row.has_numbers() for rows in readings.values() for row in rows):
            readings = {name: _without_labels(rows) for name, rows in readings.items()}
        self.separator = max(readings, key=lambda name: self._merit(readings[name]))
        rows = readings[self.separator]
        # A count of rows often comes first.
        widths = [len(row.cells) for row in rows if row.has_numbers()]
        if len(set(widths[1:])) == 1 and widths[0] == 1 < widths[1]:
            rows = [r for r in rows if r.cells != [str(len(widths) - 1)] or not r.has_numbers()]
        first = next((place for place, row in enumerate(rows) if row.has_numbers()), None)
        if first is None:
            starts = [
                row for row in rows if not row.is_comment and any(map(_is_numeric, row.cells))
            ]
            if starts:
                self._refuse_text(starts[-1])
            raise Failure(f"'{args.file}' has no rows of numbers")
        self.above, self.rows = rows[:first], [r for r in rows[first:] if not r.is_comment]
        self.width = max(len(row.cells) for row in self.rows if row.has_numbers())
        self.used = [
            i for i in range(self.width) if any(any(r.cells[i : i + 1]) for r in self.rows)
        ]
        self._check_rows()

    @staticmethod
    def _merit(rows: list[Row]) -> tuple[int, int]:
        numeric = [row for row in rows if row.has_numbers()]
        return sum(sum(map(bool, row.cells)) > 1 for row in numeric), len(numeric)

    def _fail(self, row: Row, message: str) -> Failure:
        return Failure(f"{self.args.file}:{row.number}: {message}")

    def _refuse_text(self, row: Row, hint: str = "") -> None:
        word = next(cell for cell in row.cells if cell and not _is_numeric(cell))
        raise self._fail(
            row, f"'{word}' is not a number; start a line that is no data with '#'{hint}"
        )

    def _check_rows(self) -> None:
        # A spoilt first row must not pass for a title.
        for row in self.above:
            given = list(filter(None, row.cells))
            if (
                not row.is_comment
                and len(row.cells) == self.width
                and any(map(_is_numeric, given))
                and (
                    _is_numeric(given[0])
                    or not self._header(self.above[self.above.index(row) + 1 :])
                )
            ):
                self._refuse_text(row, ", or give --skip")
        for row in self.rows:
            if not row.has_numbers():
                self._refuse_text(row)
            if empty := [i for i in self.used if not any(row.cells[i : i + 1])]:
                raise self._fail(
                    row, f"column {empty[0] + 1} has no value; other rows have {self.width} columns"
                )

    def _header(self, above: list[Row]) -> tuple[list[str], list[str]] | None:
        """The names and the units of all the columns."""
        found = []
        # Comments count only if no plain line does, and have their own habits of spacing.
        for row in sorted(above, key=lambda row: not row.is_comment):
            spaced = _split(" ".join(row.cells), " ") if row.is_comment else []
            if cells := next((c for c in (row.cells, spaced) if len(c) == self.width), None):
                found.append(cells)
            elif len(row.cells) > self.width and self.separator != "space" and not row.is_comment:
                found.append(row.cells)  # Its last columns are empty.
        if not found:
            return None
        if len(found) > 1 and all(re.fullmatch(r"[\[(].*[\])]|-?", cell) for cell in found[-1]):
            return found[-2], [cell.strip("[]()") for cell in found[-1]]
        parts = [(cell, UNITS.fullmatch(cell)) for cell in found[-1]]
        return [m[1] if m else cell for cell, m in parts], [m[2] if m else "" for _, m in parts]

    def _decimal_mark(self, has_names: bool) -> str:
        if self.args.decimal:
            return "." if self.args.decimal == "point" else ","
        cells = [(row, cell) for row in self.rows for cell in row.cells]
        if self.separator == "comma" and self.width == 2 and not (has_names or self.args.separator):
            pairs = [",".join(row.cells) for row in self.rows]
            if all(re.fullmatch(r"[+-]?\d+,\d+(?:[eE][+-]?\d+)?", pair) for pair in pairs):
                raise self._fail(
                    self.rows[0],
                    f"'{pairs[0]}' may be one number or two; give --separator comma, or "
                    "--separator space --decimal comma",
                )
        # A mark that could not be grouping thousands must be the decimal one.
        grouped = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
        marked = [(row, cell) for row, cell in cells if re.search(r"[.,]", cell)]
        sure = {
            re.findall(r"[.,]", c)[-1]
            for _, c in marked
            if not grouped.fullmatch(c) and max(c.count("."), c.count(",")) == 1
        }
        if len(sure) == 1:
            return str(sure.pop())
        if not sure and self.separator != "semicolon" and not any("," in c for _, c in marked):
            return "."
        if not marked:
            return "."
        row, cell = next((pair for pair in marked if "," in pair[1]), marked[0])
        raise self._fail(row, f"it is not clear what '{cell}' means; give --decimal point or comma")

    def _value(self, row: Row, cell: str, mark: str) -> float:
        text, other = cell, re.escape("." if mark == "," else ",")
        if re.match(rf"[+-]?[1-9]\d{{0,2}}(?:[{other}'\s]\d{{3}})+(?![\d{other}])", cell):
            text = re.sub(rf"[{other}'\s]", "", cell)
        if re.search(other, text) or not PLAIN.fullmatch(text := text.replace(mark, ".")):
            raise self._fail(row, f"'{cell}' is not a number, if '{mark}' is the decimal mark")
        return to_float(text)

    def columns(self) -> dict[str, Dataset]:
        header = self._header(self.above)
        names, units = header or ([""] * self.width, [""] * self.width)
        names = [
            re.sub(r"[/\s]+", "_", names[i]).strip(".") or f"column_{n}"
            for n, i in enumerate(self.used, 1)
        ]
        for place, name in enumerate(header[0] if header else []):
            if name and place not in self.used:
                print(f"fusionc: warning: the column '{name}' holds no numbers", file=sys.stderr)
        if self.args.columns:
            names = [name.strip() for name in self.args.columns.split(",")]
            if len(names) != len(self.used) or not all(
                re.fullmatch(r"\w+", name) for name in names
            ):
                raise Failure(f"--columns needs {len(self.used)} names, one for each column", 2)
        if twice := [name for name in names if names.count(name) > 1]:
            raise Failure(
                f"'{self.args.file}' has two columns '{twice[0]}'; name them with --columns"
            )
        mark = self._decimal_mark(bool(header or self.args.columns))
        return {
            name: Dataset(
                np.array([self._value(r, r.cells[i], mark) for r in self.rows]), (), units[i]
            )
            for name, i in zip(names, self.used, strict=True)
        }


def read(text: str, args: Namespace) -> dict[str, Dataset]:
    columns = Table(text, args).columns()
    scale = args.scale or next(iter(columns))
    if scale not in columns:
        raise Failure(f"there is no column '{scale}'{suggest(scale, columns)}", 2)
    if len(columns) == 1:
        return columns
    if not is_monotonic(columns[scale].values):
        message = f"the column '{scale}' neither rises nor falls throughout"
        if args.scale:
            raise Failure(f"{message}, so it cannot give positions")
        print(f"fusionc: warning: {message}; to read at positions, give --scale", file=sys.stderr)
        return columns
    return {n: c if n == scale else c._replace(scales=(scale,)) for n, c in columns.items()}
