"""Smoothed log-odds and mutual information: each phrase on its own, with nothing held fixed."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from textattr.corpus import Corpus
from textattr.effects.absorb import divide
from textattr.effects.screen import phrase_sums
from textattr.methods.base import LOG_ODDS, Fit, Preset
from textattr.methods.neural.targets import class_counts
from textattr.methods.validation import best_ranking, validation_rows
from textattr.progress import Progress

# How many average ads are added to each phrase's own.
_SMOOTHINGS = 3.0 ** np.arange(7)
_TINY = 1e-12


@dataclass(frozen=True, eq=False)
class Tally:
    """Weighted class counts: of the ads `having` each phrase, and the `total` of all `ads`."""

    having: np.ndarray
    total: np.ndarray
    ads: int

    @classmethod
    def of(cls, corpus: Corpus, counts: np.ndarray) -> "Tally":
        return cls(phrase_sums(corpus, counts), counts.sum(axis=0), int(counts.any(axis=1).sum()))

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
        """Between a phrase and each class, in millinats; negative if it makes that rarer."""
        having, lacking = self.shares(smoothing)
        common = np.minimum(self.having.sum(axis=1, keepdims=True) / (self.total.sum() + _TINY), 1)
        left = common * _entropy(having) + (1 - common) * _entropy(lacking)
        gain = _entropy(common * having + (1 - common) * lacking) - left
        return 1_000 * np.sign(having - lacking) * np.maximum(gain, 0)


def fit_log_odds(corpus: Corpus, *, seed: int, preset: Preset, progress: Progress) -> Fit:
    return _fit(corpus, Tally.log_odds, LOG_ODDS, seed, progress)


def fit_mutual_information(corpus: Corpus, *, seed: int, preset: Preset, progress: Progress) -> Fit:
    return _fit(corpus, Tally.mutual_information, "millinats", seed, progress)


def _fit(
    corpus: Corpus,
    score: Callable[[Tally, float], np.ndarray],
    unit: str,
    seed: int,
    progress: Progress,
) -> Fit:
    progress(0.0, "Choosing the smoothing")
    corpus = corpus.without_confounders()
    counts, held = class_counts(corpus), validation_rows(corpus, seed)
    training = Tally.of(corpus, counts * ~held[:, None])
    best = best_ranking(corpus, held, [score(training, each) for each in _SMOOTHINGS])
    progress(0.8, "Counting each phrase's results")
    importance = score(Tally.of(corpus, counts), _SMOOTHINGS[best]) * (corpus.support > 0)[:, None]
    return Fit(importance, unit, details={"smoothing, in ads": float(_SMOOTHINGS[best])})


def _entropy(share: np.ndarray) -> np.ndarray:
    return special.entr(share) + special.entr(1 - share)
