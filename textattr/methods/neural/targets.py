"""What the neural methods predict, and how well the confounders alone predict it."""

import numpy as np
from scipy import sparse, special

from textattr.corpus import Corpus, per_ads
from textattr.effects import ad_weights

# Added to each level's counts of a class, so that a level without one has a finite logit.
_TRACE = 1e-3


def class_counts(corpus: Corpus) -> np.ndarray:
    """Shape (ads, classes): each ad's outcome, weighed by its evidence."""
    return corpus.outcome.shares * ad_weights(corpus)[:, None]


def class_logits(counts: np.ndarray) -> np.ndarray:
    """The logits that predict each class's overall share."""
    return np.log((counts.sum(axis=0) + _TRACE) / counts.sum())


@per_ads
def confounder_weights(corpus: Corpus) -> np.ndarray:
    """The confounder-only softmax model: shape (columns of the confounders' design, classes).

    It is fitted by iterative scaling, which for one confounder is the closed form.
    """
    counts, blocks = class_counts(corpus), corpus.confounders.blocks
    trials, overall = counts.sum(axis=1, keepdims=True), class_logits(counts)
    logits = np.tile(overall, (len(corpus), 1))
    weights = [np.zeros((block.shape[1], counts.shape[1])) for block in blocks]
    for _ in range(1 if len(blocks) == 1 and corpus.confounders.factors else 12):
        for block, weight in zip(blocks, weights, strict=True):
            step = _scaling_step(block, counts, trials * special.softmax(logits, axis=1))
            weight += step
            logits += block @ step
    return np.concatenate([np.empty((0, counts.shape[1])), *weights])


def confounder_shares(corpus: Corpus) -> np.ndarray:
    """Shape (ads, classes): the chance of each class, given the confounders alone."""
    logits = corpus.confounders.design @ confounder_weights(corpus)
    return special.softmax(class_logits(class_counts(corpus)) + logits, axis=1)


def _scaling_step(block: sparse.csr_array, counts: np.ndarray, expected: np.ndarray) -> np.ndarray:
    return np.log((block.T @ counts + _TRACE) / (block.T @ expected + _TRACE))
