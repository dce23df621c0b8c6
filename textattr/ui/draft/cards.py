"""One draft: its map, its lift, its length, and what to change."""

import re
from html import escape

import pandas as pd
import streamlit as st

from textattr.drafts import Edit
from textattr.drafts.limits import Platform, count_characters
from textattr.highlight import highlight_html
from textattr.plots.style import HIGH, LOW, translucent
from textattr.text.tokens import join_cells
from textattr.ui.draft.entry import BASELINE, Drafts
from textattr.ui.draft.scorer import Scorer
from textattr.ui.text import md, show_text
from textattr.wording import percent

_MOST_NEW_WORDS, _MOST_DROPS, _LONGEST_EXAMPLE = 12, 4, 90


def draft_card(
    scorer: Scorer,
    title: str,
    drafts: Drafts,
    place: int,
    row: pd.Series,
    platform: Platform | None,
) -> None:
    """`row` is the scored table's row for the draft at that `place`."""
    with st.container(border=True):
        left, right = st.columns([4, 1])
        with left:
            _wording(scorer, title, drafts.cells(place), platform, row)
        with right, st.container(gap=None):
            st.metric(
                "Predicted lift",
                percent(row["lift"]),
                help=f"What this wording is expected to gain or lose against {drafts.rival}.",
            )
            low, high = percent(row["lift_low"]), percent(row["lift_high"])
            show_text(f"against {drafts.rival}\n95% range: {low} to {high}", "muted")


def baseline_card(scorer: Scorer, drafts: Drafts, platform: Platform | None) -> None:
    """A draft's lift owes as much to the baseline's words as to its own."""
    with st.container(border=True):
        _wording(scorer, f"{BASELINE}, the ad to beat", drafts.baseline, platform)


def _wording(
    scorer: Scorer,
    title: str,
    cells: dict[str, str],
    platform: Platform | None,
    row: pd.Series | None = None,
) -> None:
    text = join_cells(cells.values())
    with st.container(gap="xsmall"):
        show_text(title, "strong")
        st.html(f'<div class="ta-ad">{highlight_html(scorer.importance.map(text))}</div>')
        with st.container(horizontal=True, gap="xsmall"):
            _length_badges(cells, platform)
            if row is not None:
                _doubt_badges(row)
        st.html("".join(_edit_html(edit) for edit in _edits(scorer, text)) or _NO_EDITS)


_NO_EDITS = '<p class="ta-text muted">The evidence backs no edit to this ad.</p>'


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


def _length_badges(cells: dict[str, str], platform: Platform | None) -> None:
    filled = {column: cell for column, cell in cells.items() if cell}
    for column, count in count_characters(pd.Series(filled, dtype="str"), platform).items():
        limit = platform.limit(str(column)) if platform else None
        if platform is None or limit is None:
            st.badge(md(f"{column}: {count} characters"), color="gray")
        elif count <= limit:
            st.badge(md(f"{column}: {count} of {limit} characters"), color="gray")
        else:
            fate = "too long" if platform.strict else "may be cut short"
            label = md(f"{column}: {count} of {limit} characters, {fate}")
            st.badge(label, icon=":material/warning:", color="red", help=platform.title)


def _doubt_badges(row: pd.Series) -> None:
    if row["unseen_words"]:
        words = row["unseen_words"].split("; ")
        listed = ", ".join(words[:_MOST_NEW_WORDS]) + ", …" * (len(words) > _MOST_NEW_WORDS)
        why = "None of the run's ads has these words, so the data cannot say what they do."
        st.badge(md(f"Not in your ads: {listed}"), color="violet", help=why)
    if row["note"]:
        st.badge(md(row["note"]), icon=":material/help:", color="orange")
