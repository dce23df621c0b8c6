"""Brand words: names of a confounder's levels, and wording that only a few levels use."""

import numpy as np
import pandas as pd
from scipy import sparse

from textattr.corpus import Corpus, one_hot, per_corpus
from textattr.effects.absorb import divide
from textattr.text.ngrams import count_ngrams
from textattr.text.tokens import BREAK

# "A few" is five equally large levels, or a quarter of them all where that is fewer.
_FEW, _FEW_SHARE = 5, 0.25
# With under five levels, how far from the usual mix to one single level a word must be.
_NEARLY_ONE = 0.8
_CHANCE = 0.01
# A level's name counts where that level uses it this many times as often as the others do.
_OWN_NAME_RATIO = 3


def brand_words(corpus: Corpus, phrases: np.ndarray) -> np.ndarray:
    """Whether each of the corpus's `phrases` belongs to a few levels, or has a word that does."""
    columns = corpus.matrix[:, phrases]
    found = _single_words(corpus)[corpus.vocabulary.word_ids[phrases]].any(axis=1)
    for codes in corpus.confounders.factors.values():
        found |= _concentrated(columns.T @ one_hot(codes), np.bincount(codes))
    return found


@per_corpus
def _single_words(corpus: Corpus) -> np.ndarray:
    """For each word id. The extra last entry serves BREAK."""
    vocabulary, matrix = count_ngrams(corpus.stream, (1, 1), 2)
    spelled = pd.Index(vocabulary.phrases())
    found = np.zeros(len(vocabulary), dtype=bool)
    for _, column in corpus.ads.confounders.select_dtypes("category").items():
        codes, names = pd.factorize(column)
        uses, sizes = (matrix.T @ one_hot(codes)).tocsr(), np.bincount(codes)
        found |= _concentrated(uses, sizes)
        word = spelled.get_indexer(names.astype(str).str.lower())
        level, word = np.flatnonzero(word >= 0), word[word >= 0]
        if len(word):
            own = uses[word, level]
            others = divide(uses.sum(axis=1)[word] - own, len(corpus) - sizes[level])
            found[word[(own / sizes[level] > _OWN_NAME_RATIO * others) & (len(sizes) > 1)]] = True
    by_id = np.zeros(len(corpus.stream.words) - BREAK, dtype=bool)
    by_id[vocabulary.word_ids[found, 0]] = True
    return by_id


def _concentrated(uses: sparse.sparray, sizes: np.ndarray) -> np.ndarray:
    """`uses` has shape (phrases, levels). The test is how often two ads with a phrase share a
    level, which is one over the number of levels if they all use it equally."""
    ads = uses.sum(axis=1)
    together = divide(uses.power(2).sum(axis=1) - ads, ads * (ads - 1))
    usual = np.square(sizes / sizes.sum()).sum()
    enough = max(1 / _FEW, min(usual / _FEW_SHARE, usual + _NEARLY_ONE * (1 - usual)))
    levels = 1 / np.maximum(together, enough)
    # Roughly the chance that so many ads fall into so few levels by luck.
    chance = (usual * levels) ** np.maximum(ads - levels, 0)
    return (together >= enough) & (chance < _CHANCE)
