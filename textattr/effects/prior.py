"""How large phrases' effects are in this data, learned from all phrases at once.

A phrase picked as a winner owes part of its estimate to luck. Its posterior under this prior
(empirical Bayes) does not: the more phrases look like noise, the more it is pulled to zero.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

# One real effect in twenty is three times the usual size, so that a large one is not shrunk away.
_TAIL_SHARE, _TAIL_WIDTH = 0.05, 3.0
# Weak beliefs for where the data is silent, as means and spreads of: the log-odds that a phrase
# matters, its slopes on the two covariates, and the logs of the two widths.
_BELIEF = np.array([-3.0, 0.0, 0.0, np.log(0.005), np.log(0.15)])
_BELIEF_SPREAD = np.array([2.0, 1.0, 1.0, 0.7, 0.4])
_LEAST_OPEN_WIDTH = 0.3
# Stands in for an infinite error.
_NO_EVIDENCE = 1e6


@dataclass(frozen=True, eq=False)
class Prior:
    """A mixture of centred normals: most phrases do next to nothing, and some matter."""

    parameters: np.ndarray

    @property
    def widths(self) -> np.ndarray:
        """The standard deviations of the idle, the real and the rare large effects."""
        idle, real = np.exp(self.parameters[3:])
        return np.array([idle, np.hypot(idle, real), np.hypot(idle, _TAIL_WIDTH * real)])

    def chance(self, covariates: np.ndarray) -> np.ndarray:
        """The chance that each phrase matters, before its results are seen."""
        return special.expit(self.parameters[0] + covariates @ self.parameters[1:3])

    def variance(self, covariates: np.ndarray) -> np.ndarray:
        return self.widths**2 @ self._mix(covariates)

    def _mix(self, covariates: np.ndarray) -> np.ndarray:
        chance = np.clip(self.chance(covariates), 1e-9, 1 - 1e-9)
        return np.stack([1 - chance, chance * (1 - _TAIL_SHARE), chance * _TAIL_SHARE])

    def log_joint(
        self, effect: np.ndarray, error: np.ndarray, covariates: np.ndarray
    ) -> np.ndarray:
        """Shape (3, phrases): the log density of each estimate and each part of the mixture."""
        variance = error**2 + self.widths[:, None] ** 2
        return np.log(self._mix(covariates) / np.sqrt(variance)) - effect**2 / variance / 2

    def posterior(
        self, effect: np.ndarray, error: np.ndarray, covariates: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The weights, means and standard deviations of each phrase's posterior mixture."""
        error = np.minimum(error, _NO_EVIDENCE)
        weights = special.softmax(self.log_joint(effect, error, covariates), axis=0)
        kept = 1 / (1 + (error / self.widths[:, None]) ** 2)
        return weights, kept * effect, self.widths[:, None] * np.sqrt(1 - kept)

    def mean(self, effect: np.ndarray, error: np.ndarray, covariates: np.ndarray) -> np.ndarray:
        weights, means, _ = self.posterior(effect, error, covariates)
        return (weights * means).sum(axis=0)

    def interval(
        self, effect: np.ndarray, error: np.ndarray, covariates: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The posterior's middle 95%, widened to that of a phrase that is known to matter.

        The posterior alone would say "surely nothing" of any phrase with little data.
        """
        weights, means, spreads = self.posterior(effect, error, covariates)
        width = max(2 * self.widths[1], _LEAST_OPEN_WIDTH)
        kept = 1 / (1 + (error / width) ** 2)
        margin = special.ndtri(0.975) * width * np.sqrt(1 - kept)
        return (
            np.minimum(_quantile(weights, means, spreads, 0.025), kept * effect - margin),
            np.maximum(_quantile(weights, means, spreads, 0.975), kept * effect + margin),
        )


def fit_prior(effect: np.ndarray, error: np.ndarray, covariates: np.ndarray) -> Prior:
    """Maximise the marginal likelihood of the estimates. `covariates` has shape (phrases, 2)."""
    from scipy.optimize import minimize

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        prior = Prior(parameters)
        joint = prior.log_joint(effect, error, covariates)
        peak = joint.max(axis=0)
        weights = np.exp(joint - peak)
        total = weights.sum(axis=0)
        weights /= total
        surprise = 1 - weights[0] - prior.chance(covariates)
        variance = error**2 + prior.widths[:, None] ** 2
        pull = (weights * (effect**2 / variance - 1) / variance).sum(axis=1)
        idle, real = np.exp(2 * parameters[3:])
        by_width = [idle * pull.sum(), real * (pull[1] + _TAIL_WIDTH**2 * pull[2])]
        gradient = np.array([surprise.sum(), *(surprise @ covariates), *by_width])
        doubt = (parameters - _BELIEF) / _BELIEF_SPREAD
        return doubt @ doubt / 2 - (peak + np.log(total)).sum(), doubt / _BELIEF_SPREAD - gradient

    bounds = np.column_stack([_BELIEF - 7 * _BELIEF_SPREAD, _BELIEF + 7 * _BELIEF_SPREAD])
    return Prior(minimize(loss, _BELIEF, jac=True, bounds=bounds, options={"ftol": 1e-7}).x)


def _quantile(
    weights: np.ndarray, means: np.ndarray, spreads: np.ndarray, level: float
) -> np.ndarray:
    """By bisection, for all mixtures at once."""
    low, high = (means - 3 * spreads).min(axis=0), (means + 3 * spreads).max(axis=0)
    for _ in range(30):
        middle = (low + high) / 2
        under = (weights * special.ndtr((middle - means) / spreads)).sum(axis=0) < level
        low, high = np.where(under, middle, low), np.where(under, high, middle)
    return (low + high) / 2
