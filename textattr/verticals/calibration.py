"""Turns a model's scores into a decision, and the chance that the decision is right.

Both steps are fitted on scores of advertisers that the model never saw. A score of minus infinity
means that the class is ruled out.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_softmax, logit


@dataclass(frozen=True)
class Scaling:
    """Class probabilities as the softmax of `sharpness * scores + offsets`.

    The offsets undo the lean towards large classes that a penalised model has.
    """

    sharpness: float
    offsets: np.ndarray

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        return np.exp(log_softmax(self.sharpness * scores + self.offsets, axis=1))


def fit_scaling(scores: np.ndarray, y: np.ndarray, *, offsets: bool) -> Scaling:
    usable = np.isfinite(scores[np.arange(len(y)), y])
    scores, y = scores[usable], y[usable]
    rows, finite = np.arange(len(y)), np.where(np.isfinite(scores), scores, 0.0)
    # A class that is never the truth here would only ever be pushed down.
    movable = offsets & (np.bincount(y, minlength=scores.shape[1]) > 0)

    def objective(values: np.ndarray) -> tuple[float, np.ndarray]:
        sharpness = np.exp(values[0])
        logs = log_softmax(sharpness * scores + values[1:], axis=1)
        excess = np.exp(logs)
        excess[rows, y] -= 1
        gradient = np.append(sharpness * (excess * finite).sum(), excess.sum(axis=0) * movable)
        return -logs[rows, y].sum(), gradient

    values = _most_probable(objective, np.zeros(scores.shape[1] + 1))
    return Scaling(float(np.exp(values[0])), values[1:])


@dataclass(frozen=True)
class Confidence:
    """A logistic model of being right, from the top probability, the class and the evidence."""

    coefficients: np.ndarray

    def __call__(self, chances: np.ndarray, keywords: np.ndarray) -> np.ndarray:
        return expit(_signals(chances, keywords) @ self.coefficients)


def fit_confidence(chances: np.ndarray, keywords: np.ndarray, y: np.ndarray) -> Confidence:
    """`chances` is (advertisers, classes), and `keywords` counts each advertiser's keywords."""
    signals, right = _signals(chances, keywords), chances.argmax(axis=1) == y
    # Platt's targets: ten right answers in a row do not prove certainty.
    target = np.where(right, 1 - 1 / (right.sum() + 2), 1 / ((~right).sum() + 2))

    def objective(values: np.ndarray) -> tuple[float, np.ndarray]:
        odds = signals @ values
        return (np.logaddexp(0, odds) - target * odds).sum(), signals.T @ (expit(odds) - target)

    unchanged = np.zeros(signals.shape[1])
    unchanged[0] = 1.0
    return Confidence(_most_probable(objective, unchanged))


def _signals(chances: np.ndarray, keywords: np.ndarray) -> np.ndarray:
    odds = logit(chances.max(axis=1).clip(1e-4, 1 - 1e-4))
    thinness = 3 / np.sqrt(np.maximum(keywords, 1))
    # Halved, so that the prior holds a single class closer to the rest.
    decided = (chances.argmax(axis=1)[:, None] == np.arange(chances.shape[1])) / 2
    return np.column_stack([odds, np.ones(len(odds)), thinness, odds * thinness / 3, decided])


def _most_probable(
    objective: Callable[[np.ndarray], tuple[float, np.ndarray]], prior: np.ndarray
) -> np.ndarray:
    """Minimise under a unit normal prior, which keeps a handful of labels from running away."""

    def penalised(values: np.ndarray) -> tuple[float, np.ndarray]:
        loss, gradient = objective(values)
        return loss + ((values - prior) ** 2).sum() / 2, gradient + values - prior

    bounds = [(-15, 15)] * len(prior)
    return minimize(penalised, prior, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-7).x
