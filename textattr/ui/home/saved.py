"""The runs that are saved on this computer."""

import streamlit as st

from textattr.runs import SUFFIX, RunStore, Saved
from textattr.ui import session
from textattr.ui.dataset import display_name
from textattr.ui.shell import go_to, showing_errors
from textattr.ui.text import file_stem, md, show_text
from textattr.ui.widgets import download

_A_PAGE = 6


def saved_runs() -> None:
    runs, shown = RunStore().list(), st.session_state.get("runs-shown", _A_PAGE)
    if not runs:
        show_text("None yet. Every run that you train is saved on this computer.", "muted")
    for saved in runs[:shown]:
        with st.container(border=True, key=f"saved-{saved.id}"), showing_errors():
            _row(saved)
    if len(runs) > shown and st.button(
        f"Show older runs ({len(runs) - shown:,})", help="List more of the saved runs."
    ):
        st.session_state["runs-shown"] = shown + 3 * _A_PAGE
        st.rerun()
    with st.expander("Import a run from a file"), showing_errors():
        file = st.file_uploader(
            f"A {SUFFIX} file",
            key="import",
            help="A run that was downloaded here, or written by `textattr lexicon --save`.",
        )
        if file:
            with st.spinner("Checking the run"):
                session.workspace().open(RunStore().add(file.getvalue()))
            go_to("Lexicons")


def _row(saved: Saved) -> None:
    data = display_name(saved.data_name, saved.synthetic)
    when = f"{saved.created.astimezone():%d %b %Y, %H:%M}"
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(gap=None):
            show_text(saved.name if saved.problem else f"{saved.name} · {data}", "strong")
            show_text(saved.problem or f"{saved.label} on {saved.ads:,} ads · {when}", "muted")
        broken = bool(saved.problem)
        opened = st.button("Open", f"open-{saved.id}", "Show this run's results.", disabled=broken)
        if st.button(
            "Rename", f"rename-{saved.id}", "Give this run another name.", disabled=broken
        ):
            _rename(saved)
        download(
            "Download",
            lambda: RunStore().read_bytes(saved.id),
            f"{file_stem(saved.name, saved.id[:6])}{SUFFIX}",
            "The whole run as one file, with its ads, to open elsewhere.",
        )
        if st.button("Delete", f"delete-{saved.id}", "Remove this run from this computer."):
            _delete(saved)
    if opened:
        with st.spinner("Opening the run"):
            session.workspace().open(saved.id)
        go_to("Lexicons")


@st.dialog("Rename this run")
def _rename(saved: Saved) -> None:
    with st.form("rename", border=False), showing_errors():
        name = st.text_input("Name", saved.name, help="Shown wherever this run is listed.")
        if st.form_submit_button("Save the name", type="primary", help="Keep the new name."):
            session.workspace().rename(saved.id, name)
            st.rerun()


@st.dialog("Delete this run?")
def _delete(saved: Saved) -> None:
    st.markdown(f"**{md(saved.name)}** and its copy of the ads will be deleted for good.")
    with st.container(horizontal=True):
        if st.button("Delete for good", type="primary", help="This cannot be undone."):
            session.workspace().delete(saved.id)
            st.rerun()
        if st.button("Keep it", help="Change nothing."):
            st.rerun()
