"""Poisson pseudo-likelihood with fixed effects: coefficients are logs of ratios of rates.

A logit with fixed effects is biased in tiny groups. This model is not, as each group's level has
a closed form and drops out.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse
from scipy.special import xlogy

from textattr.effects.absorb import Absorbed, Controls, divide, factorise

# A phrase or level without one click has no finite estimate. This prior, as weak as a tenth of a
# click, keeps it finite.
RIDGE = 0.1
_MOST_STEPS = 40


@dataclass(frozen=True, eq=False)
class Counts:
    """`events` out of `exposure` for each ad, and the weight of the ad's likelihood."""

    events: np.ndarray
    exposure: np.ndarray
    weights: np.ndarray


@dataclass(frozen=True, eq=False)
class PoissonFit:
    """`design` is the controls' other columns and then the given ones, as in `coefficients`."""

    design: sparse.csr_array
    coefficients: np.ndarray
    expected: np.ndarray
    residuals: np.ndarray
    absorbed: Absorbed
    gram: np.ndarray
    factor: np.ndarray

    @property
    def effects(self) -> np.ndarray:
        """The coefficients of the given columns."""
        return self.coefficients[self.absorbed.controls.others.shape[1] :]

    def solve(self, right: np.ndarray) -> np.ndarray:
        """The inverse of the information matrix, times `right`."""
        return linalg.cho_solve((self.factor, True), right, check_finite=False)


def fit_poisson(
    counts: Counts,
    controls: Controls,
    columns: sparse.csr_array | None = None,
    start: np.ndarray | None = None,
    ridge: float = RIDGE,
    tolerance: float = 1e-3,
) -> PoissonFit:
    """Newton's method with step halving. `tolerance` is in squared standard errors."""
    blocks = [controls.others] if columns is None else [controls.others, columns]
    design = sparse.hstack(blocks, format="csr", dtype=float)
    group_events = controls.totals(counts.weights * counts.events)
    # The confounders' own columns are all but unpenalised, so that none of their effect is left.
    ridges = np.full(design.shape[1], ridge, dtype=float)
    ridges[: controls.others.shape[1]] *= 1e-3

    def evaluate(coefficients: np.ndarray) -> tuple[np.ndarray, float]:
        relative = counts.exposure * np.exp(np.clip(design @ coefficients, -40, 40))
        expected = relative * divide(group_events, controls.totals(counts.weights * relative))
        likelihood = counts.weights @ xlogy(counts.events, expected)
        return expected, likelihood - ridges @ coefficients**2 / 2

    coefficients = np.zeros(design.shape[1]) if start is None else start
    expected, objective = evaluate(coefficients)
    for _ in range(_MOST_STEPS):
        absorbed = Absorbed(controls, counts.weights * expected)
        residuals = counts.weights * (counts.events - expected)
        gram = absorbed.within_gram(design, design)
        factor = factorise(gram + np.diag(ridges), absorbed.squares(design))
        fit = PoissonFit(design, coefficients, expected, residuals, absorbed, gram, factor)
        gradient = design.T @ residuals - ridges * coefficients
        step = fit.solve(gradient)
        if step @ gradient <= tolerance:
            break
        for length in 0.5 ** np.arange(20):
            expected, improved = evaluate(coefficients + length * step)
            if improved >= objective - 1e-12 * abs(objective):
                break
        coefficients, objective = coefficients + length * step, improved
    return fit
