"""The files and settings of the Verticals page."""

from dataclasses import replace
from typing import Any

import streamlit as st

from textattr.reading import Ambiguous, Upload
from textattr.reading.names import listed
from textattr.reading.sources import source_name
from textattr.ui import session
from textattr.ui.shell import showing_errors
from textattr.ui.text import md, show_text, without_options
from textattr.ui.verticals import work
from textattr.verticals import Reading
from textattr.verticals.choice import AUTO
from textattr.verticals.classifying import Settings
from textattr.verticals.features import KINDS
from textattr.verticals.models import MODELS

_BOXES = {
    "spend": (
        "1. Spend by advertiser and keyword",
        "advertiser, keyword, spend, date (optional)",
        "One file or several. Or one keyword report from the ad platform for each advertiser, "
        "named for it. Nothing leaves this computer. "
        "For logs of over 10 million rows, use the command `textattr verticals`.",
    ),
    "labels": (
        "2. The verticals that you know",
        "advertiser, vertical",
        "Up to two finer levels may follow. Aim for 20 or more advertisers in each vertical.",
    ),
    "categories": (
        "3. Keyword categories (optional)",
        "keyword, level 1, level 2 (optional)",
        "A broad and a fine group for each keyword, such as “ankle boots, Fashion, Shoes”.",
    ),
}


def data_form() -> None:
    for column, name in zip(st.columns(3), _BOXES, strict=True):
        with column:
            _file_box(name)
    with st.expander("Settings"):
        options = _settings()
    chosen, job = work.files(), session.current_job(work.JOB)
    running = bool(job and job.running)
    ready = bool(chosen.spend and chosen.labels)
    with st.container(horizontal=True):
        clicked = st.button(
            "Classify",
            type="primary" if ready else "secondary",
            icon=":material/play_arrow:",
            disabled=running or not ready,
            help="Learns from the verticals that you know. It needs the first two files.",
        )
        st.button(
            "Try the sample",
            type="secondary" if chosen.spend else "primary",
            on_click=work.start_sample,
            disabled=running,
            help="600 made-up advertisers, among them the brands of the sample ads.",
        )
    if clicked:
        with showing_errors():
            work.start(Settings(**options))
            st.rerun()


def ask(question: work.Question) -> None:
    problem = question.problem
    st.warning(md(without_options(problem)), icon=":material/help:")
    choices = problem.choices if isinstance(problem, Ambiguous) else {c: c for c in problem.columns}
    with st.container(horizontal=True):
        for value, meaning in choices.items():
            arguments = question, value
            st.button(md(meaning), on_click=work.answer, args=arguments, help="Read it this way.")


def _file_box(name: str) -> None:
    """Files are moved out of the box into the workspace, where they outlast a page change."""
    label, columns, tip = _BOXES[name]
    count = st.session_state.get("verticals-uploads", 0)
    key = f"verticals-{name}-{count}"

    def keep(value: Any) -> None:
        chosen = work.files()
        # A user's file never joins the made-up ones.
        rest = work.Files() if chosen.synthetic and value else replace(chosen, reading=Reading())
        work.keep_files(replace(rest, **{name: value}))

    def take() -> None:
        dropped = st.session_state[key]
        if dropped:
            several = isinstance(dropped, list)
            uploads = [Upload(f.name, f.getvalue()) for f in (dropped if several else [dropped])]
            keep(tuple(uploads) if several else uploads[0])
            st.session_state["verticals-uploads"] = count + 1

    if name == "spend":
        st.file_uploader(label, accept_multiple_files=True, key=key, help=tip, on_change=take)
    else:
        st.file_uploader(label, key=key, help=tip, on_change=take)
    if held := getattr(work.files(), name):
        sources = held if name == "spend" else [held]
        with st.container(horizontal=True, vertical_alignment="center"):
            show_text(f"✓ {listed(map(source_name, sources), 2)}", "muted")
            if name == "categories":
                tip = "Classify without this table."
                st.button("Remove", type="tertiary", on_click=keep, args=(None,), help=tip)
    else:
        show_text(f"Columns: {columns}", "muted")


def _settings() -> dict[str, Any]:
    def kept(name: str) -> dict[str, Any]:
        return {"key": f"verticals-{name}", "persist_state": "session"}

    left, middle, right = st.columns(3)
    model = left.selectbox(
        "Model",
        [AUTO, *MODELS],
        format_func=lambda name: "Automatic" if name == AUTO else MODELS[name].title,
        help="Automatic tests several on your labels and keeps the best. Naive Bayes, stepwise "
        "AIC and PCA are the models of Hirsch's study.",
        **kept("model"),
    )
    features = middle.multiselect(
        "Learn from spend on",
        list(KINDS),
        format_func=KINDS.__getitem__,
        placeholder="Whatever suits the model",
        help="Without a category table, categories come from grouping similar keywords.",
        **kept("features"),
    )
    level = right.selectbox(
        "Label level to predict",
        [1, 2, 3],
        help="1 is the broad vertical. 2 and 3 need finer labels in your file.",
        **kept("level"),
    )
    days = left.number_input(
        "Last days of the log",
        min_value=1,
        value=None,
        placeholder="All days",
        help="Use only recent spend, such as the last 7, 15 or 30 days. It needs a date column.",
        **kept("days"),
    )
    top = middle.number_input(
        "Top keywords of each vertical",
        min_value=1,
        value=Settings.top_keywords,
        step=100,
        help="How many of each vertical's keywords, by spend, the model looks at one by one.",
        **kept("top"),
    )
    keyword_level = right.selectbox(
        "Label level for top keywords",
        [1, 2, 3],
        index=None,
        placeholder="The level that is predicted",
        help="A finer level has more verticals, and so brings in more keywords.",
        **kept("keyword-level"),
    )
    components = None
    if model in ("softmax-pca", "softmax-aic"):
        components = left.number_input(
            "Principal components",
            min_value=0.01,
            value=None,
            placeholder="0.5" if model == "softmax-pca" else "None",
            help="Condenses the features first: to a count such as 75, or to a share of their "
            "variance such as 0.5.",
            **kept("components"),
        )
    return {
        "model": model,
        "features": "+".join(features) or None,
        "top_keywords": top,
        "level": level,
        "keyword_level": keyword_level,
        "components": components,
        "days": days,
    }
