"""Train: pick a method, and watch it learn."""

import streamlit as st

from textattr.reading.names import listed
from textattr.ui import session
from textattr.ui.shell import page, require_trainable
from textattr.ui.text import md, show_text
from textattr.ui.training import (
    early_ranking,
    finished_run,
    live_curves,
    preload_charts,
    settings_form,
)
from textattr.ui.widgets import watch
from textattr.ui.workspace import TRAINING

with page("Train", "Learn which phrases go with better results, apart from whose ad it is."):
    data, space = require_trainable(), session.workspace()

    left, right = st.columns([5, 6], gap="large")
    with left:
        settings = settings_form()
        data.warm_up(settings.ngrams)
        job, training = session.current_job(TRAINING), space.training
        if st.button(
            "Train",
            type="primary",
            icon=":material/play_arrow:",
            width="stretch",
            disabled=training,
            help="Runs in the background, so you can use other pages. The run is saved for you.",
        ):
            if not space.train(settings, data):
                st.toast("This run is already trained. One seed always gives one result.")
            st.rerun()
        fixed = listed(data.ads.confounders.columns) or "nothing, as no confounder is chosen"
        show_text(f"On {len(data.ads):,} ads from {data.name}. Held fixed: {fixed}.", "muted")

    with right, st.container(border=True):
        if job:
            watch(job, TRAINING, live_curves, early=early_ranking)
        if not training:
            own = space.runs_of(data.ads.fingerprint)
            if own:
                finished_run(space.chosen if space.chosen in own else own[-1])
                st.caption(f"Runs on these ads: {md(' · '.join(held.name for held in own))}")
            else:
                st.subheader("Ready when you are", anchor=False)
                show_text("Press Train. Its progress, and then the answer, will appear here.")
                preload_charts()
