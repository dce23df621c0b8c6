"""Which method to trust on these ads, in one sentence, or that the data cannot tell."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from textattr.evaluation.results import Results
from textattr.evaluation.uncertainty import ALPHA, holm
from textattr.methods.registry import DEFAULT_METHOD, lookup

MOST_BRAND_SHARE = 0.25

BEST, TIED, BEHIND = "Highest", "Within luck of it", "Clearly behind"
BRANDED, UNPROVEN = "Lists brand words", "Not clearly above luck"


@dataclass(frozen=True, eq=False)
class Verdict:
    """`best` leads the methods that can be trusted, and is None where the data backs none.

    `standings` has a row for each method: I over all classes and n-gram sizes with its interval,
    the brand share, the p-value of its gap to the best, and its standing in words.
    """

    sentence: str
    best: str | None
    standings: pd.DataFrame


def judge(results: Results) -> Verdict:
    """The best method has the highest I of those whose lexicons are not brand words and predict
    held-out ads clearly better than the confounders alone."""
    scores = {name: results.scores(name) for name in results.methods}
    if not scores:
        return Verdict("No method has finished yet.", None, pd.DataFrame())
    # In an unfinished study, methods are ranked on the trials that they all have.
    if shared := set.intersection(*map(set, scores.values())):
        scores = {name: {key: own[key] for key in sorted(shared)} for name, own in scores.items()}
    gains = {name: results.estimate(each) for name, each in scores.items()}
    order = sorted(gains, key=lambda name: -gains[name].value)
    table = pd.DataFrame([gains[name].columns("informativeness") for name in order], order)
    table["brand_share"] = [results.brand_share(name) for name in order]
    branded = table["brand_share"] > MOST_BRAND_SHARE
    # One-sided, since only a gain counts, and adjusted, since the best of many is picked.
    luck = np.array([gains[name].p_value / 2 if gains[name].value > 0 else 1 for name in order])
    proven = table.index[~branded & (holm(luck) < ALPHA / 2)]
    table["p_value"] = np.nan
    table["standing"] = np.where(branded, BRANDED, UNPROVEN)
    best, rivals = proven[0] if len(proven) else None, []
    if best:
        others = table.index.drop(best)
        gaps = np.array([results.estimate(scores[best], scores[name]).p_value for name in others])
        table.loc[others, "p_value"] = holm(gaps)
        behind = (table["p_value"] < ALPHA) & (table["informativeness"] < gains[best].value)
        table.loc[proven, "standing"] = TIED
        table.loc[behind & ~branded, "standing"] = BEHIND
        table.loc[best, "standing"] = BEST
        rivals = list(table.index[~behind & ~branded].drop(best))
    standing = table["standing"]
    sentence = _sentence(standing, best, rivals, bool(results.corpus.confounders))
    return Verdict(sentence, best, table.rename_axis("method").reset_index())


def _sentence(standing: pd.Series, best: str | None, rivals: list[str], controlled: bool) -> str:
    avoid = list(standing.index[standing == BRANDED])
    baseline = "the confounders alone" if controlled else "a blind guess"
    fair = " that keeps brand words out" if avoid else ""
    if len(avoid) == len(standing):
        return (
            f"Trust none of these lexicons: over {MOST_BRAND_SHARE:.0%} of each is brand words, "
            "which take the credit unless a method holds the confounders fixed and has enough ads."
        )
    if best is None:
        return (
            f"The data cannot tell which method to trust: no lexicon{fair} predicts unseen ads "
            f"clearly better than {baseline}."
        )
    tied = standing.index[standing.isin([BEST, TIED])]
    if controlled:
        # Nor is it a reason to ignore the confounders.
        pick = next((name for name in tied if lookup(name).controls_confounders), best)
        best, rivals = pick, [name for name in (best, *rivals) if name != pick]
    if not rivals:
        beaten = baseline if len(standing) - len(avoid) == 1 else f"any other{fair}"
        lead = f"Trust {names([best])} here: its lexicon predicts unseen ads better than {beaten}"
    elif standing.get(DEFAULT_METHOD) in (BEST, TIED):
        # A lead that luck could explain is no reason to change method.
        lead = (
            f"Trust {names([DEFAULT_METHOD])}, the default: the data cannot tell "
            f"{names([best, *rivals])} apart"
        )
    else:
        lead = (
            f"{names([best])} is the best bet here, though the data cannot tell it apart from "
            f"{names(rivals, 'or')}"
        )
    if not controlled:
        return f"{lead}; with no confounder chosen, brand words can pass for good wording."
    if not lookup(best).controls_confounders and standing.get(DEFAULT_METHOD) != TIED:
        lead += f"; {names([best])} ignores the confounders, so check each phrase's lift"
    if avoid:
        return f"{lead}; avoid {names(avoid)}, whose lists are heavy with brand words."
    return f"{lead}."


def names(methods: Sequence[str], joint: str = "and") -> str:
    *others, last = (lookup(name).label for name in methods)
    return f"{', '.join(others)} {joint} {last}" if others else last
