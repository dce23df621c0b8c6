"""Smoothed log-odds and mutual information: each phrase on its own, with nothing held fixed."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from textattr.corpus import Corpus
from textattr.effects.absorb import divide
from textattr.effects.screen import column_blocks
from textattr.methods.base import Fit, Preset
from textattr.methods.logistic import validation_rows
from textattr.methods.neural.targets import class_counts
from textattr.progress import Progress

# How many average ads are added to each phrase's own.
_SMOOTHINGS = 2.0 ** np.arange(11)
_TINY = 1e-12


@dataclass(frozen=True, eq=False)
class Tally:
    """Weighted class counts: of the ads `having` each phrase, and the `total` of all `ads`."""

    having: np.ndarray
    total: np.ndarray
    ads: int

    @classmethod
    def of(cls, corpus: Corpus, counts: np.ndarray) -> "Tally":
        having = np.concatenate([block.T @ counts for block in column_blocks(corpus)])
        return cls(having, counts.sum(axis=0), int(counts.any(axis=1).sum()))

    def shares(self, smoothing: float) -> tuple[np.ndarray, np.ndarray]:
        """Each class's share among the ads with each phrase, and among those without it."""
        added = smoothing * self.total / max(self.ads, 1)
        having, lacking = (
            np.clip(divide(counts, counts.sum(axis=1, keepdims=True)), _TINY, 1 - _TINY)
            for counts in (self.having + added, self.total - self.having + added)
        )
        return having, lacking

    def log_odds(self, smoothing: float) -> np.ndarray:
        having, lacking = self.shares(smoothing)
        return special.logit(having) - special.logit(lacking)

    def mutual_information(self, smoothing: float) -> np.ndarray:
        """Between having a phrase and each class, in nats; negative where it makes that rarer."""
        having, lacking = self.shares(smoothing)
        common = np.minimum(self.having.sum(axis=1, keepdims=True) / self.total.sum(), 1)
        left = common * _entropy(having) + (1 - common) * _entropy(lacking)
        gain = _entropy(common * having + (1 - common) * lacking) - left
        return np.sign(having - lacking) * np.maximum(gain, 0)


def fit_log_odds(corpus: Corpus, *, seed: int, preset: Preset, progress: Progress) -> Fit:
    tally, smoothing = _tuned(corpus, seed, progress)
    importance = tally.log_odds(smoothing) * (corpus.support > 0)[:, None]
    return Fit(importance, details={"smoothing, in ads": smoothing})


def fit_mutual_information(corpus: Corpus, *, seed: int, preset: Preset, progress: Progress) -> Fit:
    tally, smoothing = _tuned(corpus, seed, progress)
    importance = 1_000 * tally.mutual_information(smoothing) * (corpus.support > 0)[:, None]
    return Fit(importance, unit="millinats", details={"smoothing, in ads": smoothing})


def _tuned(corpus: Corpus, seed: int, progress: Progress) -> tuple[Tally, float]:
    """All ads' tally, and the smoothing under which phrases best predict their validation ads."""
    progress(0.0, "Counting each phrase's results")
    blind = corpus.without_confounders()
    counts, held = class_counts(blind), validation_rows(blind, seed)[:, None]
    training, validation = Tally.of(corpus, counts * ~held), Tally.of(corpus, counts * held)
    progress(0.5, "Choosing the smoothing")
    fits = [(validation.having * np.log(training.shares(each)[0])).sum() for each in _SMOOTHINGS]
    whole = Tally(training.having + validation.having, counts.sum(axis=0), len(corpus))
    return whole, float(_SMOOTHINGS[np.argmax(fits)])


def _entropy(share: np.ndarray) -> np.ndarray:
    return special.entr(share) + special.entr(1 - share)
