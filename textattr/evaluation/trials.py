"""One training of a study: fit on a split's training ads, and measure on its held-out ads."""

from dataclasses import dataclass
from functools import cache, lru_cache
from threading import RLock
from typing import Any

import numpy as np
import pandas as pd

from textattr.corpus import Corpus
from textattr.evaluation.brands import brand_words
from textattr.evaluation.holdout import Holdout
from textattr.evaluation.measures import ConfounderModel, mean_log_odds
from textattr.evaluation.plan import MOST_SEEDS, Plan, Trial
from textattr.lexicon import MOST_TOP, rank_phrases
from textattr.methods.base import Fit
from textattr.methods.registry import lookup
from textattr.progress import SILENT, Progress
from textattr.text.ngrams import Sizes
from textattr.torch_guard import guard_torch_import

# The first split ranks this many lexicons deep, to show where a phrase went that left the top.
DEPTH = 4


@dataclass(frozen=True, eq=False)
class Result:
    """For each class: its lexicon, as whether each listed column is a brand word, and the two
    measures, as replicates of shape (classes, 1 + blocks)."""

    lexicons: list[dict[int, bool]]
    log_odds: np.ndarray
    informativeness: np.ndarray
    training_ads: int


@dataclass(frozen=True, eq=False)
class Shown(Result):
    """A result of the first split, whose phrases and maps are on view.

    `ranked` is as from `rank_phrases`, with `brand_word`. `fit` holds only the importance.
    """

    ranked: pd.DataFrame
    fit: Fit


class Bench:
    """What trials share. Each part is made once, and those of finished splits are let go."""

    def __init__(self, corpus: Corpus, plan: Plan, progress: Progress = SILENT) -> None:
        self.corpus, self.plan, self.progress = corpus, plan, progress
        self.lock = RLock()
        self.sized = cache(corpus.with_sizes)
        self.judges = lru_cache(2)(self._judges)
        self.training = lru_cache(2)(self._training)

    def __reduce__(self) -> tuple[Any, ...]:
        return Bench, (self.corpus, self.plan)

    def _judges(self, split: int) -> list[ConfounderModel]:
        holdout, classes = (
            Holdout.of(self.corpus, self.plan.seed, split),
            self.corpus.outcome.classes,
        )
        if len(classes) == 2:
            return [ConfounderModel.fit(holdout, 0)] * 2
        return [ConfounderModel.fit(holdout, index) for index in range(len(classes))]

    def _training(self, sizes: Sizes, split: int, eighths: int) -> Corpus:
        return self.sized(sizes).take(self.judges(split)[0].holdout.training_rows(eighths))


def run_trial(bench: Bench, trial: Trial) -> Result:
    plan = bench.plan
    with bench.lock:
        guard_torch_import()  # Here, so that a cluster's workers have it too.
        corpus, judges = bench.sized(trial.sizes), bench.judges(trial.split)
        training = bench.training(trial.sizes, trial.split, trial.eighths)
        method = lookup(trial.method).load()
    seed = plan.seed + trial.split + MOST_SEEDS * trial.reseeded
    fit = method(training, seed=seed, preset="default", progress=bench.progress)
    shown = trial == Trial(trial.method, trial.sizes, 0)
    ranked = rank_phrases(training, fit, min(DEPTH * plan.top, MOST_TOP) if shown else plan.top)
    ranked["brand_word"] = brand_words(corpus, ranked["column"].to_numpy())

    lexicons, log_odds, informativeness = [], [], []
    for index, (name, judge) in enumerate(zip(corpus.outcome.classes, judges, strict=True)):
        listed = ranked[(ranked["class"] == name) & (ranked["rank"] <= plan.top)]
        lexicons.append(dict(zip(listed["column"], listed["brand_word"], strict=True)))
        columns = corpus.matrix[:, listed["column"].to_numpy()].tocsr().astype(float)
        log_odds.append(mean_log_odds(judge.holdout, columns, index))
        informativeness.append(judge.informativeness(columns))
    measured = lexicons, np.array(log_odds), np.array(informativeness), len(training)
    if shown:
        return Shown(*measured, ranked, Fit(fit.importance.astype(np.float32), fit.unit))
    return Result(*measured)
