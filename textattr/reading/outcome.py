"""What happened to each ad, in one shape for counts, bare rates and labels."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

RATE_CLASSES = ("high", "low")


@dataclass(frozen=True, eq=False)
class Outcome:
    """`values` has shape (ads, classes), and the good class, where there is one, comes first.

    counts  clicks (capped at impressions), and impressions without a click
    ctr     the rate as a fraction, and one less the rate
    label   the share of the ad's rows that carry each label
    """

    kind: Literal["counts", "ctr", "label"]
    classes: tuple[str, ...]
    values: np.ndarray

    @property
    def trials(self) -> np.ndarray:
        """Each ad's impressions, or 1 where there are no counts."""
        return self.values.sum(axis=1)

    @property
    def shares(self) -> np.ndarray:
        """Each class's share of each ad: the first column of a rate is the CTR."""
        return self.values / self.trials[:, None]

    def take(self, rows: np.ndarray) -> "Outcome":
        return Outcome(self.kind, self.classes, self.values[rows])
