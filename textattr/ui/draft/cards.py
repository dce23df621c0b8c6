"""One draft: its map, its lift, its length, and what to change."""

import re
from html import escape

import pandas as pd
import streamlit as st

from textattr.drafts import Edit
from textattr.drafts.limits import Platform, count_characters
from textattr.drafts.table import NO_TEXT
from textattr.highlight import highlight_html
from textattr.plots.style import HIGH, LOW, translucent
from textattr.ui.ads_table import as_text
from textattr.ui.draft.scorer import Scorer
from textattr.ui.text import md, show_text
from textattr.wording import percent

_MOST_NEW_WORDS, _MOST_DROPS, _LONGEST_EXAMPLE = 12, 4, 90


def draft_card(
    scorer: Scorer, title: str, cells: dict[str, str], row: pd.Series, platform: Platform | None
) -> None:
    """`row` is the draft's row of the scored table."""
    text = as_text(cells.values())
    with st.container(border=True):
        if row["note"] == NO_TEXT:
            show_text(f"{title} has no text.", "muted")
            return
        left, right = st.columns([4, 1])
        with left, st.container(gap="xsmall"):
            show_text(title, "strong")
            st.html(f'<div class="ta-ad">{highlight_html(scorer.importance.map(text))}</div>')
            _badges(cells, row, platform)
            st.html("".join(_edit_html(edit) for edit in _edits(scorer, text)) or _NO_EDITS)
        with right, st.container(gap=None):
            st.metric(
                "Predicted lift",
                percent(row["lift"]),
                help="What this wording is expected to gain or lose, whoever the ad is by.",
            )
            show_text(
                f"95% range: {percent(row['lift_low'])} to {percent(row['lift_high'])}", "muted"
            )


_NO_EDITS = '<p class="ta-text muted">The evidence backs no edit to this draft.</p>'


def _edits(scorer: Scorer, text: str) -> list[Edit]:
    edits = scorer.edits(text)
    drops = [edit for edit in edits if edit.action == "drop"]
    return drops[:_MOST_DROPS] + edits[len(drops) :]


def _edit_html(edit: Edit) -> str:
    verb, colour = ("Drop", LOW) if edit.action == "drop" else ("Try", HIGH)
    style = f"background:{translucent(colour, 0.25)}"
    evidence = (
        f"{percent(edit.lift)} ({percent(edit.lift_low)} to {percent(edit.lift_high)}) "
        f"in {edit.ads:,} ads"
    )
    if edit.example:
        evidence += f", as in “{_around(edit.example, edit.phrase)}”"
    return (
        f'<p class="ta-text" style="margin:.2rem 0"><span class="ta-key" style="{style}">{verb}'
        f'</span> <b>“{escape(edit.phrase)}”</b> <span style="opacity:.72;font-size:.9em">'
        f"{escape(evidence)}</span></p>"
    )


def _around(text: str, phrase: str) -> str:
    """As much of a long text as fits, cut so that the phrase is in it."""
    found = re.search(rf"(?<!\w){re.escape(phrase)}(?!\w)", text, re.IGNORECASE)
    middle = (found.start() + found.end()) // 2 if found else 0
    start = max(0, min(middle - _LONGEST_EXAMPLE // 2, len(text) - _LONGEST_EXAMPLE))
    end = start + _LONGEST_EXAMPLE
    return "…" * (start > 0) + text[start:end] + "…" * (end < len(text))


def _badges(cells: dict[str, str], row: pd.Series, platform: Platform | None) -> None:
    filled = {column: cell for column, cell in cells.items() if cell}
    counts = count_characters(pd.Series(filled, dtype="str"), platform)
    with st.container(horizontal=True, gap="xsmall"):
        for column, count in counts.items():
            limit = platform.limit(str(column)) if platform else None
            if platform is None or limit is None:
                st.badge(md(f"{column}: {count} characters"), color="gray")
            elif count <= limit:
                st.badge(md(f"{column}: {count} of {limit} characters"), color="gray")
            else:
                fate = "too long" if platform.strict else "may be cut short"
                label = md(f"{column}: {count} of {limit} characters, {fate}")
                st.badge(label, icon=":material/warning:", color="red", help=platform.title)
        if row["unseen_words"]:
            words = row["unseen_words"].split("; ")
            listed = ", ".join(words[:_MOST_NEW_WORDS]) + ", …" * (len(words) > _MOST_NEW_WORDS)
            why = "None of the run's ads has these words, so the data cannot say what they do."
            st.badge(md(f"Not in your ads: {listed}"), color="violet", help=why)
        if row["note"]:
            st.badge(md(row["note"]), icon=":material/help:", color="orange")
