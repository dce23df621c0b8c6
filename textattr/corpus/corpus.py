"""The validated, tokenised ads that every method learns from."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from threading import RLock
from typing import Any, TypeVar

import numpy as np
from scipy import sparse

from textattr.corpus.confounders import Confounders
from textattr.corpus.families import find_families
from textattr.errors import InputError
from textattr.progress import SILENT, Progress
from textattr.reading import Ads, Outcome
from textattr.text.ngrams import LONGEST, Sizes, Vocabulary, count_ngrams, format_sizes
from textattr.text.tokens import TokenStream, tokenize_ads

FEWEST_ADS = 30

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class _Memo:
    values: dict[Callable[..., Any], Any] = field(default_factory=dict)
    lock: RLock = field(default_factory=RLock)

    def get(self, compute: "Callable[[Corpus], T]", corpus: "Corpus") -> T:
        # Without the lock first, so that what is known never waits for what is being computed.
        if compute not in self.values:
            with self.lock:
                if compute not in self.values:
                    self.values[compute] = compute(corpus)
        return self.values[compute]


def per_corpus(compute: "Callable[[Corpus], T]") -> "Callable[[Corpus], T]":
    """Compute once for each corpus, however many methods, runs and threads ask."""
    return wraps(compute)(lambda corpus: corpus._own.get(compute, corpus))


def per_ads(compute: "Callable[[Corpus], T]") -> "Callable[[Corpus], T]":
    """As `per_corpus`, for what reads no phrases, and so serves all n-gram sizes."""
    return wraps(compute)(lambda corpus: corpus._shared.get(compute, corpus))


@dataclass(frozen=True, eq=False)
class Corpus:
    """`matrix` is boolean, of shape (ads, phrases): whether each ad holds each phrase."""

    ads: Ads
    stream: TokenStream
    sizes: Sizes
    vocabulary: Vocabulary
    matrix: sparse.csc_array
    _own: _Memo = field(default_factory=_Memo, init=False, repr=False)
    _shared: _Memo = field(default_factory=_Memo, init=False, repr=False)

    def __len__(self) -> int:
        return self.matrix.shape[0]

    def __reduce__(self) -> tuple[Any, ...]:
        # A cluster's workers get the data alone, and derive the rest as they need it.
        return Corpus, (self.ads, self.stream, self.sizes, self.vocabulary, self.matrix)

    @property
    def outcome(self) -> Outcome:
        return self.ads.outcome

    @property
    @per_ads
    def confounders(self) -> Confounders:
        return Confounders.from_frame(self.ads.confounders)

    @cached_property
    def support(self) -> np.ndarray:
        """The number of ads that hold each phrase."""
        return np.diff(self.matrix.indptr)

    @property
    @per_ads
    def families(self) -> np.ndarray:
        """A code for each ad, shared with its copies and near-copies."""
        return find_families(self.stream, self.confounders.groups)

    def take(self, rows: np.ndarray) -> "Corpus":
        """The given ads, with the same phrases in the same columns. Nothing is tokenised again."""
        rows = np.arange(len(self))[rows]
        stream = self.stream.take(rows)
        return replace(self, ads=self.ads.take(rows), stream=stream, matrix=self.matrix[rows])

    def with_sizes(self, sizes: Sizes) -> "Corpus":
        """The same ads with other n-gram sizes. Nothing is tokenised again."""
        if sizes == self.sizes:
            return self
        counted = _count(self.ads, self.stream, sizes)
        object.__setattr__(counted, "_shared", self._shared)
        return counted

    def without_confounders(self) -> "Corpus":
        return replace(self, ads=replace(self.ads, confounders=self.ads.confounders[[]]))


def check_trainable(ads: Ads) -> None:
    """Refuse ads from which no method could learn, with the cause and the remedy."""
    if len(ads.text) < FEWEST_ADS:
        raise InputError(
            f"Too few ads to learn from: {len(ads.text)}, and at least {FEWEST_ADS} are needed "
            "(500 or more for useful results). Export a longer period or more campaigns, "
            "with paused ads too."
        )


def build_corpus(ads: Ads, sizes: Sizes = (1, LONGEST), progress: Progress = SILENT) -> Corpus:
    check_trainable(ads)
    progress(0.0, "Splitting the ads into words")
    stream = tokenize_ads(ads.text)
    progress(0.5, "Counting phrases")
    return _count(ads, stream, sizes)


def _count(ads: Ads, stream: TokenStream, sizes: Sizes) -> Corpus:
    min_ads = 2 if len(ads.text) < 500 else 3 if len(ads.text) < 5_000 else 5
    vocabulary, matrix = count_ngrams(stream, sizes, min_ads)
    if not len(vocabulary):
        raise InputError(
            f"No phrase of {format_sizes(sizes)} words appears in {min_ads} ads or more. "
            "Check that the text columns hold ad copy, allow shorter phrases, or add ads."
        )
    return Corpus(ads, stream, sizes, vocabulary, matrix)
