"""Which keywords a decision rests on."""

import numpy as np
import pandas as pd
from scipy import sparse

from textattr.verticals.totals import indicator, largest
from textattr.verticals.training import Fitted

PER_DECISION, PER_VERTICAL = 5, 20


def contributions(model: Fitted, amounts: sparse.csr_array, classes: np.ndarray) -> np.ndarray:
    """For each cell of `amounts`, what it adds to its row's class over the average class.

    A word's or category's part in the score is divided among its keywords by spend, so a row's
    contributions add up to its score less the intercept.
    """
    known = np.isfinite(model.linear.intercept)
    weights = model.linear.weights - model.linear.weights[:, known].mean(axis=1, keepdims=True)
    owner = np.repeat(np.arange(amounts.shape[0]), np.diff(amounts.indptr))
    per_unit, start = np.zeros(amounts.nnz), 0
    for kind, columns in model.columns.items():
        block = model.space.block(kind)
        mapping = block.mapping[:, columns]
        worth = block.values(amounts, model.weighted)[:, columns].multiply(
            _reciprocal(amounts @ mapping)
        )
        worth.sum_duplicates()  # Sorts each row, which makes the look-up below a binary search.
        links = mapping[amounts.indices].tocoo()
        if links.nnz:
            rows = owner[links.row]
            parts = worth[rows, links.col] * weights[start + links.col, classes[rows]] * links.data
            per_unit += np.bincount(links.row, parts, minlength=amounts.nnz)
        start += len(columns)
    return per_unit * amounts.data


class Reasons:
    """Collects the keywords behind decisions, a batch of advertisers at a time."""

    def __init__(self, keywords: pd.Index, classes: pd.Index) -> None:
        self._keywords, self._classes = keywords, classes
        self._pull = sparse.csr_array((len(classes), len(keywords)))
        self._users = self._pull.copy()

    def add(self, model: Fitted, amounts: sparse.csr_array, classes: np.ndarray) -> list[str]:
        """Each row's strongest keywords for its class, as one text."""
        pull = amounts.copy()
        pull.data = contributions(model, amounts, classes).clip(min=0)
        pull.eliminate_zeros()
        members = indicator(classes, len(self._classes)).T.tocsr()
        self._pull += members @ pull
        self._users += members @ pull.sign()
        rows, columns = largest(pull, PER_DECISION)
        texts = pd.Series(self._keywords[columns]).groupby(rows).agg(", ".join)
        return texts.reindex(range(len(classes)), fill_value="").tolist()

    def by_vertical(self) -> pd.DataFrame:
        """`weight` is a keyword's share of all the evidence for the vertical's decisions."""
        rows, columns = largest(self._pull, PER_VERTICAL)
        table = pd.DataFrame({"vertical": self._classes[rows], "keyword": self._keywords[columns]})
        if table.empty:
            return table.assign(weight=0.0, advertisers=0)
        return table.assign(
            weight=self._pull[rows, columns] / self._pull.sum(axis=1)[rows],
            advertisers=self._users[rows, columns].astype(int),
        )


def _reciprocal(matrix: sparse.csr_array) -> sparse.csr_array:
    matrix.data = 1 / matrix.data
    return matrix
