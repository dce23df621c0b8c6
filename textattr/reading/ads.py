"""Ads that are ready to learn from, and the account of how a table's rows became them."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from textattr.reading.cells import as_text
from textattr.reading.names import counted, listed
from textattr.reading.outcome import Outcome
from textattr.reading.roles import Roles

# Picking one cell costs about as much as copying this many.
_ADS_A_PICK = 500


@dataclass(frozen=True, eq=False)
class Accounting:
    """Every row but the header: rows_read = used + merged + the sum of `dropped`.

    `used` is the number of ads, and `merged` the rows that were added to an earlier row's ad.
    `dropped_rows` has the columns Reason, File and Row, then the file's own, for at most the first
    1,000 rows of each reason. `clicks` and `impressions` are the ad rows' totals before capping,
    and `file_totals` the same two from the file's own total row, where it has one.
    """

    rows_read: int = 0
    used: int = 0
    merged: int = 0
    dropped: Mapping[str, int] = field(default_factory=dict)
    dropped_rows: pd.DataFrame = field(default_factory=pd.DataFrame)
    clicks: int | None = None
    impressions: int | None = None
    file_totals: tuple[int, int] | None = None
    capped: int = 0


@dataclass(frozen=True, eq=False)
class Ads:
    """One row an ad in `text`, `confounders` and `outcome`.

    A confounder is a `category` with "(missing)" as a level of its own, or float64 with NaN.
    `row_ad` gives, for each row of the table's frame, the ad that it went into, or -1.
    """

    roles: Roles
    text: pd.DataFrame
    confounders: pd.DataFrame
    outcome: Outcome
    name: str = "data"
    synthetic: bool = False
    notes: tuple[str, ...] = ()
    row_ad: np.ndarray = field(default_factory=lambda: np.empty(0, dtype=np.int64))
    accounting: Accounting = field(default_factory=Accounting)

    def __len__(self) -> int:
        return len(self.text)

    def __repr__(self) -> str:
        return f"<{self.summary}>"

    @property
    def summary(self) -> str:
        return (
            f"{counted(len(self), 'ad')} from {self.name}. Text: {listed(self.text)}. "
            f"Confounders: {listed(self.confounders) or 'none'}."
        )

    def text_at(self, rows: np.ndarray) -> pd.DataFrame:
        """The text of the ads at these positions, numbered anew."""
        if len(rows) * _ADS_A_PICK > len(self):
            return self.text.iloc[rows].reset_index(drop=True)
        # Arrow's own `take` would copy each whole column first.
        columns = ((name, pa.array(column)) for name, column in self.text.items())
        picked = {name: [cells[row].as_py() for row in rows] for name, cells in columns}
        return pd.DataFrame(picked, dtype="str")

    def take(self, rows: np.ndarray) -> "Ads":
        """Some of the ads, by position or mask. `accounting` still describes the whole table."""
        rows = np.arange(len(self))[rows]
        confounders = self.confounders.iloc[rows].reset_index(drop=True)
        for name in confounders.select_dtypes("category"):
            confounders[name] = confounders[name].cat.remove_unused_categories()
        places = np.full(len(self) + 1, -1)  # the last entry keeps -1 as it is
        places[rows] = np.arange(len(rows))
        return replace(
            self,
            text=self.text_at(rows),
            confounders=confounders,
            outcome=self.outcome.take(rows),
            row_ad=places[self.row_ad],
        )

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the text, confounders and outcome: equal for equal ads, whatever the file."""
        shape = (list(self.text), list(self.confounders), self.outcome.kind, self.outcome.classes)
        digest = hashlib.sha256(repr(shape).encode())
        digest.update(np.ascontiguousarray(self.outcome.values, dtype=np.float64).tobytes())
        for _, column in (*self.text.items(), *self.confounders.items()):
            if column.dtype == np.float64:
                digest.update(column.to_numpy().tobytes())
                continue
            cells = as_text(column)
            digest.update(pc.binary_length(cells).to_numpy().tobytes())
            for chunk in filter(len, cells.chunks):
                _, offsets, data = chunk.buffers()
                bounds = np.frombuffer(offsets, np.int64, len(chunk) + 1, 8 * chunk.offset)
                digest.update(memoryview(data or b"")[bounds[0] : bounds[-1]])
        return digest.hexdigest()[:32]
