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
from textattr.text.ngrams import contains, find_phrases
from textattr.text.tokens import tokenize
from textattr.text.traits import LENGTH_TRAIT, measure_traits

MOST_ENTRIES, MOST_PHRASES = 50, 500
_INSIDE_SHARE = 0.95


@per_corpus
def trait_lifts(corpus: Corpus) -> pd.DataFrame:
    """One row a trait, for the first class, with the phrases and the ad's length held fixed."""
    traits = measure_traits(corpus.ads.text)
    held = corpus.vocabulary.phrases(phrase_effects(corpus)[0].selected)
    # Phrases have lost their case, so any of them may be the one in capitals.
    shown = measure_traits(pd.DataFrame({"phrase": pd.Series(held, dtype="str").str.upper()})) > 0
    shown[LENGTH_TRAIT] = False
    length = traits[[LENGTH_TRAIT]].to_numpy()
    refits = [
        _refit(corpus, traits[name].to_numpy(), shown[name].to_numpy(), length)
        if name != LENGTH_TRAIT
        else _refit(corpus, length[:, 0], shown[name].to_numpy())
        for name in traits
    ]
    table = _table(corpus, list(traits), traits.to_numpy() != 0, refits)
    # Every ad has a length, so there are no ads without one to compare with.
    table.loc[table["phrase"] == LENGTH_TRAIT, ["raw_rate", "raw_lift"]] = np.nan
    return table


def typed_lifts(corpus: Corpus, entries: Sequence[str | Sequence[str]]) -> pd.DataFrame:
    """One row an entry, for the first class. A list counts the ads that have any of its phrases."""
    lists = [[entry] if isinstance(entry, str) else list(entry) for entry in entries]
    if not 0 < len(lists) <= MOST_ENTRIES or sum(map(len, lists)) > MOST_PHRASES:
        raise InputError(f"Give 1 to {MOST_ENTRIES} entries, with at most {MOST_PHRASES} phrases.")
    tokens = [[tuple(t.text for t in tokenize(phrase)) for phrase in entry] for entry in lists]
    holders = [find_phrases(corpus.stream, entry).sum(axis=1) > 0 for entry in tokens]
    held = corpus.vocabulary.tokens(phrase_effects(corpus)[0].selected)
    refits = []
    for entry, has in zip(tokens, holders, strict=True):
        nested = [any(contains(one, own) or contains(own, one) for own in entry) for one in held]
        refits.append(_refit(corpus, has.astype(float), np.array(nested, dtype=bool)))
    table = _table(corpus, [", ".join(entry) for entry in lists], np.column_stack(holders), refits)

    # A phrase that a lexicon could list gets the very numbers that it would have there.
    known = np.array([corpus.vocabulary.find(e[0]) if len(e) == 1 else -1 for e in tokens])
    if (known >= 0).any():
        listed = phrase_lifts(corpus, known[known >= 0])
        table.loc[known >= 0, listed.columns] = listed.set_axis(table.index[known >= 0])
    return table


def _table(
    corpus: Corpus, names: list[str], holders: np.ndarray, refits: list[np.ndarray]
) -> pd.DataFrame:
    effect, error, p_value = np.hstack(refits)
    q_value = benjamini_hochberg(p_value)
    margin = special.ndtri(0.975) * np.minimum(error, 100)
    table = raw_results(corpus.outcome, sparse.csr_array(holders))
    table.insert(0, "phrase", names)
    graded = grade(effect, q_value, np.zeros(len(names), dtype=bool), np.zeros(len(names)))
    return table.assign(
        lift=np.expm1(effect),
        lift_low=np.expm1(effect - margin),
        lift_high=np.expm1(effect + margin),
        q_value=q_value,
        evidence=np.where(table["ads"] == 0, UNSEEN, graded),
        tied_with="",
    )


def _refit(
    corpus: Corpus, values: np.ndarray, related: np.ndarray, *also_fixed: np.ndarray
) -> np.ndarray:
    """Rows: effect, error and p-value of `values`, with the selected phrases held fixed.

    A phrase stays free where it is a way of having the thing measured: `related` to it in wording,
    and found in its ads alone. So "$49" is a price, and "minimum order" before one is not.
    """
    if not values.any():
        return np.array([[np.nan], [np.inf], [1.0]])
    effects = phrase_effects(corpus)[0]
    held = corpus.matrix[:, effects.selected]
    free = related & (held.T @ values >= _INSIDE_SHARE * corpus.support[effects.selected])
    added = sparse.csc_array(np.column_stack([*also_fixed, values]))
    design = sparse.hstack([held[:, ~free], added], format="csr", dtype=float)
    first = effects.evidence.controls.others.shape[1]
    start = np.delete(effects.fit.coefficients, first + np.flatnonzero(free))
    start = np.pad(start, (0, added.shape[1]))
    fit = fit_poisson(effects.evidence.counts, effects.evidence.controls, design, start)
    found = estimate(fit, design[:, [-1]], effects.noise, own=np.array([design.shape[1] - 1]))
    return np.stack([found.effect, found.error, found.p_value])
