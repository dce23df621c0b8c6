"""A table of text cells that knows where each of its rows came from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property

import numpy as np
import pandas as pd

from textattr.errors import InputError
from textattr.reading import limits
from textattr.reading.cells import Grid, alike_codes, as_text
from textattr.reading.cleaning import clean
from textattr.reading.derived import derivable, derive
from textattr.reading.names import columns_of_kind, has_word, kind_of, listed, name_key, quoted
from textattr.reading.numbers import parse_numbers, shown_decimal_marks


@dataclass(frozen=True)
class Part:
    """The rows of a table that came from one file, and the columns which that file had."""

    name: str
    start: int
    stop: int
    columns: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Table:
    """`frame` holds trimmed text, "" where empty, in the file's order and with a RangeIndex.

    `row_numbers` gives each row's number in its file, as a spreadsheet would show it. `removed`
    holds the titles, footers, empty rows and repeated headers, as Reason, File, Row and Content.
    Total rows are still in `frame`: see `total_rows`.
    """

    frame: pd.DataFrame
    name: str
    row_numbers: np.ndarray
    parts: tuple[Part, ...]
    removed: pd.DataFrame
    notes: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    _codes: dict[str, np.ndarray] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def from_grid(cls, grid: Grid, name: str) -> "Table":
        frame, row_numbers, removed, notes = clean(grid, name)
        parts = (Part(name, 0, len(frame), tuple(frame.columns)),)
        return cls(frame, name, row_numbers, parts, removed, notes, grid.sheets, grid.sheet)

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, name: str = "data") -> "Table":
        """Numbers become text that reads back to exactly the same values."""
        limits.check_shape(name, *frame.shape)
        if any(level is not None and level not in frame.columns for level in frame.index.names):
            frame = frame.reset_index(allow_duplicates=True)
        columns = [as_text(column) for _, column in frame.items()]
        return cls.from_grid(Grid([str(column) for column in frame.columns], columns), name)

    @cached_property
    def derived(self) -> Mapping[str, tuple[str, ...]]:
        """The columns that are worked out on request, and what each is made from."""
        return derivable(list(self.frame.columns))

    @property
    def columns(self) -> tuple[str, ...]:
        """Every column that can be given a role: the file's own, then the derived ones."""
        return (*self.frame.columns, *self.derived)

    def column(self, name: str, date_order: str | None = None) -> pd.Series:
        if name not in self.derived:
            return self.frame[name]
        return derive(name, [self.frame[part] for part in self.derived[name]], date_order)

    def codes(self, name: str, date_order: str | None = None) -> np.ndarray:
        """A number for each row, the same where the column's cells look the same."""
        if name in self.derived:
            return alike_codes(self.column(name, date_order))
        if name not in self._codes:
            # Nike is NIKE, but two IDs may differ by case alone.
            typed = kind_of(name) in ("brand", "account", "host") and not has_word(name, "codes")
            self._codes[name] = alike_codes(self.frame[name], ignore_case=typed)
        return self._codes[name]

    def where(self, row: int) -> str:
        """A row's place in words, for a message."""
        part = next(part for part in self.parts if row < part.stop)
        return f"row {self.row_numbers[row]:,} of {part.name}"

    def numbers(
        self,
        name: str,
        decimal: str | None = None,
        *,
        whole: bool = False,
        rows: np.ndarray | None = None,
        assume: str | None = None,
    ) -> np.ndarray:
        """`parse_numbers` on each file, whose other columns may settle the decimal mark.

        Only the rows in the mask `rows` are read; the others are NaN. `assume` is the decimal
        mark to take where the column itself leaves it open.
        """
        column = self.column(name)
        if rows is not None and not rows.all():
            column = column.where(rows, "")

        def read(part: Part) -> np.ndarray:
            return parse_numbers(
                column.iloc[part.start : part.stop],
                decimal,
                whole=whole,
                guess=lambda: assume or self._decimal_mark(part),
                where=lambda place: self.where(part.start + place),
            )

        return np.concatenate([read(part) for part in self.parts])

    def _decimal_mark(self, part: Part) -> str | None:
        sample = self.frame.iloc[part.start : min(part.stop, part.start + 2_000)]
        amounts = [name for name in part.columns if kind_of(name) not in ("date", "month")]
        marks = set().union(*(shown_decimal_marks(sample[name]) for name in amounts))
        return marks.pop() if len(marks) == 1 else None


def find_column(table: Table, name: str) -> str:
    """The column with this name in any case or spacing, or else of this kind, such as "clicks"."""
    if name in table.columns:
        return name
    key = name_key(name)
    same = [column for column in table.columns if key and name_key(column) == key]
    if len(same) > 1:
        raise InputError(f"{quoted(name)} could be {listed(same)}. Give the name exactly.")
    if found := same or columns_of_kind(table.columns, "_".join(name.lower().split())):
        return found[0]
    keys = {name_key(column): column for column in table.columns}
    close = get_close_matches(key, keys, n=1, cutoff=0.75)
    hint = f"Did you mean {quoted(keys[close[0]])}? " if close else ""
    raise InputError(
        f"{table.name} has no column {quoted(name)}. {hint}Choose from {listed(table.columns, 25)}."
    )
