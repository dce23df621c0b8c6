"""Two levels of keyword categories, for users who have no table of their own."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from textattr.verticals.totals import Spend

# The sizes of the study's dictionary.
TOP_LEVELS, BRANCHES = 37, 1237
_DIMENSIONS = 64
_FITTED_ON = 30_000


def derive_categories(
    spend: Spend, words: sparse.sparray, usage: sparse.csr_array, seed: int
) -> pd.DataFrame:
    """Cluster keywords whose words the same advertisers spend on. No label is used.

    `words` is (keywords, words) and `usage` is (advertisers, words). The result has columns level1
    and level2, each named for its keywords with the most spend.
    """
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import randomized_svd

    size = min(_DIMENSIONS, *usage.shape)
    _, spread, axes = randomized_svd(usage.astype(np.float32), size, n_iter=3, random_state=seed)
    places = normalize(words.tocsr().astype(np.float32) @ normalize(axes.T * np.sqrt(spread)))
    spent = spend.amounts.sum(axis=0)
    leading = np.argsort(-spent, kind="stable")

    count = min(BRANCHES, int(3 * np.sqrt(len(places))), max(2, len(places) // 4))
    branches = _k_means(places[leading[:_FITTED_ON]], count, seed)
    tops = _k_means(normalize(branches.cluster_centers_), min(TOP_LEVELS, max(2, count // 3)), seed)
    branch = branches.predict(places)
    keywords = pd.Series(spend.keywords).iloc[leading]

    def named(codes: np.ndarray) -> np.ndarray:
        first = keywords.groupby(codes[leading]).head(3)
        return first.groupby(codes[first.index]).agg(", ".join).loc[codes].to_numpy()

    levels = {"level1": named(tops.labels_[branch]), "level2": named(branch)}
    return pd.DataFrame(levels, index=spend.keywords.rename("keyword"))


def _k_means(points: np.ndarray, count: int, seed: int) -> Any:
    from sklearn.cluster import KMeans

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Number of distinct clusters")
        return KMeans(min(count, len(points)), n_init=1, max_iter=20, random_state=seed).fit(points)
