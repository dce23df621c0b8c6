"""A run: one method trained on one set of ads, with all that the pages and commands show of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import get_args

import numpy as np
import pandas as pd

from textattr.corpus import Corpus, build_corpus
from textattr.effects import trait_lifts, typed_lifts
from textattr.errors import InputError
from textattr.importance import Importance
from textattr.lexicon import DEFAULT_TOP, Lexicon, build_lexicon, check_top, rank_phrases
from textattr.methods.base import Preset
from textattr.methods.registry import DEFAULT_METHOD, lookup
from textattr.progress import SILENT, Progress
from textattr.reading import Ads
from textattr.seeds import checked_seed
from textattr.text.ngrams import LONGEST, Sizes, find_phrases, parse_sizes
from textattr.text.tokens import tokenize
from textattr.threads import one_blas_thread

DEFAULT_DEPTH = 200
# Phrases a class that a notebook shows of a run.
_SHOWN = 10


@dataclass(frozen=True)
class Settings:
    """`depth` is how many phrases of each class a run keeps the evidence for."""

    method: str = DEFAULT_METHOD
    ngrams: Sizes = (1, LONGEST)
    seed: int = 0
    preset: Preset = "default"
    depth: int = DEFAULT_DEPTH

    def __post_init__(self) -> None:
        lookup(self.method)
        check_top(self.depth)
        object.__setattr__(self, "ngrams", parse_sizes(self.ngrams))
        object.__setattr__(self, "seed", checked_seed(self.seed))
        if self.preset not in get_args(Preset):
            raise InputError(f"There is no preset {self.preset!r}. Pick default or paper.")


@dataclass(frozen=True, eq=False)
class Run:
    """`ranked` is the lexicon to the full depth. The rest is as in `methods.base.Fit`."""

    settings: Settings
    ads: Ads
    importance: Importance
    ranked: Lexicon
    losses: pd.DataFrame
    details: dict[str, float | int | str]
    weights: dict[str, np.ndarray]
    _corpus: Corpus | None = None

    def __repr__(self) -> str:
        return f"<{self.label} on {self.ads.summary}>"

    def _repr_html_(self) -> str:
        lexicon = self.ranked.top(_SHOWN)
        notes = [f"{self.label} on {self.ads.summary}", lexicon.unit]
        return lexicon.html(notes)

    @property
    def label(self) -> str:
        return lookup(self.settings.method).label

    @property
    def corpus(self) -> Corpus:
        """The ads, tokenised. A run that was opened from a file does this on first use."""
        corpus = self._corpus or build_corpus(self.ads, self.settings.ngrams)
        object.__setattr__(self, "_corpus", corpus)
        return corpus

    def lexicon(self, top: int = DEFAULT_TOP) -> Lexicon:
        """The `top` phrases of each class."""
        check_top(top)
        if top > self.settings.depth:
            raise InputError(
                f"This run keeps {self.settings.depth} phrases a class. Train with depth={top}."
            )
        return self.ranked.top(top)

    def traits(self) -> pd.DataFrame:
        """The lift of length, digits, a price, a question, an exclamation, capitals and emoji."""
        return trait_lifts(self.corpus).copy()

    def lift(self, *entries: str | Sequence[str]) -> pd.DataFrame:
        """The lift of each phrase, or of having any phrase of a list."""
        return typed_lifts(self.corpus, entries)

    def rows_with(self, phrase: str) -> np.ndarray:
        """The positions in `ads` of those that hold a phrase, as listed or as typed."""
        tokens = self.importance.spelling(phrase) or [token.text for token in tokenize(phrase)]
        return find_phrases(self.corpus.stream, [tokens]).indices


@one_blas_thread()
def train_run(
    corpus: Corpus,
    settings: Settings,
    progress: Progress = SILENT,
    on_ranked: Callable[[pd.DataFrame], None] | None = None,
) -> Run:
    """Fit the method, rank its phrases and weigh the evidence for each.

    `on_ranked` gets the result of `rank_phrases` as soon as it is known.
    """
    corpus = corpus.with_sizes(settings.ngrams)
    progress(0.0, "Loading the method")
    method = lookup(settings.method).load()
    fit = method(
        corpus, seed=settings.seed, preset=settings.preset, progress=progress.part(0, 0.85)
    )
    ranking = rank_phrases(corpus, fit, settings.depth)
    if on_ranked:
        on_ranked(ranking)
    progress(0.85, "Weighing the evidence for each phrase")
    ranked = build_lexicon(corpus, ranking)
    importance = Importance.of(corpus, fit)
    progress(1.0, "Done")
    return Run(
        settings, corpus.ads, importance, ranked, fit.losses, fit.details, fit.weights, corpus
    )
