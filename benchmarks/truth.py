"""A lexicon's lifts, intervals and q-values against the planted truth."""

import numpy as np
import pandas as pd

from benchmarks.reference import matches
from textattr.effects.grades import FINDING_Q


def true_effects(lexicon: pd.DataFrame, truth: pd.DataFrame) -> np.ndarray:
    """For each row, the log-odds effect of the planted entry that the judge would credit, or 0."""
    planted = dict(truth.loc[truth["effect"] != 0, ["word", "effect"]].itertuples(index=False))
    return np.array(
        [
            planted.get(phrase, next((e for w, e in planted.items() if matches(phrase, w)), 0.0))
            for phrase in lexicon["phrase"]
        ]
    )


def calibration(lexicon: pd.DataFrame, truth: pd.DataFrame, ctr: float) -> dict[str, float]:
    effect = true_effects(lexicon, truth)
    lift = np.exp(effect) / (1 + ctr * np.expm1(effect)) - 1
    found = (lexicon["q_value"] <= FINDING_Q).to_numpy()
    wrong = effect * lexicon["lift"].to_numpy() <= 0
    measured = lexicon["lift"].notna()
    covered = (lexicon["lift_low"] <= lift) & (lift <= lexicon["lift_high"])
    return {
        "findings": found.sum(),
        "any_finding": float(found.any()),
        "false_discoveries": (found & wrong).sum() / max(found.sum(), 1),
        "coverage": covered[measured].mean(),
        "width": (lexicon["lift_high"] - lexicon["lift_low"]).median(),
    }
