"""Which recipe to use: the one asked for, or the best by cross-validation."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from textattr.errors import InputError
from textattr.progress import Progress
from textattr.verticals.features import FeatureSpace, parse_features
from textattr.verticals.models import MAX_COMPONENTS, MODELS, Recipe
from textattr.verticals.training import HOLD_OUT, Trainer, Trial

AUTO = "auto"
# With more verticals than this, further trials take minutes for little gain.
_MOST_FOR_RIVALS = 50


def check_request(model: str, features: str | None, components: float | None) -> None:
    if model != AUTO and model not in MODELS:
        raise InputError(f"Unknown model '{model}'. Choose from {', '.join([AUTO, *MODELS])}.")
    if features is not None:
        parse_features(features)
    if components is None:
        return
    if not model.startswith("softmax"):
        raise InputError("Principal components go with a softmax model. Choose softmax-pca.")
    if not (0 < components < 1 or components in range(1, MAX_COMPONENTS + 1)):
        raise InputError(
            f"Cannot keep {components:g} principal components. Give a whole number up to "
            f"{MAX_COMPONENTS}, or a share of the variance such as 0.5."
        )


def recipe_for(
    space: FeatureSpace, model: str, features: str | None = None, components: float | None = None
) -> Recipe:
    """`model` on the features asked for, or else on those that suit it."""
    if model == "softmax" and components is not None:
        model = "softmax-pca"
    levels = tuple(space.categories.columns) if space.has_table else ()
    if features is not None:
        kinds = parse_features(features)
    elif model == "softmax-aic" and components is None:
        kinds = ("level1",)
    elif model == "naive-bayes":
        kinds = levels or ("keywords",)
    elif MODELS[model].as_studied:
        kinds = levels[-1:] or ("level2",)
    else:
        kinds = ("keywords", "words", *levels)
    return Recipe(model, kinds, MODELS[model].strength, components)


def choose(
    trainer: Trainer, model: str, features: str | None, components: float | None, progress: Progress
) -> tuple[Trial, pd.DataFrame]:
    """The trial to use, and a table of all that were run. The hold-out's errors do not count."""
    space, deciding = trainer.space, trainer.folds != HOLD_OUT
    rows: list[dict[str, Any]] = []
    leader: list[Trial] = []  # Only the best so far is kept: each trial holds five models.

    def run(recipes: list[Recipe], start: float, end: float) -> Trial:
        steps = pairwise(np.linspace(start, end, len(recipes) + 1).tolist())
        for recipe, step in zip(recipes, steps, strict=True):
            trial = trainer.cross_validate(recipe, progress.part(*step))
            mistakes = trainer.mistakes(trial)
            if all(mistakes[deciding].mean() < row["choice_error"] for row in rows):
                leader[:] = [trial]
            rows.append(
                {
                    "model": recipe.model,
                    "features": "+".join(recipe.features),
                    "strength": np.nan if recipe.model == "naive-bayes" else recipe.strength,
                    "choice_error": mistakes[deciding].mean(),
                    "error": mistakes.mean(),
                }
            )
        return leader[0]

    if model != AUTO:
        best = run([recipe_for(space, model, features, components)], 0, 1)
    else:
        # The quick SVM picks the features; then the other models get their turn on those.
        wide = recipe_for(space, "svm", features)
        sets = [wide.features]
        if features is None and space.has_table:
            sets.append(tuple(space.categories.columns))
        best = run([replace(wide, features=kinds) for kinds in sets], 0, 0.4)
        rivals = []
        if trainer.y.max() < _MOST_FOR_RIVALS:
            rivals.append(replace(best.recipe, strength=5 * wide.strength))
            rivals.append(recipe_for(space, "softmax", "+".join(best.recipe.features)))
        best = run([*rivals, recipe_for(space, "naive-bayes", features)], 0.4, 1)
    table = pd.DataFrame(rows)
    return best, table.assign(chosen=table.index == table["choice_error"].idxmin())
