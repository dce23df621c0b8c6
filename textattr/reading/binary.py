"""Excel workbooks and Parquet files to a grid of text cells."""

import io
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING

import pyarrow as pa

from textattr.errors import InputError
from textattr.reading import limits
from textattr.reading.cells import TEXT, Grid, as_text, cell_text
from textattr.reading.header import (
    HEAD_ROWS,
    check_header,
    count_filled,
    find_header,
    known_names,
    titles,
)
from textattr.reading.names import listed, name_key, quoted
from textattr.reading.sources import open_zip

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

_BATCH_ROWS = 20_000


def read_workbook(name: str, data: bytes, sheet: str | None, expected: Collection[str]) -> Grid:
    """Reads the named sheet, or the visible one whose header has the most known names."""
    import python_calamine as calamine

    if data.startswith(b"PK"):
        _check_extent(name, data)
    book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
    entries = [e for e in book.sheets_metadata if e.typ == calamine.SheetTypeEnum.WorkSheet]
    sheets = tuple(entry.name for entry in entries)
    choices = [e.name for e in entries if e.visible == calamine.SheetVisibleEnum.Visible]
    if sheet is not None:
        choices = (
            [sheet] if sheet in sheets else [s for s in sheets if name_key(s) == name_key(sheet)]
        )
        if not choices:
            raise InputError(f"{name} has no sheet {quoted(sheet)}. Choose from {listed(sheets)}.")

    best = None
    for choice in choices:
        page = book.get_sheet_by_name(choice, load_merged_cells=True)
        top = page.start[0] if page.start else 0
        head = page.to_python(nrows=HEAD_ROWS)
        rows = [[cell_text(cell) for cell in row] for row in head]
        if any(map(count_filled, rows)):
            place = find_header(rows, expected)
            merit = known_names(rows[place], expected)
            if best is None or merit > best[0]:
                best = merit, page, rows[place], ("",) * top + titles(rows[:place])
    if best is None:
        where = name if sheet is None else f"Sheet {quoted(sheet)} of {name}"
        raise InputError(f"{where} is empty. Export the report again, with its rows.")
    _, page, header, above = best
    check_header(name, header)
    limits.check_shape(name, page.height, page.width)
    body = islice(_rows(page), len(above) + 1, None)
    chunks: list[list[pa.Array]] = [[] for _ in header]
    while batch := list(islice(body, _BATCH_ROWS)):
        for column, cells in zip(chunks, zip(*batch, strict=True), strict=True):
            column.append(pa.array(cells, TEXT))
    columns = [pa.chunked_array(column, TEXT) for column in chunks]
    return Grid(header, columns, above, sheets, page.name)


def _rows(page: "CalamineSheet") -> Iterator[list[str]]:
    """Rows from the top of the sheet. Text that is merged downwards belongs to all its rows."""
    from python_calamine import CellError

    left = page.start[1] if page.start else 0
    merged = {
        (top, first - left): bottom for (top, first), (bottom, _) in page.merged_cell_ranges or ()
    }
    carried: dict[int, tuple[int, str]] = {}
    rows: Iterable[Sequence[object]] = page.iter_rows(preserve_errors=True)
    for number, cells in enumerate(rows):
        # An error must not pass for an empty cell, which may be read as no clicks.
        row = ["#N/A" if isinstance(cell, CellError) else cell_text(cell) for cell in cells]
        for place, cell in enumerate(cells if merged else ()):
            if (number, place) in merged and isinstance(cell, str):
                carried[place] = merged[number, place], cell
            elif place in carried and number <= carried[place][0]:
                row[place] = carried[place][1]
        yield row


def _check_extent(name: str, data: bytes) -> None:
    """One stray cell far from the table makes calamine allocate every cell in between."""
    archive = open_zip(name, data)
    for entry in archive.namelist():
        if not entry.startswith("xl/worksheets/"):
            continue
        rows = columns = 0
        with archive.open(entry) as stream:
            tail = b""
            while block := stream.read(1 << 22):
                block, tail = tail + block, block[-200:]
                # Cells that hold only a style close at once, and take no room.
                cells = re.findall(rb' r="([A-Z]{1,3})(\d{1,9})"[^>/]*>', block)
                rows = max([rows, *(int(row) for row in {row for _, row in cells})])
                columns = max([columns, *(_column_number(c) for c in {c for c, _ in cells})])
                if rows * columns > limits.MAX_SHEET_CELLS:
                    raise InputError(
                        f"A sheet of {name} spans more than the limit of "
                        f"{limits.MAX_SHEET_CELLS:,} cells. Save the report's sheet as CSV."
                    )


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))


def read_parquet(name: str, data: bytes) -> Grid:
    from pyarrow import parquet

    file = parquet.ParquetFile(pa.BufferReader(data))
    header = [
        column for column in file.schema_arrow.names if not column.startswith("__index_level")
    ]
    limits.check_shape(name, file.metadata.num_rows, len(header))
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    limits.check_size(f"{name}, unpacked,", sum(group.total_byte_size for group in groups))
    chunks: list[list[pa.Array]] = [[] for _ in header]
    size = 0
    for batch in file.iter_batches(_BATCH_ROWS, columns=header):
        size += batch.nbytes  # repeated values are stored once, so the declared size is too low
        limits.check_size(f"{name}, unpacked,", size)
        for column, values in zip(chunks, batch.columns, strict=True):
            column.extend(as_text(pa.chunked_array([values])).chunks)
    return Grid(header, [pa.chunked_array(column, TEXT) for column in chunks])
