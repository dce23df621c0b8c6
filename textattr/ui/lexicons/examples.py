"""The ads behind one phrase."""

from html import escape

import numpy as np
import pandas as pd
import streamlit as st

from textattr import export
from textattr.effects.grades import MEANINGS
from textattr.jobs import Job
from textattr.runs import Run
from textattr.text.tokens import join_cells, tokenize, tokenize_lines
from textattr.ui import session
from textattr.ui.ads_table import ads_frame, describe_ad, most_seen
from textattr.ui.lexicons.phrases import CLICKED
from textattr.ui.text import file_stem, md, show_text
from textattr.ui.widgets import download, in_background
from textattr.ui.workspace import HeldRun
from textattr.wording import percent

_SHOWN_ADS = 20


def _close() -> None:
    st.session_state.pop(CLICKED, None)


def phrase_dialog(held: HeldRun, row: pd.Series) -> None:
    title = f"The ads with “{md(row['phrase'])}”"
    st.dialog(title, width="medium", position="right", on_dismiss=_close)(_body)(held, row)


def _body(held: HeldRun, row: pd.Series) -> None:
    run, phrase, data = held.run, row["phrase"], session.current_data()
    show_text(_evidence(row, len(run.ads.confounders.columns) > 0), "lead")

    def find(job: Job[tuple[np.ndarray, list[str]]]) -> tuple[np.ndarray, list[str]]:
        rows = held.tokenised(data, job.progress).rows_with(phrase)
        return rows, [_listed(run, int(at), phrase) for at in most_seen(run.ads, rows, _SHOWN_ADS)]

    found = in_background("phrase-ads", (held.id, phrase), find, "Finding the ads")
    if found is None:
        return
    rows, shown = found
    with st.container(horizontal=True, vertical_alignment="center"):
        which = "most seen" if run.ads.outcome.kind == "counts" else "first"
        some = f" Here are the {len(shown)} {which}." * (len(shown) < len(rows))
        show_text(f"{len(rows):,} ads have it.{some}", "muted")
        download(
            "All of them",
            lambda: export.to_csv(ads_frame(run.ads, rows)),
            f"{file_stem('ads with', phrase)}.csv",
            "Every ad that has this phrase, as CSV.",
            "text/csv",
        )
    st.html(f"<div>{''.join(shown)}</div>")


def _evidence(row: pd.Series, fixed: bool) -> str:
    lines = [f"{row['evidence']}. {MEANINGS[row['evidence']]}"]
    if row["tied_with"]:
        lines.append(f"The other phrase is “{row['tied_with']}”.")
    if pd.notna(row["lift"]):
        lift, low, high = (percent(row[name]) for name in ("lift", "lift_low", "lift_high"))
        among = "among comparable ads" if fixed else "with only the other wording held fixed"
        lines.append(f"Lift {among}: {lift} (95% range: {low} to {high}).")
    lines.append(f"Raw difference, with nothing held fixed: {percent(row['raw_lift'])}.")
    return "\n".join(lines)


def _listed(run: Run, row: int, phrase: str) -> str:
    text = join_cells(run.ads.text.iloc[row])
    wanted = run.importance.spelling(phrase) or tuple(token.text for token in tokenize(phrase))
    return (
        f'<div class="ta-listed"><p class="ta-text" dir="auto">{marked(text, wanted)}</p>'
        f'<p class="ta-text muted">{escape(describe_ad(run.ads, row))}</p></div>'
    )


def marked(text: str, wanted: tuple[str, ...]) -> str:
    """The text as HTML, with each place that has the wanted tokens marked."""
    pieces, end = [], 0
    for line in tokenize_lines(text):
        words = tuple(token.text for token in line)
        for at, token in enumerate(line):
            if token.start >= end and words[at : at + len(wanted)] == wanted:
                before, end = text[end : token.start], line[at + len(wanted) - 1].end
                pieces.append(f"{escape(before)}<mark>{escape(text[token.start : end])}</mark>")
    return "".join(pieces) + escape(text[end:])
