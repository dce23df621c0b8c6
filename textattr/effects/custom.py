"""The lift of things named in advance: traits of style, and phrases or word lists typed in.

Nothing here was picked as a winner, so the intervals are the plain ones.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse, special

from textattr.corpus import Corpus, per_corpus
from textattr.effects.grades import UNSEEN, grade
from textattr.effects.inference import estimate
from textattr.effects.phrases import benjamini_hochberg, phrase_effects
from textattr.effects.poisson import fit_poisson
from textattr.effects.table import phrase_lifts, raw_results
from textattr.errors import InputError
from textattr.text.ngrams import find_phrases
from textattr.text.tokens import tokenize
from textattr.text.traits import LENGTH_TRAIT, measure_traits

MOST_ENTRIES, MOST_PHRASES = 50, 500
# A selected phrase with this share of its ads inside a column is one way of having that column.
_INSIDE_SHARE = 0.95


@per_corpus
def trait_lifts(corpus: Corpus) -> pd.DataFrame:
    """One row a trait, for the first class, with the phrases and the ad's length held fixed."""
    traits = measure_traits(corpus.ads.text)
    columns, length = sparse.csc_array(traits.to_numpy(dtype=float)), traits.columns == LENGTH_TRAIT
    refits = [_refit(corpus, columns[:, own], columns[:, length & ~own]) for own in _each(columns)]
    table = _table(corpus, columns, refits)
    table.insert(0, "phrase", traits.columns)
    # Every ad has a length, so there are no ads without one to compare with.
    table.loc[length, ["raw_rate", "raw_lift"]] = np.nan
    return table


def typed_lifts(corpus: Corpus, entries: Sequence[str | Sequence[str]]) -> pd.DataFrame:
    """One row an entry, for the first class. A list counts the ads that have any of its phrases."""
    lists = [[entry] if isinstance(entry, str) else list(entry) for entry in entries]
    if not 0 < len(lists) <= MOST_ENTRIES or sum(map(len, lists)) > MOST_PHRASES:
        raise InputError(f"Give 1 to {MOST_ENTRIES} entries, with at most {MOST_PHRASES} phrases.")
    tokens = [[tuple(t.text for t in tokenize(phrase)) for phrase in entry] for entry in lists]
    holders = [find_phrases(corpus.stream, entry).sum(axis=1) > 0 for entry in tokens]
    columns = sparse.csc_array(np.column_stack(holders), dtype=float)
    refits = [_refit(corpus, columns[:, own], columns[:, :0]) for own in _each(columns)]
    table = _table(corpus, columns, refits)
    table.insert(0, "phrase", [", ".join(entry) for entry in lists])

    # A phrase that a lexicon could list gets the very numbers that it would have there.
    known = np.array([corpus.vocabulary.find(e[0]) if len(e) == 1 else -1 for e in tokens])
    if (known >= 0).any():
        listed = phrase_lifts(corpus, known[known >= 0])
        table.loc[known >= 0, listed.columns] = listed.set_axis(table.index[known >= 0])
    return table


def _each(columns: sparse.csc_array) -> np.ndarray:
    """A mask for each column."""
    return np.eye(columns.shape[1], dtype=bool)


def _table(corpus: Corpus, columns: sparse.csc_array, refits: list[np.ndarray]) -> pd.DataFrame:
    count = columns.shape[1]
    effect, error, p_value = np.hstack(refits)
    q_value = benjamini_hochberg(p_value)
    margin = special.ndtri(0.975) * np.minimum(error, 100)
    table = raw_results(corpus.outcome, columns != 0)
    graded = grade(effect, q_value, np.zeros(count, dtype=bool), np.zeros(count))
    return table.assign(
        lift=np.expm1(effect),
        lift_low=np.expm1(effect - margin),
        lift_high=np.expm1(effect + margin),
        q_value=q_value,
        evidence=np.where(table["ads"] == 0, UNSEEN, graded),
        tied_with="",
    )


def _refit(corpus: Corpus, column: sparse.csc_array, others: sparse.csc_array) -> np.ndarray:
    """Rows: effect, error and p-value, with the selected phrases and `others` held fixed.

    Those that are a way of having the column stay free, as "$49" does while "a price" is measured.
    """
    if not column.nnz:
        return np.array([[np.nan], [np.inf], [1.0]])
    effects = phrase_effects(corpus)[0]
    held = sparse.hstack([corpus.by_phrase[:, effects.selected], others], format="csc", dtype=float)
    values = column.toarray()[:, 0]
    fixed = (held.T @ values < _INSIDE_SHARE * held.sum(axis=0)) | ~np.isin(values, (0, 1)).all()
    start = np.pad(effects.fit.coefficients, (0, others.shape[1] + 1))
    start = np.delete(start, effects.evidence.controls.others.shape[1] + np.flatnonzero(~fixed))
    design = sparse.hstack([held[:, fixed], column], format="csr")
    fit = fit_poisson(effects.evidence.counts, effects.evidence.controls, design, start)
    found = estimate(fit, column.tocsr(), effects.noise, own=np.array([fixed.sum()]))
    return np.stack([found.effect, found.error, found.p_value])
