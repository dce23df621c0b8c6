"""Draft: score new copy, and see what to change."""

import streamlit as st

from textattr.drafts.limits import platforms
from textattr.runs.scoring import check_good_label
from textattr.ui.draft.entry import enter_drafts
from textattr.ui.draft.planner import plan_test
from textattr.ui.draft.results import score, show_results
from textattr.ui.draft.scorer import drop_unfinished_embeddings, ready_scorer
from textattr.ui.runs import pick_run, require_run, run_notices
from textattr.ui.shell import page, showing_errors
from textattr.ui.text import md

with page("Draft", "Score new copy against what has worked, and see what to change."):
    held = require_run()
    check_good_label(held.run)
    with st.container():
        run_notices(held, of_method=False)
    toolbar = st.container(horizontal=True, horizontal_alignment="distribute")
    drafts = None
    with showing_errors():
        drafts = enter_drafts(held.run.ads, toolbar)
    answer = st.container()

    with st.expander("Settings"):
        pick_run()
        embeddings = st.toggle(
            "Also use a language model",
            key="draft-embeddings",
            on_change=drop_unfinished_embeddings,
            persist_state="session",
            help="It lets a new word borrow from words of a similar meaning, and can rank a little "
            "better. It is downloaded on first use (90 MB), takes a minute or two to read your "
            "ads, and sends none of your text anywhere.",
        )

    with answer, showing_errors():
        scorer = ready_scorer(held, embeddings) or (embeddings and ready_scorer(held, False))
        if scorer:
            names = ["", *platforms()]
            name = toolbar.selectbox(
                "Character limits",
                names,
                names.index(scorer.platform or ""),
                format_func=lambda name: platforms()[name].title if name else "No platform",
                key=f"draft-platform-{held.fingerprint}",
                persist_state="session",
                width=280,
                help="Each draft's length is checked against this platform's limits.",
            )
            platform = platforms()[name] if name else None
            if drafts and (scored := score(scorer, drafts, platform)) is not None:
                show_results(scorer, drafts, scored, platform)
                plan_test(scorer, drafts, scored)
    st.caption(f"Learned from {md(held.data_name)}. Scores are the same for every method.")
