"""Which phrases must be held fixed: stepwise selection on the confounder-free Gram matrix.

"free shipping" and "get free shipping" compete for one effect. Once the better of the two is in
the model, the other has nothing left to explain, so that one finding is counted once.
"""

import numpy as np
from scipy import linalg

MOST_SELECTED = 1_000
# A column with less than this share of its information left is a copy of those in the model.
_LEAST_LEFT = 0.02


def stepwise(
    gram: np.ndarray, target: np.ndarray, noise: np.ndarray, hurdle: np.ndarray
) -> np.ndarray:
    """The columns whose squared z, given the other chosen ones, passes their `hurdle`.

    `target` is the columns' product with the outcome, and `noise` is the variance of each
    column's score for a unit of information.
    """
    chosen = np.empty(0, dtype=int)
    for _ in range(3):
        grown = _forward(gram, target, noise, hurdle, chosen)
        chosen = grown[_backward(gram[np.ix_(grown, grown)], target[grown], (noise * hurdle)[grown])]
        if len(chosen) == len(grown):
            break
    return chosen


def _forward(
    gram: np.ndarray, target: np.ndarray, noise: np.ndarray, hurdle: np.ndarray, start: np.ndarray
) -> np.ndarray:
    """Add the best column until none gains, by a Cholesky factor that grows a row at a time."""
    total = np.maximum(np.diag(gram), 1e-12)
    left, score = total.copy(), target.copy()
    rows = np.empty((min(MOST_SELECTED, len(gram)), len(gram)))
    chosen: list[int] = []
    for step in range(len(rows)):
        if step < len(start):
            best = int(start[step])
        else:
            usable = left > np.maximum(_LEAST_LEFT * total, 1e-6)
            gain = np.where(usable, score**2 / (np.maximum(left, 1e-12) * noise) - hurdle, -1)
            best = int(gain.argmax())
            if gain[best] <= 0:
                break
        root = np.sqrt(left[best])
        rows[step] = (gram[best] - rows[:step, best] @ rows[:step]) / root
        score -= rows[step] * (score[best] / root)
        left -= rows[step] ** 2
        chosen.append(best)
    return np.array(chosen, dtype=int)


def _backward(gram: np.ndarray, target: np.ndarray, hurdle: np.ndarray) -> np.ndarray:
    """Drop the weakest column until all pass. Returns which are kept."""
    kept = np.ones(len(gram), dtype=bool)
    inverse = linalg.inv(gram)
    while kept.any():
        variance = np.where(kept, np.diag(inverse), 1)
        margin = np.where(kept, (inverse @ target) ** 2 / variance / hurdle, np.inf)
        worst = margin.argmin()
        if margin[worst] >= 1:
            break
        inverse -= np.outer(inverse[worst], inverse[worst] / variance[worst])
        kept[worst] = False
    return kept
