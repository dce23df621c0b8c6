"""Fitting a recipe to the labelled advertisers, whole or fold by fold."""

from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from textattr.progress import SILENT, Progress
from textattr.verticals.calibration import fit_scaling
from textattr.verticals.features import FeatureSpace, choose_columns
from textattr.verticals.models import MODELS, Linear, Recipe

FOLDS = 5
HOLD_OUT = 0  # One fold in five: the study's 20%.
WHOLE = -1  # In place of a fold: train on every label.


@dataclass(frozen=True)
class Fitted:
    """A trained model. `columns` gives the features that it reads, by kind, in `linear`'s order."""

    space: FeatureSpace
    weighted: bool
    columns: dict[str, np.ndarray]
    linear: Linear

    def scores(self, x: sparse.csr_array) -> np.ndarray:
        """One column a class. A row is NaN when the model knows none of its features."""
        scores = x @ self.linear.weights + self.linear.intercept
        scores[np.diff(x.indptr) == 0] = np.nan
        return scores

    def design(self, amounts: sparse.csr_array) -> sparse.csr_array:
        return _side_by_side(
            [
                self.space.block(kind).values(amounts, self.weighted)[:, columns]
                for kind, columns in self.columns.items()
            ]
        )


@dataclass(frozen=True)
class Trial:
    """A recipe's model for each fold, and each advertiser's chances from the one it is not in."""

    recipe: Recipe
    models: list[Fitted]
    scores: np.ndarray
    chances: np.ndarray


@dataclass
class Trainer:
    """`amounts` holds the labelled advertisers, `y` their classes from 0, and `groups` the classes
    whose top keywords become features (-1 for none)."""

    space: FeatureSpace
    amounts: sparse.csr_array
    y: np.ndarray
    groups: np.ndarray
    top_keywords: int
    seed: int
    folds: np.ndarray = field(init=False)

    def __post_init__(self) -> None:
        # Dealt class by class like cards, which unlike StratifiedKFold takes a class of any size.
        shuffled = np.random.default_rng(self.seed).permutation(len(self.y))
        self.folds = np.empty(len(self.y), dtype=int)
        self.folds[shuffled[np.argsort(self.y[shuffled], kind="stable")]] = (
            np.arange(len(self.y)) % FOLDS
        )
        self._columns: dict[tuple[str, int], np.ndarray] = {}
        self._values: dict[tuple[str, bool], sparse.csr_array] = {}

    @property
    def base_rates(self) -> np.ndarray:
        return np.bincount(self.y) / len(self.y)

    def fit(self, recipe: Recipe, fold: int = WHOLE, progress: Progress = SILENT) -> Fitted:
        return self._fit(recipe, fold, progress)[0]

    def cross_validate(self, recipe: Recipe, progress: Progress = SILENT) -> Trial:
        models, scores = [], np.empty((len(self.y), self.y.max() + 1))
        count = self.folds.max() + 1
        for fold in range(count):
            step = progress.part(fold / count, (fold + 1) / count)
            step(0, f"Testing: {MODELS[recipe.model].title}")
            model, scores[self.folds == fold] = self._fit(recipe, fold, step)
            models.append(model)
        chances = np.empty_like(scores)
        for fold in range(count):
            inside = self.folds == fold
            chances[inside] = self.chances(recipe, scores[inside], scores, ~inside)
        return Trial(recipe, models, scores, chances)

    def mistakes(self, trial: Trial) -> np.ndarray:
        return trial.chances.argmax(axis=1) != self.y

    def forget(self) -> None:
        """Free the features that were kept for the next fit."""
        self._values.clear()

    def chances(
        self, recipe: Recipe, scores: np.ndarray, unseen: np.ndarray, use: np.ndarray | slice
    ) -> np.ndarray:
        """Probabilities for `scores`, scaled on the rows `use` of the out-of-fold `unseen`."""
        scaling = fit_scaling(unseen[use], self.y[use], offsets=not MODELS[recipe.model].as_studied)
        chances = scaling(scores)
        chances[np.isnan(scores[:, 0])] = self.base_rates
        return chances

    def _fit(self, recipe: Recipe, fold: int, progress: Progress) -> tuple[Fitted, np.ndarray]:
        """The model trained without `fold`, and its scores for that fold."""
        model, training = MODELS[recipe.model], self.folds != fold
        weighted = not model.as_studied
        for kind in recipe.features:
            block = self.space.block(kind)
            if (kind, fold) not in self._columns:
                self._columns[kind, fold] = choose_columns(
                    kind, block, self.amounts[training], self.groups[training], self.top_keywords
                )
            if (kind, weighted) not in self._values:
                self._values[kind, weighted] = block.values(self.amounts, weighted)
        columns = {kind: self._columns[kind, fold] for kind in recipe.features}
        x = _side_by_side([self._values[kind, weighted][:, columns[kind]] for kind in columns])
        x, tested = x[training], x[~training]

        present, y = np.unique(self.y[training], return_inverse=True)
        weights = np.zeros((x.shape[1], self.y.max() + 1))
        intercept, detail = np.full(weights.shape[1], -np.inf), ""
        intercept[present] = np.log(np.bincount(y) / len(y))
        if len(present) > 1 and x.nnz:
            fit = model.fit(x, y, recipe, progress)
            weights[:, present], intercept[present], detail = fit.weights, fit.intercept, fit.detail
        fitted = Fitted(self.space, weighted, columns, Linear(weights, intercept, detail))
        return fitted, fitted.scores(tested)


def _side_by_side(blocks: list[sparse.csr_array]) -> sparse.csr_array:
    joined = sparse.hstack(blocks, format="csr")
    # scikit-learn's solvers take only 32-bit indices.
    joined.indices, joined.indptr = sparse.safely_cast_index_arrays(joined)
    return joined
