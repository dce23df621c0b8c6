"""Cuts a spend log into pieces that fit in memory and that any worker can read by itself.

Every piece goes through the ordinary reader, so a huge log is read exactly as a small one is.
"""

import os
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Protocol, TypeAlias
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from textattr.errors import InputError
from textattr.reading import Source, Table, Upload, read_table
from textattr.reading.cells import Grid, as_text

LogSource: TypeAlias = pd.DataFrame | Source | Sequence[Source]

BLOCK_BYTES = 16_000_000
BLOCK_ROWS = 400_000
_HEAD_BYTES = 1 << 18
_TEXT_SUFFIXES = (".csv", ".tsv", ".tab", ".txt")
_SUFFIXES = (*_TEXT_SUFFIXES, ".parquet", ".pq", ".xlsx", ".xlsm", ".xls", ".gz", ".zip")
_UNITS = {b"\xff\xfe": "<u2", b"\xfe\xff": ">u2"}  # UTF-16, as Google Ads exports it.


class Piece(Protocol):
    @property
    def name(self) -> str: ...

    def tables(self, expect: Sequence[str]) -> Iterator[Table]: ...


@dataclass(frozen=True)
class WholeFile:
    name: str
    source: Path | Upload

    def tables(self, expect: Sequence[str]) -> Iterator[Table]:
        yield read_table(self.source, expect=expect)


@dataclass(frozen=True)
class FrameRows:
    name: str
    frame: pd.DataFrame = field(repr=False)
    rows_before: int

    def tables(self, expect: Sequence[str]) -> Iterator[Table]:
        yield _renumbered(Table.from_frame(self.frame, self.name), self.rows_before)


@dataclass(frozen=True)
class TextBlock:
    """Whole lines from `start` to `end` of a file, to be read under the file's own `header`."""

    name: str
    path: Path
    header: bytes
    start: int
    end: int
    rows_before: int

    def tables(self, expect: Sequence[str]) -> Iterator[Table]:
        with self.path.open("rb") as file:
            file.seek(self.start)
            block = Upload(self.name, self.header + file.read(self.end - self.start))
        yield _renumbered(read_table(block, expect=expect), self.rows_before)


@dataclass(frozen=True)
class RowGroups:
    name: str
    path: Path
    groups: list[int]
    rows_before: int

    def tables(self, expect: Sequence[str]) -> Iterator[Table]:
        before = self.rows_before
        with parquet.ParquetFile(self.path, buffer_size=1 << 20, pre_buffer=False) as file:
            for batch in file.iter_batches(BLOCK_ROWS, self.groups, use_threads=False):
                cells = [as_text(pa.chunked_array([column])) for column in batch.columns]
                table = Table.from_grid(Grid(batch.schema.names, cells), self.name)
                yield _renumbered(table, before)
                before += len(batch)


def cut(source: LogSource, expect: Sequence[str], skip: Collection[Path] = ()) -> list[Piece]:
    """The pieces of a table, files, or folders of files. `skip` names files that are not parts."""
    if isinstance(source, pd.DataFrame):
        return [
            FrameRows("The spend table", source.iloc[start : start + BLOCK_ROWS], start)
            for start in range(0, max(len(source), 1), BLOCK_ROWS)
        ]
    pieces: list[Piece] = []
    for given in [source] if isinstance(source, str | os.PathLike | Upload) else source:
        if isinstance(given, Upload):
            pieces.append(WholeFile(given.name, given))
            continue
        root = Path(given).expanduser().resolve()
        if not root.exists():
            raise InputError(f"There is no file or folder at {given}. Check the path.")
        files = [path for path in _parts(root) if path not in skip] if root.is_dir() else [root]
        for path in files:
            name = path.relative_to(root).as_posix() if root.is_dir() else Path(given).name
            pieces += _cut_file(name, path, expect)
    if not pieces:
        raise InputError("No CSV, Excel or Parquet file of spend was found. Check the path.")
    return pieces


def partition_values(name: str) -> dict[str, str]:
    """The columns that a partitioned folder keeps in its paths, as in date=2026-03-01/part-0."""
    folders = (folder.partition("=") for folder in name.split("/")[:-1])
    return {unquote(column): unquote(value) for column, sign, value in folders if sign}


def _parts(folder: Path) -> list[Path]:
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in _SUFFIXES
        and path.is_file()
        and path.stem.lower() != "readme"
        and not any(part.startswith((".", "_", "~$")) for part in path.relative_to(folder).parts)
    )


def _cut_file(name: str, path: Path, expect: Sequence[str]) -> Sequence[Piece]:
    if path.suffix.lower() in (".parquet", ".pq"):
        return _cut_parquet(name, path) or [WholeFile(name, path)]
    if path.suffix.lower() in _TEXT_SUFFIXES and path.stat().st_size > 1.5 * BLOCK_BYTES:
        return list(_cut_text(name, path, expect)) or [WholeFile(name, path)]
    return [WholeFile(name, path)]


def _cut_parquet(name: str, path: Path) -> list[RowGroups]:
    try:
        layout = parquet.read_metadata(path)
    except pa.ArrowException:
        return []  # The reader says what is wrong with it.
    sizes = np.array([layout.row_group(group).num_rows for group in range(layout.num_row_groups)])
    before = np.cumsum(sizes) - sizes
    blocks = pd.Series(before // BLOCK_ROWS)[sizes > 0]
    return [
        RowGroups(name, path, groups.index.tolist(), int(before[groups.index[0]]))
        for _, groups in blocks.groupby(blocks)
    ]


def _cut_text(name: str, path: Path, expect: Sequence[str]) -> Iterator[TextBlock]:
    size = path.stat().st_size
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
        unit = np.dtype(_UNITS.get(head[:2], "u1"))
        ends = _row_ends(head, unit)
        if not len(ends) or (unit.itemsize == 1 and b"\0" in head):
            return
        first_row = read_table(Upload(name, head[: ends[-1]]), expect=expect).row_numbers[0]
        start, rows = int(ends[first_row - 2]), 0
        header = head[:start]
        while start < size:
            file.seek(start)
            is_last = size - start <= 1.5 * BLOCK_BYTES
            ends = ends[:0] if is_last else _row_ends(file.read(BLOCK_BYTES), unit)
            end = start + int(ends[-1]) if len(ends) else size
            yield TextBlock(name, path, header, start, end, rows)
            start, rows = end, rows + len(ends)


def _row_ends(data: bytes, unit: np.dtype) -> np.ndarray:
    """The offsets just past each line break that is not inside a quoted cell."""
    text = np.frombuffer(data, unit, len(data) // unit.itemsize)
    breaks = np.flatnonzero(text == ord("\n"))
    quotes = np.flatnonzero(text == ord('"'))
    # The quote in an unquoted 27" tv follows a letter or digit and precedes no separator.
    before, after = text[np.maximum(quotes - 1, 0)], text[np.minimum(quotes + 1, len(text) - 1)]
    edges = np.frombuffer(b',;\t|\r\n"', "u1")
    quotes = quotes[np.isin(before, edges) | np.isin(after, edges) | (quotes <= 3)]
    outside = breaks[np.searchsorted(quotes, breaks) % 2 == 0]
    # No cell spans a thousand lines: if one seems to, a lone quote has upset the count.
    trusted = len(outside) and np.count_nonzero(breaks > outside[-1]) < 1000
    return ((outside if trusted else breaks) + 1) * unit.itemsize


def _renumbered(table: Table, rows_before: int) -> Table:
    return replace(table, row_numbers=table.row_numbers + rows_before)
