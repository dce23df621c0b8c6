"""Which phrases must be held fixed: stepwise selection on the confounder-free Gram matrix.

"free shipping" and "get free shipping" compete for one effect. Once the better of the two is in
the model, the other has nothing left to explain, so that one finding is counted once.
"""

import numpy as np
from scipy import linalg

MOST_SELECTED = 1_000
# A column with less than this share of its information left is a copy of those in the model.
_LEAST_LEFT = 0.02
# Two columns are rivals for one effect when one explains this share of the other.
_RIVAL_SHARE = 0.5
# Where the data cannot choose, "free shipping" is a safer claim than "shipping", as it holds
# either way. This is a longer rival's head start for each word, in squared z.
_HEAD_START = 4.0


def stepwise(
    gram: np.ndarray, target: np.ndarray, hurdle: np.ndarray, sizes: np.ndarray
) -> np.ndarray:
    """The columns whose squared z, given the other chosen ones, passes their `hurdle`.

    `target` is the columns' product with the outcome. It and `gram` are in units of the noise.
    """
    # Longer phrases go first, or one word would stand in for two phrases that share it.
    longer = _forward(gram, target, np.where(sizes > 1, hurdle, np.inf), [])
    chosen = _forward(gram, target, hurdle, longer[: MOST_SELECTED // 2].tolist())
    for _ in range(4):
        if not len(chosen):
            break
        kept = chosen[_backward(gram[np.ix_(chosen, chosen)], target[chosen], hurdle[chosen])]
        revised = _swap(gram, target, sizes, kept)
        if np.array_equal(revised, chosen):
            break
        chosen = _forward(gram, target, hurdle, revised.tolist())
    return chosen


def _forward(
    gram: np.ndarray, target: np.ndarray, hurdle: np.ndarray, start: list[int]
) -> np.ndarray:
    """Add the best column until none gains, by a Cholesky factor that grows a row at a time."""
    left, score = np.diag(gram).copy(), target.copy()
    least = np.maximum(_LEAST_LEFT * left, 1e-6)
    rows = np.empty((min(MOST_SELECTED, len(gram)), len(gram)))
    chosen: list[int] = []
    waiting = iter(start)
    for step in range(len(rows)):
        best = next((column for column in waiting if left[column] > least[column]), None)
        if best is None:
            gain = np.where(left > least, score**2 / np.maximum(left, least) - hurdle, -1)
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


def _swap(
    gram: np.ndarray, target: np.ndarray, sizes: np.ndarray, chosen: np.ndarray
) -> np.ndarray:
    """Each chosen column, or the rival that fits better in its place."""
    inverse = linalg.inv(gram[np.ix_(chosen, chosen)])
    slopes, effects = inverse @ gram[chosen], inverse @ target[chosen]
    information = 1 / np.diag(inverse)[:, None]
    # Shape (chosen, columns): each column's score and information with that chosen one left out.
    freed = slopes**2 * information
    left = np.diag(gram) - np.einsum("ij,ij->j", slopes, gram[chosen]) + freed
    score = target - effects @ gram[chosen] + slopes * information * effects[:, None]
    rivals = (freed > _RIVAL_SHARE * left) & (left > _LEAST_LEFT * np.diag(gram))
    merit = np.where(rivals, score**2 / np.maximum(left, 1e-9) + _HEAD_START * sizes, 0)
    own = effects**2 * information[:, 0] + _HEAD_START * sizes[chosen]
    return np.where(merit.max(axis=1) > own + 1e-3, merit.argmax(axis=1), chosen)
