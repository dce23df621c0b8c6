"""Importance maps: a run's phrase scores, laid over the original text of any ad."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from textattr.corpus import Corpus
from textattr.methods.base import Fit
from textattr.text.ngrams import LONGEST
from textattr.text.tokens import Token, join_cells, join_tokens, tokenize_lines

_SCALE_PHRASES = 20


@dataclass(frozen=True)
class Span:
    """One token, `text[start:end]`: its importance for each class, and where that comes from.

    A phrase's importance is shared equally among its tokens. `phrases` are those that cover this
    token, each with its whole importance for each class.
    """

    start: int
    end: int
    values: tuple[float, ...]
    phrases: tuple[tuple[str, tuple[float, ...]], ...]


@dataclass(frozen=True)
class ImportanceMap:
    """`text` is the ad as typed, with a line for each text column. `scale` is a large value."""

    text: str
    classes: tuple[str, ...]
    spans: tuple[Span, ...]
    unit: str
    scale: float


@dataclass(frozen=True, eq=False)
class Importance:
    """Phrases as token tuples, and their `values`, of shape (phrases, classes)."""

    tokens: Sequence[tuple[str, ...]]
    values: np.ndarray
    classes: tuple[str, ...]
    unit: str

    @classmethod
    def of(cls, corpus: Corpus, fit: Fit) -> "Importance":
        used = np.flatnonzero(fit.importance.any(axis=1))
        values = fit.importance[used].astype(np.float32)
        return cls(corpus.vocabulary.tokens(used), values, corpus.outcome.classes, fit.unit)

    @cached_property
    def scale(self) -> float:
        """The importance of a top phrase: the same for every ad, so that a weak ad looks weak."""
        largest = np.sort(np.abs(self.values).max(axis=1))[-_SCALE_PHRASES:]
        return float(np.median(largest)) if len(largest) else 1.0

    def map(self, text: str | Sequence[str]) -> ImportanceMap:
        """The map of one text, or of the cells of an ad's text columns."""
        text = text if isinstance(text, str) else join_cells(text)
        spans = [span for line in tokenize_lines(text) for span in self._spans(line)]
        return ImportanceMap(text, self.classes, tuple(spans), self.unit, self.scale)

    def spelling(self, phrase: str) -> tuple[str, ...] | None:
        """The tokens of a phrase as it is listed, which tokenising it again may not give."""
        return self._spellings.get(phrase)

    @cached_property
    def _spellings(self) -> dict[str, tuple[str, ...]]:
        return {join_tokens(tokens): tokens for tokens in self.tokens}

    @cached_property
    def _rows(self) -> dict[tuple[str, ...], int]:
        return {tokens: row for row, tokens in enumerate(self.tokens)}

    def _spans(self, line: list[Token]) -> Iterator[Span]:
        words = tuple(token.text for token in line)
        totals = np.zeros((len(line), len(self.classes)))
        covering: list[list[tuple[str, tuple[float, ...]]]] = [[] for _ in line]
        for size in range(1, LONGEST + 1):
            for at in range(len(line) - size + 1):
                if (row := self._rows.get(words[at : at + size])) is not None:
                    totals[at : at + size] += self.values[row] / size
                    phrase = join_tokens(self.tokens[row]), tuple(self.values[row].tolist())
                    for phrases in covering[at : at + size]:
                        phrases.append(phrase)
        for token, total, phrases in zip(line, totals.tolist(), covering, strict=True):
            yield Span(token.start, token.end, tuple(total), tuple(phrases))
