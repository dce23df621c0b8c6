"""Softmax regression by maximum likelihood, with features chosen stepwise by AIC.

Refitting without each feature at each step would take minutes. So a step refits the features with
the lowest Wald statistics, and the others only if none of those helps: the search still ends where
no single change lowers the AIC. The refits share one Hessian, and stop once they cannot win.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.linalg import cho_factor, cho_solve

from textattr.errors import InputError
from textattr.progress import SILENT, Progress

MAX_PARAMETERS = 1000
# Shares add up to 1 and small verticals can be separable. This keeps both cases finite, and
# otherwise moves an AIC by about 0.001.
_RIDGE = 1e-3
_TOLERANCE = 1e-5
_SHORTLIST = 4


@dataclass(frozen=True)
class Selection:
    """The chosen columns and their fit. Unchosen columns and the first class have weight 0."""

    columns: list[int]
    weights: np.ndarray
    intercept: np.ndarray
    aic: float


def stepwise_aic(
    features: np.ndarray | sparse.csr_array, y: np.ndarray, progress: Progress = SILENT
) -> Selection:
    """From the full model, drop or restore one column at a time while that lowers the AIC.

    `features` is (rows, columns) and `y` holds every class from 0 up.
    """
    count, free = features.shape[1], int(y.max())
    if count * free > MAX_PARAMETERS:
        raise InputError(
            f"Stepwise selection takes at most {MAX_PARAMETERS // free} features for {free + 1} "
            f"verticals, and got {count:,}. Use level 1 categories, or fewer principal components."
        )
    features = sparse.csr_array(features).toarray()
    centre, scale = features.mean(axis=0), features.std(axis=0)
    scale[scale < 1e-12] = 1.0
    design = np.column_stack([np.ones(len(y)), (features - centre) / scale])
    truth = np.eye(free + 1)[y, 1:]

    kept = np.ones(count + 1, dtype=bool)
    loss, beta = _minimise(design, truth, np.zeros((count + 1, free)))
    while True:
        progress(1 - kept.mean(), f"Stepwise selection: {kept.sum() - 1} features left")
        step = _best_step(design, truth, kept, beta, loss)
        if step is None:
            break
        kept, beta, loss = step
    weights = np.column_stack([np.zeros(count), beta[1:] / scale[:, None]])
    return Selection(
        columns=np.flatnonzero(kept[1:]).tolist(),
        weights=weights,
        intercept=np.append(0.0, beta[0]) - centre @ weights,
        aic=2 * (loss - _RIDGE / 2 * float((beta**2).sum()) + free * int(kept.sum())),
    )


def _best_step(
    design: np.ndarray, truth: np.ndarray, kept: np.ndarray, beta: np.ndarray, loss: float
) -> tuple[np.ndarray, np.ndarray, float] | None:
    free = truth.shape[1]
    hessian = _hessian(design, _evaluate(design, truth, beta)[1])
    pull = hessian @ beta.ravel()
    best, to_beat = None, loss + free * kept.sum() - 1e-3  # Half the AIC.
    for place, column in enumerate(1 + np.argsort(_wald(hessian, beta, kept)[1:], kind="stable")):
        if best is not None and place >= _SHORTLIST:
            break
        trial = kept.copy()
        trial[column] = not kept[column]
        inside = np.repeat(trial, free)
        factor = cho_factor(hessian[inside][:, inside], check_finite=False)
        start = cho_solve(factor, pull[inside], check_finite=False).reshape(-1, free)
        penalty = free * trial.sum()
        trial_loss, fitted = _minimise(design[:, trial], truth, start, factor, to_beat - penalty)
        if trial_loss + penalty < to_beat - _TOLERANCE * 100:
            full = np.zeros_like(beta)
            full[trial] = fitted
            best, to_beat = (trial, full, trial_loss), trial_loss + penalty
    return best


def _wald(hessian: np.ndarray, beta: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """Roughly what dropping each kept column would cost; infinity for the others."""
    count, free = int(kept.sum()), beta.shape[1]
    inside, own = np.repeat(kept, free), np.arange(count)
    covariance = np.linalg.inv(hessian[inside][:, inside]).reshape(count, free, count, free)
    scaled = np.linalg.solve(covariance[own, :, own, :], beta[kept][:, :, None])[:, :, 0]
    costs = np.full(len(kept), np.inf)
    costs[kept] = (beta[kept] * scaled).sum(axis=1)
    return costs


def _minimise(
    design: np.ndarray,
    truth: np.ndarray,
    beta: np.ndarray,
    factor: tuple[np.ndarray, bool] | None = None,
    to_beat: float = np.inf,
) -> tuple[float, np.ndarray]:
    """Newton's method, which keeps its factored Hessian for as long as that converges fast."""
    loss, chances = _evaluate(design, truth, beta)
    previous = np.inf
    for _ in range(200):
        if factor is None:
            factor, previous = cho_factor(_hessian(design, chances), check_finite=False), np.inf
        gradient = design.T @ (chances - truth) + _RIDGE * beta
        step = cho_solve(factor, gradient.ravel(), check_finite=False).reshape(beta.shape)
        # Near the optimum the loss can still fall by half of this; six times that is a safe margin.
        decrement = float(np.vdot(gradient, step))
        if decrement < _TOLERANCE or loss - 3 * decrement - 1 > to_beat:
            break
        for size in 0.5 ** np.arange(40):
            new_loss, new_chances = _evaluate(design, truth, beta - size * step)
            if new_loss < loss:
                break
        else:
            break
        beta, loss, chances = beta - size * step, new_loss, new_chances
        if size < 1 or decrement > previous / 4:
            factor = None
        previous = decrement
    return loss, beta


def _evaluate(design: np.ndarray, truth: np.ndarray, beta: np.ndarray) -> tuple[float, np.ndarray]:
    """The negative log likelihood, and the probabilities of every class but the first."""
    scores = beta.T @ design.T  # Classes as rows: numpy reduces long rows much faster.
    top = np.maximum(scores.max(axis=0), 0.0)
    odds = np.exp(scores - top)
    total = odds.sum(axis=0) + np.exp(-top)
    loss = (np.log(total) + top).sum() - (scores * truth.T).sum() + _RIDGE / 2 * (beta**2).sum()
    return float(loss), (odds / total).T


def _hessian(design: np.ndarray, chances: np.ndarray) -> np.ndarray:
    rows, count = design.shape
    free = chances.shape[1]
    scaled = design[:, :, None] * chances[:, None, :]
    flat = scaled.reshape(rows, -1)
    hessian = -(flat.T @ flat)
    own = (design.T @ flat).reshape(count, count, free)
    for label in range(free):
        hessian[label::free, label::free] += own[:, :, label]
    return hessian + _RIDGE * np.eye(count * free)
