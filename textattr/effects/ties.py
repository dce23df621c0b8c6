"""Phrases that nearly the same ads hold, so that the data cannot tell their effects apart."""

import numpy as np
from scipy import sparse

from textattr.corpus import Corpus
from textattr.effects.absorb import divide
from textattr.effects.inference import TWIN_SHARE
from textattr.effects.screen import over_phrases, ragged
from textattr.text.ngrams import contains

# The ads that have one of two phrases must give this z, or the two cannot be told apart.
_SEPARATING_Z = 2.0
# A twin is in over 80% of a phrase's ads. It is in under 40% of this many once in 10¹² times.
_SAMPLED_ADS, _LEAST_IN_SAMPLE = 64, 0.4


def ties(corpus: Corpus, phrases: np.ndarray, z: np.ndarray) -> np.ndarray:
    """For each phrase, another that has nearly the same ads and is not a part of it, or ""."""
    vocabulary, share = corpus.vocabulary, corpus.support / len(corpus)

    def alike(own: int, others: np.ndarray, both: np.ndarray) -> np.ndarray:
        """The squared correlation, given the share of all ads that hold `both`."""
        covariance = np.maximum(both - share[own] * share[others], 0)
        variances = share[own] * (1 - share[own]) * share[others] * (1 - share[others])
        return divide(covariance**2, variances)

    bars = np.maximum(TWIN_SHARE, 1 - _SEPARATING_Z**2 / np.maximum(z**2, 1))
    tied_with = np.full(len(phrases), "", dtype=object)
    for row, (own, others) in enumerate(zip(phrases, _companions(corpus, phrases), strict=True)):
        others = others[alike(own, others, np.minimum(share[own], share[others])) > bars[row]]
        whole, *rivals = vocabulary.tokens(np.append(own, others))
        others = others[[not contains(whole, tokens) for tokens in rivals]]
        if len(others):
            held = corpus.matrix[:, others].T @ corpus.matrix[:, [own]].toarray()[:, 0].astype(int)
            found = alike(own, others, held / len(corpus))
            # The closest, and of equals the longest.
            best = np.lexsort((others, found.round(6)))[-1]
            if found[best] > bars[row]:
                tied_with[row] = vocabulary.phrases(others[[best]])[0]
    return tied_with


def _companions(corpus: Corpus, phrases: np.ndarray) -> list[np.ndarray]:
    """For each phrase, those that many of a sample of its ads hold. Counting all ads is slow."""
    matrix, support, rng = corpus.matrix, corpus.support[phrases], np.random.default_rng(0)
    picks = [rng.choice(ads, min(ads, _SAMPLED_ADS), replace=False) for ads in support]
    counts = np.minimum(support, _SAMPLED_ADS)
    rows = np.repeat(np.arange(len(phrases)), counts)
    ads = matrix.indices[matrix.indptr[phrases][rows] + np.concatenate([rows[:0], *picks])]
    entries = np.ones(len(ads), dtype=np.int8), (ads, rows.astype(np.int32))
    by_ad = sparse.csr_array(entries, shape=(len(corpus), len(phrases)))
    together = sparse.vstack([*over_phrases(corpus, lambda block: block @ by_ad)]).tocsc()
    usable = ~ragged(corpus)
    companions = []
    for row, count in enumerate(counts):
        own = slice(*together.indptr[row : row + 2])
        others = together.indices[own][together.data[own] >= _LEAST_IN_SAMPLE * count]
        companions.append(others[usable[others]])
    return companions
