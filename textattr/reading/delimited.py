"""CSV and TSV bytes to a grid of text cells."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from itertools import islice

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from textattr.errors import InputError
from textattr.reading import limits
from textattr.reading.cells import TEXT, Grid, text_column, tidy
from textattr.reading.header import (
    HEAD_ROWS,
    check_header,
    count_filled,
    count_numbers,
    find_header,
    titles,
)
from textattr.reading.layout import Layout, find_layout

# A second one-byte encoding, such as Windows-1251, would take short Western files for its own.
_ENCODINGS = [
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp932", "gb18030"),
]
_HEAD_CHARACTERS = 120_000  # under the csv module's limit for one cell
_BLOCK_BYTES = 1 << 22
# A cell that is quoted from end to end, or else a line as it stands.
_LONE_CELL = re.compile(r'(?:"((?:[^"]|"")*+)"|([^\r\n]*))(?:\r\n|\r|\n|\Z)')


def read_delimited(name: str, data: bytes, expected: Collection[str]) -> Grid:
    encoding = chardet.detect(
        data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS, compat_names=False
    )["encoding"]
    # Only the start is decoded here, so its last character may be cut. Arrow reads the rest.
    head = data[: 4 * _HEAD_CHARACTERS].decode(encoding or "ascii", "replace")
    head = head[:_HEAD_CHARACTERS].lstrip("\ufeff")
    if encoding is None or head.count("\0") > len(head) / 20:
        raise InputError(f"{name} is not a readable table. Save it as CSV (UTF-8) or as .xlsx.")
    if not re.search(r'[^\s;,|"]', head):
        raise InputError(f"{name} is empty. Export the report again, with its rows.")
    if re.match(r"\s*(%PDF|<\?xml|<!doctype|<html|<table|\[?\s*\{\s*\")", head, re.IGNORECASE):
        raise InputError(f"{name} is a document, not a table. Download the report as CSV or .xlsx.")

    layout = find_layout(head, expected)
    if layout is None:
        return _read_lines(name, data.decode(encoding).lstrip("\ufeff"), expected)
    header = layout.rows[layout.header][: layout.width]
    check_header(name, header)
    _check_extent(name, data, encoding, layout)
    columns = _read_body(name, data, encoding, layout)
    if _may_hide_rows(columns, layout.delimiter):
        _check_quotes(name, data, encoding, layout)
    if len(columns) > len(header):
        beyond = pc.not_equal(tidy(columns.pop()), "").to_numpy()
        if beyond.any():
            raise _too_many_cells(name, layout, int(beyond.argmax()))
    if layout.delimiter + " " in head.split("\n")[0] and layout.delimiter + ' "' in head:
        # Typed with a space after each separator, where Arrow does not see a quote.
        for place, cells in enumerate(columns):
            spaced = pc.match_substring_regex(cells, '^ ".*"$')
            inside = pc.replace_substring(pc.utf8_slice_codeunits(cells, 2, -1), '""', '"')
            columns[place] = pc.if_else(spaced, inside, cells)
    return Grid(header, columns, titles(layout.rows[: layout.header]))


def _check_extent(name: str, data: bytes, encoding: str, layout: Layout) -> None:
    """Refuses too many rows beforehand, as Arrow cannot be stopped midway."""
    lines, width = max(data.count(b"\n"), data.count(b"\r")), layout.width
    rows, most = lines - HEAD_ROWS, limits.most_rows(width)
    if rows > most and b'"' in data:  # Some of the line breaks may be inside cells.
        rows = sum(1 for _ in islice(_records(data, encoding, layout), most + 1))
    limits.check_shape(name, max(rows, 0), width)
    if lines * width > 10 * len(data) + 10**7:
        raise InputError(
            f"Most lines of {name} are empty or far shorter than its header. Remove those lines."
        )


def _records(
    data: bytes, encoding: str, layout: Layout, strict: bool = False
) -> Iterator[list[str]]:
    """The rows under the header, one at a time. Far slower than Arrow."""
    lines = islice(io.TextIOWrapper(io.BytesIO(data), encoding, newline=""), layout.lines, None)
    return csv.reader(lines, delimiter=layout.delimiter, strict=strict)


def _read_lines(name: str, text: str, expected: Collection[str]) -> Grid:
    limits.check_shape(name, text.count("\n") - 1, 1)
    found = _LONE_CELL.findall(text.rstrip("\r\n"))[:-1]  # the last match is the empty end
    cells = [line or inside.replace('""', '"') for inside, line in found]
    place = find_header([[cell] for cell in cells[:HEAD_ROWS]], expected)
    return Grid([cells[place]], [text_column(cells[place + 1 :])], tuple(cells[:place]))


def _read_body(name: str, data: bytes, encoding: str, layout: Layout) -> list[pa.ChunkedArray]:
    """Arrow reads the rows that are of the usual length; the others are put back in place."""
    width = layout.width
    if layout.header == len(layout.rows) - 1 and len(layout.rows) < HEAD_ROWS:
        return [text_column([])] * width
    irregular: dict[int, str] = {}

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        irregular[row.number - layout.lines - 1] = row.text
        return "skip"

    names = [str(place) for place in range(width)]
    # Not `open_csv`: after an error its threads read on, and a process that exits then hangs.
    table = arrow_csv.read_csv(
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
    columns, rows = table.columns, len(table)
    limits.check_shape(name, rows + len(irregular), width)
    if not irregular:
        return columns
    columns = _put_back(name, columns, irregular, layout)
    if list(irregular) == [rows] and rows > 1 and not data.rstrip(b"\0").endswith((b"\n", b"\r")):
        _check_last_row(name, columns)
    return columns


def _put_back(
    name: str, columns: list[pa.ChunkedArray], irregular: dict[int, str], layout: Layout
) -> list[pa.ChunkedArray]:
    width, regular = len(columns), len(columns[0])
    rows = []
    for place, text in irregular.items():
        row = next(csv.reader([text], delimiter=layout.delimiter, skipinitialspace=True), [])
        if count_filled(row[width:]):
            raise _too_many_cells(name, layout, place)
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


def _too_many_cells(name: str, layout: Layout, place: int) -> InputError:
    return InputError(
        f"Row {layout.header + place + 2:,} of {name} has more cells than the header. "
        f"Put quotes around any cell with {layout.delimiter!r} in it."
    )


def _check_last_row(name: str, columns: list[pa.ChunkedArray]) -> None:
    """A download that broke off ends in a short row, whose last number may be short too."""
    before, last = ([cells[row].as_py() for cells in columns] for row in (-2, -1))
    if count_numbers(last) and count_numbers(before[-1:]) and not last[-1]:
        raise InputError(f"{name} ends in the middle of a row. Download it again, or mend the row.")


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


def _check_quotes(name: str, data: bytes, encoding: str, layout: Layout) -> None:
    done = layout.header + 1
    try:
        for _ in _records(data, encoding, layout, strict=True):
            done += 1
    except csv.Error:
        raise InputError(
            f'Row {done + 1:,} of {name} opens a quote (") that is not closed at the end of its '
            "cell. Close or remove it, or export the report again."
        ) from None
