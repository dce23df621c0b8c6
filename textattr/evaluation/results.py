"""The finished trials of a study, and estimates made from them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from textattr.corpus import Corpus
from textattr.evaluation.holdout import cluster_count
from textattr.evaluation.plan import Plan, Trial
from textattr.evaluation.trials import Result
from textattr.evaluation.uncertainty import Estimate, combine
from textattr.text.ngrams import Sizes

Measure = Literal["log_odds", "informativeness"]
# Replicates by n-gram sizes and split, each averaged over the classes.
Scores = dict[tuple[Sizes, int], np.ndarray]


@dataclass(frozen=True, eq=False)
class Results:
    """`corpora` are the ads counted at each of the plan's sizes; `failed` holds messages."""

    corpus: Corpus
    corpora: Mapping[Sizes, Corpus]
    plan: Plan
    done: Mapping[Trial, Result]
    failed: Mapping[Trial, str]

    @cached_property
    def clusters(self) -> float:
        return cluster_count(self.corpus)

    @cached_property
    def methods(self) -> list[str]:
        """Those with a result, in the plan's order."""
        return [name for name in self.plan.methods if self.scores(name)]

    def splits(self, method: str, sizes: Sizes, eighths: int = 8) -> dict[int, Result]:
        trials = (Trial(method, sizes, split, eighths) for split in range(self.plan.seeds))
        return {trial.split: self.done[trial] for trial in trials if trial in self.done}

    def scores(
        self,
        method: str,
        measure: Measure = "informativeness",
        sizes: Sequence[Sizes] = (),
        eighths: int = 8,
    ) -> Scores:
        return {
            (each, split): getattr(result, measure).mean(axis=0)
            for each in sizes or self.plan.sizes
            for split, result in self.splits(method, each, eighths).items()
        }

    def estimate(self, scores: Scores, less: Scores | None = None) -> Estimate:
        """The mean of `scores`, or of their paired differences from `less` where both exist."""
        if less is not None:
            scores = {key: scores[key] - less[key] for key in scores if key in less}
        by_split: dict[int, list[np.ndarray]] = {}
        for (_, split), replicates in scores.items():
            by_split.setdefault(split, []).append(replicates)
        if not by_split:
            return Estimate(np.nan, np.nan, 1)
        return combine(
            np.array([np.mean(each, axis=0) for each in by_split.values()]), self.clusters
        )

    def brand_share(self, method: str, sizes: Sequence[Sizes] = (), eighths: int = 8) -> float:
        """Over all of a method's lexicons."""
        return branded_share(
            lexicon
            for each in sizes or self.plan.sizes
            for result in self.splits(method, each, eighths).values()
            for lexicon in result.lexicons
        )


def branded_share(lexicons: Iterable[Mapping[int, bool]]) -> float:
    flags = [flag for lexicon in lexicons for flag in lexicon.values()]
    return sum(flags) / max(len(flags), 1)
