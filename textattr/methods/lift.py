"""Lift as a method: each phrase's shrunken effect among comparable ads."""

import numpy as np
from scipy import linalg

from textattr.corpus import Corpus
from textattr.effects.phrases import PhraseEffects, phrase_effects
from textattr.methods.base import Fit, Preset
from textattr.progress import Progress

_MOST_PHRASES = 2_000
# Of two phrases with like effects the better measured ranks first: 0 would be by size, 1 by z.
_SURENESS = 0.25


def fit(corpus: Corpus, *, seed: int, preset: Preset, progress: Progress) -> Fit:
    progress(0.0, "Comparing ads that share their confounders")
    analyses = phrase_effects(corpus)
    progress(0.8, "Ranking the phrases")
    importance = np.column_stack([_joint_effects(corpus, effects) for effects in analyses])
    errors = np.column_stack([effects.error for effects in analyses])
    if len(analyses) == 1:
        importance = np.hstack([importance, -importance])
    held = sum(len(effects.selected) for effects in analyses)
    return Fit(
        importance, ranking=importance / errors**_SURENESS, details={"phrases held fixed": held}
    )


def _joint_effects(corpus: Corpus, effects: PhraseEffects) -> np.ndarray:
    """One ridge fit of the promising phrases, so that overlapping ones never count twice.

    Each phrase's ridge lies half way between what the prior and what the posterior expect of its
    size. The first alone would bury a rare strong phrase, and the second would count luck twice.
    """
    weights, means, spreads = effects.prior.posterior(
        effects.effect, effects.error, effects.covariates
    )
    after = (weights * (means**2 + spreads**2)).sum(axis=0)
    variance = np.sqrt(effects.prior.variance(effects.covariates) * after)
    promise = np.abs(weights * means).sum(axis=0) * effects.tested
    active = np.argsort(-promise, kind="stable")[: min(_MOST_PHRASES, np.count_nonzero(promise))]
    active = np.union1d(active, effects.selected)

    fitted, columns = effects.fit, corpus.matrix[:, active].tocsr()
    joint = np.zeros(len(promise))
    joint[effects.selected] = fitted.effects
    gram = fitted.absorbed.gram(columns)
    target = columns.T @ fitted.residuals + gram @ joint[active]
    gram[np.diag_indices_from(gram)] += effects.screen.noise[active] / variance[active]
    joint[active] = linalg.cho_solve(linalg.cho_factor(gram, overwrite_a=True), target)
    return joint
