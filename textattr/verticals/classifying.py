"""From a spend log and some labels to a vertical for every advertiser."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from textattr import cluster
from textattr.errors import InputError
from textattr.progress import SILENT, Progress
from textattr.reading import Source
from textattr.reading.names import listed
from textattr.seeds import checked_seed
from textattr.verticals.choice import AUTO, check_request, choose
from textattr.verticals.columns import Reading
from textattr.verticals.deciding import decide
from textattr.verticals.evaluation import Evaluation
from textattr.verticals.features import FeatureSpace, describe_features
from textattr.verticals.labels import Labelling, LabelSource, line_up, read_categories, read_labels
from textattr.verticals.log import SpendLog
from textattr.verticals.models import MODELS
from textattr.verticals.pieces import LogSource
from textattr.verticals.result import Classification, check_cutoff
from textattr.verticals.training import HOLD_OUT, Trainer

TOP_KEYWORDS = 1000
FEW_LABELS = 100


@dataclass(frozen=True)
class Settings:
    """See `classify`."""

    model: str = AUTO
    features: str | None = None
    top_keywords: int = TOP_KEYWORDS
    level: int = 1
    keyword_level: int | None = None
    components: float | None = None
    days: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        check_request(self.model, self.features, self.components)
        for name, value in (("top keywords", self.top_keywords), ("days", self.days)):
            if value is not None and value < 1:
                raise InputError(f"The number of {name} is {value}. Give 1 or more.")
        object.__setattr__(self, "seed", checked_seed(self.seed))


class Inputs:
    """A log with its labels and categories, checked and ready for any number of analyses."""

    def __init__(
        self,
        spend: LogSource,
        labels: LabelSource,
        categories: pd.DataFrame | Source | None = None,
        reading: Reading | None = None,
        scheduler: str | None = None,
    ) -> None:
        reading = reading or Reading()
        cluster.check(scheduler)
        self.labels = read_labels(labels, reading.label_columns)
        self.categories: pd.DataFrame | None = None
        self._notes: list[str] = []
        if categories is not None:
            self.categories, self._notes = read_categories(categories)
        beside = [
            Path(s).resolve() for s in (labels, categories) if isinstance(s, str | os.PathLike)
        ]
        self.log = SpendLog(spend, reading, scheduler, self.labels.advertiser_column, beside)

    def space(self, days: int | None, seed: int, progress: Progress = SILENT) -> FeatureSpace:
        return FeatureSpace(self.log.spend(days, progress), self.categories, seed)

    def trainer(self, space: FeatureSpace, settings: Settings) -> tuple[Trainer, Labelling]:
        level = settings.level
        labelling = line_up(self.labels, space.spend, level, settings.keyword_level or level)
        amounts = space.spend.amounts
        if len(labelling.trained) < amounts.shape[0]:
            amounts = amounts[labelling.trained]
        y, groups = labelling.y, labelling.groups
        return Trainer(space, amounts, y, groups, settings.top_keywords, settings.seed), labelling

    def classify(self, settings: Settings, progress: Progress = SILENT) -> Classification:
        for level in (settings.level, settings.keyword_level):
            if level is not None:
                self.labels.at(level)  # A wrong level is refused before a long read.
        space = self.space(settings.days, settings.seed, progress.part(0, 0.3))
        notes = [*space.spend.notes, *self._notes, *_category_notes(space)]
        trainer, labelling = self.trainer(space, settings)
        request = settings.model, settings.features, settings.components
        trial, candidates = choose(trainer, *request, progress.part(0.3, 0.8))
        progress(0.8, "Training on every label")
        whole = trainer.fit(trial.recipe, progress=progress.part(0.8, 0.85))
        trainer.forget()
        decisions, keywords = decide(trainer, trial, whole, labelling, progress.part(0.85, 1))

        recipe = trial.recipe
        model = f"{MODELS[recipe.model].title} on {describe_features(recipe.features)}"
        asides = [whole.linear.detail, "chosen by cross-validation" * (settings.model == AUTO)]
        derived = not space.has_table and any(k.startswith("level") for k in recipe.features)
        if derived:
            notes.append("With no category table, categories come from clustering the keywords.")
        tested = decisions.iloc[labelling.trained]
        return Classification(
            decisions=decisions.sort_values(
                "spend", ascending=False, kind="stable", ignore_index=True
            ),
            model=", ".join(filter(None, [model, *asides])),
            candidates=candidates,
            hold_out=Evaluation(tested[trainer.folds == HOLD_OUT]),
            cross_validation=Evaluation(tested),
            keywords=keywords,
            notes=(*notes, *labelling.notes, *_decision_notes(decisions, len(tested))),
        )


def classify(
    spend: LogSource,
    labels: LabelSource,
    categories: pd.DataFrame | Source | None = None,
    *,
    model: str = AUTO,
    features: str | None = None,
    top_keywords: int = TOP_KEYWORDS,
    level: int = 1,
    keyword_level: int | None = None,
    components: float | None = None,
    days: int | None = None,
    min_confidence: float | None = None,
    precision: float | None = None,
    seed: int = 0,
    reading: Reading | None = None,
    scheduler: str | None = None,
    progress: Progress = SILENT,
) -> Classification:
    """Give every advertiser in `spend` a vertical, learned from those in `labels`.

    `spend` is a DataFrame, a file, a folder of parts, or one keyword report an advertiser.
    `model` is "auto" (the best by cross-validation), "naive-bayes", "softmax", "softmax-aic",
    "softmax-pca" or "svm". `features` joins any of keywords, words, level1 and level2 with "+".
    The label `level` is predicted from the `top_keywords` of each vertical at `keyword_level`, over
    the last `days` of the log. `components` is a count or, under 1, a share of the variance.
    Advertisers stay unclassified under `min_confidence`, or as needed to reach `precision`.
    `scheduler` is the address of a Dask cluster on which to add up the log.
    """
    check_cutoff(min_confidence, precision)
    settings = Settings(model, features, top_keywords, level, keyword_level, components, days, seed)
    result = Inputs(spend, labels, categories, reading, scheduler).classify(settings, progress)
    return result.with_cutoff(min_confidence, precision=precision)


def keyword_categories(
    spend: LogSource, *, seed: int = 0, reading: Reading | None = None, scheduler: str | None = None
) -> pd.DataFrame:
    """Two levels of categories from clustering the log's keywords, to edit and to pass back."""
    seed, log = checked_seed(seed), SpendLog(spend, reading or Reading(), scheduler)
    return FeatureSpace(log.spend(), None, seed).categories.reset_index()


def _category_notes(space: FeatureSpace) -> list[str]:
    if not space.has_table:
        return []
    known = space.categories["level1"].notna().to_numpy()
    if not known.any():
        raise InputError(
            "No keyword of the spend log is in the category table. Check its keyword column, "
            "or leave the table out."
        )
    share = np.average(known, weights=space.spend.amounts.sum(axis=0))
    return [f"The category table covers only {share:.0%} of the spend."] if share < 0.9 else []


def _decision_notes(decisions: pd.DataFrame, labelled: int) -> list[str]:
    guessed = decisions[decisions["guessed"] & (decisions["label"] == "")]
    notes = [
        f"Unlabelled advertisers with {lack} get the most common vertical, which is only a guess: "
        f"{listed(who, 3)}."
        for lack, who in (
            ("no spend", guessed["advertiser"][guessed["spend"] == 0]),
            ("no keyword that the model knows", guessed["advertiser"][guessed["spend"] > 0]),
        )
        if len(who)
    ]
    if labelled < FEW_LABELS:
        notes.append(f"With only {labelled} labels, the error and the confidence are rough.")
    return notes
