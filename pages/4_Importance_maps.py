"""Importance maps: the paper's Figure 3, for any ad and any runs."""

import streamlit as st

from textattr.highlight import Highlights
from textattr.ui.maps import ad_caption, offer_counterparts, pick_ad, pick_runs
from textattr.ui.runs import require_run, run_notices
from textattr.ui.shell import page, showing_errors
from textattr.ui.text import show_text
from textattr.wording import fixed_note

with page("Importance maps", "Which words of an ad push its results up, and which pull them down."):
    chosen = require_run()
    with st.container():
        run_notices(chosen, of_method=False)
    choice = pick_ad(chosen)
    figure = st.container(border=True)
    runs = pick_runs(chosen)

    with figure, showing_errors():
        if choice is None or not runs:
            show_text("Pick or type an ad above, and a run below, to see its map here.", "muted")
        else:
            with st.spinner("Opening the runs"):
                maps = {name: held.run.importance.map(choice.text) for name, held in runs.items()}
            notes = {name: fixed_note(h.settings.method, h.run.ads) for name, h in runs.items()}
            labels = any(held.run.ads.outcome.kind == "label" for held in runs.values())
            st.html(Highlights(maps, notes, labels).html())
            show_text(ad_caption(chosen, choice), "muted")
            st.caption(
                "A deeper colour is a stronger push. Point at a word for its value. A map shows "
                "what a model leans on, and the Lexicons page says how sure that is."
            )
    offer_counterparts(chosen)
