"""Which delimiter a text file uses, and where its header is."""

import csv
import io
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice

from textattr.reading import limits
from textattr.reading.header import HEAD_ROWS, count_filled, count_numbers, find_header, known_names

_DELIMITERS = "\t;,|"


@dataclass(frozen=True)
class Layout:
    delimiter: str
    rows: list[list[str]]
    header: int
    lines: int  # the lines of text up to and including the header
    width: int  # the cells of a usual row: a trailing delimiter makes it differ from the header
    known: int  # recognised names in the header
    regular: float  # the share of the rows below that are as long as the header

    @property
    def merit(self) -> tuple[int, bool, float, int]:
        width = count_filled(self.rows[self.header])
        return self.known * (width > 1), width > 1, round(self.regular, 1), width


def find_layout(head: str, expected: Collection[str]) -> Layout | None:
    """The best way to split the start of a file, or None where it has one column."""
    layouts = [_layout(head, delimiter, expected) for delimiter in _DELIMITERS]
    layout = max(layouts, key=lambda layout: layout.merit)
    return None if _has_one_column(layout, expected) else layout


def _layout(head: str, delimiter: str, expected: Collection[str]) -> Layout:
    reader = csv.reader(io.StringIO(head, newline=""), delimiter=delimiter, skipinitialspace=True)
    rows, lines = [], []
    for row in islice(reader, HEAD_ROWS):
        rows.append(row[: limits.MAX_COLUMNS + 1])
        lines.append(reader.line_num)
    if not any(map(count_filled, rows)):
        return Layout(delimiter, [[]], 0, 0, 0, 0, 0.0)
    place = find_header(rows, expected)
    lengths = Counter(len(row) for row in rows[place + 1 :] if count_filled(row))
    header = rows[place]
    width = max(lengths, key=lengths.__getitem__, default=len(header))
    if count_filled(header[width:]) or width > len(header) + 1:
        width = len(header)
    regular = lengths[len(header)] / max(lengths.total(), 1)
    return Layout(
        delimiter, rows, place, lines[place], width, known_names(header, expected), regular
    )


def _has_one_column(layout: Layout, expected: Collection[str]) -> bool:
    """Tells a title above a table from one name above lines of prose with commas in them."""
    header = layout.rows[layout.header]
    if len(header) < 2:
        return True
    above = [row for row in layout.rows[: layout.header] if count_filled(row)]
    if layout.known >= 2 or not above or len(above[0]) > 1:
        return False
    if layout.regular < 0.9:
        return True
    below = layout.rows[layout.header + 1 :]
    if layout.known or (any(map(count_numbers, below)) and not count_numbers(header)):
        return False
    return layout.header == 1 or any(known_names(row, expected) for row in above)
