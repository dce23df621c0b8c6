"""The paper's regressions: on text (R), with the confounders (RC), and on their residuals (RR).

Each is a logistic regression of one class against the rest, with a ridge or an elastic net,
whichever predicts validation ads better. A phrase's importance is its coefficient.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np
from scipy import sparse, special

from textattr.corpus import Corpus
from textattr.effects import ad_weights
from textattr.effects.absorb import divide
from textattr.effects.screen import candidates
from textattr.methods.base import Fit, Preset
from textattr.methods.logistic import Logistic
from textattr.methods.neural.targets import confounder_shares
from textattr.methods.validation import best_on_path, validation_rows
from textattr.progress import Progress

Control = Literal["none", "features", "residuals"]

# A ridge is given as the number of average ads whose evidence it equals, an L1 term as a z.
_RIDGES = 2_430 / 3.0 ** np.arange(8)
_LASSOS = 2.7 / 1.5 ** np.arange(7)
_RIDGE_BESIDE_LASSO = 0.2
# Added to each phrase's ads in its L1 term, since the luckiest phrases are the rare ones.
_DOUBT_ADS = 30
# The confounders' coefficients are all but free, so that they leave little for the text.
_CONFOUNDER_RIDGE_ADS = 0.3
_MOST_TUNING_ADS = 100_000


@dataclass(frozen=True, eq=False)
class _Problem:
    """One class's regression. The design's first `phrases` columns are the text."""

    rows: Logistic
    phrases: int

    def solver(self) -> Callable[[float, float, np.ndarray | None], np.ndarray]:
        information = self.rows.information(self.rows.offset)
        an_ad = max(information.sum() / max(len(information), 1), 1e-12)
        is_text = np.arange(self.rows.design.shape[1]) < self.phrases
        noise = is_text * np.sqrt(self.rows.design.T @ information + _DOUBT_ADS * an_ad)
        return lambda ridge, lasso, start: self.rows.solve(
            an_ad * np.where(is_text, ridge, _CONFOUNDER_RIDGE_ADS), lasso * noise, start, 0.05
        )


def fit(
    corpus: Corpus, *, seed: int, preset: Preset, progress: Progress, control: Control = "none"
) -> Fit:
    """The paper tunes its regressions too, so both presets are the same."""
    if control == "none" or not corpus.confounders:
        corpus, control = corpus.without_confounders(), "none"
    classes = corpus.outcome.classes
    phrases = np.flatnonzero(candidates(corpus))
    others = [sparse.csc_array(np.ones((len(corpus), 1)))]
    if control == "features":
        others.append(corpus.confounders.design.tocsc())
    design = sparse.hstack([corpus.matrix[:, phrases], *others], dtype=float).tocsr()
    expected = np.clip(confounder_shares(corpus), 1e-6, 1 - 1e-6)

    importance = np.zeros((len(corpus.vocabulary), len(classes)))
    details: dict[str, float | int | str] = {}
    fitted = classes[:1] if len(classes) == 2 else classes
    for index, name in enumerate(fitted):
        step = progress.part(index / len(fitted), (index + 1) / len(fitted))
        baseline = special.logit(expected[:, index])
        problem = _Problem(_rows(corpus, design, index, baseline, control), len(phrases))
        ridge, lasso, start = _tune(corpus, problem, baseline, seed, step.part(0, 0.85))
        step(0.85, "Fitting on all ads")
        importance[phrases, index] = problem.solver()(ridge, lasso, start)[: len(phrases)]
        details |= {f"ridge for {name}, in ads": ridge, f"L1 for {name}, as a z": lasso}
    if len(classes) == 2:
        importance[:, 1] = -importance[:, 0]
    return Fit(importance, details=details)


fit_with_confounders = partial(fit, control="features")
fit_residualised = partial(fit, control="residuals")


def _rows(
    corpus: Corpus, design: sparse.csr_array, index: int, baseline: np.ndarray, control: Control
) -> Logistic:
    """Weights are scaled so that residuals have unit variance, which makes an L1 term a z."""
    target, weights = corpus.outcome.shares[:, index], ad_weights(corpus)
    overall = np.clip(np.average(target, weights=weights), 1e-6, 1 - 1e-6)
    squares = np.mean(weights * (target - special.expit(baseline)) ** 2)
    dispersion = max(squares / (overall * (1 - overall)), 1e-6)
    offset = baseline if control == "residuals" else np.full(len(target), special.logit(overall))
    return Logistic(design, target, weights / dispersion, offset)


def _tune(
    corpus: Corpus, problem: _Problem, baseline: np.ndarray, seed: int, progress: Progress
) -> tuple[float, float, np.ndarray]:
    """The ridge and L1 term under which the text best explains what the confounders leave.

    Validation ads are compared within their own groups, whose levels training may never have seen.
    """
    held = validation_rows(corpus, seed)
    sampled = np.random.default_rng(seed).random(len(corpus)) < _MOST_TUNING_ADS / len(corpus)
    solve = replace(problem, rows=problem.rows.take(sampled & ~held)).solver()
    validation = replace(problem.rows, offset=baseline).take(held)
    text = validation.design[:, : problem.phrases]
    groups, information = corpus.confounders.groups[held], validation.information(validation.offset)

    def loss(coefficients: np.ndarray) -> float:
        score = text @ coefficients[: problem.phrases]
        means = divide(np.bincount(groups, information * score), np.bincount(groups, information))
        return validation.loss(validation.offset + score - means[groups])

    def with_ridge(ridge: float, start: np.ndarray | None) -> np.ndarray:
        progress(0.1, "Choosing the ridge")
        return solve(ridge, 0.0, start)

    ridge_loss, ridge, dense = best_on_path(_RIDGES, with_ridge, loss)

    def with_lasso(lasso: float, start: np.ndarray | None) -> np.ndarray:
        progress(0.5, "Choosing the L1 term")
        return solve(ridge * _RIDGE_BESIDE_LASSO, lasso, start)

    lasso_loss, lasso, thin = best_on_path(_LASSOS, with_lasso, loss)
    if ridge_loss <= lasso_loss:
        return float(ridge), 0.0, dense
    return float(ridge * _RIDGE_BESIDE_LASSO), float(lasso), thin
