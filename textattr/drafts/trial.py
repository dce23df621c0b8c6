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
# Before any test, the clear effects are trusted in full, give or take this much.
_DOUBT = 0.3


@dataclass(frozen=True)
class Trial:
    """`trust`, from 0 to 1, multiplies the clear effects. It is low where every word counts.

    `scale` is the best guess at the scale. `cautious_scale` allows for what the data cannot rule
    out, so that too little data does not pass for certainty that words do nothing.
    """

    trust: float
    scale: float
    cautious_scale: float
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
        """Shape (2, 2, held-out ads): standardised errors and scores, each at full trust and as
        the change on to no trust. The fit is linear, so every trust between follows from these."""
        rows = []
        for part, target in enumerate([self.trained.excess, self._offset]):
            solution = self.trained.solve(scale, target, self._solutions[part])
            self._solutions[part] = solution
            scores = self.trained.design.times(self.trained.own(solution))
            scores += -self._offset if part else self._offset
            rows.append([self.tested.errors(solution, target), scores])
        return np.swapaxes(rows, 0, 1)[..., self.held_out]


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
        return Trial(1.0, SCALES[2], SCALES[-2], _ad_variance(corpus, [], 0.0), None)

    dispersion = float(np.mean([fold.trained.dispersion for fold in folds]))
    tried: list[tuple[float, float, np.ndarray]] = []
    for step, scale in enumerate(SCALES):
        progress(0.5 + 0.5 * step / len(SCALES), "Choosing how far to trust single words")
        errors, scores = np.concatenate([fold.attempt(scale) for fold in folds], axis=2)
        distrust = -errors[0] @ errors[1] / (errors[1] @ errors[1] + dispersion / _DOUBT**2)
        mix = np.array([1, np.clip(distrust, 0, 1)])
        tried.append((np.sum((mix @ errors) ** 2), 1 - mix[1], mix @ scores))
        if tried[-1][0] - min(each[0] for each in tried) > 2 * _CLEARLY_WORSE * dispersion:
            break
    # Scales are averaged by their likelihood, which is steadier than picking the winner.
    belief = special.softmax([-each[0] / (2 * dispersion) for each in tried])
    scales = SCALES[: len(tried)]
    scale = float(np.exp(belief @ np.log(scales)))
    squared_errors, trust, held_out_scores = tried[np.abs(np.log(scales / scale)).argmin()]

    scores = np.full(len(corpus), np.nan)
    scores[np.concatenate([np.flatnonzero(fold.held_out) for fold in folds])] = held_out_scores
    groups = cross(evidence(corpus).controls.groups, fold_of)
    return Trial(
        trust=float(trust),
        scale=scale,
        cautious_scale=_largest_plausible(scales, belief),
        ad_variance=_ad_variance(corpus, [fold.tested for fold in folds], squared_errors),
        accuracy=pair_accuracy(corpus, scores, groups, int(np.sum(~folds[0].held_out)), seed),
    )


def _largest_plausible(scales: np.ndarray, belief: np.ndarray) -> float:
    """Where the log-likelihood has fallen from its peak by what a 95% interval allows."""
    peak = int(belief.argmax())
    fall = np.maximum.accumulate(np.log(belief[peak] / np.maximum(belief[peak:], 1e-300)))
    # Near its peak the fall is quadratic in the scale, so its root can be interpolated.
    return float(np.interp(special.ndtri(0.975), np.sqrt(2 * fall), scales[peak:]))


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
