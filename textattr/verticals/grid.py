"""The study's Table 3: the error of each set of features, window of days and model."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from textattr.errors import InputError
from textattr.progress import SILENT, Progress
from textattr.reading import Source
from textattr.verticals.choice import AUTO, recipe_for
from textattr.verticals.classifying import Inputs, Settings
from textattr.verticals.columns import Reading
from textattr.verticals.labels import LabelSource
from textattr.verticals.pieces import LogSource

WINDOWS = (7, 15, 30)
GRID_MODELS = ("naive-bayes", "softmax")
_SHORT_LISTS = (10, 100)
_CATEGORY_SETS = ("level1", "level2", "level1+level2")


def study_grid(
    spend: LogSource,
    labels: LabelSource,
    categories: pd.DataFrame | Source | None = None,
    *,
    windows: Sequence[int] | None = None,
    models: Sequence[str] = GRID_MODELS,
    top_keywords: int = Settings.top_keywords,
    level: int = 1,
    seed: int = 0,
    reading: Reading | None = None,
    scheduler: str | None = None,
    progress: Progress = SILENT,
) -> pd.DataFrame:
    """The five-fold error of every model, set of features and window of days.

    The windows are 7, 15 and 30 days by default, or the whole log if it has no dates. Features are
    named as in the study: 100L2 is the top 100 keywords of each vertical at label level 2.
    """
    settings = Settings(top_keywords=top_keywords, level=level, seed=seed)
    inputs = Inputs(spend, labels, categories, reading, scheduler)
    return run_grid(inputs, settings, windows, models, progress)


def run_grid(
    inputs: Inputs,
    settings: Settings,
    windows: Sequence[int] | None = None,
    models: Sequence[str] = GRID_MODELS,
    progress: Progress = SILENT,
) -> pd.DataFrame:
    """`study_grid` for inputs that are already open. A cell that cannot be run has a `note`."""
    if AUTO in models or not models:
        raise InputError("The grid compares named models. Give some, such as naive-bayes,softmax.")
    for model in models:
        for window in windows or WINDOWS:
            Settings(model=model, days=window)  # Refuses a wrong one before the long work.
    spans: Sequence[int | None] = windows or (
        WINDOWS if len(inputs.log.ages(progress.part(0, 0.05))) else [None]
    )
    cells, rows = _cells(inputs, settings), []
    edges = np.linspace(0.05, 1, len(spans) * (len(cells) + 1) + 1)
    steps = (progress.part(start, end) for start, end in pairwise(edges))
    for days in spans:
        space = inputs.space(days, settings.seed, next(steps))
        for name, cell in cells.items():
            step = next(steps)
            for index, model in enumerate(models):
                row = {"days": "all" if days is None else days, "features": name, "model": model}
                try:
                    trainer, _ = inputs.trainer(space, cell)
                    share = step.part(index / len(models), (index + 1) / len(models))
                    trial = trainer.cross_validate(recipe_for(space, model, cell.features), share)
                except InputError as error:
                    rows.append(row | {"error": np.nan, "advertisers": 0, "note": str(error)})
                else:
                    mistakes = trainer.mistakes(trial)
                    rows.append(
                        row | {"error": mistakes.mean(), "advertisers": len(mistakes), "note": ""}
                    )
    grid = pd.DataFrame(rows)
    if grid["error"].isna().all():
        raise InputError(grid["note"].iloc[0])
    return grid


def _cells(inputs: Inputs, settings: Settings) -> dict[str, Settings]:
    top, level = settings.top_keywords, settings.keyword_level or settings.level
    cells = {
        f"{count}L{depth}": replace(
            settings, features="keywords", top_keywords=count, keyword_level=depth
        )
        for depth in range(1, inputs.labels.paths.shape[1] + 1)
        for count in sorted({*_SHORT_LISTS, top})
    }
    one_level = inputs.categories is not None and inputs.categories.shape[1] == 1
    sets = _CATEGORY_SETS[:1] if one_level else _CATEGORY_SETS
    cells |= {kinds: replace(settings, features=kinds) for kinds in sets}
    return cells | {
        f"{top}L{level}+{kinds}": replace(settings, features=f"keywords+{kinds}") for kinds in sets
    }
