"""The learning curve: whether more ads would give a better lexicon."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from textattr.evaluation.plan import EIGHTHS
from textattr.evaluation.results import Results, Scores
from textattr.methods.registry import lookup

# A doubling of the ads that surely adds less than this share of I is no longer worth the trouble.
_LEVEL_SHARE = 0.15


@dataclass(frozen=True, eq=False)
class Curve:
    """`table` has I by method and number of training ads, always on the same held-out ads."""

    table: pd.DataFrame
    advice: str


def learning_curve(results: Results) -> Curve | None:
    """None until a method has every point on some split."""
    sizes, rows = results.plan.ngrams, []
    curves: dict[str, list[Scores]] = {}
    for method in results.plan.curve_methods:
        points = [results.scores(method, sizes=[sizes], eighths=eighths) for eighths in EIGHTHS]
        shared = [key for key in points[0] if all(key in point for point in points)]
        if not shared:
            continue
        curves[method] = [{key: point[key] for key in shared} for point in points]
        for eighths, point in zip(EIGHTHS, curves[method], strict=True):
            trained = results.splits(method, sizes, eighths).values()
            rows.append(
                {
                    "method": method,
                    "training_ads": round(np.mean([each.training_ads for each in trained])),
                    **results.estimate(point).columns("informativeness"),
                    "brand_share": results.brand_share(method, [sizes], eighths),
                }
            )
    if not curves:
        return None
    best = max(curves, key=lambda method: results.estimate(curves[method][-1]).value)
    return Curve(pd.DataFrame(rows), _advice(results, best, *curves[best][-2:]))


def _advice(results: Results, method: str, half: Scores, whole: Scores) -> str:
    label, level, gain = (
        lookup(method).label,
        results.estimate(whole),
        results.estimate(whole, half),
    )
    if not level.low > 0:
        return (
            f"The data cannot tell: {label}'s lexicon is no better than luck yet. "
            "Either wording matters little here, or it takes more ads to see it."
        )
    if gain.high < _LEVEL_SHARE * level.value:
        return (
            f"More ads would add little to lexicons of this length: with half as many, {label}'s "
            "was about as informative."
        )
    if gain.low > 0:
        return (
            f"More ads would probably help: with half as many, {label}'s lexicon was "
            f"{min(gain.value / level.value, 1):.0%} less informative."
        )
    return (
        "The data cannot tell whether more ads would help: the step from half of them to all is "
        "within luck."
    )
