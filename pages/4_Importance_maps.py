"""Importance maps: the paper's Figure 3, for any ad and any runs."""

import streamlit as st

from textattr.highlight import Highlights
from textattr.ui.maps import ad_caption, offer_counterparts, pick_ad, pick_runs, row_note
from textattr.ui.runs import require_run, unsaved_notice
from textattr.ui.shell import page, showing_errors
from textattr.ui.text import show_text

with page("Importance maps", "Which words of an ad push its results up, and which pull them down."):
    chosen = require_run()
    choice = pick_ad(chosen)
    figure = st.container(border=True)
    runs = pick_runs(chosen)

    with figure, showing_errors():
        if choice is None or not runs:
            show_text("Pick or type an ad above, and a run below, to see its map here.", "muted")
        else:
            with st.spinner("Opening the runs"):
                maps = {name: held.run.importance.map(choice.text) for name, held in runs.items()}
            notes = {name: row_note(held) for name, held in runs.items()}
            labels = any(held.run.ads.outcome.kind == "label" for held in runs.values())
            st.html(Highlights(maps, notes, labels).html())
            show_text(ad_caption(chosen, choice), "muted")
            st.caption(
                "A deeper colour is a stronger push. Point at a word for its value: 0.1 log-odds "
                "is about 10% better odds. A map shows what a model leans on, and the Lexicons "
                "page says how sure that is."
            )
    unsaved_notice(chosen)
    offer_counterparts(chosen)
