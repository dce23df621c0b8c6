"""Verticals: label the advertisers that have no label, from the keywords that they spend on."""

import streamlit as st

from textattr.reading.names import listed
from textattr.reading.sources import source_name
from textattr.ui import session
from textattr.ui.shell import page
from textattr.ui.text import md, show_text
from textattr.ui.verticals import answer, form, panels, work
from textattr.ui.widgets import watch

with page("Verticals", "Sort advertisers into industries by the keywords that they spend on."):
    done, job = work.last_done(), session.current_job(work.JOB)
    if done is None:
        with st.container(border=True):
            show_text(
                "Give the spend of all your advertisers and the verticals of some, and the rest "
                "are worked out. No files at hand? Try the sample."
            )
            form.data_form()
    else:
        synthetic = done.files.synthetic
        name = (
            "the synthetic sample" if synthetic else listed(map(source_name, done.files.spend), 2)
        )
        # A key for each result, so that the fold closes when a new one arrives.
        with st.expander(f"Files and settings: {md(name)}", key=f"verticals-fold-{id(done)}"):
            form.data_form()
    with st.container():
        if job:
            watch(job, work.JOB)
            if isinstance(job.result, work.Question):
                form.ask(job.result)

    if done is not None:
        lead = st.container()
        result = answer.cutoff_control(done.result)
        with lead:
            show_text(answer.headline(result), "lead")
            if result.notes:
                show_text("\n".join(result.notes), "muted")
        stem = "synthetic-verticals" if synthetic else "verticals"
        views = {
            "Advertisers": lambda: answer.advertisers_panel(result, stem),
            "How sure": lambda: panels.confidence_panel(result),
            "Mistakes": lambda: panels.mistakes_panel(result, stem),
            "Keywords": lambda: panels.keywords_panel(result, stem),
            "Doubtful labels": lambda: panels.suspects_panel(result, stem),
            "Models": lambda: panels.models_panel(done, stem),
        }
        tabs = st.tabs(list(views), key="verticals-view", on_change="rerun")
        for tab, view in zip(tabs, views.values(), strict=True):
            if tab.open:
                with tab:
                    view()
