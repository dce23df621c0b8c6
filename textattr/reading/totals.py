"""Finds the rows that add up other rows, labelled or not."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from textattr.errors import InputError
from textattr.reading.cells import as_text, filled
from textattr.reading.names import kind_of, name_key, vocabulary, words
from textattr.reading.numbers import parse_numbers
from textattr.reading.table import Table

_SAMPLE = 200
# What may follow the word: nothing; ": Account" or "(filtered)"; or any further words.
_BARE_LABEL = ":?"
_STRICT_LABEL = r"[\s\p{Zs}]*(?:[:(].*|[-–—] .*)?"
_LOOSE_LABEL = r"(?:[^\pL].*)?"
_AMOUNT = r"^[-\d.,%$€£e\s\p{Zs}]*$"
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
    others = [n for n in frame.columns if n not in (*keys, *measures) and kind_of(n) != "currency"]
    key_count = sum((filled(frame[name]) for name in keys), np.zeros(len(frame), dtype=np.int16))
    totals = _labelled(frame, others, key_count == 0, _LOOSE_LABEL)
    suspects = _labelled(frame, keys, key_count == 1, _STRICT_LABEL)
    totals |= _summaries(frame, keys, key_count == 1, totals | suspects)
    rest = np.flatnonzero(~totals & ~suspects)
    if not len(rest):
        return totals

    ends = np.unique(rest[[0, -1]])
    asked = np.union1d(np.flatnonzero(suspects), ends)
    bare = np.zeros(len(frame), dtype=bool)
    bare[asked] = _lacks_usual_cells(frame, [*others, *keys], asked, rest)
    totals |= suspects & bare
    suspects &= ~bare
    outside = (np.arange(len(frame)) < rest[0]) | (np.arange(len(frame)) > rest[-1])
    amounts = _amounts(frame, measures, ~totals & ((key_count > 0) | bare))
    if amounts is None:  # no numbers to go by
        return totals | _labelled(frame, keys, suspects & outside, _BARE_LABEL)

    sums = amounts[rest].sum(axis=0)
    for row in np.flatnonzero(suspects):
        # The total of a whole account may be more than its listed rows.
        exceeds = outside[row] and len(rest) > 2 and (amounts[row] >= sums).all() and sums.any()
        follows_total = row > rest[-1] and totals[row - 1]
        matches = (outside[row] or len(rest) > 2) and _adds_up(amounts[row], sums)
        totals[row] = matches or exceeds or follows_total
    for row in ends:
        remainder = sums - amounts[row]
        if key_count[row] == 0 and bare[row]:
            totals[row] = remainder.any() and (amounts[row] >= remainder * 0.999).all()
        elif (len(rest) > 3 and bare[row]) or (len(rest) > 6 and len(measures) > 1):
            totals[row] = _adds_up(amounts[row], remainder)
    return totals


def _summaries(
    frame: pd.DataFrame, keys: Sequence[str], among: np.ndarray, totals: np.ndarray
) -> np.ndarray:
    """Rows such as "Average", where they close the table together with a total."""
    found = np.zeros(len(frame), dtype=bool)
    for row in range(len(frame) - 1, max(len(frame) - _SAMPLE, 0), -1):
        label = name_key("".join(frame[name].iloc[row] for name in keys))
        found[row] = among[row] and label in words("summaries")
        if not (found[row] or totals[row]):
            return found & totals[row:].any()
    return found & totals.any()


def _labelled(
    frame: pd.DataFrame, columns: Sequence[str], among: np.ndarray, pattern: str
) -> np.ndarray:
    """Which rows of the mask `among` have a total's label in one of the columns."""
    label = "|".join(vocabulary()["words"]["totals"])
    found = np.zeros(len(frame), dtype=bool)
    for name in columns if among.any() else ():
        cells = as_text(frame[name] if among.all() else frame[name][among])
        hits = pc.match_substring_regex(cells, f"^(?:{label}){pattern}$", ignore_case=True)
        found[among] |= hits.to_numpy() | _subtotals(cells, frame[name])
    return found


def _subtotals(cells: pa.ChunkedArray, column: pd.Series) -> np.ndarray:
    """A pivot table's "Boots Total", in a column that also has "Boots"."""
    found = np.zeros(len(cells), dtype=bool)
    for start, end in (("", " Total"), ("", " Ergebnis"), ("Total ", "")):
        marked = pc.ends_with(cells, end) if end else pc.starts_with(cells, start)
        if pc.any(marked).as_py():
            stems = pc.utf8_slice_codeunits(cells.filter(marked), len(start), -len(end) or None)
            found[marked.to_numpy()] |= pc.is_in(stems, as_text(column)).to_numpy()
    return found


def _lacks_usual_cells(
    frame: pd.DataFrame, columns: Sequence[str], rows: np.ndarray, data: np.ndarray
) -> np.ndarray:
    """Which of `rows` leave empty most of the descriptive columns that data rows fill."""
    sample = data[1:-1][:: max(len(data) // _SAMPLE, 1)] if len(data) > 2 else data
    lacking, usual = np.zeros(len(rows)), 0
    for name in columns:
        cells = frame[name].iloc[np.concatenate([rows, sample])]
        asked, typical = cells.iloc[: len(rows)], cells.iloc[len(rows) :]
        descriptive = kind_of(name) in _DESCRIPTIVE or not typical.str.contains(_AMOUNT).all()
        if descriptive and filled(typical).mean() >= 0.95:
            usual += 1
            lacking += ~filled(asked)
    # One of the usual cells may be the one that holds the label.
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
