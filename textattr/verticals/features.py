"""Features: an advertiser's shares of spend by keyword, by word of a keyword, or by category."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from textattr.errors import InputError
from textattr.verticals.clustering import derive_categories
from textattr.verticals.totals import Spend, indicator, largest

KINDS = {
    "keywords": "top keywords",
    "words": "words of keywords",
    "level1": "level 1 categories",
    "level2": "level 2 categories",
}
MAX_WORDS = 20_000
# Level 1 repeats level 2 more coarsely, and would drown it at full weight.
_EMPHASIS = {"level1": 0.5}


def parse_features(text: str) -> tuple[str, ...]:
    """The kinds in a text such as "keywords+level2", in their usual order."""
    asked = set(text.lower().replace(" ", "").replace(",", "+").split("+"))
    if not asked <= set(KINDS):
        raise InputError(f"Unknown features '{text}'. Join any of {', '.join(KINDS)} with +.")
    return tuple(kind for kind in KINDS if kind in asked)


def describe_features(kinds: Sequence[str]) -> str:
    return " + ".join(KINDS[kind] for kind in kinds)


@dataclass(frozen=True)
class Block:
    """One kind of feature. `mapping` is (keywords, features); `rarity` is each feature's IDF."""

    mapping: sparse.csr_array
    rarity: np.ndarray
    emphasis: float

    def shares(self, amounts: sparse.csr_array) -> sparse.csr_array:
        return _divide_rows(amounts @ self.mapping, amounts.sum(axis=1))

    def values(self, amounts: sparse.csr_array, weighted: bool) -> sparse.csr_array:
        """Shares or, if `weighted`, their square roots times rarity, scaled to one length."""
        values = self.shares(amounts)
        if weighted:
            values.data = np.sqrt(values.data) * self.rarity[values.indices]
            values = _divide_rows(values, np.sqrt(values.power(2).sum(axis=1)) / self.emphasis)
        return values


class FeatureSpace:
    """The features of one log, built when first asked for. Nothing here has seen a label."""

    def __init__(self, spend: Spend, categories: pd.DataFrame | None, seed: int) -> None:
        self.spend = spend
        self.has_table = categories is not None
        self._categories = categories
        self._seed = seed
        self._blocks: dict[str, Block] = {}

    @cached_property
    def categories(self) -> pd.DataFrame:
        """Columns level1 and level2 for the log's keywords: the user's, or else from clustering."""
        if self._categories is not None:
            return self._categories.reindex(self.spend.keywords)
        words = self.block("words")
        usage = words.values(self.spend.amounts, weighted=True)
        return derive_categories(self.spend, words.mapping * words.rarity, usage, self._seed)

    def block(self, kind: str) -> Block:
        if kind not in self._blocks:
            mapping = self._mapping(kind)
            users = np.bincount((self.spend.amounts @ mapping).indices, minlength=mapping.shape[1])
            rarity = 1 + np.log((1 + len(self.spend.advertisers)) / (1 + users))
            self._blocks[kind] = Block(mapping, rarity, _EMPHASIS.get(kind, 1.0))
        return self._blocks[kind]

    def _mapping(self, kind: str) -> sparse.csr_array:
        keywords = self.spend.keywords
        if kind == "keywords":
            return indicator(np.arange(len(keywords)), len(keywords))
        if kind == "words":
            words = pd.Series(keywords).str.split(" ").explode()
            codes, distinct = pd.factorize(words)
            owners = indicator(words.index.to_numpy(), len(keywords))
            return owners.T.tocsr() @ indicator(codes, len(distinct))
        if kind not in self.categories:
            raise InputError("The category table has one level. Add a second, or leave out level2.")
        codes, distinct = pd.factorize(self.categories[kind])
        return indicator(codes, len(distinct))


def choose_columns(
    kind: str, block: Block, training: sparse.csr_array, groups: np.ndarray, top: int
) -> np.ndarray:
    """The features of `block` to learn from, given only the training advertisers' amounts."""
    if kind == "keywords":
        return top_keywords(training, groups, top)
    if kind != "words":
        return np.arange(block.mapping.shape[1])
    users = np.bincount((training @ block.mapping).indices, minlength=block.mapping.shape[1])
    common = np.argsort(-users, kind="stable")[:MAX_WORDS]
    return np.sort(common[users[common] > 0])


def top_keywords(amounts: sparse.csr_array, groups: np.ndarray, top: int) -> np.ndarray:
    """The union of each group's `top` keywords by spend."""
    totals = indicator(groups, groups.max(initial=0) + 1).T.tocsr() @ amounts
    return np.unique(largest(totals, top)[1])


def _divide_rows(matrix: sparse.csr_array, divisors: np.ndarray) -> sparse.csr_array:
    matrix.data /= np.repeat(divisors, np.diff(matrix.indptr))
    return matrix
