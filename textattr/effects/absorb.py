"""Weighted least squares with the confounders absorbed, on sparse matrices.

The factor with the most levels is removed exactly by group means, which are never expanded to
rows. Crossed factors and amounts are ordinary columns, removed through their Gram matrix.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg, sparse

from textattr.corpus import Confounders, one_hot
from textattr.corpus.confounders import cross
from textattr.corpus.families import leaders

# Crossed levels cost a dense matrix of this side. Past it, a factor is combined with the groups,
# which controls for more than was asked and never for less.
MOST_CROSSED_LEVELS = 3_000
_JITTER = 1e-9
_DENSE_SHARE = 0.04


@dataclass(frozen=True, eq=False)
class Controls:
    """`groups` are level codes, shape (ads,); `others` has shape (ads, columns)."""

    groups: np.ndarray
    others: sparse.csr_array

    @classmethod
    def of(cls, confounders: Confounders) -> "Controls":
        groups, *crossed = confounders.finest
        while sum(codes.max() + 1 for codes in crossed) > MOST_CROSSED_LEVELS:
            groups = cross(groups, crossed.pop(0))
        blocks = [*map(one_hot, crossed), confounders.amount_basis]
        return cls(groups, sparse.hstack(blocks, format="csr"))

    def totals(self, values: np.ndarray) -> np.ndarray:
        """For each ad, the sum of `values` over its group."""
        return np.bincount(self.groups, values)[self.groups]

    def split_by(self, units: np.ndarray) -> np.ndarray:
        """For each ad, whether its group spans more than one unit."""
        return self.totals(units != units[leaders(self.groups)]) > 0


def divide(top: np.ndarray | float, bottom: np.ndarray) -> np.ndarray:
    """A ratio that is 0 where there is nothing to divide by."""
    shape = np.broadcast_shapes(np.shape(top), np.shape(bottom))
    return np.divide(top, bottom, out=np.zeros(shape), where=bottom > 0)


def factorise(gram: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """The lower Cholesky factor. Redundant columns get a jitter in proportion to their `scale`."""
    return linalg.cholesky(gram + np.diag(_JITTER * scale + 1e-12), lower=True, check_finite=False)


@dataclass(frozen=True, eq=False)
class Absorbed:
    """The controls under one set of row weights."""

    controls: Controls
    weights: np.ndarray

    @cached_property
    def shares(self) -> np.ndarray:
        """Each ad's share of its group's weight, which is its leverage on the group's mean."""
        return divide(self.weights, self.controls.totals(self.weights))

    @cached_property
    def _group_weights(self) -> np.ndarray:
        return np.bincount(self.controls.groups, self.weights)

    @cached_property
    def _averager(self) -> sparse.csr_array:
        return one_hot(self.controls.groups, self.shares).T.tocsr()

    @cached_property
    def free_weights(self) -> np.ndarray:
        """The variance that each ad's residual keeps once its group's mean is fitted."""
        return self.weights * (1 - self.shares)

    def dispersion(self, residuals: np.ndarray, spread: np.ndarray | float = 1.0) -> float:
        """Squared residuals over what the weights, times `spread`, lead one to expect."""
        return float(divide(residuals @ residuals, np.sum(self.free_weights * spread)))

    def means(self, columns: sparse.csr_array) -> sparse.csr_array:
        """Weighted group means, shape (groups, columns)."""
        return self._averager @ columns

    def squares(self, columns: sparse.csr_array) -> np.ndarray:
        """Each column's weighted sum of squares, with nothing absorbed."""
        return columns.multiply(columns).T @ self.weights

    def within_information(self, columns: sparse.csr_array) -> np.ndarray:
        """Each column's weighted sum of squares about its group means."""
        total = self.squares(columns)
        within = total - self.means(columns).power(2).T @ self._group_weights
        return np.where(within > 1e-9 * total, within, 0.0)

    def within_gram(self, left: sparse.csr_array, right: sparse.csr_array) -> np.ndarray:
        """Dense cross products about the group means."""
        total = (left.T @ (sparse.diags_array(self.weights) @ right)).toarray()
        means = self.means(right)
        left_means = means if left is right else self.means(left)
        weighted = sparse.diags_array(self._group_weights) @ means
        # A large group holds most phrases, and then a dense product is many times faster.
        if means.nnz > _DENSE_SHARE * np.prod(means.shape):
            return total - left_means.toarray().T @ weighted.toarray()
        return total - (left_means.T @ weighted).toarray()

    def gram(self, columns: sparse.csr_array) -> np.ndarray:
        """Dense cross products of what no confounder explains."""
        gram, others = self.within_gram(columns, columns), self.controls.others
        if others.shape[1]:
            factor = factorise(self.within_gram(others, others), self.squares(others))
            explained = linalg.solve_triangular(
                factor, self.within_gram(others, columns), lower=True
            )
            gram -= explained.T @ explained
        return gram
