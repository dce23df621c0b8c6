"""The columns of the draft model's dense part, and how large each one's weight may be."""

import tomllib
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from textattr.corpus import Corpus, one_hot, units
from textattr.drafts import features
from textattr.drafts.features import EDGE
from textattr.drafts.model import meanings, phrase_key
from textattr.drafts.topics import topic_vectors

# Prior standard deviations, as multiples of a word's own. That one is chosen from the data.
LETTERS, _KIND, _TOPIC, _RARITY = 1.2, 1.5, 0.7, 0.8
_PAIR, _EDGE_PAIR, _MEANING = 0.6, 0.9, 6.0
# Traits and length are few, so theirs is fixed, on the log scale.
_STYLE = 0.06
_LEAST_ADS_A_PAIR, _LENGTH_KNOTS = 3, 5
# A word's rarity is the number of other units that use it, in these steps.
_RARITY_STEPS = (1, 4, 20, 100, 500)
_OWNED_SHARE, _OWNED_UNITS, _LARGEST_OWNER = 0.8, 5, 0.6


@dataclass(frozen=True, eq=False)
class Design:
    """The design matrix is `held @ makeup` beside `rest`, and the product is never formed.

    `held` (ads, words) says which ads have which words, and `makeup` (words, parts) what a word
    consists of: its runs of `letters`, itself, its kinds, its topics and its rarity. `rest` has a
    column for each row of `rest_terms`. Parts are scaled so that their weights share one prior.
    """

    words: list[str]
    held: sparse.csr_array
    makeup: sparse.csr_array
    makeup_in_drafts: sparse.csr_array
    letters: list[str]
    rest: sparse.csr_array
    rest_terms: pd.DataFrame

    def take(self, rows: np.ndarray) -> "Design":
        return replace(self, held=self.held[rows], rest=self.rest[rows])

    def spreads(self, scale: float) -> np.ndarray:
        """The prior standard deviation of each part, then of each column of `rest`."""
        terms = self.rest_terms
        rest = np.where(terms["kind"].isin(["length", "trait"]), _STYLE, scale * terms["spread"])
        return np.append(np.full(self.makeup.shape[1], scale), rest)

    def split(self, weights: np.ndarray) -> list[np.ndarray]:
        return np.split(weights, [self.makeup.shape[1]])

    def times(self, weights: np.ndarray) -> np.ndarray:
        parts, rest = self.split(weights)
        return self.held @ (self.makeup @ parts) + self.rest @ rest

    def transposed_times(self, values: np.ndarray) -> np.ndarray:
        return np.append(self.makeup.T @ (self.held.T @ values), self.rest.T @ values)

    def new_word_weight(self, parts: np.ndarray) -> float:
        """That of the rarest step."""
        return float(_RARITY * parts[-len(_RARITY_STEPS)])


def build_design(corpus: Corpus, seed: int, language_model: str | None = None) -> Design:
    stream = corpus.stream
    known = set(stream.words)
    words = [*stream.words, *sorted({word for kind in _kinds() for word in kind} - known)]
    held = features.word_matrix(stream)
    held.resize(len(corpus), len(words))

    letters, shares = features.letter_runs(words)
    used = np.bincount(held.indices, minlength=len(words)) > 0
    shared = np.flatnonzero((shares != 0).T @ used.astype(int) > 1)
    index = pd.Index(words, dtype=object)
    kinds = sparse.csr_array(np.column_stack([index.isin(kind) for kind in _kinds()]))
    holders = _units_holding(corpus, held)
    topics, users = topic_vectors(holders, seed), holders.sum(axis=1)
    # A brand's own words borrow nothing: only a comparison within the brand can give them weight.
    borrows = sparse.diags_array(1.0 - owned(corpus, held))

    def makeup(other_users: np.ndarray) -> sparse.csr_array:
        step = np.searchsorted(_RARITY_STEPS, other_users, side="right")
        rarity = sparse.csr_array(step[:, None] == np.arange(len(_RARITY_STEPS)))
        blocks = [
            LETTERS * borrows @ shares[:, shared],
            sparse.eye_array(len(words)),
            _KIND * borrows @ kinds,
            _TOPIC * borrows @ topics,
            _RARITY * borrows @ rarity,
        ]
        return sparse.hstack(blocks, format="csr")

    rest, rest_terms = _rest(corpus, language_model)
    # In training an ad's own unit is among a word's users, and a draft's is not.
    return Design(
        words,
        held,
        makeup(users - 1),
        makeup(users),
        [letters[i] for i in shared],
        rest,
        rest_terms,
    )


def owned(corpus: Corpus, columns: sparse.sparray) -> np.ndarray:
    """Which columns belong to one level of a confounder, as a brand's name does."""
    ads, found = columns.sum(axis=0), np.zeros(columns.shape[1], dtype=bool)
    for codes in corpus.confounders.factors.values():
        # A level with most of the ads also has most of any common word's.
        minor = np.bincount(codes)[codes] < _LARGEST_OWNER * len(codes)
        most = (columns.T @ one_hot(codes, minor.astype(float))).max(axis=1).toarray()
        found |= most >= _OWNED_SHARE * ads
    return found & (_units_holding(corpus, columns).sum(axis=1) >= _OWNED_UNITS)


def _units_holding(corpus: Corpus, columns: sparse.sparray) -> sparse.csr_array:
    """0 or 1, shape (columns, units)."""
    return (columns.T @ one_hot(units(corpus))).tocsr().sign()


def _rest(corpus: Corpus, language_model: str | None) -> tuple[sparse.csr_array, pd.DataFrame]:
    pairs, pair_matrix = features.common_pairs(corpus.stream, _LEAST_ADS_A_PAIR)
    lengths, traits = features.style(corpus.ads.text)
    knots = np.unique(np.quantile(lengths, np.linspace(0.02, 0.98, _LENGTH_KNOTS)).round())
    vectors = meanings(corpus.ads.text, language_model)
    blocks = [pair_matrix, features.length_shares(lengths, knots), traits.to_numpy(), vectors]
    terms = [
        *(("phrase", phrase_key(p), _EDGE_PAIR if EDGE in p else _PAIR) for p in pairs),
        *(("length", str(int(knot)), np.nan) for knot in knots),
        *(("trait", name, np.nan) for name in traits),
        *(("meaning", str(index), _MEANING) for index in range(vectors.shape[1])),
    ]
    matrix = sparse.hstack([sparse.csr_array(block) for block in blocks], format="csr")
    return matrix, pd.DataFrame(terms, columns=["kind", "key", "spread"])


@cache
def _kinds() -> list[list[str]]:
    lists = tomllib.loads(Path(__file__).with_name("kinds.toml").read_text(encoding="utf-8"))
    return [words.split() for words in lists.values()]
