"""Trying the draft model on ads that it has not seen, to choose its shrinkage and to judge it."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from textattr.corpus import Corpus, assign_folds, units
from textattr.corpus.confounders import cross
from textattr.drafts.accuracy import Accuracy, pair_accuracy
from textattr.drafts.clear import ClearEffects
from textattr.drafts.design import Design
from textattr.drafts.ridge import Ridge
from textattr.effects.evidence import evidence
from textattr.progress import Progress

# The prior standard deviations of a word's log effect that are tried, smallest first.
SCALES = np.array([0.002, 0.008, 0.017, 0.028, 0.042, 0.07, 0.12])
_FOLDS, _ENOUGH_HELD_OUT, _ENOUGH_TOKENS = 5, 8_000, 160_000
# A scale whose held-out log-likelihood is this far below the best ends the search.
_CLEARLY_WORSE = 3.0
# Before any test, the trust and the slope are taken to be 1, give or take these.
_TRUST_DOUBT, _SLOPE_DOUBT = 0.5, 0.15


@dataclass(frozen=True)
class Trial:
    """`trust`, from 0 to 1, multiplies the clear effects. It is low where every word counts.

    `scale` is the prior standard deviation of a word's own weight. `slope` multiplies all weights,
    so that the scale can be the one that ranks best while lifts still have the right size.
    """

    trust: float
    slope: float
    scale: float
    ad_variance: float | None
    accuracy: Accuracy | None


class _Fold:
    """One split, with both parts of the model fitted anew, the choice of phrases included."""

    def __init__(self, corpus: Corpus, design: Design, held_out: np.ndarray) -> None:
        self.held_out = held_out
        self._offset = ClearEffects.of(corpus.take(~held_out)).offset(corpus)
        ridge = Ridge.of(corpus, design, self._offset)
        self.trained, self.tested = ridge.among(~held_out), ridge.among(held_out)
        self._solutions: list[np.ndarray | None] = [None, None]

    def attempt(self, scale: float) -> np.ndarray:
        """Shape (3, 2, held-out ads): standardised errors, standardised scores and scores.

        Each is given at full trust, and as the change from there to no trust. The fit is linear,
        so every trust between follows from these.
        """
        rows = []
        for part, target in enumerate([self.trained.excess, self._offset]):
            solution = self.trained.solve(scale, target, self._solutions[part])
            self._solutions[part] = solution
            scores = self.trained.design.times(self.trained.own(solution))
            scores += -self._offset if part else self._offset
            rows.append(
                [self.tested.errors(solution, target), self.tested.standardised(scores), scores]
            )
        return np.swapaxes(rows, 0, 1)[..., self.held_out]


@dataclass(frozen=True, eq=False)
class _Attempt:
    """One scale at its best trust and slope. `loss` is a negative log-likelihood."""

    trust: float
    slope: float
    scores: np.ndarray
    squared_errors: float
    loss: float

    @classmethod
    def best(cls, results: np.ndarray, dispersion: float) -> "_Attempt":
        def step(error: np.ndarray, change: np.ndarray, doubt: float) -> float:
            return float(-error @ change / (change @ change + dispersion / doubt**2))

        trust = float(np.clip(1 - step(results[0, 0], results[0, 1], _TRUST_DOUBT), 0, 1))
        error, signal, scores = np.array([1, 1 - trust]) @ results
        slope = float(np.clip(1 - step(error, signal, _SLOPE_DOUBT), 0.3, 1.1))
        squared_errors = float(np.sum((error + (1 - slope) * signal) ** 2))
        loss = (squared_errors / dispersion + ((1 - slope) / _SLOPE_DOUBT) ** 2) / 2
        return cls(trust, slope, scores, squared_errors, loss)


def run_trial(corpus: Corpus, design: Design, seed: int, progress: Progress) -> Trial:
    fold_of = assign_folds(units(corpus), _FOLDS, seed)
    enough = min(_ENOUGH_HELD_OUT / len(corpus), _ENOUGH_TOKENS / len(corpus.stream.ids))
    names = np.unique(fold_of)[: int(np.ceil(enough * _FOLDS))]
    folds = []
    for done, name in enumerate(names):
        progress(0.5 * done / len(names), "Testing the ranking on held-out ads")
        if len(np.unique(corpus.outcome.shares[fold_of != name, 0])) > 1:
            folds.append(_Fold(corpus, design, fold_of == name))
    if not folds:
        return Trial(1.0, 1.0, SCALES[2], _ad_variance(corpus, [], 0.0), None)

    dispersion = float(np.mean([fold.trained.dispersion for fold in folds]))
    tried: list[_Attempt] = []
    for step, scale in enumerate(SCALES):
        progress(0.5 + 0.5 * step / len(SCALES), "Choosing how far to trust single words")
        results = np.concatenate([fold.attempt(scale) for fold in folds], axis=2)
        tried.append(_Attempt.best(results, dispersion))
        if tried[-1].loss - min(each.loss for each in tried) > _CLEARLY_WORSE:
            break
    # Scales are averaged by their likelihood, which is steadier than picking the winner.
    belief, scales = special.softmax([-each.loss for each in tried]), SCALES[: len(tried)]
    scale = float(np.exp(belief @ np.log(scales)))
    chosen = tried[np.abs(np.log(scales / scale)).argmin()]

    scores = np.full(len(corpus), np.nan)
    scores[np.concatenate([np.flatnonzero(fold.held_out) for fold in folds])] = chosen.scores
    groups = cross(evidence(corpus).controls.groups, fold_of)
    return Trial(
        trust=chosen.trust,
        slope=chosen.slope,
        scale=scale,
        ad_variance=_ad_variance(corpus, [fold.tested for fold in folds], chosen.squared_errors),
        accuracy=pair_accuracy(corpus, scores, groups, int(np.sum(~folds[0].held_out)), seed),
    )


def _ad_variance(corpus: Corpus, tested: list[Ridge], squared_errors: float) -> float | None:
    """What is left of the held-out errors after the luck of the clicks."""
    if corpus.outcome.kind != "counts":
        return None
    weighed = evidence(corpus)
    if sum(ridge.freedom.sum() for ridge in tested) < 100:
        return weighed.ad_variance
    luck = sum(ridge.freedom @ (weighed.counts.weights * weighed.spread) for ridge in tested)
    weight = sum(ridge.absorbed.free_weights.sum() for ridge in tested)
    return max(float((squared_errors - luck) / weight), 0.0)
