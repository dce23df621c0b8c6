"""One class for each ad: by its shrunken CTR, or by the paper's pairs of a best and a worst ad."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Literal

import numpy as np
import pandas as pd

from textattr.corpus.confounders import cross
from textattr.errors import InputError
from textattr.reading import Ads, Outcome
from textattr.reading.outcome import RATE_CLASSES

PAIR = "Pair"
# Ads are taken to differ by at least this share of the average CTR.
_LEAST_SPREAD = 0.1


@dataclass(frozen=True)
class Pairing:
    """Which ads make a pair: a `high` and a `low` percentile of CTR, with the same values `by`.

    `by` names confounders, such as the landing page and the ad group; by default all the
    categories. The percentiles are those of the ads in the same "group", or of "all" ads.
    """

    high: float = 97.5
    low: float = 2.5
    by: tuple[str, ...] = ()
    among: Literal["group", "all"] = "group"

    def __post_init__(self) -> None:
        if not 0 <= self.low < self.high <= 100:
            raise InputError(
                f"Percentiles {self.high:g} and {self.low:g} cannot make pairs. "
                "Give two from 0 to 100, the high one above the low one."
            )


def reliability(outcome: Outcome) -> np.ndarray:
    """How far each ad's CTR is its own and not luck, from 0 to 1. It is 1 without counts."""
    trials = outcome.trials
    if outcome.kind != "counts":
        return np.ones(len(trials))
    rates, mean = outcome.shares[:, 0], outcome.values[:, 0].sum() / trials.sum()
    luck, weights = mean * (1 - mean) / trials, np.ones(len(trials))
    # The moment estimate of the variance between ads, each weighed by its precision.
    for _ in range(5):
        mean = np.average(rates, weights=weights)
        excess = np.average((rates - mean) ** 2 - luck, weights=weights**2)
        variance = max(excess, (_LEAST_SPREAD * mean) ** 2, 1e-18)
        weights = variance / (variance + luck)
    return weights


def shrunken_rates(outcome: Outcome, groups: np.ndarray | None = None) -> np.ndarray:
    """Each CTR, pulled towards its group's by as much as it may be luck."""
    rates, trust = outcome.shares[:, 0], reliability(outcome)
    groups = np.zeros(len(rates), dtype=int) if groups is None else groups
    means = np.bincount(groups, trust * rates) / np.bincount(groups, trust)
    return trust * rates + (1 - trust) * means[groups]


def class_shares(outcome: Outcome) -> np.ndarray:
    """Shape (ads, classes). Labels stay as they are; a rate is high above the shrunken median."""
    if outcome.kind == "label":
        return outcome.shares
    rates = shrunken_rates(outcome)
    median = np.quantile(rates, 0.5, weights=reliability(outcome), method="inverted_cdf")
    high = rates > median if median < rates.max() else rates == median
    return np.column_stack([high, ~high]).astype(float)


def label_pairs(ads: Ads, pairing: Pairing | None = None) -> Ads:
    """The paired ads alone, labelled high and low.

    The pair becomes a confounder, so that its two ads are compared with each other and stay on
    one side of every split.
    """
    pairing = pairing or Pairing()
    if ads.outcome.kind == "label":
        raise InputError("Pairs are made from CTRs. Pick clicks and impressions, or a CTR column.")
    groups = _groups(ads, pairing.by)
    rates = shrunken_rates(ads.outcome, groups)
    table = pd.DataFrame({"group": groups, "rate": rates}).reset_index(names="ad")
    peers = table.groupby(groups if pairing.among == "group" else np.zeros(len(ads)))["rate"]
    high = table[rates >= peers.transform("quantile", pairing.high / 100)]
    low = table[rates <= peers.transform("quantile", pairing.low / 100)]
    # The best ad meets the worst, the second best the second worst, and so on.
    sides = [side.sort_values("rate", ascending=side is low, kind="stable") for side in (high, low)]
    high, low = (side.assign(place=side.groupby("group").cumcount()) for side in sides)
    rows = high.merge(low, on=["group", "place"])[["ad_x", "ad_y"]].to_numpy()
    better, worse = rows.T
    observed, texts = ads.outcome.shares[:, 0], ads.text.to_numpy()
    differ = (texts[better] != texts[worse]).any(axis=1)
    rows = rows[differ & (rates[better] > rates[worse]) & (observed[better] > observed[worse])]
    if not len(rows):
        raise InputError(
            "No high ad has a low ad of other wording in its group, so there are no pairs. "
            "Move the percentiles closer together, or pair by fewer columns."
        )
    return _labelled(ads, rows, pairing)


def _groups(ads: Ads, by: Sequence[str]) -> np.ndarray:
    categories = ads.confounders.select_dtypes("category")
    if categories.columns.empty:
        raise InputError(
            "Pairs need ads that share a landing page and targeting. "
            "Name those columns as confounders."
        )
    for name in by:
        if name not in categories:
            raise InputError(f"Ads cannot be paired by {name!r}. Name it as a confounder too.")
    codes = (categories[name].cat.codes.to_numpy() for name in by or categories)
    return reduce(cross, codes, np.zeros(len(ads), dtype=int))


def _labelled(ads: Ads, pairs: np.ndarray, pairing: Pairing) -> Ads:
    """`pairs` has a row for each, with the positions of its high ad and its low ad."""
    kept, name = ads.take(pairs.ravel()), PAIR
    while name in kept.confounders:
        name += " of ads"
    numbers = pd.Categorical(np.repeat(np.arange(1, len(pairs) + 1), 2).astype(str))
    note = (
        f"Labelled by pairs at percentiles {pairing.high:g} and {pairing.low:g} of CTR: "
        f"{len(pairs):,} pairs, which keep {len(kept):,} of the {len(ads):,} ads."
    )
    return replace(
        kept,
        confounders=kept.confounders.assign(**{name: numbers}),
        outcome=Outcome("label", RATE_CLASSES, np.tile(np.eye(2), (len(pairs), 1))),
        notes=(*ads.notes, note),
    )
