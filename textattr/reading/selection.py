"""Which rows of a table are ads, and why the others are not."""

import numpy as np
import pandas as pd

from textattr.errors import InputError
from textattr.reading import limits
from textattr.reading.cells import distinct, filled
from textattr.reading.header import unique_names
from textattr.reading.names import (
    COPY_KINDS,
    columns_of_kind,
    kind_of,
    name_key,
    quoted,
    words,
)
from textattr.reading.roles import Roles
from textattr.reading.table import Table
from textattr.reading.totals import total_rows

_SHOWN_ROWS = 1_000


class Selection:
    """The rows still in use (`kept`), and the reason for which each of the others was dropped."""

    def __init__(self, table: Table, roles: Roles) -> None:
        self.table = table
        self.kept = np.ones(len(table.frame), dtype=bool)
        self.reasons: dict[str, np.ndarray] = {}
        counts = [name for name in (roles.clicks, roles.impressions) if name]
        self.totals = total_rows(table, roles.text or table.columns[:1], counts)
        self.drop(self.totals, "total row")
        self.drop(_other_assets(table, roles), "not a text asset")
        if roles.text:
            has_text = np.any([filled(table.column(name)) for name in roles.text], axis=0)
            self.drop(~has_text, "no ad text")

    def drop(self, rows: np.ndarray, reason: str) -> None:
        found = np.flatnonzero(rows & self.kept)
        if len(found):
            self.reasons[reason] = np.union1d(self.reasons.get(reason, found), found)
            self.kept[found] = False

    def require_ads(self) -> None:
        if not self.kept.any():
            why = ", ".join(f"{name}: {len(rows):,}" for name, rows in self.reasons.items())
            raise InputError(
                f"No row of {self.table.name} is a usable ad ({why}). "
                "Check the chosen columns, or export a period in which the ads ran."
            )

    def counts(self) -> dict[str, int]:
        removed = self.table.removed["Reason"].value_counts(sort=False)
        early = {str(reason): int(count) for reason, count in removed.items()}
        return early | {reason: len(rows) for reason, rows in self.reasons.items()}

    def dropped_rows(self) -> pd.DataFrame:
        table = self.table
        names = unique_names(["Reason", "File", "Row", *table.frame.columns])
        removed = table.removed.groupby("Reason").head(_SHOWN_ROWS)
        pieces = [removed.rename(columns={"Content": names[3]})]
        files = np.array([part.name for part in table.parts])
        for reason, found in self.reasons.items():
            rows = found[:_SHOWN_ROWS]
            piece = table.frame.iloc[rows].set_axis(names[3:], axis=1)
            file = files[np.searchsorted([part.stop for part in table.parts], rows, side="right")]
            pieces.append(piece.assign(Reason=reason, File=file, Row=table.row_numbers[rows]))
        shown = pd.concat(pieces).reindex(columns=names).sort_values(["File", "Row"])
        texts = {name: "str" for name in names if name != "Row"}
        return shown.astype(texts).fillna("").reset_index(drop=True)

    def check_length(self, name: str) -> None:
        lengths = self.table.column(name).str.len().to_numpy() * self.kept
        if lengths.max() > limits.MAX_TEXT_LENGTH:
            raise InputError(
                f"Column {quoted(name)} has {lengths.max():,} characters in "
                f"{self.table.where(int(lengths.argmax()))}, and the limit is "
                f"{limits.MAX_TEXT_LENGTH:,}. Shorten or remove that cell."
            )


def _other_assets(table: Table, roles: Roles) -> np.ndarray:
    """In an asset report, the rows of images, phone numbers and the like."""
    others = np.zeros(len(table.frame), dtype=bool)
    assets = [name for name in roles.text if kind_of(name) == "asset"]
    if not assets:
        return others
    cells = table.frame[assets[0]]
    for name in columns_of_kind(table.frame.columns, "asset_type")[:1]:
        codes, found = distinct(table.frame[name])
        types = found.to_pylist()
        copy = np.array([kind_of(kind) in COPY_KINDS for kind in types])
        extension = np.array([name_key(k).startswith(words("extension_assets")) for k in types])
        if copy.any() or extension.any():
            others = ~(copy if copy.any() else extension)[codes] & filled(table.frame[name])
    return others | cells.str.contains(r"(?i)^https?://\S+$|\.(?:png|jpe?g|gif|mp4)$").to_numpy(
        bool
    )
