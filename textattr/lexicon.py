"""Lexicons: each class's top phrases, one place a finding, with the evidence for each."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import compress, pairwise

import numpy as np
import pandas as pd

from textattr.corpus import Corpus
from textattr.effects import lift_unit, phrase_lifts
from textattr.effects.grades import FINDING_Q, OPPOSITE
from textattr.errors import InputError
from textattr.methods.base import Fit
from textattr.notebook import notebook_html
from textattr.text.ngrams import contains
from textattr.text.tokens import BREAK

DEFAULT_TOP, MOST_TOP = 50, 500
# Two phrases are one finding when they share this much of their ads: any two, of all their ads,
# and two that overlap in a word, of the rarer one's.
_SAME_ADS, _SAME_ADS_OVERLAPPING = 0.8, 0.5
_BATCH = 400


@dataclass(frozen=True, eq=False)
class Lexicon:
    """`table` serves the screen and the export. `unit` is a sentence on what a lift means.

    Columns: class, rank, phrase, score, ads, impressions (from counts only), raw_rate, raw_lift,
    lift, lift_low, lift_high, q_value, evidence, tied_with. With two classes, rates and lifts are
    those of the first, so that a bad phrase has a negative lift. With more, each class has its own.
    """

    table: pd.DataFrame
    classes: tuple[str, ...]
    unit: str

    def top(self, count: int) -> "Lexicon":
        return replace(self, table=self.table[self.table["rank"] <= count].reset_index(drop=True))

    @property
    def findings(self) -> pd.DataFrame:
        """The rows that the evidence backs."""
        table = self.table
        return table[(table["q_value"] <= FINDING_Q) & (table["evidence"] != OPPOSITE)]

    def html(self, notes: Iterable[str] = ()) -> str:
        return notebook_html(self.table.to_html(index=False, float_format="{:.3g}".format), notes)

    _repr_html_ = html


def check_top(top: int) -> None:
    if not 1 <= top <= MOST_TOP:
        raise InputError(f"A lexicon cannot have {top} phrases a class. Ask for 1 to {MOST_TOP:,}.")


def rank_phrases(corpus: Corpus, fit: Fit, top: int = DEFAULT_TOP) -> pd.DataFrame:
    """Columns class, rank, phrase, score, and `column`, the phrase's place in the corpus."""
    check_top(top)
    scores = fit.importance if fit.ranking is None else fit.ranking
    parts = []
    for name, score in zip(corpus.outcome.classes, scores.T, strict=True):
        pushing = np.flatnonzero((score > 0) & (corpus.support > 0))
        chosen = _distinct(corpus, pushing[np.argsort(-score[pushing], kind="stable")], top)
        columns = {"class": name, "rank": np.arange(1, len(chosen) + 1)}
        phrases = pd.array(corpus.vocabulary.phrases(chosen), dtype="str")
        parts.append(
            pd.DataFrame(
                {
                    **columns,
                    "phrase": phrases,
                    "score": score[chosen].astype(float),
                    "column": chosen,
                }
            )
        )
    return pd.concat(parts, ignore_index=True)


def build_lexicon(corpus: Corpus, ranked: pd.DataFrame) -> Lexicon:
    """Add the evidence to the result of `rank_phrases`."""
    classes = corpus.outcome.classes
    index = pd.Index(classes).get_indexer(ranked["class"])
    columns = ranked["column"].to_numpy()
    if len(classes) == 2:
        lifts = phrase_lifts(corpus, columns, 0, sign=1 - 2 * index)
    else:
        parts = [phrase_lifts(corpus, columns[index == k], k, sign=1) for k in range(len(classes))]
        lifts = pd.concat(parts, ignore_index=True)
    table = pd.concat([ranked.drop(columns="column"), lifts], axis=1)
    return Lexicon(table, classes, lift_unit(corpus.outcome))


def _distinct(corpus: Corpus, order: np.ndarray, top: int) -> np.ndarray:
    """Walk down the ranking, and skip each phrase that repeats a finding above it."""
    kept: list[int] = []
    for first in range(0, len(order), batch := min(2 * top + 20, _BATCH)):
        pool = np.concatenate([kept, order[first : first + batch]]).astype(int)
        columns = corpus.matrix[:, pool].astype(np.float32)
        shared, ads = (columns.T @ columns).toarray(), corpus.support[pool]
        same = shared >= _SAME_ADS * (ads[:, None] + ads - shared)
        mostly = shared >= _SAME_ADS_OVERLAPPING * np.minimum(ads[:, None], ads)
        tokens = corpus.vocabulary.tokens(pool)
        places = list(range(len(kept)))
        ids = corpus.vocabulary.word_ids[pool].T
        touch = np.any([(a[:, None] == b) & (b != BREAK) for a in ids for b in ids], axis=0)
        for place in range(len(kept), len(pool)):
            if not same[place, places].any() and not any(
                _overlap(tokens[place], tokens[above], mostly[place, above])
                for above in compress(places, touch[place, places])
            ):
                places.append(place)
            if len(places) == top:
                return pool[places]
        kept = pool[places].tolist()
    return np.array(kept, dtype=int)


def _overlap(first: tuple[str, ...], second: tuple[str, ...], same_ads: bool) -> bool:
    return (
        contains(first, second)
        or contains(second, first)
        or not set(pairwise(first)).isdisjoint(pairwise(second))
        or (same_ads and (first[0] == second[-1] or first[-1] == second[0]))
    )
