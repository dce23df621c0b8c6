"""Compare: every method on the same held-out ads, and which one to trust."""

import streamlit as st

from textattr.evaluation.study import Study
from textattr.jobs import Job
from textattr.ui import session
from textattr.ui.compare.analysis import ablations_panel, curve_panel
from textattr.ui.compare.lexicons import maps_panel, side_by_side_panel
from textattr.ui.compare.segments import segments_panel
from textattr.ui.compare.setup import job_key, latest, plan_form, start_study
from textattr.ui.compare.tables import answer, class_tables, download_all, measure_tables
from textattr.ui.shell import page, require_trainable
from textattr.ui.text import show_text
from textattr.ui.widgets import watch


def so_far(job: Job[Study]) -> None:
    if job.partial:
        study = job.partial[-1]
        answer(study, "compare-live")
        if len(study.table):
            class_tables(study)


with page("Compare", "Test every method on ads that it never saw, and learn which one to trust."):
    data = require_trainable()
    key = job_key(data)
    job, study = session.current_job(key), latest(key)
    running = bool(job and job.running)
    shown = study is not None and len(study.table) > 0 and not running

    with st.container():
        if job:
            watch(job, key, so_far)
        if shown:
            answer(study, "compare")
        elif not running:
            show_text(
                f"Each method learns its best and worst phrases from three quarters of the "
                f"{len(data.ads):,} ads in {data.name}, and is then tested on the rest. The tables "
                "fill in as methods finish. You can use other pages meanwhile, or stop early and "
                "keep what is there."
            )
    settings, start = st.columns([4, 1])
    with settings:
        plan = plan_form()
    clicked = start.button(
        "Run again" if shown else "Run the study",
        type="secondary" if shown else "primary",
        icon=":material/play_arrow:",
        width="stretch",
        disabled=running or plan is None,
        help="Train and test the methods in Settings." if plan else "Pick a method in Settings.",
    )
    if clicked and plan:
        start_study(data, plan)
        st.rerun()

    if shown:
        panels = {
            "Tables": lambda: measure_tables(study, "compare"),
            "Ablations": lambda: ablations_panel(study),
            "Side by side": lambda: side_by_side_panel(study),
            "Maps": lambda: maps_panel(study),
            "Learning curve": lambda: curve_panel(study),
            "Segments": lambda: segments_panel(data, plan),
        }
        download_all(study, "comparison")
        tabs = st.tabs(list(panels), key="compare-tab", on_change="rerun")
        for tab, panel in zip(tabs, panels.values(), strict=True):
            if tab.open:
                with tab:
                    panel()
