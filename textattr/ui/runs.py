"""Picking among this session's runs."""

from collections.abc import Sequence
from typing import NoReturn

import streamlit as st

from textattr.methods.registry import lookup
from textattr.ui import session
from textattr.ui.shell import link, missing, require_trainable
from textattr.ui.text import md
from textattr.ui.widgets import watch
from textattr.ui.workspace import TRAINING, HeldRun, Workspace


def require_run() -> HeldRun:
    """The chosen run. Without one, the page ends with progress or with the next step."""
    space = session.workspace()
    if space.chosen is None:
        _await_run(space)
    return space.chosen


def _await_run(space: Workspace) -> NoReturn:
    if job := space.jobs.get(TRAINING):
        watch(job, TRAINING)
        if job.running:
            st.stop()
    if space.runs:
        space.chosen = space.runs[-1]
        st.rerun()
    if space.data:
        require_trainable()
        missing("Nothing has been trained on these ads yet.", {"Train": "Train a model"})
    links = {"Data": "Upload your ads", "Home": "Try a sample, or open a saved run"}
    missing("This page shows a trained run, and there is none yet.", links)


def pick_run() -> HeldRun:
    """A box to choose the run, which every page then shows. `.run` is the `Run`."""
    chosen, space = require_run(), session.workspace()
    by_id, names = {held.id: held for held in space.runs}, run_titles(space.runs)

    def choose() -> None:
        space.chosen = by_id.get(st.session_state["run"], chosen)

    st.session_state["run"] = chosen.id
    st.selectbox(
        "Run",
        list(by_id)[::-1],
        format_func=names.__getitem__,
        key="run",
        on_change=choose,
        help="A run is one method trained on one set of ads. Older runs are listed on Home.",
    )
    return chosen


def run_titles(runs: Sequence[HeldRun], with_data: bool = True) -> dict[str, str]:
    """A title for each run's id. No two are the same."""
    titles: dict[str, str] = {}
    for held in runs:
        title = base = f"{held.name} · {held.data_name}" if with_data else held.name
        for number in range(2, len(runs) + 2):
            if title not in titles.values():
                break
            title = f"{base} ({number})"
        titles[held.id] = title
    return titles


def run_notices(held: HeldRun, of_method: bool = True) -> None:
    """Whatever the reader must know before trusting what this run shows.

    Turn `of_method` off where the run's method has no part in that, or is already marked.
    """
    data = session.current_data()
    if data and data.ads.fingerprint != held.fingerprint:
        st.info(
            f"This run was trained on {md(held.data_name)} as it was read then, and not on the "
            "ads and columns that are loaded now.",
            icon=":material/history:",
        )
        link("Train", "Train on the loaded ads")
    if not len(held.run.ads.confounders.columns):
        st.warning(
            "Nothing is held fixed in this run, so a strong brand's words can pass for good "
            "wording. If the ads are of several brands or campaigns, choose that column under "
            "**Hold fixed** on the Data page, and train again.",
            icon=":material/warning:",
        )
    elif of_method and not lookup(held.settings.method).controls_confounders:
        st.warning(
            f"{md(held.run.label)} does not hold the brand fixed, so it may rank a brand's words "
            "as good wording. It is here for comparison.",
            icon=":material/warning:",
        )
    unsaved_notice(held)


def unsaved_notice(held: HeldRun) -> None:
    if held.unsaved:
        st.warning(
            f"This run is not saved, and will be lost when this tab closes. {md(held.unsaved)}",
            icon=":material/warning:",
        )
        st.button("Save again", on_click=held.save, help="Try once more to save this run.")
