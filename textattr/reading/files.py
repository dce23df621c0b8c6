"""One or more files of any supported format to one table."""

import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import PurePath

import numpy as np
import pandas as pd
import pyarrow as pa

from textattr.errors import InputError
from textattr.reading import limits
from textattr.reading.binary import read_parquet, read_workbook
from textattr.reading.cells import Grid, text_column, to_series
from textattr.reading.delimited import read_delimited
from textattr.reading.derived import FILE_NAME
from textattr.reading.header import unique_names
from textattr.reading.names import columns_of_kind, has_word, meaning, name_key
from textattr.reading.sources import (
    Source,
    Upload,
    check_file_count,
    check_sources,
    is_workbook,
    source_name,
    unpack,
)
from textattr.reading.table import Part, Table

_NEVER_ALIGNED = ("other", "affected", "segment")  # kinds that lump different things together


def read_table(
    sources: Source | Sequence[Source], sheet: str | None = None, *, expect: Iterable[str] = ()
) -> Table:
    """Reads CSV, TSV, Excel and Parquet, zipped or gzipped too. Several files are stacked.

    `expect` gives column names beyond those of ad reports, to help find the header below titles.
    """
    given = [sources] if isinstance(sources, str | PathLike | Upload) else list(sources)
    check_sources(given)
    expected = {name_key(name) for name in expect}
    tables: list[Table] = []
    notes, size = [], 0
    seen: dict[tuple[int, int, int], str] = {}
    for source in given:
        try:
            for name, content, grid in _grids(source, sheet, expected):
                if content in seen:
                    notes.append(f"{name} is a copy of {seen[content]}, and was read only once.")
                    continue
                seen[content] = name
                tables.append(Table.from_grid(grid, name))
                size += content[0]
                limits.check_size("The input, unpacked,", size)
                check_file_count(len(tables))
        except (InputError, KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:  # a panic in calamine is no Exception
            raise InputError(_failure(source_name(source), error)) from error
    table = tables[0] if len(tables) == 1 else _stack(tables)
    pa.default_memory_pool().release_unused()
    return replace(table, notes=(*table.notes, *notes))


def _grids(
    source: Source, sheet: str | None, expected: Collection[str]
) -> Iterator[tuple[str, tuple[int, int, int], Grid]]:
    """Each report's name, a signature of its bytes, and its cells."""
    reports = list(unpack(source))
    while reports:
        name, data = reports[0].name, reports[0].data
        content = len(data), zlib.crc32(data), zlib.adler32(data)
        del data  # the bytes are let go before the cells are cleaned
        yield name, content, _grid(reports.pop(0), sheet, expected)


def _grid(report: Upload, sheet: str | None, expected: Collection[str]) -> Grid:
    if is_workbook(report.data):
        return read_workbook(report.name, report.data, sheet, expected)
    if report.data.startswith(b"PAR1"):
        return read_parquet(report.name, report.data)
    return read_delimited(report.name, report.data, expected)


def _failure(name: str, error: BaseException) -> str:
    if isinstance(error, MemoryError):
        return f"There is not enough memory to read {name}. Export fewer rows or columns."
    if isinstance(error, PermissionError):
        return f"You may not read {name}. Check its permissions, or close the program using it."
    if "straddl" in str(error):
        return f"{name} has a row of over 4 MB, or a quote that is never closed. Export it again."
    return f"{name} is damaged, locked or not a table. Download it again, as CSV or .xlsx."


def _stack(tables: list[Table]) -> Table:
    columns: list[str] = []
    frames, parts, start = [], [], 0
    for table in tables:
        frame = table.frame.rename(columns=_align(list(table.frame.columns), columns))
        columns += [name for name in frame.columns if name not in columns]
        parts.append(Part(table.name, start, start + len(frame), tuple(frame.columns)))
        frames.append(frame)
        start += len(frame)
        limits.check_shape("The input", start, len(columns))
    frame = pd.concat(frames, ignore_index=True).fillna("")
    stems = unique_names([str(PurePath(table.name).with_suffix("")) for table in tables])
    files = np.repeat(np.arange(len(parts)), [part.stop - part.start for part in parts])
    frame[unique_names([*columns, FILE_NAME])[-1]] = to_series(text_column(stems).take(files))
    return Table(
        frame,
        f"{tables[0].name} and {len(tables) - 1} more",
        np.concatenate([table.row_numbers for table in tables]),
        tuple(parts),
        pd.concat([table.removed for table in tables], ignore_index=True),
        tuple(dict.fromkeys(note for table in tables for note in table.notes)),
        tuple(dict.fromkeys(sheet for table in tables for sheet in table.sheets)),
        next((table.sheet for table in tables if table.sheet), None),
    )


def _align(names: list[str], earlier: list[str]) -> dict[str, str]:
    """Gives a file's columns the names that earlier files had: "Impr." joins "Impressions"."""
    free = {name_key(name): name for name in earlier if name not in names}
    new = [name for name in names if name not in earlier]
    renamed = {name: free.pop(name_key(name)) for name in new if name_key(name) in free}
    for kind in {found.kind for name in new if (found := meaning(name))} - set(_NEVER_ALIGNED):
        for name in columns_of_kind((name for name in new if name not in renamed), kind):
            for other in columns_of_kind(free.values(), kind):
                if _slot(name) == _slot(other):
                    renamed[name] = free.pop(name_key(other))
                    break
    return renamed


def _slot(name: str) -> tuple[str, bool]:
    found = meaning(name)
    return (found and found.number) or "1", has_word(name, "codes")
