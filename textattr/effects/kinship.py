"""Luck that ads share although they are too unlike to be seen as near-copies.

Variants of a four-word headline may have only two words in common, as unrelated ads do by chance.
No single pair shows the kinship. Over many words it does: among the ads of one word, those that
also share a second one then have residuals that agree.
"""

import numpy as np
from scipy import sparse

from textattr.corpus import Corpus, one_hot, units
from textattr.corpus.confounders import cross
from textattr.effects.absorb import divide
from textattr.effects.poisson import PoissonFit
from textattr.text.tokens import BREAK

# The words that are looked at have this many ads, and their ads this many tokens in all.
_FEWEST_ADS, _USUAL_MOST_ADS, _MOST_ADS, _MOST_TOKENS = 8, 200, 2_000, 200_000
_FEWEST_WORDS, _WANTED_WORDS = 10, 100
# A word in more of all ads than this is no sign of kinship.
_MOST_COMMON = 0.1
# Where the ads share no luck, the errors should not be widened by that of this estimate.
_LEAST_Z = 3.0


def kin_inflation(corpus: Corpus, fit: PoissonFit) -> float:
    """The variance of a word's score with that luck counted, over that within units alone."""
    holders = corpus.matrix[:, _sampled_words(corpus)]
    if holders.shape[1] < _FEWEST_WORDS:
        return 1.0
    # A row for each ad of each word. The word's own effect is taken out of the residuals.
    word, ad = np.repeat(np.arange(holders.shape[1]), np.diff(holders.indptr)), holders.indices
    weights, residuals = fit.absorbed.weights[ad], fit.residuals[ad]
    total = np.bincount(word, weights)[word]
    shares = divide(weights, total)
    scores = divide(residuals - shares * np.bincount(word, residuals)[word], np.sqrt(total))

    def variance(traits: sparse.csr_array) -> tuple[float, np.ndarray]:
        """Over the pairs of rows with a trait in common, and each word's part in its error."""
        linked = traits @ traits.T
        products = np.bincount(word, scores * (linked @ scores))
        left_by_centring = 1 - np.bincount(word, shares * (linked @ shares))
        left = max(left_by_centring.sum(), 1.0)
        return products.sum() / left, (products - products.sum() / left * left_by_centring) / left

    same_unit = one_hot(cross(word, units(corpus)[ad])).astype(bool)
    within, within_parts = variance(same_unit)
    traits = sparse.hstack([same_unit, _other_words(corpus, word, ad)], format="csr")
    whole, whole_parts = variance(traits)
    error = np.linalg.norm(whole_parts - within_parts)
    return whole / within if within > 1e-9 and whole - within > _LEAST_Z * error else 1.0


def _sampled_words(corpus: Corpus) -> np.ndarray:
    """Columns of the shortest phrases that the corpus has."""
    support, shortest = corpus.support, corpus.vocabulary.sizes == corpus.sizes[0]
    usable = np.flatnonzero(shortest & (support >= _FEWEST_ADS) & (support <= _MOST_ADS))
    # A word's cost is the square of its ads, so common ones serve only where rare ones are lacking.
    most = np.sort(support[usable])[:_WANTED_WORDS].max(initial=_USUAL_MOST_ADS)
    usable = np.random.default_rng(0).permutation(usable[support[usable] <= most])
    tokens = np.cumsum(support[usable]) * (len(corpus.stream.ids) / len(corpus))
    return usable[tokens <= _MOST_TOKENS]


def _other_words(corpus: Corpus, word: np.ndarray, ad: np.ndarray) -> sparse.csr_array:
    """Shape (rows, pairs of words), without the words that most of a word's ads have."""
    stream = corpus.stream.take(ad)
    rows = np.repeat(np.arange(len(ad)), np.diff(stream.starts))
    telling = (stream.ids != BREAK) & (corpus.stream.uses[stream.ids] <= _MOST_COMMON * len(corpus))
    pairs = cross(word[rows], stream.ids - BREAK)
    telling &= np.bincount(pairs)[pairs] <= np.bincount(word)[word[rows]] / 2
    entries = telling[telling], (rows[telling], pairs[telling])
    return sparse.csr_array(entries, shape=(len(ad), pairs.max() + 1))
