"""Finds the rows that add up other rows, labelled or not."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from textattr.errors import InputError
from textattr.reading.cells import as_text, filled
from textattr.reading.names import kind_of, vocabulary
from textattr.reading.numbers import is_numeric, parse_numbers
from textattr.reading.table import Table

_SAMPLE = 200
_DESCRIPTIVE = ("brand", "account", "campaign", "ad_group", "experiment")  # even where they are IDs


def total_rows(table: Table, keys: Sequence[str], measures: Sequence[str]) -> np.ndarray:
    """A mask of the total rows.

    `keys` are the columns that say what a row is about (ad text, a keyword), and `measures` those
    that a total adds up. A row with a key, such as the ad "Total Comfort Boots" or the keyword
    "total", is a total only where its empty cells or its numbers bear that out.
    """
    return np.concatenate(
        [
            _find(table.frame.iloc[part.start : part.stop][list(part.columns)], keys, measures)
            for part in table.parts
        ]
    )


def _find(frame: pd.DataFrame, keys: Sequence[str], measures: Sequence[str]) -> np.ndarray:
    keys = [name for name in keys if name in frame.columns]
    measures = [name for name in measures if name in frame.columns]
    key_count = sum((filled(frame[name]) for name in keys), np.zeros(len(frame), dtype=np.int16))
    others = [n for n in frame.columns if n not in (*keys, *measures) and kind_of(n) != "currency"]

    totals = np.zeros(len(frame), dtype=bool)
    keyless = np.flatnonzero(key_count == 0)
    for name in others if len(keyless) else ():
        totals[keyless] |= _labelled(frame[name].iloc[keyless], anywhere=True)
    suspects = np.zeros(len(frame), dtype=bool)
    lone = np.flatnonzero(key_count == 1)
    for name in keys if len(lone) else ():
        cells = frame[name] if len(lone) == len(frame) else frame[name].iloc[lone]
        suspects[lone] |= _labelled(cells, anywhere=False)

    rest = np.flatnonzero(~totals & ~suspects)
    if not len(rest):
        return totals
    ends = np.unique(rest[[0, -1]])
    asked = np.union1d(np.flatnonzero(suspects), ends)
    bare = np.zeros(len(frame), dtype=bool)
    bare[asked] = _lacks_usual_cells(frame, [*others, *keys], asked, rest)
    totals |= suspects & bare
    suspects &= ~bare

    amounts = _amounts(frame, measures, ~totals & ((key_count > 0) | bare))
    if amounts is None:
        return totals
    sums = amounts[rest].sum(axis=0)
    for row in np.flatnonzero(suspects):
        outside = not rest[0] < row < rest[-1]
        matches = _adds_up(amounts[row], sums)
        # The total of a whole account may be more than its listed rows.
        exceeds = outside and len(rest) > 2 and (amounts[row] >= sums).all() and sums.any()
        totals[row] = (matches and (outside or len(rest) > 2)) or exceeds
    for row in ends:
        blank = key_count[row] == 0 and bare[row]
        convincing = blank or (len(rest) > 3 and bare[row]) or (len(rest) > 6 and len(measures) > 1)
        totals[row] = convincing and _adds_up(amounts[row], sums - amounts[row])
    return totals


def _labelled(cells: pd.Series, anywhere: bool) -> np.ndarray:
    """Cells such as "Total", "Total: Account" or a pivot table's "Boots Total"."""
    label = "|".join(map(re.escape, vocabulary()["words"]["totals"])).replace("\\ ", " ")
    tail = r"(?:[^\pL].*)?" if anywhere else r"[\s\p{Zs}]*(?:[:(].*|[-–—] .*)?"
    pattern = rf"(?i)^(?:(?:{label}){tail}|.* (?:total|ergebnis))$"
    return np.asarray(pc.match_substring_regex(as_text(cells), pattern))


def _lacks_usual_cells(
    frame: pd.DataFrame, columns: Sequence[str], rows: np.ndarray, data: np.ndarray
) -> np.ndarray:
    """Which of `rows` leave empty most of the descriptive columns that data rows fill."""
    sample = data[1:-1][:: max(len(data) // _SAMPLE, 1)] if len(data) > 2 else data
    lacking, usual = np.zeros(len(rows)), 0
    for name in columns:
        has_text = filled(frame[name])
        if has_text[sample].mean() < 0.95:
            continue
        if has_text[rows].all():
            usual += kind_of(name) in _DESCRIPTIVE
        elif kind_of(name) in _DESCRIPTIVE or not is_numeric(frame[name].iloc[sample]):
            usual += 1
            lacking += ~has_text[rows]
    return (lacking > 0) & (2 * lacking >= usual - 1)


def _amounts(frame: pd.DataFrame, measures: Sequence[str], rows: np.ndarray) -> np.ndarray | None:
    """The measures, shape (rows, measures), or None where they cannot be read."""
    try:
        cells = [frame[name] if rows.all() else frame[name].where(rows, "") for name in measures]
        # Either decimal mark will do for comparing a column with its own sum.
        columns = [parse_numbers(column, whole=True, guess=lambda: "point") for column in cells]
    except InputError:
        return None  # the caller's own reading reports the cell
    return np.nan_to_num(np.column_stack(columns)) if columns else None


def _adds_up(row: np.ndarray, sums: np.ndarray) -> bool:
    slack = np.where(sums % 1 == 0, 0, 1e-3 * np.abs(sums))  # money is rounded row by row
    return bool(sums.any() and (np.abs(row - sums) <= slack).all())
