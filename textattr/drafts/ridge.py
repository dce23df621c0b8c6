"""The dense part: many small weights, fitted to what the clear effects and confounders leave."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

from textattr.corpus import Corpus
from textattr.drafts.design import Design
from textattr.effects.absorb import Absorbed, divide
from textattr.effects.evidence import evidence
from textattr.effects.poisson import fit_poisson

_TOLERANCE, _MOST_STEPS = 2e-3, 150
# The prior standard deviation of a crossed confounder's columns, which leaves them free.
_FREE = 10.0
# With no comparable ads at all, a word is taken to be worth up to about 12% either way.
_LEAST_INFORMATION = 400.0
# A variance of this many standard errors is missed by a 5% test one time in twenty.
_MISSED_ERRORS = 3.6


@dataclass(frozen=True, eq=False)
class Ridge:
    """One Newton step of a Poisson model: weighted least squares on each ad's relative excess."""

    design: Design
    absorbed: Absorbed
    excess: np.ndarray

    @classmethod
    def of(cls, corpus: Corpus, design: Design, offset: np.ndarray) -> "Ridge":
        """`offset` is the log effect that each ad's wording is already known to have."""
        weighed = evidence(corpus)
        counts = replace(weighed.counts, exposure=weighed.counts.exposure * np.exp(offset))
        fit = fit_poisson(counts, weighed.controls, start=weighed.baseline.coefficients)
        return cls(design, fit.absorbed, divide(fit.residuals, fit.absorbed.weights))

    def among(self, rows: np.ndarray) -> "Ridge":
        """With no weight on the ads outside a mask, so that they set no group's level either."""
        return replace(
            self, absorbed=Absorbed(self.absorbed.controls, self.absorbed.weights * rows)
        )

    @cached_property
    def dispersion(self) -> float:
        residuals = self.standardised(self.excess)
        return max(float(divide(residuals @ residuals, self.freedom.sum())), 1e-3)

    @cached_property
    def freedom(self) -> np.ndarray:
        """Each ad's degrees of freedom once its group's level is fitted."""
        return (self.absorbed.weights > 0) * (1 - self.absorbed.shares)

    @cached_property
    def information(self) -> tuple[np.ndarray, np.ndarray]:
        """The inverse variance of each word's weight alone, and of each other column's."""
        within = self.absorbed.within_information
        return within(self.design.held) / self.dispersion, within(
            self.design.rest
        ) / self.dispersion

    @cached_property
    def undetectable_variance(self) -> float:
        """How much words' effects could vary and still be missed in these ads.

        Intervals allow for it, so that too few ads never pass for proof that words do nothing.
        """
        words = self.information[0]
        return float(_MISSED_ERRORS * np.sqrt(2 / max(words @ words, _LEAST_INFORMATION**2)))

    def solve(
        self, scale: float, target: np.ndarray, start: np.ndarray | None = None
    ) -> np.ndarray:
        """The design's weights, then those of the crossed confounders."""
        design, others = self.design, self.absorbed.controls.others
        precision = np.append(design.spreads(scale), np.full(others.shape[1], _FREE)) ** -2.0
        weights = self.absorbed.weights / self.dispersion

        def pull(values: np.ndarray) -> np.ndarray:
            values = weights * self._centred(values)
            return np.append(design.transposed_times(values), others.T @ values)

        # Conjugate gradients, on columns scaled to about unit curvature.
        words, rest = self.information
        crossed = self.absorbed.within_information(others) / self.dispersion
        unit = (np.hstack([design.makeup.power(2).T @ words, rest, crossed]) + precision) ** -0.5
        system = LinearOperator(
            (len(unit), len(unit)),
            lambda x: unit * (pull(self._fitted(unit * x)) + precision * unit * x),
            dtype=float,
        )
        start = None if start is None else start / unit
        return (
            unit * cg(system, unit * pull(target), start, rtol=_TOLERANCE, maxiter=_MOST_STEPS)[0]
        )

    def own(self, solution: np.ndarray) -> np.ndarray:
        """The design's weights alone."""
        return solution[: len(solution) - self.absorbed.controls.others.shape[1]]

    def errors(self, solution: np.ndarray, target: np.ndarray) -> np.ndarray:
        """What the solution and the groups' levels leave of the target, weighed for squaring."""
        return self.standardised(target - self._fitted(solution))

    def standardised(self, values: np.ndarray) -> np.ndarray:
        return np.sqrt(self.absorbed.weights) * self._centred(values)

    def _fitted(self, solution: np.ndarray) -> np.ndarray:
        own = self.own(solution)
        return self.design.times(own) + self.absorbed.controls.others @ solution[len(own) :]

    def _centred(self, values: np.ndarray) -> np.ndarray:
        return values - self.absorbed.controls.totals(self.absorbed.shares * values)
