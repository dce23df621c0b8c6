"""Penalised logistic regression on sparse matrices."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse, special
from scipy.optimize import minimize

from textattr.effects.absorb import squared

# The L1 term is rounded within this many standard errors of zero, so weak phrases keep an order.
_ROUNDING = 0.15
_MOST_STEPS = 200


def log_loss(logits: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Each row's cross-entropy in nats. `target` may be a share."""
    return np.maximum(logits, 0) + np.log1p(np.exp(-np.abs(logits))) - target * logits


@dataclass(frozen=True, eq=False)
class Logistic:
    """Rows whose logits are `offset + design @ coefficients`."""

    design: sparse.csr_array
    target: np.ndarray
    weights: np.ndarray
    offset: np.ndarray

    def take(self, rows: np.ndarray) -> "Logistic":
        return Logistic(self.design[rows], self.target[rows], self.weights[rows], self.offset[rows])

    def logits(self, coefficients: np.ndarray) -> np.ndarray:
        return self.offset + self.design @ coefficients

    def loss(self, logits: np.ndarray) -> float:
        return float((self.weights * log_loss(logits, self.target)).sum())

    def information(self, logits: np.ndarray) -> np.ndarray:
        """The curvature that each row gives the loss."""
        chance = special.expit(logits)
        return self.weights * chance * (1 - chance)

    def solve(
        self,
        ridge: np.ndarray,
        lasso: np.ndarray | float = 0.0,
        start: np.ndarray | None = None,
        tolerance: float = 0.02,
    ) -> np.ndarray:
        """Minimise the loss plus `ridge` b²/2 + `lasso` |b|, to `tolerance` standard errors.

        L-BFGS works in units of each coefficient's standard error, so that rare and common
        columns converge together.
        """
        start = np.zeros(self.design.shape[1]) if start is None else start
        transposed = self.design.T
        error = (squared(self.design).T @ self.information(self.logits(start)) + ridge) ** -0.5
        rounding = (_ROUNDING * error) ** 2

        def objective(scaled: np.ndarray) -> tuple[float, np.ndarray]:
            coefficients = scaled * error
            logits, size = self.logits(coefficients), np.sqrt(coefficients**2 + rounding)
            penalty = (ridge * coefficients**2 / 2 + lasso * size).sum()
            pull = transposed @ (self.weights * (special.expit(logits) - self.target))
            return self.loss(logits) + penalty, (
                pull + (ridge + lasso / size) * coefficients
            ) * error

        options = {"gtol": tolerance, "ftol": 0, "maxiter": _MOST_STEPS, "maxcor": 5}
        return (
            minimize(objective, start / error, jac=True, method="L-BFGS-B", options=options).x
            * error
        )
