"""Ads made ready for learning: phrases, confounders, near-copies and splits."""

from textattr.corpus.confounders import Confounders, one_hot
from textattr.corpus.corpus import (
    FEWEST_ADS,
    Corpus,
    build_corpus,
    check_trainable,
    per_ads,
    per_corpus,
)
from textattr.corpus.splits import assign_folds, pairs_within, units

__all__ = [
    "FEWEST_ADS",
    "Confounders",
    "Corpus",
    "assign_folds",
    "build_corpus",
    "check_trainable",
    "one_hot",
    "pairs_within",
    "per_ads",
    "per_corpus",
    "units",
]
