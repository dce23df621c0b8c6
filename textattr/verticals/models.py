"""The classifiers. Each is linear in its features, so that one routine can explain them all."""

import threading
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from textattr.errors import InputError
from textattr.progress import SILENT, Progress
from textattr.verticals.stepwise import stepwise_aic
from textattr.verticals.totals import indicator

MAX_COMPONENTS = 400
# Up to this many features the covariance matrix is quick to decompose whole.
_NARROW = 1500
# The SVM solver has one random generator for all threads, so two fits at once would not repeat.
_LIBLINEAR = threading.Lock()


@dataclass(frozen=True)
class Recipe:
    """One model on one set of features. `strength` is the inverse of the penalty."""

    model: str
    features: tuple[str, ...]
    strength: float = 1.0
    components: float | None = None


@dataclass(frozen=True)
class Linear:
    """Scores are `x @ weights + intercept`, with one column a class."""

    weights: np.ndarray
    intercept: np.ndarray
    detail: str = ""


def naive_bayes(
    x: sparse.csr_array, y: np.ndarray, recipe: Recipe, progress: Progress = SILENT
) -> Linear:
    """The multinomial event model, smoothed by the smallest share above zero rather than by 1."""
    totals = (indicator(y, y.max() + 1).T @ x).toarray() + x.data[x.data > 0].min()
    phi = totals / totals.sum(axis=1, keepdims=True)
    return Linear(np.log(phi).T, np.log(np.bincount(y) / len(y)))


def softmax(
    x: sparse.csr_array, y: np.ndarray, recipe: Recipe, progress: Progress = SILENT
) -> Linear:
    from sklearn.linear_model import LogisticRegression

    return _from_sklearn(LogisticRegression(C=recipe.strength, solver="newton-cg", tol=1e-3), x, y)


def svm(x: sparse.csr_array, y: np.ndarray, recipe: Recipe, progress: Progress = SILENT) -> Linear:
    from sklearn.svm import LinearSVC

    with _LIBLINEAR:
        return _from_sklearn(
            LinearSVC(C=recipe.strength, dual=True, tol=0.05, random_state=0), x, y
        )


def softmax_pca(
    x: sparse.csr_array, y: np.ndarray, recipe: Recipe, progress: Progress = SILENT
) -> Linear:
    axes, detail = principal_axes(x, recipe.components or 0.5)
    projected = x @ axes
    centre, scale = projected.mean(axis=0), projected.std(axis=0) + 1e-9
    fit = softmax((projected - centre) / scale, y, recipe)
    weights = fit.weights / scale[:, None]
    return Linear(axes @ weights, fit.intercept - centre @ weights, detail)


def softmax_aic(
    x: sparse.csr_array, y: np.ndarray, recipe: Recipe, progress: Progress = SILENT
) -> Linear:
    if recipe.components is None:
        axes, detail = sparse.eye_array(x.shape[1], format="csr"), f"{x.shape[1]} features"
    else:
        axes, detail = principal_axes(x, recipe.components)
    chosen = stepwise_aic(x @ axes, y, progress)
    detail = f"kept {len(chosen.columns)} of {detail}, AIC {chosen.aic:,.1f}"
    return Linear(axes @ chosen.weights, chosen.intercept, detail)


def principal_axes(x: sparse.csr_array, components: float) -> tuple[np.ndarray, str]:
    """The leading axes as columns: `components` of them or, under 1, that share of the variance."""
    from sklearn.decomposition import PCA

    if not (x.max(axis=0) - x.min(axis=0)).sum():
        return np.zeros((x.shape[1], 1)), "no component, as the advertisers do not differ"
    narrow = x.shape[1] <= _NARROW
    most = min(MAX_COMPONENTS, min(x.shape) - (not narrow))
    for tried in [int(components)] if components >= 1 else [most] if narrow else [40, 120, most]:
        solver = "covariance_eigh" if narrow else "arpack"
        pca = PCA(min(tried, most), svd_solver=solver, random_state=0).fit(x)
        explained = np.cumsum(pca.explained_variance_ratio_)
        if components >= 1 or explained[-1] >= components:
            break
    if explained[-1] < components < 1 and most == MAX_COMPONENTS:
        raise InputError(
            f"{MAX_COMPONENTS} components, the limit, hold {explained[-1]:.0%} of the variance. "
            f"Ask for less than that, or use fewer features."
        )
    wanted = components if components < 1 else 1 - 1e-9  # Past that, axes are rounding noise.
    count = min(int(np.searchsorted(explained, wanted)) + 1, len(explained))
    return pca.components_[:count].T, (
        f"{count} principal components ({explained[count - 1]:.0%} of the variance)"
    )


def _from_sklearn(estimator: Any, x: sparse.csr_array, y: np.ndarray) -> Linear:
    with warnings.catch_warnings():
        # Fine label levels have nearly as many classes as rows, which scikit-learn remarks on.
        warnings.filterwarnings("ignore", "The number of unique classes")
        estimator.fit(x, y)
    weights, intercept = estimator.coef_.T, estimator.intercept_
    if weights.shape[1] == 1:  # Two classes share one column.
        weights, intercept = weights * [-0.5, 0.5], intercept * [-0.5, 0.5]
    return Linear(weights, intercept)


@dataclass(frozen=True)
class Model:
    """`as_studied` models get plain shares, and calibration never changes what they decide."""

    title: str
    fit: Callable[[sparse.csr_array, np.ndarray, Recipe, Progress], Linear]
    as_studied: bool
    strength: float = 1.0


MODELS = {
    "naive-bayes": Model("Naive Bayes", naive_bayes, as_studied=True),
    "softmax": Model("Regularised softmax", softmax, as_studied=False),
    "softmax-aic": Model("Softmax, stepwise AIC", softmax_aic, as_studied=True),
    "softmax-pca": Model("Softmax on PCA", softmax_pca, as_studied=True),
    "svm": Model("Linear SVM", svm, as_studied=False, strength=0.1),
}
