"""Held-out rows that share no text, and no small test, with the training rows."""

import numpy as np

from textattr.corpus.corpus import Corpus, per_ads
from textattr.corpus.families import join, oversized

# Up to this size a group is one test or one ad group, whose ads were written and run together.
SMALL_GROUP = 12


@per_ads
def units(corpus: Corpus) -> np.ndarray:
    """A code for each ad, shared by ads that are not independent of each other.

    Near-copies go together, and so do the ads of a small group, such as the two ads of a pair.
    Where these links chain most of the data together, near-copies alone count in that part.
    """
    groups, families = corpus.confounders.groups, corpus.families
    alone = len(groups) + np.arange(len(groups))
    joined = join(families, np.where(np.bincount(groups)[groups] <= SMALL_GROUP, groups, alone))
    return np.unique(np.where(oversized(joined), -1 - families, joined), return_inverse=True)[1]


def assign_folds(codes: np.ndarray, folds: int, seed: int) -> np.ndarray:
    """A fold for each row, with whole units in each and about as many rows in all."""
    sizes = np.bincount(codes)
    order = np.random.default_rng(seed).permutation(len(sizes))
    middles = np.empty(len(sizes))
    middles[order] = np.cumsum(sizes[order]) - sizes[order] / 2
    return (middles * folds / len(codes)).astype(int)[codes]


def pairs_within(
    rows: np.ndarray, codes: np.ndarray, partners: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """The pairs of `rows` with one code: all of them in a small set, and a band in a large one."""
    rows = np.random.default_rng(seed).permutation(rows)
    rows = rows[np.argsort(codes[rows], kind="stable")]
    steps = range(1, partners + 1)
    first = np.concatenate([rows[:-step] for step in steps])
    second = np.concatenate([rows[step:] for step in steps])
    same = codes[first] == codes[second]
    return first[same], second[same]
