"""The ranking: the answer, a chart or a table, and each draft's card."""

import numpy as np
import pandas as pd
import streamlit as st

from textattr.drafts import score_table
from textattr.drafts.limits import Platform
from textattr.drafts.words import accuracy_sentence, subject
from textattr.highlight import legend_html, shared_scales
from textattr.plots.drafts import ranking_figure
from textattr.ui.draft.cards import baseline_card, draft_card
from textattr.ui.draft.entry import Drafts
from textattr.ui.draft.scorer import Scorer
from textattr.ui.text import show_text
from textattr.ui.widgets import in_background, plot, table_downloads
from textattr.wording import percent

_CHARTED, _LISTED, _LABEL_LENGTH = 10, 1_000, 110


def score(scorer: Scorer, drafts: Drafts, platform: Platform | None) -> pd.DataFrame | None:
    """Typed drafts at once, and a file in the background."""

    def work(_: object = None) -> pd.DataFrame:
        baseline = drafts.baseline_text
        return score_table(scorer.model, drafts.frame, drafts.columns, baseline, platform)

    if drafts.names:
        return work()
    # The job holds the frame, so its id cannot pass to another while it is the key.
    inputs = scorer, id(drafts.frame), drafts.columns, drafts.baseline_text, platform
    result = in_background("draft-scores", inputs, lambda _: (work(), drafts), "Scoring the drafts")
    return result[0] if result else None


def ranked_rows(scored: pd.DataFrame) -> np.ndarray:
    """The positions of the drafts that have a score, best first."""
    scores = scored["score"].to_numpy()
    return np.argsort(-scores, kind="stable")[: np.isfinite(scores).sum()]


def show_results(
    scorer: Scorer, drafts: Drafts, scored: pd.DataFrame, platform: Platform | None
) -> None:
    order = ranked_rows(scored)
    if not len(order):
        show_text("None of these drafts has any text. Pick another column.", "muted")
        return
    doubt = scored["note"].iloc[order[0]]
    show_text(_answer(scorer, drafts, scored, order) + f" {doubt}." * bool(doubt), "lead")
    show_text(accuracy_sentence(scorer.model.accuracy), "muted")
    if len(order) > 1:
        top = order[:_CHARTED]
        plot("draft-ranking", ranking_figure, [drafts.name(row) for row in top], scored.iloc[top])
    shown = order if drafts.names else [_pick_from_table(drafts, scored, order)]
    for row in shown:
        title = f"{scored['rank'].iloc[row]:,}. " * (len(order) > 1) + drafts.name(row)
        draft_card(scorer, title, drafts, row, scored.iloc[row], platform)
    if drafts.baseline_text:
        baseline_card(scorer, drafts, platform)
    blank, kind = scorer.importance.map(""), scorer.corpus.outcome.kind
    st.html(
        legend_html(blank.classes, blank.unit, shared_scales([blank])[blank.unit], kind == "label")
    )
    table_downloads(scored, "scored-drafts")


def _answer(scorer: Scorer, drafts: Drafts, scored: pd.DataFrame, order: np.ndarray) -> str:
    best, name, against = scored.iloc[order[0]], drafts.name(order[0]), drafts.rival
    numbers = (
        f"{percent(best['lift'])} in {subject(scorer.corpus.outcome)} "
        f"(95% range: {percent(best['lift_low'])} to {percent(best['lift_high'])})"
    )
    first = yet = name
    if len(order) > 1:
        first, yet = (f"{name} ranks first of {len(order):,}, {word}" for word in ("and", "but"))
    accuracy = scorer.model.accuracy
    if accuracy is None or not accuracy.beats_chance:
        return f"Your data cannot rank drafts yet. A guess for {name} against {against}: {numbers}."
    if best["lift_low"] > 0:
        return f"{first} is predicted to beat {against}: {numbers}."
    if best["lift_high"] < 0:
        return f"{yet} is predicted to do worse than {against}: {numbers}."
    return f"{yet} cannot be told apart from {against} yet: {numbers}."


def _pick_from_table(drafts: Drafts, scored: pd.DataFrame, order: np.ndarray) -> int:
    """The best drafts as a table, and a box to choose the one whose card is shown."""
    labels = {
        "lift": "Lift",
        "lift_low": "95% from",
        "lift_high": "95% to",
        "characters": "Characters",
        "over_limit": "Over the limit by",
        "drop": "Phrases to drop",
        "unseen_words": "Not in your ads",
        "note": "Note",
    }
    rows = order[:_LISTED]
    config = {
        name: st.column_config.NumberColumn(label, format="%+.1f%%") if "lift" in name else label
        for name, label in labels.items()
    }
    table = scored.iloc[rows].filter(labels)
    table[["lift", "lift_low", "lift_high"]] *= 100
    texts = [
        " | ".join(filter(None, ad)) for ad in drafts.frame[drafts.columns].iloc[rows].to_numpy()
    ]
    table.insert(0, "Text", texts)
    table.insert(0, "Draft", rows + 1)
    table.insert(0, "Rank", scored["rank"].iloc[rows])
    st.dataframe(table, hide_index=True, column_config=config)
    if len(order) > _LISTED:
        st.caption(f"The best {_LISTED:,} are listed. A download has all {len(scored):,}.")
    place = st.selectbox(
        "Look closely at",
        range(len(rows)),
        format_func=lambda place: f"{drafts.name(rows[place])}: {texts[place][:_LABEL_LENGTH]}",
        help="Shows this draft's map, and what to change in it.",
    )
    return int(rows[place])
