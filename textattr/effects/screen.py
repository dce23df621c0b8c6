"""A quick z for every phrase at once, against the residuals of a fit."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from scipy import sparse

from textattr.corpus import Corpus, one_hot, per_corpus, units
from textattr.effects.absorb import divide
from textattr.effects.evidence import evidence
from textattr.effects.poisson import PoissonFit
from textattr.threads import blocks, in_threads

T = TypeVar("T")

_ENTRIES_A_BLOCK = 1_000_000
_SEPARATORS = list(".,;|-–—•·。、，")


@per_corpus
def ragged(corpus: Corpus) -> np.ndarray:
    """Which phrases have a separator at either end: shorter ones, at the edge of a sentence."""
    vocabulary = corpus.vocabulary
    separator = np.isin(np.array(vocabulary.words, dtype=object), _SEPARATORS)
    last = vocabulary.word_ids[np.arange(len(vocabulary)), vocabulary.sizes - 1]
    return (separator[vocabulary.word_ids[:, 0]] | separator[last]) & (vocabulary.sizes > 1)


@per_corpus
def candidates(corpus: Corpus) -> np.ndarray:
    """Which phrases are worth a parameter: of those that the very same ads hold, the longest."""
    support = corpus.support
    backwards = np.flatnonzero(~ragged(corpus) & (support > 1) & (support < len(corpus)))[::-1]
    marks = np.random.default_rng(0).integers(2**40, size=len(corpus))
    fingerprint = phrase_sums(corpus, marks)
    chosen = np.zeros(len(support), dtype=bool)
    chosen[backwards[np.unique(fingerprint[backwards], return_index=True)[1]]] = True
    return chosen


def over_phrases(corpus: Corpus, work: Callable[[sparse.csr_array], T]) -> Iterator[T]:
    """`work` on blocks of shape (phrases, ads), since a product copies its block as floats."""
    matrix = corpus.matrix
    return in_threads(lambda part: work(matrix[:, part].T), blocks(matrix.indptr, _ENTRIES_A_BLOCK))


def phrase_sums(corpus: Corpus, values: np.ndarray) -> np.ndarray:
    """For each phrase, the sum of `values` over its ads."""
    return np.concatenate([*over_phrases(corpus, lambda phrases: phrases @ values)])


@dataclass(frozen=True, eq=False)
class Screen:
    """Each phrase's score and information, and the score's variance for a unit of information.

    That variance, `noise`, is the `dispersion` of all ads, or more where the model or the
    residuals of whole units say so for the phrase's own ads.
    """

    score: np.ndarray
    information: np.ndarray
    noise: np.ndarray
    dispersion: float

    @classmethod
    def of(cls, corpus: Corpus, fit: PoissonFit, spread: np.ndarray) -> "Screen":
        absorbed, residuals, clusters = fit.absorbed, fit.residuals, units(corpus)
        groups, weights = absorbed.controls.groups, absorbed.weights
        by_unit, by_group = one_hot(clusters, residuals), one_hot(groups, weights)
        per_weight = divide(1.0, np.bincount(groups, weights))
        # Only in a group that lies within one unit are the units' scores centred.
        whole = np.bincount(groups, absorbed.controls.split_by(clusters)) == 0
        variances = weights * spread * absorbed.dispersion(residuals, spread)

        def sums(phrases: sparse.csr_array) -> np.ndarray:
            phrases = phrases.astype(float)
            scores, between = phrases @ by_unit, phrases @ by_group
            # In place, since `power` would first sort every row.
            scores.data **= 2
            between.data **= 2
            total = phrases @ weights
            information = total - between @ per_weight
            information[information < 1e-9 * total] = 0
            robust = divide(scores.sum(axis=1), total - between @ (per_weight * whole))
            noise = np.maximum(divide(phrases @ variances, total), robust * (information > 0))
            return np.stack([phrases @ residuals, information, noise])

        score, information, noise = np.hstack([*over_phrases(corpus, sums)])
        dispersion = max(absorbed.dispersion(residuals), 1e-12)
        return cls(score, information, np.maximum(noise, dispersion), dispersion)

    def against(self, corpus: Corpus, fit: PoissonFit) -> "Screen":
        """The scores against a fuller fit. The rest hardly moves, and costs far more."""
        dispersion = max(fit.absorbed.dispersion(fit.residuals), 1e-12)
        noise = self.noise * (dispersion / self.dispersion)
        return Screen(phrase_sums(corpus, fit.residuals), self.information, noise, dispersion)

    @property
    def effect(self) -> np.ndarray:
        return divide(self.score, self.information)

    @property
    def error(self) -> np.ndarray:
        return np.where(self.information > 0, np.sqrt(divide(self.noise, self.information)), np.inf)

    @property
    def z(self) -> np.ndarray:
        return self.effect / self.error


@per_corpus
def first_screen(corpus: Corpus) -> Screen:
    """The first class against the confounders alone."""
    return Screen.of(corpus, evidence(corpus).baseline, evidence(corpus).spread)
