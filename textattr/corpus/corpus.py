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
MOST_CLASSES = 20

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Corpus:
    """`matrix` is boolean, of shape (ads, phrases): whether each ad holds each phrase."""

    ads: Ads
    stream: TokenStream
    sizes: Sizes
    vocabulary: Vocabulary
    matrix: sparse.csr_array
    _derived: dict[str, Any] = field(default_factory=dict, init=False, repr=False)
    _lock: RLock = field(default_factory=RLock, init=False, repr=False)

    def __len__(self) -> int:
        return self.matrix.shape[0]

    def __reduce__(self) -> tuple[Any, ...]:
        # A cluster's workers get the data alone, and derive the rest as they need it.
        return Corpus, (self.ads, self.stream, self.sizes, self.vocabulary, self.matrix)

    @property
    def outcome(self) -> Outcome:
        return self.ads.outcome

    @cached_property
    def confounders(self) -> Confounders:
        return Confounders.from_frame(self.ads.confounders)

    @cached_property
    def by_phrase(self) -> sparse.csc_array:
        """`matrix`, stored so that columns are quick to take."""
        return self.matrix.tocsc()

    @cached_property
    def support(self) -> np.ndarray:
        """The number of ads that hold each phrase."""
        return np.diff(self.by_phrase.indptr)

    @cached_property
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
        return self if sizes == self.sizes else _count(self.ads, self.stream, sizes)

    def without_confounders(self) -> "Corpus":
        return replace(self, ads=replace(self.ads, confounders=self.ads.confounders[[]]))


def per_corpus(compute: Callable[[Corpus], T]) -> Callable[[Corpus], T]:
    """Compute once for each corpus, however many methods, runs and threads ask."""
    key = f"{compute.__module__}.{compute.__qualname__}"

    @wraps(compute)
    def cached(corpus: Corpus) -> T:
        with corpus._lock:
            if key not in corpus._derived:
                corpus._derived[key] = compute(corpus)
            return corpus._derived[key]

    return cached


def check_trainable(ads: Ads) -> None:
    """Refuse ads from which no method could learn, with the cause and the remedy."""
    outcome = ads.outcome
    if len(ads.text) < FEWEST_ADS:
        raise InputError(
            f"Too few ads to learn from: {len(ads.text)}, and at least {FEWEST_ADS} are needed "
            "(500 or more for useful results). Export a longer period or more campaigns, "
            "with paused ads too."
        )
    if len(outcome.classes) > MOST_CLASSES:
        raise InputError(
            f"The label has {len(outcome.classes)} different values, and at most {MOST_CLASSES} "
            "are allowed. Pick a column of classes such as high and low, or use it as a CTR."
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
