"""The study again, for each value of a column."""

from dataclasses import replace

import streamlit as st

from textattr.evaluation.plan import Plan
from textattr.evaluation.segments import Segments, run_segments
from textattr.jobs import Job
from textattr.ui import session
from textattr.ui.compare.setup import job_key, latest
from textattr.ui.compare.tables import answer, download_all, measure_tables
from textattr.ui.dataset import Dataset
from textattr.ui.text import show_text
from textattr.ui.widgets import watch


def segments_panel(data: Dataset, plan: Plan | None) -> None:
    if not data.columns:
        show_text("These ads have no column to split by. Upload a file with one, such as industry.")
        return
    key = job_key(data, "segments")
    job = session.current_job(key)
    running = bool(job and job.running)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        column = st.selectbox(
            "Split by",
            data.columns,
            None,
            placeholder="A column such as industry or market",
            key="compare-segment",
            persist_state="session",
            help="Each value gets a study of its own, as the paper's three industries do.",
        )
        clicked = st.button(
            "Study each segment",
            disabled=running or column is None or plan is None,
            help="With the settings above. Each segment takes about as long as the whole study.",
        )
    if clicked and column and plan:
        session.start_job(key, lambda job: _work(job, data, column, plan), "Comparing segments")
        st.rerun()
    if job:
        watch(job, key, lambda job: _findings(job.partial[-1]) if job.partial else None)
    if running or not (segments := latest(key)):
        return
    _findings(segments)
    download_all(segments, "segments")
    name = st.selectbox("Segment", list(segments.studies), help="Whose results to show below.")
    if name is not None and len(segments.studies[name].table):
        answer(segments.studies[name], "compare-segment")
        measure_tables(segments.studies[name], "compare-segment")


def _work(job: Job[Segments], data: Dataset, column: str, plan: Plan) -> Segments:
    values, plan = data.column(column), replace(plan, curve=False)
    return run_segments(data.ads, values, plan, progress=job.progress, on_result=job.publish)


def _findings(segments: Segments) -> None:
    for line in segments.findings:
        show_text(line)
