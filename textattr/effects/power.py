"""What a set of ads can detect, known before any training."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from textattr.corpus import Corpus, per_corpus
from textattr.effects.evidence import evidence
from textattr.effects.grades import FINDING_Q
from textattr.effects.screen import candidates, first_screen

_POWER = 0.8
# The "typical" phrase is the middle one of this many best measured: one lexicon's worth.
_LEXICON = 100


@dataclass(frozen=True)
class Power:
    """Lifts are fractions, found four times in five, and None where no phrase can be tested.

    `smallest_lift` is for the best measured phrase, and `typical_lift` for a common one, which
    `typical_ads` ads hold. `comparable_share` is the share of ads that have another to be
    compared with. `advice` says what to export to do better.
    """

    smallest_lift: float | None
    typical_lift: float | None
    typical_ads: int
    comparable_share: float
    advice: tuple[str, ...]


@per_corpus
def detectable(corpus: Corpus) -> Power:
    screen, groups = first_screen(corpus), evidence(corpus).controls.groups
    comparable = float(np.mean(np.bincount(groups)[groups] > 1))
    testable = np.flatnonzero(candidates(corpus) & (screen.information > 0) & (corpus.support >= 5))
    if not len(testable):
        return Power(None, None, 0, comparable, _advice(corpus, comparable, np.inf))
    best = testable[np.argsort(-screen.information[testable], kind="stable")[:_LEXICON]]
    # The bar that a lone finding must clear, among all the phrases tested.
    z = special.ndtri(_POWER) - special.ndtri(FINDING_Q / len(testable) / 2)
    errors = np.sqrt(screen.dispersion / screen.information[best])
    lifts = np.expm1(np.minimum(z * errors, np.log(100)))
    typical, ads = float(np.median(lifts)), int(np.median(corpus.support[best]))
    advice = _advice(corpus, comparable, typical)
    return Power(float(lifts[0]), typical, ads, comparable, advice)


def _advice(corpus: Corpus, comparable: float, typical_lift: float) -> tuple[str, ...]:
    outcome, advice = corpus.outcome, []
    if outcome.kind != "counts":
        advice.append("Export clicks and impressions: they say how far each ad can be trusted.")
    elif np.median(evidence(corpus).counts.weights) > 0.7 and np.median(outcome.values[:, 0]) < 10:
        advice.append("Most ads have few clicks, so luck rules. Export a longer period.")
    if not corpus.confounders:
        advice.append(
            "Add a brand, account or campaign column. Without one, a strong brand's words look "
            "like good wording."
        )
    elif comparable < 0.7:
        advice.append(
            f"{1 - comparable:.0%} of the ads have no other ad with the same confounders, and so "
            "teach nothing. Include paused ads, or use a broader confounder such as the campaign."
        )
    if typical_lift > 0.2:
        advice.append("Export more ads with different wording: four times as many halve the bar.")
    return tuple(advice)
