"""Changes to a draft that the evidence backs."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy import sparse

from textattr.corpus import Corpus, per_corpus
from textattr.drafts.features import word_matrix
from textattr.drafts.model import DraftModel, one_text, split_key
from textattr.text.ngrams import contains
from textattr.text.tokens import join_tokens, tokenize_ads

_SIMILAR_ADS, _MOST_ADDITIONS = 200, 3
# Similar ads are sought among about this many tokens' worth of the ads.
_MOST_TOKENS = 5_000_000
_GLUE = re.compile(r"[a-z]{1,2}|the|and|for|'[a-z]+|[.,;:|'\"-]")


@dataclass(frozen=True)
class Edit:
    """The lift, its interval and `ads` are those of having the phrase, as a lexicon gives them.

    `example` is the ad most like the draft among those that use a phrase to add.
    """

    action: Literal["drop", "add"]
    phrase: str
    lift: float
    lift_low: float
    lift_high: float
    ads: int
    example: str = ""


def suggest_edits(model: DraftModel, corpus: Corpus, draft: str) -> list[Edit]:
    """Harmful phrases of the draft, worst first, then proven ones that similar ads use."""
    stream = tokenize_ads(pd.DataFrame({"text": [draft]}))
    found = model.findings
    held = model.findings_in(stream).toarray()[0] > 0
    harmful = found[held & (found["lift"] < 0)].sort_values("lift")
    edits = [_edit("drop", row) for _, row in harmful.iterrows()]

    similar = _similar(corpus, stream.words)
    users = model.findings_in(corpus.stream.take(similar)).tocsc()
    users.sort_indices()
    # The cautious end of the lift, counted more the more of the similar ads use the phrase.
    merit = np.sqrt(users.sum(axis=0)) * found["lift_low"].to_numpy()
    usable = ~held & ~found["owned"].to_numpy() & (merit > 0)
    taken = [split_key(key) for key in found["key"][held & (found["lift"] > 0)]]
    additions: list[Edit] = []
    for place in np.flatnonzero(usable)[np.argsort(-merit[usable], kind="stable")]:
        tokens = split_key(found["key"].iloc[place])
        if _is_glue(tokens):
            continue
        if any(contains(tokens, other) or contains(other, tokens) for other in taken):
            continue
        taken.append(tokens)
        example = corpus.ads.text_at(similar[users.indices[[users.indptr[place]]]])
        lines = one_text(example).iloc[0].split("\n")
        having = model.findings_in(tokenize_ads(pd.DataFrame({"text": lines})))[:, [place]]
        additions.append(_edit("add", found.iloc[place], lines[having.toarray().argmax()]))
        if len(additions) == _MOST_ADDITIONS:
            break
    return edits + additions


def _is_glue(tokens: tuple[str, ...]) -> bool:
    """A lone "a", "of" or comma may go with good results, but "add it" is no advice."""
    return len(tokens) == 1 and _GLUE.fullmatch(tokens[0]) is not None


def _edit(action: Literal["drop", "add"], row: pd.Series, example: str = "") -> Edit:
    phrase = join_tokens(split_key(row["key"]))
    return Edit(action, phrase, row["lift"], row["lift_low"], row["lift_high"], row["ads"], example)


@dataclass(frozen=True, eq=False)
class _Index:
    rows: np.ndarray
    words: pd.Index
    rarity: np.ndarray
    vectors: sparse.csc_array


@per_corpus
def _index(corpus: Corpus) -> _Index:
    """Ads as unit vectors of their words, in which a rare word counts for more."""
    rows = np.arange(0, len(corpus), len(corpus.stream.ids) // _MOST_TOKENS + 1)
    held = word_matrix(corpus.stream.take(rows))
    rarity = np.log((1 + len(rows)) / (0.5 + held.sum(axis=0)))
    lengths = np.sqrt(np.maximum(held @ rarity**2, 1e-12))
    vectors = sparse.diags_array(1 / lengths) @ held @ sparse.diags_array(rarity)
    return _Index(rows, pd.Index(corpus.stream.words, dtype=object), rarity, vectors.tocsc())


def _similar(corpus: Corpus, words: list[str]) -> np.ndarray:
    """The ads that share the most wording with these words, the closest first."""
    index = _index(corpus)
    columns = index.words.get_indexer(np.array(words, dtype=object))
    columns = columns[columns >= 0]
    likeness = index.vectors[:, columns] @ index.rarity[columns]
    count = min(_SIMILAR_ADS, int(np.count_nonzero(likeness)))
    closest = np.argpartition(-likeness, count - 1)[:count]
    return index.rows[closest[np.argsort(-likeness[closest], kind="stable")]]
