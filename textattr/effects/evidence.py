"""How much each ad's result can be trusted.

Ads differ by more than the luck of their clicks, so an ad with ten million impressions is still
one ad. With a spread of s between comparable ads, one that expects m clicks weighs 1 / (1 + m s²).
"""

from dataclasses import dataclass

import numpy as np

from textattr.corpus import Corpus, per_ads
from textattr.effects.absorb import Controls, divide
from textattr.effects.poisson import Counts, PoissonFit, fit_poisson

# Bounds on s²: no ad is trusted to within less than 2%, nor is every ad pure noise.
_LEAST_VARIANCE, _MOST_VARIANCE = 0.02**2, 4.0
_PRIOR_EVENTS = 3.0


@dataclass(frozen=True, eq=False)
class Evidence:
    """One class's weighted counts, and their fit by the confounders alone.

    `rate` is each ad's expected rate, shrunken so that an ad's own luck hardly moves it.
    `ad_variance` is s², or 0 where there are no counts.
    """

    counts: Counts
    baseline: PoissonFit
    rate: np.ndarray
    ad_variance: float

    @property
    def controls(self) -> Controls:
        return self.baseline.absorbed.controls

    @property
    def spread(self) -> np.ndarray:
        """Variance over mean: less than Poisson's where the event is common."""
        return 1 - np.minimum(self.rate, 0.95)


def class_evidence(corpus: Corpus, index: int) -> Evidence:
    outcome, controls = corpus.outcome, _controls(corpus)
    events, exposure = outcome.values[:, index].astype(float), outcome.trials.astype(float)

    def fitted(weights: np.ndarray, variance: float, start: np.ndarray | None) -> Evidence:
        counts = Counts(events, exposure, weights)
        baseline = fit_poisson(counts, controls, start=start)
        return Evidence(counts, baseline, _shrunken_rate(counts, baseline), variance)

    if outcome.kind != "counts":
        return fitted(np.ones(len(events)), 0.0, None)
    variance, rate, start = 0.1, np.full(len(events), events.sum() / exposure.sum()), None
    for _ in range(4):
        current = fitted(1 / (1 + variance * exposure * rate), variance, start)
        rate, start = current.rate, current.baseline.coefficients
        variance = _ad_variance(current)
    return current


@per_ads
def evidence(corpus: Corpus) -> Evidence:
    """The evidence on the first class: clicks, the CTR, or the good label."""
    return class_evidence(corpus, 0)


def ad_weights(corpus: Corpus) -> np.ndarray:
    """How many independent trials each ad is worth: its capped impressions, or 1 without counts.

    Train on `corpus.outcome.shares` with these weights.
    """
    counts = evidence(corpus).counts
    return counts.weights * counts.exposure


@per_ads
def _controls(corpus: Corpus) -> Controls:
    return Controls.of(corpus.confounders)


def _shrunken_rate(counts: Counts, fit: PoissonFit) -> np.ndarray:
    controls = fit.absorbed.controls
    relative = np.exp(np.clip(fit.design @ fit.coefficients, -10, 10))
    events, exposure = counts.weights * counts.events, counts.weights * counts.exposure * relative
    overall = max(events.sum() / exposure.sum(), 1e-12)
    level = (controls.totals(events) + _PRIOR_EVENTS) / (
        controls.totals(exposure) + _PRIOR_EVENTS / overall
    )
    return level * relative


def _ad_variance(current: Evidence) -> float:
    """The moment estimate of s²: what is left of the squared residuals after the clicks' luck."""
    fit, weights = current.baseline, current.counts.weights
    free = fit.absorbed.free_weights * weights
    excess = fit.residuals @ fit.residuals - free @ current.spread
    return float(np.clip(divide(excess, free @ fit.expected), _LEAST_VARIANCE, _MOST_VARIANCE))
