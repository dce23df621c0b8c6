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
    """One row a trait, for the first class, with the other traits and phrases held fixed."""
    traits = measure_traits(corpus.ads.text)
    table = _lifts(corpus, sparse.csr_array(traits.to_numpy(dtype=float)), jointly=True)
    table.insert(0, "phrase", traits.columns)
    # Every ad has a length, so there are no ads without one to compare with.
    length = table["phrase"] == LENGTH_TRAIT
    table.loc[length, ["raw_rate", "raw_lift"]] = np.nan
    return table


def typed_lifts(corpus: Corpus, entries: Sequence[str | Sequence[str]]) -> pd.DataFrame:
    """One row an entry, for the first class. A list counts the ads that have any of its phrases."""
    lists = [[entry] if isinstance(entry, str) else list(entry) for entry in entries]
    if not 0 < len(lists) <= MOST_ENTRIES or sum(map(len, lists)) > MOST_PHRASES:
        raise InputError(f"Give 1 to {MOST_ENTRIES} entries, with at most {MOST_PHRASES} phrases.")
    tokens = [[tuple(t.text for t in tokenize(phrase)) for phrase in entry] for entry in lists]
    holders = [find_phrases(corpus.stream, entry).sum(axis=1) > 0 for entry in tokens]
    table = _lifts(corpus, sparse.csr_array(np.column_stack(holders), dtype=float), jointly=False)
    table.insert(0, "phrase", [", ".join(entry) for entry in lists])

    # A phrase that a lexicon could list gets the very numbers that it would have there.
    known = np.array([corpus.vocabulary.find(e[0]) if len(e) == 1 else -1 for e in tokens])
    if (known >= 0).any():
        listed = phrase_lifts(corpus, known[known >= 0])
        table.loc[known >= 0, listed.columns] = listed.set_axis(table.index[known >= 0])
    return table


def _lifts(corpus: Corpus, columns: sparse.csr_array, jointly: bool) -> pd.DataFrame:
    count = columns.shape[1]
    batches = [columns] if jointly else [columns[:, [index]] for index in range(count)]
    effect, error, p_value = np.hstack([_refit(corpus, batch) for batch in batches])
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


def _refit(corpus: Corpus, columns: sparse.csr_array) -> np.ndarray:
    """Rows: effect, error and p-value. "$49" is not held fixed while "a price" is measured."""
    effects = phrase_effects(corpus)[0]
    selected = corpus.by_phrase[:, effects.selected].astype(float)
    switches = columns[:, columns.max(axis=0).toarray() <= 1]
    shared = (selected.T @ switches).toarray().max(axis=1, initial=0)
    fixed = shared < _INSIDE_SHARE * corpus.support[effects.selected]
    first = effects.evidence.controls.others.shape[1]
    start = [
        effects.fit.coefficients[:first],
        effects.fit.effects[fixed],
        np.zeros(columns.shape[1]),
    ]
    design = sparse.hstack([selected[:, fixed], columns], format="csr")
    fit = fit_poisson(effects.evidence.counts, effects.evidence.controls, design, np.hstack(start))
    found = estimate(fit, columns, effects.noise, own=fixed.sum() + np.arange(columns.shape[1]))
    return np.stack([found.effect, found.error, found.p_value])
