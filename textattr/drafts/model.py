"""The draft model: a sum of weighted terms, each with the uncertainty of its weight."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from textattr import embeddings
from textattr.drafts import features
from textattr.drafts.accuracy import Accuracy
from textattr.drafts.features import EDGE, PhraseFinder
from textattr.importance import Importance
from textattr.methods.base import LOG_ODDS
from textattr.text.tokens import TokenStream, tokenize_ads

# Raise this when a text becomes other terms than before. Saved models are then fitted anew.
RECIPE = 1
# The kinds of term, in the order in which a model lists them.
KINDS = ("word", "phrase", "letters", "length", "trait", "meaning")
# A token can hold a space, and never a line break.
BETWEEN_TOKENS = "\n"


@dataclass(frozen=True, eq=False)
class Prediction:
    """One entry a draft. `effect` is a log ratio of rates, and `variance` its uncertainty.

    `score` is against the average ad whatever the baseline. `unseen` lists the words that no ad
    has, `words` counts the distinct words, and `findings` is as from `DraftModel.findings_in`.
    """

    score: np.ndarray
    effect: np.ndarray
    variance: np.ndarray
    words: np.ndarray
    baseline_words: float
    unseen: list[list[str]]
    findings: sparse.csr_array


@dataclass(frozen=True, eq=False)
class DraftModel:
    """Predicts the first class of the outcome: clicks, the CTR or the good label.

    `terms` has the columns kind, key, weight, variance, mean (the term's average value in the
    ads) and seen (whether an ad has it). A word that is not among them gets `new_word_weight` plus
    its letters' weights. `findings` are the phrases that the evidence backs: key, ads, lift,
    lift_low, lift_high, q_value, and owned (whether nearly all its ads have one confounder level).
    `ad_variance` is how much ads differ for reasons that the model cannot see, on the log scale;
    it is None without counts. `rate` is the outcome's overall rate.
    """

    terms: pd.DataFrame
    findings: pd.DataFrame
    new_word_weight: float
    new_word_variance: float
    ad_variance: float | None
    rate: float
    accuracy: Accuracy | None
    language_model: str | None = None

    def predict(self, text: pd.DataFrame, baseline: str | None = None) -> Prediction:
        """One row of `text` a draft, against the text of a `baseline` or else the average ad."""
        if baseline is not None:
            text = pd.DataFrame({"text": [*one_text(text), baseline]})
        stream = tokenize_ads(text)
        values, weight, variance, mean = self._measure(text, stream)
        score = values @ weight - mean @ weight
        held = features.word_matrix(stream)
        unseen = self._unseen(stream.words, held)
        words = np.diff(held.indptr)
        usual_words = mean[: len(self._keys["word"])].sum()
        if baseline is not None:
            mean, usual_words = values[[-1]].toarray()[0], words[-1]
        # The sum of (value - mean)² * variance, without a dense row for each draft.
        spread = values.power(2) @ variance - 2 * values @ (mean * variance) + mean**2 @ variance
        drafts = slice(None if baseline is None else -1)
        return Prediction(
            score=score[drafts],
            effect=score if baseline is None else score[drafts] - score[-1],
            variance=spread.clip(0)[drafts],
            words=words[drafts],
            baseline_words=float(usual_words),
            unseen=unseen[drafts],
            findings=self.findings_in(stream)[drafts],
        )

    def findings_in(self, stream: TokenStream) -> sparse.csr_array:
        """Which of the findings each text holds: 0 or 1, shape (texts, findings)."""
        return self._findings_finder.find(stream)

    def _measure(
        self, text: pd.DataFrame, stream: TokenStream
    ) -> tuple[sparse.csr_array, np.ndarray, np.ndarray, np.ndarray]:
        """Each text's value of each term, then of each new word, and the weight, variance and
        mean of those columns."""
        places = self._keys["word"].get_indexer(np.array(stream.words, dtype=object))
        new = np.flatnonzero(places < 0)
        new_columns = np.full(len(places), -1)
        new_columns[new] = np.arange(len(new))
        lengths, traits = features.style(text)
        blocks = [
            features.presence(stream, np.append(places, -1)[stream.ids], len(self._keys["word"])),
            self._finder.find(stream),
            sparse.csr_array(
                (len(text), len(self._keys["letters"]))
            ),  # They act through new words.
            features.length_shares(lengths, self._keys["length"].to_numpy(dtype=float)),
            traits.reindex(columns=self._keys["trait"], fill_value=0.0).to_numpy(),
            meanings(text, self.language_model),
            features.presence(stream, np.append(new_columns, -1)[stream.ids], len(new)),
        ]
        return (
            sparse.hstack([sparse.csr_array(block) for block in blocks], format="csr"),
            np.append(self.terms["weight"], self._new_weights([stream.words[i] for i in new])),
            np.append(self.terms["variance"], np.full(len(new), self.new_word_variance)),
            np.append(self.terms["mean"], np.zeros(len(new))),
        )

    def importance(self, classes: tuple[str, ...]) -> Importance:
        """The weights of words and phrases, for maps that agree with the scores."""
        terms = self.terms[self.terms["kind"].isin(["word", "phrase"])]
        # A word's weight at the edge of a line is left out, since a map knows no edges.
        tokens = [split_key(key) for key in terms["key"].tolist()]
        inner = np.array([EDGE not in phrase for phrase in tokens], dtype=bool)
        values = np.outer(terms["weight"][inner], [1, -1])
        sides = classes if len(classes) == 2 else (classes[0], "other")
        return Importance([each for each in tokens if EDGE not in each], values, sides, LOG_ODDS)

    @cached_property
    def _keys(self) -> dict[str, pd.Index]:
        keys, kinds = self.terms["key"], self.terms["kind"]
        return {kind: pd.Index(keys[kinds == kind], dtype=object) for kind in KINDS}

    @cached_property
    def _finder(self) -> PhraseFinder:
        return PhraseFinder.of([split_key(key) for key in self._keys["phrase"]])

    @cached_property
    def _findings_finder(self) -> PhraseFinder:
        return PhraseFinder.of([split_key(key) for key in self.findings["key"]])

    @cached_property
    def _letter_weights(self) -> np.ndarray:
        return np.append(self.terms["weight"][self.terms["kind"] == "letters"], 0.0)

    def _new_weights(self, words: Sequence[str]) -> np.ndarray:
        runs, shares = features.letter_runs(words)
        places = self._keys["letters"].get_indexer(np.array(runs, dtype=object))
        return self.new_word_weight + shares @ self._letter_weights[places]

    def _unseen(self, words: Sequence[str], held: sparse.csr_array) -> list[list[str]]:
        spelled = np.array(words, dtype=object)
        seen = np.append(self.terms["seen"], False)[self._keys["word"].get_indexer(spelled)]
        new = held[:, np.flatnonzero(~seen)]
        names, bounds = spelled[~seen][new.indices].tolist(), new.indptr.tolist()
        return [sorted(names[bounds[row] : bounds[row + 1]]) for row in range(new.shape[0])]


def phrase_key(tokens: Sequence[str]) -> str:
    return BETWEEN_TOKENS.join(tokens)


def split_key(key: str) -> tuple[str, ...]:
    return tuple(key.split(BETWEEN_TOKENS))


def one_text(text: pd.DataFrame) -> pd.Series:
    """Each row's cells as the lines of one text."""
    first, *rest = (column.astype("str").fillna("") for _, column in text.items())
    for column in rest:
        first = first + "\n" + column
    return first.str.replace("\n+", "\n", regex=True).str.strip()


def meanings(text: pd.DataFrame, language_model: str | None) -> np.ndarray:
    """Shape (texts, dimensions), with no dimensions where there is no language model."""
    if language_model is None:
        return np.empty((len(text), 0))
    return embeddings.embed(one_text(text).tolist(), language_model).astype(float)
