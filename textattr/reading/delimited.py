"""CSV and TSV bytes to a grid of text cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from charset_normalizer import from_bytes
from pyarrow import csv as arrow_csv

from textattr.errors import InputError
from textattr.reading import limits
from textattr.reading.cells import TEXT, Grid, text_column
from textattr.reading.header import HEAD_ROWS, count_filled, find_header, known_names, titles

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_DELIMITERS = "\t;,|"
_HEAD_CHARACTERS = 120_000  # under the csv module's limit for one cell
_BLOCK_BYTES = 1 << 22
# A cell that is quoted from end to end, or else a line as it stands.
_LONE_CELL = re.compile(r'(?:"((?:[^"]|"")*+)"|([^\r\n]*))(?:\r\n|\r|\n|\Z)')


@dataclass(frozen=True)
class _Layout:
    delimiter: str
    rows: list[list[str]]
    header: int
    lines: int  # the lines of text up to and including the header
    known: int  # recognised names in the header
    regular: float  # the share of the rows below that are as long as the header

    @property
    def merit(self) -> tuple[int, bool, float, int]:
        width = count_filled(self.rows[self.header])
        return self.known * (width > 1), width > 1, round(self.regular, 1), width


def read_delimited(name: str, data: bytes, expected: Collection[str]) -> Grid:
    match = from_bytes(data, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()
    if match is None or "\0" in (head := str(match)[:_HEAD_CHARACTERS].lstrip("\ufeff")):
        raise InputError(f"{name} is not a readable table. Save it as CSV (UTF-8) or as .xlsx.")
    encoding = match.encoding
    del match  # frees the decoded copy, since Arrow reads the bytes
    if not head.strip(_DELIMITERS + '" \r\n'):
        raise InputError(f"{name} is empty. Export the report again, with its rows.")
    if re.match(r"\s*(%PDF|<\?xml|<!doctype|<html|<table|\[?\s*\{\s*\")", head, re.IGNORECASE):
        raise InputError(f"{name} is a document, not a table. Download the report as CSV or .xlsx.")

    layouts = [_layout(head, delimiter, expected) for delimiter in _DELIMITERS]
    layout = max(layouts, key=lambda layout: layout.merit)
    if _has_one_column(layout, expected):
        return _read_lines(name, data.decode(encoding).lstrip("\ufeff"), expected)
    header = layout.rows[layout.header]
    limits.check_shape(name, 0, len(header))
    columns = _read_body(name, data, encoding, layout)
    if _may_hide_rows(columns, layout.delimiter):
        _check_quotes(name, data, encoding, layout)
    return Grid(header, columns, titles(layout.rows[: layout.header]))


def _layout(head: str, delimiter: str, expected: Collection[str]) -> _Layout:
    reader = csv.reader(io.StringIO(head, newline=""), delimiter=delimiter, skipinitialspace=True)
    rows, lines = [], []
    for row in islice(reader, HEAD_ROWS):
        rows.append(row[: limits.MAX_COLUMNS + 1])
        lines.append(reader.line_num)
    if not any(map(count_filled, rows)):
        return _Layout(delimiter, [[]], 0, 0, 0, 0.0)
    place = find_header(rows, expected)
    lengths = Counter(len(row) for row in rows[place + 1 :] if count_filled(row))
    regular = lengths[len(rows[place])] / max(lengths.total(), 1)
    return _Layout(
        delimiter, rows, place, lines[place], known_names(rows[place], expected), regular
    )


def _has_one_column(layout: _Layout, expected: Collection[str]) -> bool:
    """Tells a title above a table from one name above lines of prose with commas in them."""
    if len(layout.rows[layout.header]) < 2:
        return True
    above = [row for row in layout.rows[: layout.header] if count_filled(row)]
    if layout.known >= 2 or not above or any(len(row) > 1 for row in above[:1]):
        return False
    named = any(known_names(row, expected) for row in above)
    return layout.regular < 0.9 or (named and not layout.known) or len(above) == 1 > layout.known


def _read_lines(name: str, text: str, expected: Collection[str]) -> Grid:
    limits.check_shape(name, text.count("\n") - 1, 1)
    found = _LONE_CELL.findall(text.rstrip("\r\n"))[:-1]  # the last match is the empty end
    cells = [line or inside.replace('""', '"') for inside, line in found]
    place = find_header([[cell] for cell in cells[:HEAD_ROWS]], expected)
    return Grid([cells[place]], [text_column(cells[place + 1 :])], tuple(cells[:place]))


def _read_body(name: str, data: bytes, encoding: str, layout: _Layout) -> list[pa.ChunkedArray]:
    """Arrow reads the rows that are as long as the header; the others are put back in place."""
    width = len(layout.rows[layout.header])
    if layout.header == len(layout.rows) - 1 and len(layout.rows) < HEAD_ROWS:
        return [text_column([])] * width
    irregular: dict[int, str] = {}

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        irregular[row.number - layout.lines - 1] = row.text
        return "skip" if len(irregular) <= limits.MAX_ROWS else "error"

    names = [str(place) for place in range(width)]
    reader = arrow_csv.open_csv(
        pa.BufferReader(data),
        arrow_csv.ReadOptions(
            use_threads=False,  # with threads, Arrow does not number the rows
            block_size=_BLOCK_BYTES,
            skip_rows=layout.lines,
            column_names=names,
            encoding=encoding,
        ),
        arrow_csv.ParseOptions(
            delimiter=layout.delimiter,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, TEXT)),
    )
    batches, rows = [], 0
    for batch in reader:
        batches.append(batch)
        rows += len(batch)
        limits.check_shape(name, rows + len(irregular), width)
    columns = pa.Table.from_batches(batches, reader.schema).columns
    return _put_back(name, columns, irregular, layout) if irregular else columns


def _put_back(
    name: str, columns: list[pa.ChunkedArray], irregular: dict[int, str], layout: _Layout
) -> list[pa.ChunkedArray]:
    width, regular = len(columns), len(columns[0])
    rows = []
    for place, text in irregular.items():
        row = next(csv.reader([text], delimiter=layout.delimiter, skipinitialspace=True), [])
        if count_filled(row[width:]):
            raise InputError(
                f"Row {layout.header + place + 2:,} of {name} has {len(row)} cells, but the header "
                f"has {width}. Put quotes around any cell with {layout.delimiter!r} in it."
            )
        rows.append(row[:width] + [""] * (width - len(row)))
    for place, cells in enumerate(zip(*rows, strict=True)):
        columns[place] = pa.chunked_array([*columns[place].chunks, pa.array(cells, TEXT)])
    if min(irregular) < regular:
        moved = np.zeros(regular + len(rows), dtype=bool)
        moved[list(irregular)] = True
        order = np.where(moved, regular + moved.cumsum(), (~moved).cumsum()) - 1
        for place in range(width):
            columns[place] = columns[place].take(order)
    return columns


def _may_hide_rows(columns: list[pa.ChunkedArray], delimiter: str) -> bool:
    """Whether a cell looks like several rows, as it does after a quote that is never closed."""
    for cells in columns:
        # Searching the column's bytes at once is many times faster than searching each cell.
        blocks = (chunk.buffers()[2] for chunk in cells.chunks)
        if any(block is not None and b"\n" in block.to_pybytes() for block in blocks):
            broken = cells.filter(pc.match_substring(cells, "\n"))
            if (pc.max(pc.count_substring(broken, delimiter)).as_py() or 0) >= len(columns) - 1:
                return True
    return False


def _check_quotes(name: str, data: bytes, encoding: str, layout: _Layout) -> None:
    lines = islice(io.TextIOWrapper(io.BytesIO(data), encoding, newline=""), layout.lines, None)
    done = layout.header + 1
    try:
        for _ in csv.reader(lines, delimiter=layout.delimiter, strict=True):
            done += 1
    except csv.Error:
        raise InputError(
            f'Row {done + 1:,} of {name} opens a quote (") that is not closed at the end of its '
            "cell. Close or remove it, or export the report again."
        ) from None
