"""Confounders as numbers: level codes for categories, and a flexible basis for amounts."""

from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np
import pandas as pd
from scipy import sparse

_KNOTS = 8
_ADS_A_KNOT = 100


def one_hot(codes: np.ndarray, values: np.ndarray | None = None) -> sparse.csr_array:
    """Shape (rows, levels), with each row's value (1 by default) in its level's column."""
    data = np.ones(len(codes)) if values is None else values
    pointers = np.arange(len(codes) + 1, dtype=np.int32)
    shape = (len(codes), int(codes.max(initial=-1)) + 1)
    return sparse.csr_array((data, codes.astype(np.int32), pointers), shape=shape)


def cross(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Codes for the combinations of two sets of codes."""
    return pd.factorize(first.astype(np.int64) * (int(second.max()) + 1) + second)[0]


def is_nested(fine: np.ndarray, coarse: np.ndarray) -> bool:
    """Whether each level of `fine` lies within one level of `coarse`."""
    return bool(cross(fine, coarse).max() == fine.max())


@dataclass(frozen=True, eq=False)
class Confounders:
    """`factors` are level codes from 0 and `amounts` are floats with NaN for missing, by name."""

    ads: int
    factors: dict[str, np.ndarray]
    amounts: dict[str, np.ndarray]

    @classmethod
    def from_frame(cls, frame: pd.DataFrame) -> "Confounders":
        factors, amounts = {}, {}
        for name, column in frame.items():
            if isinstance(column.dtype, pd.CategoricalDtype):
                factors[str(name)] = pd.factorize(column.cat.codes.to_numpy())[0]
            else:
                amounts[str(name)] = column.to_numpy(dtype=float)
        return cls(len(frame), factors, amounts)

    def __bool__(self) -> bool:
        return bool(self.factors or self.amounts)

    @cached_property
    def finest(self) -> list[np.ndarray]:
        """The factors that no finer one implies, most levels first; one level if there are none."""
        kept: list[np.ndarray] = []
        for codes in sorted(self.factors.values(), key=lambda codes: -codes.max()):
            if not any(is_nested(fine, codes) for fine in kept):
                kept.append(codes)
        return kept or [np.zeros(self.ads, dtype=np.int64)]

    @property
    def groups(self) -> np.ndarray:
        """Each ad's level of the finest factor: the ads with which it is compared."""
        return self.finest[0]

    @cached_property
    def cells(self) -> np.ndarray:
        """A code for each distinct set of confounder values, in order of first appearance."""
        amounts = [pd.factorize(v, use_na_sentinel=False)[0] for v in self.amounts.values()]
        return reduce(cross, [*self.finest, *amounts])

    @cached_property
    def curves(self) -> list[sparse.csr_array]:
        """A piecewise-linear basis for each amount, as a bid or a position seldom acts linearly."""
        return [_hat_basis(values) for values in self.amounts.values()]

    @cached_property
    def blocks(self) -> list[sparse.csr_array]:
        """Each factor one-hot, then each amount's basis. Every row of a block sums to 1."""
        return [*map(one_hot, self.factors.values()), *self.curves]

    @cached_property
    def design(self) -> sparse.csr_array:
        """The blocks side by side: shape (ads, columns)."""
        return side_by_side(self.ads, self.blocks)


def side_by_side(rows: int, blocks: list[sparse.csr_array]) -> sparse.csr_array:
    return sparse.hstack([sparse.csr_array((rows, 0)), *blocks], format="csr")


def _hat_basis(values: np.ndarray) -> sparse.csr_array:
    """Each value split between its two nearest quantile knots; the last column marks missing."""
    known = np.isfinite(values)
    count = int(np.clip(known.sum() // _ADS_A_KNOT, 2, _KNOTS))
    knots = np.unique(np.quantile(values[known], np.linspace(0, 1, count))) if known.any() else [0]
    place = np.where(known, np.interp(values, knots, np.arange(len(knots))), len(knots))
    below, rows = np.floor(place).astype(int), np.arange(len(values))
    weights = np.concatenate([1 - (place - below), place - below])
    columns = np.concatenate([below, np.ceil(place).astype(int)])
    return sparse.csr_array((weights, (np.tile(rows, 2), columns)))
