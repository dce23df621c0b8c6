"""How often scores put comparable ads in the right order."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from textattr.corpus import Corpus, pairs_within, units
from textattr.effects.absorb import divide
from textattr.effects.evidence import evidence

# Each ad meets this many others of its group, which is all of them in a small test.
_RIVALS = 11
FEWEST_PAIRS = 50


@dataclass(frozen=True)
class Accuracy:
    """The share of pairs in the right order, with a 95% interval. Chance is 0.5.

    `clear_share` is the share among pairs whose results differ by more than luck, where there are
    counts and enough such pairs. The tested model learned from `trained_on` ads.
    """

    share: float
    low: float
    high: float
    pairs: int
    clear_share: float | None
    trained_on: int

    @property
    def beats_chance(self) -> bool:
        return self.low > 0.5


def pair_accuracy(
    corpus: Corpus, scores: np.ndarray, groups: np.ndarray, trained_on: int, seed: int
) -> Accuracy | None:
    """Over pairs of one group whose results differ. A tie is half right; NaN takes no part."""
    rows = np.flatnonzero(np.isfinite(scores))
    first, second = pairs_within(rows, groups, _RIVALS, seed)
    rates, weighed = corpus.outcome.shares[:, 0], evidence(corpus)
    usable = rates[first] != rates[second]
    first, second = first[usable], second[usable]
    if len(first) < FEWEST_PAIRS:
        return None

    # Against what the confounders lead one to expect, as crossed ones differ within a group.
    expected = weighed.baseline.expected
    result = divide(weighed.counts.events, expected)
    gap = result[first] - result[second]
    right = (np.sign(gap) * np.sign((scores[first] - scores[second]).round(12)) + 1) / 2
    share = float(right.mean())

    # Pairs that share a unit share their luck.
    unit = units(corpus)
    apart = unit[first] != unit[second]
    errors = np.append(right, right[apart]) - share
    sums = np.bincount(np.append(unit[first], unit[second][apart]), errors)
    variance = max(float(sums @ sums) / len(first), 0.25) / len(first)
    # Folds that train on each other's ads share their luck too, which can double the variance.
    variance *= 1 + np.clip((len(rows) + trained_on - len(corpus)) / max(trained_on, 1), 0, 1)
    quantile = special.stdtrit(max(len(np.union1d(unit[first], unit[second])) - 1, 1), 0.975)
    margin = float(quantile * np.sqrt(variance))

    luck = np.sqrt(divide(1, expected[first]) + divide(1, expected[second]))
    clear = (np.abs(gap) > 2 * luck) & (corpus.outcome.kind == "counts")
    return Accuracy(
        share=share,
        low=max(share - margin, 0.0),
        high=min(share + margin, 1.0),
        pairs=len(first),
        clear_share=float(right[clear].mean()) if clear.sum() >= FEWEST_PAIRS else None,
        trained_on=trained_on,
    )
