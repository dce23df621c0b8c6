"""The size of an A/B test between two of the drafts."""

import math

import pandas as pd
import streamlit as st

from textattr.drafts import impressions_needed
from textattr.ui.draft.entry import BASELINE, Drafts
from textattr.ui.draft.results import ranked_rows
from textattr.ui.draft.scorer import Scorer
from textattr.ui.text import show_text
from textattr.wording import percent

_OFFERED = 200
# Labels say nothing of the CTR or of its lift, so the boxes then start from these, in percent.
_USUAL_CTR, _USUAL_LIFT = 2.0, 10.0


def plan_test(scorer: Scorer, drafts: Drafts, scored: pd.DataFrame) -> None:
    order = ranked_rows(scored)[:_OFFERED]
    effects = {drafts.name(row): math.log1p(scored["lift"].iloc[row]) for row in order}
    if drafts.baseline_text:
        effects[BASELINE] = 0.0
    st.subheader("Plan an A/B test", anchor=False)
    if len(effects) < 2:
        show_text("Add a baseline or a second draft to see how large a test they need.", "muted")
        return
    names, boxes = list(effects), st.columns(4)
    first = boxes[0].selectbox("Test", names, help="The challenger.")
    rivals = sorted((name for name in names if name != first), key=lambda name: name != BASELINE)
    second = boxes[1].selectbox("Against", rivals, help="The ad that it has to beat.")

    measured = scorer.corpus.outcome.kind != "label"
    predicted = 100 * math.expm1(effects[first] - effects[second])
    rate = boxes[2].number_input(
        "Usual CTR, in %",
        0.001,
        99.0,
        min(max(round(100 * scorer.model.rate, 3), 0.001), 99.0) if measured else _USUAL_CTR,
        0.1,
        help="The CTR that you expect of the ad to beat. At first, that of all the run's ads."
        if measured
        else "The CTR that you expect of the ad to beat. Labels do not say, so type your own.",
    )
    lift = boxes[3].number_input(
        "Lift to detect, in %",
        -99.0,
        1_000.0,
        min(max(round(predicted, 1), -99.0), 1_000.0) if measured else _USUAL_LIFT,
        1.0,
        "%.1f",
        help="At first, the predicted difference. Type the smallest lift that you would act on."
        if measured
        else "The smallest lift in CTR that you would act on. Labels cannot predict one.",
    )
    if lift == 0:
        show_text("These two score alike. Type the smallest lift that you would act on.", "muted")
        return
    each = impressions_needed(rate / 100, lift / 100)
    # Three figures, rounded up: the inputs are not known to more.
    step = 10 ** max(len(str(each)) - 3, 0)
    each = math.ceil(each / step) * step
    show_text(
        f"Show each ad about {each:,} times ({2 * each:,} impressions in all). If {first} really "
        f"differs from {second} by {percent(lift / 100)}, such a test finds it 4 times in 5, "
        "at 95% confidence.",
        "lead",
    )
