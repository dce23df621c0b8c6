"""The outcome of classifying advertisers."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from textattr.errors import InputError
from textattr.notebook import notebook_html
from textattr.verticals import names
from textattr.verticals.evaluation import Evaluation
from textattr.verticals.names import UNCLASSIFIED


def check_cutoff(min_confidence: float | None, precision: float | None) -> None:
    if min_confidence is not None and precision is not None:
        raise InputError("Both a confidence and a precision were given. Give one of them.")
    for value in (min_confidence, precision):
        if value is not None and not 0 <= value <= 1:
            raise InputError(f"{value:g} is not a share. Give one from 0 to 1, such as 0.9.")


@dataclass(frozen=True, repr=False)
class Classification:
    """A vertical for every advertiser in the log, with the evidence and the model's test results.

    `decisions` is what the model says of each advertiser, never having seen that one's own label.
    `table` is the answer: the user's labels where there are any, and the model's elsewhere.
    """

    decisions: pd.DataFrame
    model: str
    candidates: pd.DataFrame
    hold_out: Evaluation
    cross_validation: Evaluation
    keywords: pd.DataFrame
    notes: tuple[str, ...]
    cutoff: float = 0.0

    @property
    def table(self) -> pd.DataFrame:
        """One row an advertiser, largest spender first. A label of the user's has confidence 1."""
        rows = self.decisions
        labelled = rows["label"] != ""
        unsure = ~labelled & (rows["confidence"] < self.cutoff)
        vertical = rows["label"].where(labelled, rows["predicted"]).mask(unsure, UNCLASSIFIED)
        answer = {
            "advertiser": rows["advertiser"],
            "vertical": vertical,
            "confidence": rows["confidence"].mask(labelled, 1.0),
            "source": np.select([labelled, unsure], ["label", "unclassified"], "model"),
        }
        return pd.DataFrame(answer).join(rows[["predicted", "keywords", "spend", "note"]])

    @property
    def suspects(self) -> pd.DataFrame:
        """Labelled advertisers that the model would put elsewhere, the surest first."""
        rows = self.cross_validation.rows
        has_peers = rows.duplicated("label", keep=False)
        doubted = rows[~self.cross_validation.right & has_peers & (rows["keywords"] != "")]
        columns = ["advertiser", "label", "predicted", "confidence", "keywords", "spend"]
        return doubted[columns].sort_values(
            "confidence", ascending=False, kind="stable", ignore_index=True
        )

    def with_cutoff(
        self, min_confidence: float | None = None, *, precision: float | None = None
    ) -> "Classification":
        """Leave unclassified those under a confidence, or as few as reaches a precision."""
        check_cutoff(min_confidence, precision)
        if precision is None:
            return replace(self, cutoff=min_confidence or 0.0)
        cutoff = self.cross_validation.cutoff_for(precision)
        # The unlabelled may be harder than the labelled: their own confidence must agree.
        stated = self.decisions.loc[self.decisions["label"] == "", "confidence"].to_numpy()
        stated = np.sort(stated[stated >= cutoff])[::-1]
        short = np.cumsum(stated - precision) < 0
        if short.any():
            cutoff = float(np.nextafter(stated[short][0], 2))
        return replace(self, cutoff=cutoff)

    def verticals_of(self, advertisers: pd.Series) -> pd.Series:
        """The vertical of each name, such as a column of brands; "Unclassified" if unknown."""
        table = self.table
        known = table["vertical"].set_axis(names.key(table["advertiser"]))
        return names.key(advertisers).map(known).fillna(UNCLASSIFIED).rename("vertical")

    def sheets(self) -> dict[str, pd.DataFrame]:
        """Every table, by a name for its sheet in a workbook."""
        return {
            "Verticals": self.table,
            "Summary": pd.DataFrame({"summary": self.summary()}),
            "Doubtful labels": self.suspects,
            "Keywords": self.keywords,
            "Hold-out confusion": self.hold_out.confusion.reset_index(allow_duplicates=True),
            "Hold-out by vertical": self.hold_out.by_vertical.reset_index(),
            "Coverage": self.cross_validation.coverage,
            "Calibration": self.cross_validation.reliability,
            "Models tried": self.candidates,
        }

    def summary(self) -> list[str]:
        sources = self.table["source"].value_counts()
        line = (
            f"{len(self.decisions):,} advertisers: {sources.get('label', 0):,} keep their label, "
            f"{sources.get('model', 0):,} get a vertical from the model"
        )
        if self.cutoff:
            line += (
                f", {sources.get('unclassified', 0):,} stay unclassified "
                f"(confidence under {self.cutoff:.0%})"
            )
        tested = self.cross_validation
        return [
            line + ".",
            f"Model: {self.model}.",
            f"Error: {tested.error:.1%} in five-fold cross-validation on {len(tested.rows):,} "
            f"labelled advertisers, {self.hold_out.error:.1%} on the 20% hold-out.",
            *self.notes,
        ]

    def __repr__(self) -> str:
        return "\n".join(self.summary())

    def _repr_html_(self) -> str:
        table = self.table.to_html(max_rows=20, index=False, float_format="{:,.2f}".format)
        return notebook_html(table, self.summary())
