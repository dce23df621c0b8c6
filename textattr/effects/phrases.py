"""The effect of every phrase on one class: select, estimate, learn the prior, control the FDR."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from textattr.corpus import Corpus, per_corpus, units
from textattr.effects.absorb import divide
from textattr.effects.evidence import Evidence, class_evidence, evidence
from textattr.effects.inference import Noise, estimate
from textattr.effects.kinship import kin_inflation
from textattr.effects.poisson import PoissonFit, fit_poisson
from textattr.effects.prior import Prior, fit_prior
from textattr.effects.screen import Screen, candidates, first_screen
from textattr.effects.selection import stepwise

# Selection lets in about this many idle phrases, so that it misses few real ones.
_IDLE_SELECTED = 30
_LEAST_Z = 2.8
_WORKING_SET, _ROUNDS, _MOST_RUNNERS_UP = 1_200, 3, 200
# Phrases get a share of the false-discovery budget by how well they could show this effect.
_TYPICAL_EFFECT = 0.1


@dataclass(frozen=True, eq=False)
class PhraseEffects:
    """The arrays from `effect` on have an entry for each phrase of the corpus.

    `screen` is against the confounders alone, and `fit` adds the `selected` phrases, in that order.
    `effect` is a log ratio with those held fixed. `error` is the best guess at its error, for
    ranking; `p_value` rests on a cautious one. `budget` sums to 1 over the phrases `tested`.
    """

    evidence: Evidence
    screen: Screen
    fit: PoissonFit
    noise: Noise
    selected: np.ndarray
    prior: Prior
    effect: np.ndarray
    error: np.ndarray
    p_value: np.ndarray
    tested: np.ndarray
    budget: np.ndarray
    covariates: np.ndarray

    def q_values(self, p_value: np.ndarray, phrases: np.ndarray) -> np.ndarray:
        """Weighted Benjamini-Hochberg over every phrase tested, not only those on show."""
        ladder = np.sort(self.p_value[self.tested] / self.budget[self.tested])
        own = p_value / np.maximum(self.budget[phrases], 1e-300)
        # The slack finds a phrase's own rung, though single precision may have moved it.
        rank = np.searchsorted(ladder, own * 1.001, side="right")
        return np.minimum(own / np.maximum(rank, 1), np.append(_step_up(ladder), 1)[rank]).clip(
            0, 1
        )


def benjamini_hochberg(p_value: np.ndarray) -> np.ndarray:
    order = np.argsort(p_value)
    q_value = np.empty(len(order))
    q_value[order] = np.minimum(_step_up(p_value[order] * len(order)), 1)
    return q_value


@per_corpus
def phrase_effects(corpus: Corpus) -> tuple[PhraseEffects, ...]:
    """One analysis where there are two classes, of the first; else one for each class."""
    analyses = [_analyse(corpus, evidence(corpus), first_screen(corpus))]
    classes = len(corpus.outcome.classes)
    for index in range(1, classes if classes > 2 else 1):
        weighed = class_evidence(corpus, index)
        analyses.append(
            _analyse(corpus, weighed, Screen.of(corpus, weighed.baseline, weighed.spread))
        )
    return tuple(analyses)


def _analyse(corpus: Corpus, weighed: Evidence, opening: Screen) -> PhraseEffects:
    signal = opening.information / opening.dispersion * _TYPICAL_EFFECT**2
    power, tested = signal / (1 + signal), candidates(corpus) & (signal > 0)
    budget = divide(power, power[tested].sum())
    level = tested * np.minimum(_IDLE_SELECTED * budget, 2 * special.ndtr(-_LEAST_Z))
    selected, fit, screen = _select(corpus, weighed, opening, level)
    inflation = _inflation(fit, min(level.sum(), len(selected))) * kin_inflation(corpus, fit)
    noise = Noise(units(corpus), weighed.spread, inflation)

    effect, cautious = screen.effect, screen.error * np.sqrt(noise.inflation)
    plain = cautious * np.sqrt(screen.dispersion / screen.noise)
    p_value = 2 * special.ndtr(-np.abs(effect) / cautious)
    # Any phrase that could be a finding gets the exact test. A twin has been counted already.
    close = np.flatnonzero(p_value < level)
    close = np.union1d(selected, close[np.argsort(p_value[close])][:_MOST_RUNNERS_UP])
    own = pd.Index(selected).get_indexer(close)
    exact = estimate(fit, corpus.matrix[:, close].tocsr(), noise, own)
    counted = (exact.twin == own) & np.isfinite(exact.effect)
    effect[close], p_value[close] = np.where(counted, [exact.effect, exact.p_value], [[0], [1]])
    plain[close], cautious[close] = np.where(counted, [exact.model_error, exact.error], np.inf)
    error = np.sqrt(plain * cautious)

    known = tested & np.isfinite(error)
    support = np.log(np.maximum(corpus.support, 1))
    support -= support[tested] @ budget[tested]
    covariates = np.column_stack([support, corpus.vocabulary.sizes > corpus.sizes[0]])
    prior = fit_prior(effect[known], error[known], covariates[known])
    return PhraseEffects(
        weighed,
        opening,
        fit,
        noise,
        selected,
        prior,
        effect,
        error,
        p_value,
        tested,
        budget,
        covariates,
    )


def _select(
    corpus: Corpus, weighed: Evidence, screen: Screen, level: np.ndarray
) -> tuple[np.ndarray, PoissonFit, Screen]:
    """The phrases whose p-value, given each other, is under `level`; their fit; and its screen.

    Each round screens all phrases against the last fit, and selects among the most promising.
    """
    hurdle = special.ndtri(np.maximum(level, 1e-30) / 2) ** 2
    fit, selected = weighed.baseline, np.empty(0, dtype=int)
    first = len(fit.coefficients)
    for _ in range(_ROUNDS):
        urge = np.where(level > 0, screen.z**2 / hurdle, 0)
        urge[selected] = np.inf
        if np.count_nonzero(urge > 1) == len(selected):
            break
        promising = np.argsort(-urge, kind="stable")[: _WORKING_SET + len(selected)]
        working = promising[urge[promising] > 0.4]
        columns = corpus.matrix[:, working].tocsr()
        gram = fit.absorbed.gram(columns)
        current = np.zeros(len(level))
        current[selected] = fit.effects
        target = columns.T @ fit.residuals + gram @ current[working]
        chosen = stepwise(
            gram / screen.dispersion,
            target / screen.dispersion,
            (hurdle * screen.noise / screen.dispersion)[working],
            corpus.vocabulary.sizes[working],
        )
        if set(working[chosen]) == set(selected):
            break
        selected = working[chosen]
        start = np.concatenate([fit.coefficients[:first], current[selected]])
        fit = fit_poisson(weighed.counts, weighed.controls, columns[:, chosen], start)
        screen = screen.against(corpus, fit)
    return selected, fit, screen


def _inflation(fit: PoissonFit, idle: float) -> float:
    """A fitted column takes one degree of freedom, and one picked for its luck about ten."""
    absorbed = fit.absorbed
    freedom = max(float(np.sum((absorbed.weights > 0) * (1 - absorbed.shares))), 1.0)
    return freedom / max(freedom - len(fit.coefficients) - 9 * idle, 0.05 * freedom)


def _step_up(ladder: np.ndarray) -> np.ndarray:
    """For sorted p-values over their shares of the budget, the least FDR at which each passes."""
    return np.minimum.accumulate((ladder / np.arange(1, len(ladder) + 1))[::-1])[::-1]
