"""How the baselines choose their settings, on ads that they did not train on."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from textattr.corpus import Corpus, assign_folds, units
from textattr.methods.neural.targets import class_counts, confounder_shares

_FOLDS = 4
_PHRASES_JUDGED = 100


def validation_rows(corpus: Corpus, seed: int) -> np.ndarray:
    """A mask of about a quarter of the ads, which share no text or small test with the others."""
    held = assign_folds(units(corpus), _FOLDS, seed) == 0
    return held & ~held.all()


def best_on_path(
    strengths: Iterable[float],
    solve: Callable[[float, np.ndarray | None], np.ndarray],
    loss: Callable[[np.ndarray], float],
) -> tuple[float, float, np.ndarray]:
    """Weaken a penalty until the loss rises. Gives the best loss, strength and coefficients."""
    tried: list[tuple[float, float, np.ndarray]] = []
    for strength in strengths:
        coefficients = solve(strength, tried[-1][2] if tried else None)
        reached = loss(coefficients)
        if tried and reached >= tried[-1][0]:
            break
        tried.append((reached, strength, coefficients))
    return tried[-1]


def best_ranking(corpus: Corpus, held: np.ndarray, rankings: Sequence[np.ndarray]) -> int:
    """The ranking whose top phrases best follow what the confounders leave of the `held` ads.

    Each has shape (phrases, classes). This is for scores that are no model's logits.
    """
    counts = class_counts(corpus)
    residuals = (counts - counts.sum(axis=1, keepdims=True) * confounder_shares(corpus))[held]

    def agreement(scores: np.ndarray) -> float:
        top = np.argsort(-scores.max(axis=1), kind="stable")[:_PHRASES_JUDGED]
        tally = (corpus.matrix[:, top] @ np.sign(scores[top]))[held]
        tally -= tally.sum(axis=0) / max(len(tally), 1)
        return float((tally * residuals).sum() / (np.linalg.norm(tally) + 1e-12))

    return int(np.argmax([agreement(scores) for scores in rankings]))
