"""How far lexicons agree: with themselves across seeds, and with each other."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from textattr.corpus import Corpus
from textattr.evaluation.plan import Trial
from textattr.evaluation.results import Results
from textattr.evaluation.trials import Shown
from textattr.methods.base import Fit
from textattr.text.ngrams import Sizes
from textattr.text.tokens import join_cells

BOTH, FIRST, SECOND = "both", "first only", "second only"
_ADS_SEARCHED, _ADS_LISTED = 2_000, 20


def overlap(first: set, second: set) -> float:
    """The share of the longer list that is in both."""
    return len(first & second) / max(len(first), len(second)) if first or second else np.nan


def stability(lexicons: Sequence[set]) -> float:
    """The mean overlap of every two lexicons, or NaN with only one."""
    shares = [overlap(*pair) for pair in combinations(lexicons, 2)]
    return float(np.mean(shares)) if shares else np.nan


def overlap_matrix(results: Results, sizes: Sizes) -> pd.DataFrame:
    """Methods by methods, on the same training ads. A phrase must be in the same class in both."""
    entries = {
        method: {(index, column) for index, each in enumerate(result.lexicons) for column in each}
        for method, result in first_split(results, sizes).items()
    }
    shares = [[overlap(first, second) for second in entries.values()] for first in entries.values()]
    return pd.DataFrame(shares, pd.Index(entries, name="method"), list(entries))


def first_split(results: Results, sizes: Sizes) -> dict[str, Shown]:
    """The trainings whose lexicons and maps are shown, by method."""
    found = {method: results.done.get(Trial(method, sizes, 0)) for method in results.plan.methods}
    return {method: result for method, result in found.items() if isinstance(result, Shown)}


def side_by_side(results: Results, first: Shown, second: Shown) -> pd.DataFrame:
    """Every phrase that either lexicon lists, with its rank and importance in both.

    A rank is missing where the phrase is far down that method's list, or in another class.
    `rank_change` is how many places higher the second method puts it.
    """
    keys = ["class", "phrase", "column", "brand_word"]
    sides = [each.ranked[[*keys, "rank"]].astype({"rank": "Int64"}) for each in (first, second)]
    table = sides[0].merge(sides[1], "outer", keys, suffixes=("_first", "_second"))
    ranks = table[["rank_first", "rank_second"]]
    in_first, in_second = (ranks <= results.plan.top).fillna(False).to_numpy(dtype=bool).T
    index = pd.Index(results.corpus.outcome.classes).get_indexer(table["class"])
    for side, result in (("first", first), ("second", second)):
        table[f"score_{side}"] = result.fit.importance[table["column"], index].astype(float)
    table["rank_change"] = table["rank_first"] - table["rank_second"]
    table["listed_by"] = np.select([in_first & in_second, in_first], [BOTH, FIRST], SECOND)
    order = np.lexsort((ranks.min(axis=1).to_numpy(dtype=int), index))
    order = order[(in_first | in_second)[order]]
    return table.iloc[order].drop(columns="column").reset_index(drop=True)


def disagreements(corpus: Corpus, fits: Sequence[Fit]) -> pd.DataFrame:
    """Ads by how far apart the fits' importances lie, each with another phrase as its main cause.

    `ad` is the position in the corpus. Fits in different units are put on one scale first.
    """
    largest = {
        unit: max(np.abs(fit.importance).max() for fit in fits if fit.unit == unit) or 1.0
        for unit in {fit.unit for fit in fits}
    }
    gaps = np.ptp([fit.importance / largest[fit.unit] for fit in fits], axis=0).max(axis=1)
    # Squared, so that one glaring word outweighs the many small gaps of a long ad.
    distance = np.sqrt(corpus.matrix @ gaps**2)
    ads = np.argsort(-distance, kind="stable")[:_ADS_SEARCHED]
    ads = ads[distance[ads] > 0]
    causes = corpus.matrix[ads].multiply(gaps).tocsr().argmax(axis=1) if len(ads) else ads
    first = np.sort(np.unique(causes, return_index=True)[1])[:_ADS_LISTED]
    ads, text = ads[first], corpus.ads.text_at(ads[first])
    return pd.DataFrame(
        {
            "ad": ads,
            "text": [join_cells(cells) for cells in text.to_numpy()],
            "phrase": corpus.vocabulary.phrases(causes[first]),
            "difference": distance[ads].astype(float),
        }
    )
