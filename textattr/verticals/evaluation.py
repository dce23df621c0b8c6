"""How well a classifier does on labelled advertisers that it was not trained on."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from textattr.errors import InputError
from textattr.notebook import notebook_html

# A precision measured on fewer advertisers than this is mostly luck.
FEWEST_MEASURED = 20


@dataclass(frozen=True, repr=False)
class Evaluation:
    """`rows` has one row an advertiser, with `label`, `predicted` and `confidence`."""

    rows: pd.DataFrame

    @property
    def right(self) -> pd.Series:
        return self.rows["label"] == self.rows["predicted"]

    @property
    def error(self) -> float:
        return float(1 - self.right.mean())

    @property
    def confusion(self) -> pd.DataFrame:
        """Counts, with the labels as rows and the predictions as columns."""
        verticals = sorted({*self.rows["label"], *self.rows["predicted"]})
        counts = pd.crosstab(self.rows["label"], self.rows["predicted"])
        return counts.reindex(index=verticals, columns=verticals, fill_value=0)

    @property
    def by_vertical(self) -> pd.DataFrame:
        """The margins of the confusion matrix. Precision is NaN for a vertical never predicted."""
        counts = self.confusion
        table = pd.DataFrame({"labelled": counts.sum(axis=1), "predicted": counts.sum(axis=0)})
        right = np.diag(counts)
        table = table.assign(precision=right / table["predicted"], recall=right / table["labelled"])
        return table.rename_axis("vertical")

    @property
    def coverage(self) -> pd.DataFrame:
        """For each cut-off: the share of advertisers at or above it, and how many are right."""
        tally = self.right.groupby(self.rows["confidence"]).agg(["size", "sum"])[::-1].cumsum()
        return pd.DataFrame(
            {
                "cutoff": tally.index,
                "advertisers": tally["size"].to_numpy(),
                "coverage": tally["size"].to_numpy() / len(self.rows),
                "precision": (tally["sum"] / tally["size"]).to_numpy(),
            }
        )

    @property
    def reliability(self) -> pd.DataFrame:
        """Stated confidence beside real precision, in up to five equal groups."""
        stated = self.rows["confidence"]
        groups = int(np.clip(len(stated) // FEWEST_MEASURED, 1, 5))
        group = (stated.rank(method="first") - 1) * groups // len(stated)
        table = pd.DataFrame({"stated": stated, "right": self.right}).groupby(group)
        return table.agg(
            advertisers=("stated", "size"),
            confidence=("stated", "mean"),
            precision=("right", "mean"),
        ).reset_index(drop=True)

    @property
    def calibration_error(self) -> float:
        """The mean gap between stated confidence and real precision."""
        table = self.reliability
        gaps = (table["confidence"] - table["precision"]).abs()
        return float(np.average(gaps, weights=table["advertisers"]))

    def cutoff_for(self, precision: float) -> float:
        """The lowest cut-off above which at least that share of advertisers was right."""
        curve = self.coverage
        curve = curve[curve["advertisers"] >= min(FEWEST_MEASURED, len(self.rows))]
        reached = curve[curve["precision"] >= precision]
        if reached.empty:
            raise InputError(
                f"No cut-off reaches a precision of {precision:.0%}: the best is "
                f"{np.floor(curve['precision'].max() * 100):.0f}%. Ask for less, or add labels."
            )
        return 0.0 if reached["coverage"].iloc[-1] == 1 else float(reached["cutoff"].iloc[-1])

    def __repr__(self) -> str:
        return (
            f"Error {self.error:.1%} on {len(self.rows):,} advertisers\n{self.by_vertical.round(2)}"
        )

    def _repr_html_(self) -> str:
        margins = self.by_vertical.to_html(float_format="{:.0%}".format, na_rep="")
        return notebook_html(self.confusion.to_html() + margins, [f"Error {self.error:.1%}"])
