"""A quick z for every phrase at once, against the residuals of a fit."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import sparse

from textattr.corpus import Corpus, one_hot, per_corpus, units
from textattr.effects.absorb import divide
from textattr.effects.evidence import evidence
from textattr.effects.poisson import PoissonFit

_ENTRIES_A_BLOCK = 4_000_000
_SEPARATORS = list(".,;|-–—•·。、，")


@per_corpus
def candidates(corpus: Corpus) -> np.ndarray:
    """Which phrases are worth a parameter: of those that the very same ads hold, the longest.

    A phrase with a separator at either end is a shorter one at the edge of a sentence.
    """
    vocabulary, support = corpus.vocabulary, corpus.support
    separator = np.isin(np.array(vocabulary.words, dtype=object), _SEPARATORS)
    last = vocabulary.word_ids[np.arange(len(vocabulary)), vocabulary.sizes - 1]
    ragged = (separator[vocabulary.word_ids[:, 0]] | separator[last]) & (vocabulary.sizes > 1)
    backwards = np.flatnonzero(~ragged & (support > 1) & (support < len(corpus)))[::-1]
    marks = np.random.default_rng(0).integers(2**40, size=len(corpus))
    fingerprint = np.concatenate([block.T @ marks for block in column_blocks(corpus)])
    chosen = np.zeros(len(vocabulary), dtype=bool)
    chosen[backwards[np.unique(fingerprint[backwards], return_index=True)[1]]] = True
    return chosen


def column_blocks(corpus: Corpus) -> Iterator[sparse.csc_array]:
    """The phrases' columns a few at a time, since a product copies them as floats."""
    matrix = corpus.by_phrase
    marks = np.arange(_ENTRIES_A_BLOCK, matrix.nnz, _ENTRIES_A_BLOCK)
    edges = [0, *np.searchsorted(matrix.indptr, marks), matrix.shape[1]]
    return (matrix[:, first:last] for first, last in pairwise(edges))


@dataclass(frozen=True, eq=False)
class Screen:
    """Each phrase's score and information, and the score's variance for a unit of information.

    That variance is the model's, or more where the residuals of whole units say so.
    """

    score: np.ndarray
    information: np.ndarray
    noise: np.ndarray
    dispersion: float

    @classmethod
    def of(cls, corpus: Corpus, fit: PoissonFit) -> "Screen":
        absorbed, residuals, clusters = fit.absorbed, fit.residuals, units(corpus)
        by_unit = one_hot(clusters, residuals)
        split = np.bincount(
            absorbed.controls.groups, absorbed.weights * absorbed.controls.split_by(clusters)
        )

        def sums(block: sparse.csc_array) -> np.ndarray:
            scores, information = block.T @ by_unit, absorbed.within_information(block)
            # Within a split group these scores are not centred, so more variance is expected.
            expected = information + absorbed.means(block).power(2).T @ split
            robust = divide(scores.power(2).sum(axis=1), expected)
            return np.stack([scores.sum(axis=1), information, robust])

        score, information, robust = np.hstack([sums(block) for block in column_blocks(corpus)])
        dispersion = max(absorbed.dispersion(residuals), 1e-12)
        return cls(score, information, np.maximum(dispersion, robust), dispersion)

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
    return Screen.of(corpus, evidence(corpus).baseline)
