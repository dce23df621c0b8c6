"""The effect of every phrase on one class: select, estimate, learn the prior, control the FDR."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse, special

from textattr.corpus import Corpus, per_corpus, units
from textattr.effects.absorb import divide
from textattr.effects.evidence import Evidence, class_evidence, evidence
from textattr.effects.inference import Estimates, Noise, estimate
from textattr.effects.poisson import PoissonFit, fit_poisson
from textattr.effects.prior import Prior, fit_prior
from textattr.effects.screen import Screen, candidates
from textattr.effects.selection import stepwise

# Selection lets in about this many idle phrases, so that it misses few real ones.
_IDLE_SELECTED = 30
_LEAST_Z = 2.8
_WORKING_SET, _ROUNDS = 1_200, 3
# Phrases get a share of the false-discovery budget by how well they could show this effect.
_TYPICAL_EFFECT = 0.1


@dataclass(frozen=True, eq=False)
class PhraseEffects:
    """All arrays have one entry for each phrase of the corpus.

    `selected` are the phrases held fixed, in the order of `fit.effects`. Their `effect`, `error`
    and `p_value` are exact; the others' come from the screen, and `exact` refines them.
    """

    evidence: Evidence
    screen: Screen
    fit: PoissonFit
    noise: Noise
    selected: np.ndarray
    effect: np.ndarray
    error: np.ndarray
    p_value: np.ndarray
    budget: np.ndarray
    covariates: np.ndarray
    prior: Prior

    def exact(self, phrases: np.ndarray, columns: sparse.csr_array) -> Estimates:
        return estimate(self.fit, columns, self.noise, pd.Index(self.selected).get_indexer(phrases))

    def q_values(self, p_value: np.ndarray, phrases: np.ndarray) -> np.ndarray:
        """Weighted Benjamini-Hochberg over every phrase tested, not only those on show."""
        tested = self.budget > 0
        ladder = np.sort(self.p_value[tested] / self.budget[tested])
        steps = _step_up(ladder)
        own = p_value / np.maximum(self.budget[phrases], 1e-300)
        rank = np.searchsorted(ladder, own, side="right")
        return np.minimum(np.minimum(own / np.maximum(rank, 1), np.append(steps, 1)[rank]), 1)


def benjamini_hochberg(p_value: np.ndarray) -> np.ndarray:
    order = np.argsort(p_value)
    q_value = np.empty(len(order))
    q_value[order] = np.minimum(_step_up(p_value[order] * len(order)), 1)
    return q_value


def _step_up(ladder: np.ndarray) -> np.ndarray:
    """For sorted p-values over their shares of the budget, the least FDR at which each passes."""
    return np.minimum.accumulate((ladder / np.arange(1, len(ladder) + 1))[::-1])[::-1]


@per_corpus
def phrase_effects(corpus: Corpus) -> tuple[PhraseEffects, ...]:
    """One analysis where there are two classes, of the first; else one for each class."""
    classes = len(corpus.outcome.classes)
    rest = [class_evidence(corpus, index) for index in range(1, classes if classes > 2 else 1)]
    return tuple(_analyse(corpus, each) for each in [evidence(corpus), *rest])


def _analyse(corpus: Corpus, weighed: Evidence) -> PhraseEffects:
    screen = opening = Screen.of(corpus, weighed.baseline.absorbed, weighed.baseline.residuals)
    power = 1 - 1 / (1 + screen.information / screen.dispersion * _TYPICAL_EFFECT**2)
    budget = divide(power * candidates(corpus), np.sum(power * candidates(corpus)))
    level = np.minimum(_IDLE_SELECTED * budget, 2 * special.ndtr(-_LEAST_Z))
    hurdle = special.ndtri(np.maximum(level, 1e-30) / 2) ** 2

    fit, selected = weighed.baseline, np.empty(0, dtype=int)
    first = len(fit.coefficients)
    for _ in range(_ROUNDS):
        gain = np.where(budget > 0, screen.z**2 - hurdle, -np.inf)
        gain[selected] = np.inf
        if np.count_nonzero(gain > 0) <= len(selected):
            break
        working = np.argsort(-gain, kind="stable")[: _WORKING_SET + len(selected)]
        working = working[gain[working] > -0.6 * hurdle[working]]
        columns = corpus.by_phrase[:, working].tocsr().astype(float)
        gram = fit.absorbed.gram(columns)
        current = np.zeros(len(budget))
        current[selected] = fit.effects
        target = columns.T @ fit.residuals + gram @ current[working]
        chosen = stepwise(gram, target, screen.noise[working], hurdle[working])
        if set(working[chosen]) == set(selected):
            break
        selected = working[chosen]
        start = np.concatenate([fit.coefficients[:first], current[selected]])
        fit = fit_poisson(weighed.counts, weighed.controls, columns[:, chosen], start)
        screen = Screen.of(corpus, fit.absorbed, fit.residuals)

    noise = Noise(units(corpus), weighed.spread, _inflation(fit, min(level.sum(), len(selected))))
    effect, error = screen.effect, screen.error * np.sqrt(noise.inflation)
    p_value = 2 * special.ndtr(-np.abs(effect) / error)
    # Any phrase that could be a finding gets the exact test, so that none is counted on a rough one.
    close = np.union1d(selected, np.argsort(p_value - level)[: np.sum(p_value < level)][:200])
    exact = estimate(fit, corpus.by_phrase[:, close].tocsr(), noise, pd.Index(selected).get_indexer(close))
    counted = np.isin(close, selected) | (exact.twin < 0)
    effect[close] = np.where(counted, np.nan_to_num(exact.effect), 0)
    error[close] = np.where(counted, exact.error, np.inf)
    p_value[close] = np.where(counted, exact.p_value, 1)

    support = np.log(np.maximum(corpus.support, 1))
    covariates = np.column_stack([support - support[budget > 0].mean() if budget.any() else support, corpus.vocabulary.sizes > corpus.sizes[0]])
    known = (budget > 0) & np.isfinite(error)
    prior = fit_prior(effect[known], error[known], covariates[known])
    return PhraseEffects(
        weighed, opening, fit, noise, selected, effect, error, p_value, budget, covariates, prior
    )


def _inflation(fit: PoissonFit, idle: float) -> float:
    """A fitted column takes one degree of freedom, and one picked for its luck about ten."""
    absorbed = fit.absorbed
    freedom = np.sum((absorbed.weights > 0) * (1 - absorbed.shares))
    used = len(fit.coefficients) + 9 * idle
    return float(max(freedom, 1) / max(freedom - used, 0.05 * freedom, 1e-3))
