"""Lift as a method: each phrase's shrunken effect among comparable ads."""

import numpy as np

from textattr.corpus import Corpus
from textattr.effects import phrase_effects
from textattr.methods.base import Fit, Preset
from textattr.progress import Progress


def fit(corpus: Corpus, *, seed: int, preset: Preset, progress: Progress) -> Fit:
    progress(0.0, "Comparing ads that share their confounders")
    analyses = phrase_effects(corpus)
    importance = np.column_stack([e.prior.mean(e.effect, e.error, e.covariates) for e in analyses])
    ranking = importance / np.column_stack([e.error for e in analyses])
    if len(analyses) == 1:
        importance, ranking = np.hstack([importance, -importance]), np.hstack([ranking, -ranking])
    details = {"phrases held fixed": sum(len(each.selected) for each in analyses)}
    return Fit(importance, ranking=ranking, details={**details})
