"""Takes out of a grid the rows that are not data, and keeps a record of them."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from textattr.errors import NoRows
from textattr.reading import limits
from textattr.reading.asset_lists import spread_asset_lists
from textattr.reading.cells import Grid, tidy, to_series
from textattr.reading.header import unique_names
from textattr.reading.names import name_key, vocabulary, words

_REASONS = np.array(["", "empty row", "repeated header", "footer"], dtype=object)
_EMPTY, _HEADER, _FOOTER = 1, 2, 3


def clean(grid: Grid, name: str) -> tuple[pd.DataFrame, np.ndarray, pd.DataFrame, tuple[str, ...]]:
    """The frame, its rows' numbers in the file, the removed rows, and notes. Uses up the grid."""
    columns = grid.columns
    if not columns or not len(columns[0]):
        raise _no_rows(name)
    limits.check_shape(name, len(columns[0]), len(columns))
    sizes = np.zeros(len(columns[0]), dtype=np.int16)
    used = []
    for place in range(len(columns)):
        columns[place] = tidy(columns[place])  # in place, so that one copy of the cells is held
        has_text = pc.not_equal(columns[place], "").to_numpy()
        sizes += has_text
        if has_text.any() or grid.header[place].strip():
            used.append(place)
    names = unique_names(grid.header)
    cells = {names[place]: columns[place] for place in used}
    columns.clear()

    reasons = np.where(sizes == 0, _EMPTY, 0)
    if len(cells) > 1:
        reasons[_repeated_headers(cells, [grid.header[place].strip() for place in used])] = _HEADER
        reasons[_footers(next(iter(cells.values())), sizes)] = _FOOTER
    keep = reasons == 0
    if not keep.any():
        raise _no_rows(name)
    numbers = np.arange(len(keep)) + len(grid.titles) + 2
    removed = _record(name, grid, cells, reasons, numbers)
    if not keep.all():
        for column in cells:
            cells[column] = cells[column].filter(keep)

    frame = pd.DataFrame(
        {column: to_series(values) for column, values in cells.items()}, copy=False
    )
    notes = _fill_pivot_labels(frame)
    for name_given, copy in zip(grid.header, names, strict=True):
        first = " ".join(name_given.split())
        if first in cells and copy in cells and not cells[first].equals(cells[copy]):
            notes.append(f'Two columns are called "{first}". The later one is "{copy}" here.')
    if grid.sheet is not None and len(grid.sheets) > 1:
        notes.append(f'{name} has {len(grid.sheets)} sheets, and "{grid.sheet}" was read.')
    return spread_asset_lists(frame), numbers[keep], removed, tuple(notes)


def _no_rows(name: str) -> NoRows:
    return NoRows(f"{name} has no rows below its header. Export it again, with its rows.")


def _repeated_headers(cells: dict[str, pa.ChunkedArray], header: list[str]) -> np.ndarray:
    named = [(column, name) for column, name in zip(cells.values(), header, strict=True) if name]
    rows = np.arange(len(next(iter(cells.values()))))
    for column, name in reversed(named):
        some = column if len(rows) == len(column) else column.take(rows)
        rows = rows[pc.equal(some, name).to_numpy()]
        if not len(rows):
            break
    return rows if named else rows[:0]


def _footers(first: pa.ChunkedArray, sizes: np.ndarray) -> np.ndarray:
    """Last rows with only their first cell filled, where they stand apart from the data."""
    full = np.flatnonzero(sizes > 1)
    end = full[-1] + 1 if len(full) else len(sizes)
    if (sizes[:end] == 1).mean() > 0.1:
        return full[:0]  # such rows are usual in this table
    rows = end + np.flatnonzero(sizes[end:] == 1)
    texts = first.take(rows)
    after_gap = np.cumsum(sizes[end:] == 0)[rows - end] > 0
    notice = pc.match_substring_regex(texts, r"^(©|\(c\)|Copyright )").to_numpy()
    return rows[(after_gap | notice) & pc.not_equal(texts, "").to_numpy()]


def _record(
    name: str,
    grid: Grid,
    cells: dict[str, pa.ChunkedArray],
    reasons: np.ndarray,
    numbers: np.ndarray,
) -> pd.DataFrame:
    rows = np.flatnonzero(reasons)
    content = next(iter(cells.values())).take(rows).to_pylist()
    return pd.DataFrame(
        {
            "Reason": ["above the header"] * len(grid.titles) + _REASONS[reasons[rows]].tolist(),
            "File": name,
            "Row": np.concatenate([np.arange(len(grid.titles)) + 1, numbers[rows]]),
            "Content": [*grid.titles, *content],
        }
    )


def _fill_pivot_labels(frame: pd.DataFrame) -> list[str]:
    """A pivot table writes a label once for the rows under it, and "(blank)" for no label."""
    prefixes = tuple(prefix for prefix in words("pivot_prefixes") if prefix != "sum")
    sums = [name_key(name).startswith(prefixes) for name in frame.columns]
    labels = list(frame.columns[: sums.index(True)]) if any(sums) else []
    if len(labels) < 2:
        return []
    given = (frame[labels] != "").to_numpy()
    # Only the blanks to the left of a row's first label repeat; those to its right mark a subtotal.
    repeats = ~given.cumsum(axis=1).astype(bool) & given[:, -1:]
    for place, label in enumerate(labels):
        column = frame[label].mask(repeats[:, place]).ffill().fillna("")
        frame[label] = column.mask(column.isin(vocabulary()["words"]["pivot_blanks"]), "")
    note = "This is a pivot table, so an empty label was read as the one above it."
    return [note] if repeats.any() else []
