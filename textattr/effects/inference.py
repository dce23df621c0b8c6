"""Each column's effect, given the fitted model, with an error that real data does not shame.

Two errors are worked out, and the less flattering one counts. The model's own is too small where
ads are near-copies or outliers. The cluster-robust one, with its small-sample correction, is too
small where a handful of ads happen to agree.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse, special

from textattr.corpus import one_hot
from textattr.effects.absorb import divide
from textattr.effects.poisson import PoissonFit
from textattr.threads import blocks, in_threads

# A column is a twin of one in the model when that one explains this share of it.
TWIN_SHARE = 0.8
# With less than this share of its variation left, a column is the confounder by another name.
_LEAST_WITHIN = 1e-4
_CELLS_A_BLOCK, _FEWEST_A_BLOCK = 2_000_000, 16


@dataclass(frozen=True, eq=False)
class Noise:
    """What the errors need beside the fit.

    `units` are the clusters, `spread` is each ad's variance over its mean, and `inflation` gives
    back the variance that fitting and selecting the columns took from the residuals, and adds
    what ads of different clusters share.
    """

    units: np.ndarray
    spread: np.ndarray
    inflation: float


@dataclass(frozen=True, eq=False)
class Estimates:
    """For each column: the log ratio, its error and p-value, and how it was identified.

    `effect` is NaN where the column never varies among comparable ads. `twin` is the position
    among the fit's own columns of the one that it stands in for, or -1. `error` is the
    cautious one, and `model_error` the textbook one.
    """

    effect: np.ndarray
    error: np.ndarray
    model_error: np.ndarray
    p_value: np.ndarray
    twin: np.ndarray


def estimate(
    fit: PoissonFit,
    columns: sparse.csr_array,
    noise: Noise,
    own: np.ndarray,
    parts: np.ndarray | None = None,
) -> Estimates:
    """Add each column to the fit, alone and in place of its twin, if it has one.

    `own` is each column's place in `fit.effects`, or -1. A column that is in the fit is its own
    twin, so that it gets its own coefficient back. `parts`, of shape (fit.effects, columns), marks
    the fit's columns that come with each column, and whose effects count towards its own.
    """
    absorbed = fit.absorbed
    cross = absorbed.within_gram(fit.design, columns)
    scales, slopes, twin = _contrasts(fit, columns, cross, own, parts)
    # What the column takes over from the fit; its score adds whatever the fit left.
    inherited = (cross * scales - fit.gram @ slopes).T @ fit.coefficients
    score, information, model_variance, robust_variance, witnesses = _cluster_sums(
        fit, columns.tocsc(), scales, slopes, noise
    )
    identified = information > np.maximum(_LEAST_WITHIN * absorbed.squares(columns), 1e-9)
    effect = divide(score + inherited, information)
    model_error = divide(np.sqrt(model_variance * noise.inflation), information)
    robust_error = divide(np.sqrt(robust_variance * noise.inflation), information)
    freedom = np.maximum(witnesses - 1, 0.5)
    error = np.maximum(model_error, robust_error)
    p_value = 2 * np.maximum(
        special.ndtr(-divide(np.abs(effect), model_error)),
        special.stdtr(freedom, -divide(np.abs(effect), robust_error)),
    )
    # The error whose normal 95% interval is as wide as the t interval.
    error = np.maximum(error, robust_error * special.stdtrit(freedom, 0.975) / special.ndtri(0.975))
    identified &= error > 0
    return Estimates(
        np.where(identified, effect, np.nan),
        np.where(identified, error, np.inf),
        np.where(identified, model_error, np.inf),
        np.where(identified, p_value, 1.0),
        twin,
    )


def _contrasts(
    fit: PoissonFit,
    columns: sparse.csr_array,
    cross: np.ndarray,
    own: np.ndarray,
    parts: np.ndarray | None,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Scales, slopes and twins. The outcome's slope on `column * scale - design @ slopes` is the
    column's estimate. Without parts, that is what the fit's columns but the twin leave of it.
    """
    first, count = fit.absorbed.controls.others.shape[1], columns.shape[1]
    scales, slopes, twin = np.ones(count), fit.solve(cross), np.full(count, -1)
    if len(slopes) == first:
        return scales, slopes, twin
    left = fit.absorbed.within_information(columns) - np.einsum("ij,ij->j", slopes, cross)
    inverse = fit.solve(np.eye(len(slopes))[:, first:])
    variance = np.diag(inverse[first:])
    explained = slopes[first:] ** 2 / variance[:, None]
    closest, most = explained.argmax(axis=0), explained.max(axis=0)
    twins = np.flatnonzero((own >= 0) | (most > TWIN_SHARE * (most + np.maximum(left, 0))))
    twin[twins] = np.where(own >= 0, own, closest)[twins]
    left[twins] += explained[twin[twins], twins]

    def without_twins(solved: np.ndarray) -> np.ndarray:
        share = solved[first + twin[twins], twins] / variance[twin[twins]]
        solved[:, twins] -= inverse[:, twin[twins]] * share
        return solved

    slopes = without_twins(slopes)
    if parts is not None and parts.any():
        # The sum of the coefficients of the column and its parts, scaled to a slope of its own.
        shared, left = without_twins(inverse @ parts), np.maximum(left, 1e-9)
        lead = (1 - (slopes[first:] * parts).sum(axis=0)) / left
        total = np.maximum(lead**2 * left + (shared[first:] * parts).sum(axis=0), 1e-300)
        scales, slopes = lead / total, (lead * slopes - shared) / total
    return scales, slopes, twin


def _cluster_sums(
    fit: PoissonFit, columns: sparse.csc_array, scales: np.ndarray, slopes: np.ndarray, noise: Noise
) -> np.ndarray:
    """Rows: score, information, the score's two variances, and the effective number of units."""
    absorbed, groups = fit.absorbed, fit.absorbed.controls.groups
    # A group's mean takes variance from its ads' residuals, unless one unit holds all of them.
    split = absorbed.controls.split_by(noise.units)
    restored = fit.residuals / np.sqrt(np.maximum(1 - absorbed.shares * split, 0.1))
    unit_scores = one_hot(noise.units, restored.astype(np.float32)).T.tocsr()
    unit_weights = one_hot(noise.units, absorbed.weights.astype(np.float32)).T.tocsr()
    dispersion = absorbed.dispersion(fit.residuals, noise.spread)
    variances = (absorbed.weights * noise.spread * dispersion).astype(np.float32)
    residuals = fit.residuals.astype(np.float32)

    design = fit.design.astype(np.float32)

    def sums(block: slice) -> np.ndarray:
        # The part of each column that neither the confounders nor the other columns explain.
        own = design @ np.ascontiguousarray(-slopes[:, block], dtype=np.float32)
        entries = columns[:, block].tocoo()
        own[entries.coords] += entries.data * scales[block][entries.col]
        own -= absorbed.means(own).astype(np.float32).take(groups, axis=0)
        score, scores = residuals @ own, unit_scores @ own
        own *= own
        leverage = unit_weights @ own
        information = leverage.sum(axis=0, dtype=float)
        leverage *= divide(1.0, information).astype(np.float32)
        scores -= leverage * score
        squares = np.einsum("ij,ij->j", leverage, leverage)
        robust = np.einsum("ij,ij->j", scores, scores / np.maximum(1 - leverage, 0.01))
        return np.stack([score, information, variances @ own, robust, divide(1.0, squares)])

    width = max(_CELLS_A_BLOCK // len(groups), _FEWEST_A_BLOCK)
    return np.hstack([*in_threads(sums, blocks(np.arange(columns.shape[1] + 1), width))])
