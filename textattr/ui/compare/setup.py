"""The study's settings, and its background jobs."""

from typing import Any

import streamlit as st

from textattr.evaluation.grid import run_study
from textattr.evaluation.plan import FOLDS, MOST_SEEDS, Plan
from textattr.evaluation.study import Study
from textattr.jobs import Job
from textattr.lexicon import DEFAULT_TOP, MOST_TOP
from textattr.methods.registry import METHODS, lookup
from textattr.text.ngrams import LONGEST
from textattr.ui import session
from textattr.ui.dataset import Dataset


def plan_form() -> Plan | None:
    """None while no method is picked."""
    kept: dict[str, Any] = {"persist_state": "session"}
    with st.expander("Settings"):
        methods = st.pills(
            "Methods",
            list(METHODS),
            selection_mode="multi",
            default=list(METHODS),
            format_func=lambda name: lookup(name).label,
            key="compare-methods",
            help="\n".join(f"- **{each.label}**: {each.summary}" for each in METHODS.values()),
            **kept,
        )
        columns = st.columns(4, gap="medium")
        longest = columns[0].number_input(
            "Longest phrase, in words",
            1,
            LONGEST,
            LONGEST,
            key="compare-longest",
            help="Single words are always studied on their own too, as in the paper.",
            **kept,
        )
        top = columns[1].number_input(
            "Phrases a class",
            1,
            MOST_TOP,
            DEFAULT_TOP,
            key="compare-top",
            help="How long each method's lists are. The paper uses 50.",
            **kept,
        )
        seeds = columns[2].number_input(
            "Repeats",
            1,
            MOST_SEEDS,
            FOLDS,
            key="compare-seeds",
            help="Each repeat tests on another quarter of the ads, so four test every ad once. "
            "Fewer are quicker and less sure.",
            **kept,
        )
        seed = columns[3].number_input(
            "Seed",
            0,
            2**32 - 1,
            0,
            key="compare-seed",
            help="Fixes the random choices. One seed always gives one result.",
            **kept,
        )
        curve = st.toggle(
            "Learning curve",
            True,
            key="compare-curve",
            help="Also train on fewer ads, to see whether more would help.",
            **kept,
        )
    ordered = tuple(name for name in METHODS if name in methods)
    return Plan(ordered, (1, longest), seeds, seed, top, curve) if methods else None


def job_key(data: Dataset, kind: str = "study") -> str:
    return f"compare-{kind}-{data.ads.fingerprint}"


def start_study(data: Dataset, plan: Plan) -> None:
    def work(job: Job[Study]) -> Study:
        corpus = data.corpus(plan.ngrams, job.progress.part(0, 0.02))
        return run_study(corpus, plan, progress=job.progress.part(0.02, 1), on_result=job.publish)

    session.start_job(job_key(data), work, "Comparing")


def latest(key: str) -> Any:
    """The newest finished result of the jobs of that key, or else what a stopped one left."""
    job, kept = session.current_job(key), session.workspace().kept
    if job and job.state == "done":
        kept[key] = job.result
    return kept.get(key) or (job.partial[-1] if job and job.partial else None)
