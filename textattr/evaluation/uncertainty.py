"""Intervals and paired tests for a measure taken on several overlapping splits.

A measure travels as its *replicates*: an array whose last axis holds the value on all held-out
ads, then the value with each block of clusters left out. Differences and averages of replicates
are replicates too, which is what makes a test between two methods paired.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from textattr.evaluation.plan import FOLDS

ALPHA = 0.05
# One split cannot show how much a lexicon owes to luck in training. This share is added for it.
_UNSEEN_SHARE = 0.5


@dataclass(frozen=True)
class Estimate:
    """A value, its standard error, and the degrees of freedom of that."""

    value: float
    error: float
    freedom: float

    @property
    def margin(self) -> float:
        return float(special.stdtrit(self.freedom, 1 - ALPHA / 2) * self.error)

    @property
    def low(self) -> float:
        return self.value - self.margin

    @property
    def high(self) -> float:
        return self.value + self.margin

    @property
    def p_value(self) -> float:
        """Two-sided, against a value of 0."""
        if not self.error > 0:
            return 1.0
        return float(2 * special.stdtr(self.freedom, -abs(self.value) / self.error))

    def columns(self, name: str) -> dict[str, float]:
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}


def leave_one_out(by_block: np.ndarray) -> np.ndarray:
    """Sums for each block along the last axis, to the replicates of their total."""
    total = by_block.sum(axis=-1, keepdims=True)
    return np.concatenate([total, total - by_block], axis=-1)


def combine(replicates: np.ndarray, clusters: float) -> Estimate:
    """The mean over splits of `replicates`, shape (splits, 1 + blocks).

    Splits share training ads, so more of them cannot shrink the error to nothing: this is the
    corrected resampled t of Nadeau and Bengio (2003). A few splits say little about the variance
    of one, so that is the jackknife's, plus whatever more the splits themselves show.
    """
    values, splits = replicates[:, 0], len(replicates)
    within = np.square(replicates[:, 1:] - values[:, None]).sum(axis=1).mean()
    extra = max(values.var(ddof=1) - within, 0.0) if splits > 1 else _UNSEEN_SHARE * within
    variance = within + extra
    doubt = within**2 / (clusters - 1) + extra**2 / max(splits - 1, 1)
    freedom = variance**2 / doubt if doubt > 0 else clusters - 1
    error = np.sqrt(variance * (1 / splits + 1 / (FOLDS - 1)))
    return Estimate(float(values.mean()), float(error), float(freedom))


def holm(p_values: np.ndarray) -> np.ndarray:
    """Adjusted so that the chance of any false finding among them all is at most the level."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)
