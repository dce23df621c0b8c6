"""Weighted least squares with the confounders absorbed, on sparse matrices.

The factor with the most levels is removed exactly by group means, which are never expanded to
rows. Crossed factors and amounts are ordinary columns, removed through their Gram matrix.
"""

from dataclasses import dataclass
from functools import cached_property, reduce
from operator import iadd
from typing import TypeVar

import numpy as np
from scipy import linalg, sparse

from textattr.corpus import Confounders, one_hot
from textattr.corpus.confounders import cross, side_by_side
from textattr.corpus.families import leaders
from textattr.threads import blocks, in_threads

Columns = TypeVar("Columns", sparse.csr_array, np.ndarray)

# Crossed levels cost a dense matrix of this side. Past it, a factor is combined with the groups,
# which controls for more than was asked and never for less.
MOST_CROSSED_LEVELS = 3_000
_JITTER = 1e-9
_DENSE_SHARE = 0.04
_ENTRIES_A_BLOCK = 400_000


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
        return cls(groups, side_by_side(len(groups), [*map(one_hot, crossed), *confounders.curves]))

    @cached_property
    def _members(self) -> sparse.csr_array:
        return one_hot(self.groups).T.tocsr()

    def whole_groups(self, ads: float) -> list[np.ndarray]:
        """All rows, sorted by group, in blocks of about that many which cut no group."""
        rows, starts = self._members.indices, self._members.indptr
        return [rows[starts[part.start] : starts[part.stop]] for part in blocks(starts, ads)]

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


def squared(matrix: sparse.csr_array) -> sparse.csr_array:
    """As `power(2)`, which would copy the indices and sort every row."""
    return type(matrix)((matrix.data * matrix.data, matrix.indices, matrix.indptr), matrix.shape)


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

    def means(self, columns: Columns) -> Columns:
        """Weighted group means, shape (groups, columns), summed in double precision."""
        return self._averager @ columns

    def squares(self, columns: sparse.csr_array) -> np.ndarray:
        """Each column's weighted sum of squares, with nothing absorbed."""
        return squared(columns).T @ self.weights

    def within_information(self, columns: sparse.csr_array) -> np.ndarray:
        """Each column's weighted sum of squares about its group means."""
        total = self.squares(columns)
        within = total - squared(self.means(columns)).T @ self._group_weights
        return np.where(within > 1e-9 * total, within, 0.0)

    def within_gram(self, left: sparse.csr_array, right: sparse.csr_array) -> np.ndarray:
        """Dense cross products about the group means."""
        pooling = divide(self.weights, np.sqrt(self.controls.totals(self.weights)))

        def of_groups(rows: np.ndarray) -> np.ndarray:
            groups = self.controls.groups[rows]
            pool = one_hot(groups - groups[0], pooling[rows]).T.tocsr()
            second = right[rows]
            first = second if left is right else left[rows]
            weighted = sparse.diags_array(self.weights[rows]) @ second
            total = (first.T.tocsr() @ weighted).toarray()
            pooled = pool @ second
            # A large group holds most phrases, and then a dense product is many times faster.
            if pooled.nnz > _DENSE_SHARE * np.prod(pooled.shape):
                pooled = pooled.toarray()
                total -= (pooled if left is right else (pool @ first).toarray()).T @ pooled
            else:
                total -= ((pooled if left is right else pool @ first).T @ pooled).toarray()
            return total

        ads = len(self.weights) * _ENTRIES_A_BLOCK / max(left.nnz, right.nnz, 1)
        return reduce(iadd, in_threads(of_groups, self.controls.whole_groups(ads)))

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
