"""Lift, interval, q-value and grade for phrases of the corpus, beside their raw results."""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy import sparse

from textattr.corpus import Corpus
from textattr.effects.grades import FINDING_Q, grade
from textattr.effects.inference import estimate
from textattr.effects.phrases import phrase_effects
from textattr.effects.ties import ties
from textattr.reading import Outcome
from textattr.text.ngrams import Vocabulary


def lift_unit(outcome: Outcome) -> str:
    """What a lift of 12% means for this kind of outcome."""
    if outcome.kind == "counts":
        return "A lift of 12% is a CTR 1.12 times as high as that of comparable ads without it."
    if outcome.kind == "ctr":
        return (
            "A lift of 12% is an average CTR 1.12 times as high as that of comparable ads without "
            "it. Without impressions, every ad counts the same."
        )
    label = f"“{outcome.classes[0]}”" if len(outcome.classes) == 2 else "with the listed class"
    return (
        f"A lift of 12% makes an ad 1.12 times as likely to be labelled {label} as comparable ads "
        "without it. It is not a change in CTR."
    )


def raw_results(outcome: Outcome, columns: sparse.sparray, target: int = 0) -> pd.DataFrame:
    """The ads that have each column, and how they did against all others, with nothing fixed."""
    events, trials = outcome.values[:, target].astype(float), outcome.trials.astype(float)
    own_events, own_trials = columns.T @ events, columns.T @ trials
    with np.errstate(divide="ignore", invalid="ignore"):
        rate = own_events / own_trials
        ratio = rate / ((events.sum() - own_events) / (trials.sum() - own_trials))
    table = pd.DataFrame({"ads": (columns.T @ np.ones(len(events))).astype(int)})
    if outcome.kind == "counts":
        table["impressions"] = own_trials.round().astype(int)
    return table.assign(raw_rate=rate, raw_lift=np.where(np.isfinite(ratio), ratio - 1, np.nan))


def phrase_lifts(
    corpus: Corpus, phrases: np.ndarray, target: int = 0, sign: np.ndarray | int = 0
) -> pd.DataFrame:
    """One row for each column of the corpus in `phrases`, for the class numbered `target`."""
    effects = phrase_effects(corpus)[target]
    columns = corpus.matrix[:, phrases].tocsr()
    # An ad cannot have "no hidden fees" without "fees", so a part is never held fixed.
    parts = _parts(corpus.vocabulary, effects.selected, phrases)
    own = pd.Index(effects.selected).get_indexer(phrases)
    found = estimate(effects.fit, columns, effects.noise, own, parts)
    known = np.isfinite(found.effect)
    # The prior is on what a phrase adds to its parts.
    centre = (effects.fit.effects @ parts)[known]
    inputs = found.effect[known] - centre, found.error[known], effects.covariates[phrases[known]]
    middle, low, high = np.full((3, len(phrases)), np.nan)
    middle[known] = centre + effects.prior.mean(*inputs)
    low[known], high[known] = centre + np.array(effects.prior.interval(*inputs))
    q_value = effects.q_values(found.p_value, phrases)
    # An interval must not claim a direction that the test does not back.
    low = np.where(q_value > FINDING_Q, np.minimum(low, 0), low)
    high = np.where(q_value > FINDING_Q, np.maximum(high, 0), high)
    tied_with = ties(corpus, phrases, np.nan_to_num(found.effect) / found.error)
    tied_with[~known] = ""
    return raw_results(corpus.outcome, columns, target).assign(
        lift=np.expm1(middle),
        lift_low=np.expm1(low),
        lift_high=np.expm1(high),
        q_value=q_value,
        evidence=grade(middle, q_value, tied_with != "", np.asarray(sign)),
        tied_with=tied_with.astype(str),
    )


def _parts(vocabulary: Vocabulary, selected: np.ndarray, phrases: np.ndarray) -> np.ndarray:
    """Shape (selected, phrases): whether each selected phrase is a shorter run of each phrase."""
    place = {tokens: index for index, tokens in enumerate(vocabulary.tokens(selected))}
    parts = np.zeros((len(selected), len(phrases)), dtype=bool)
    for column, tokens in enumerate(vocabulary.tokens(phrases)):
        runs = {tokens[start:end] for start, end in combinations(range(len(tokens) + 1), 2)}
        parts[[place[run] for run in runs - {tokens} if run in place], column] = True
    return parts
