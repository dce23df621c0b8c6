"""The frame of every page: title, menu, errors, and what to do when something is missing."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from time import monotonic, sleep
from typing import NamedTuple, NoReturn

import streamlit as st

from textattr.errors import InputError
from textattr.jobs import Job
from textattr.methods.registry import DEFAULT_METHOD, lookup
from textattr.ui import session
from textattr.ui.dataset import Dataset
from textattr.ui.home.example import highlighted_example
from textattr.ui.text import md, show_text, without_options
from textattr.ui.workspace import READING, TRAINING


class Page(NamedTuple):
    path: str
    icon: str
    section: str = ""


PAGES = {
    "Home": Page("app.py", "home"),
    "Data": Page("pages/1_Data.py", "table_view", "Set up"),
    "Train": Page("pages/2_Train.py", "model_training"),
    "Lexicons": Page("pages/3_Lexicons.py", "format_list_numbered", "Results"),
    "Importance maps": Page("pages/4_Importance_maps.py", "ink_highlighter"),
    "Compare": Page("pages/5_Compare.py", "compare_arrows", "Go further"),
    "Draft": Page("pages/6_Draft.py", "edit_note"),
    "Verticals": Page("pages/7_Verticals.py", "category"),
}
_PRELOAD_AFTER_SECONDS = 0.5
_STYLE = Path(__file__).with_name("style.css")


@contextmanager
def page(title: str, subtitle: str = "", heading: str = "") -> Iterator[None]:
    """Wrap a page's body in this. An `InputError` that escapes the body shows as a message."""
    st.set_page_config(f"{title} · textattr", "🖍️", layout="wide", initial_sidebar_state=220)
    st.html(_STYLE)
    with st.container(gap="xxsmall"):
        st.title(heading or title, anchor=False)
        if subtitle:
            show_text(subtitle, "muted")
    # Notices get a place of their own, so that nothing below is drawn anew when one appears.
    notices = st.container()
    with notices, showing_errors():
        session.restore()
    st.session_state[session.DRAWN] = monotonic()
    session.workspace().collect()
    session.update_address()
    _sidebar(title)
    with showing_errors():
        yield
    session.update_address()
    _preload()


@st.cache_resource(show_spinner=False)
def _preload() -> Job[None]:
    """Once the first page is up, import what training needs while the user looks for a file."""

    def work(_: Job[None]) -> None:
        sleep(_PRELOAD_AFTER_SECONDS)
        lookup(DEFAULT_METHOD).load()
        highlighted_example()  # After a deep link, Home would fit its models on the first click.
        # Searching the libraries' objects for garbage would add 0.2 s to the odd click.
        gc.freeze()

    return Job(work)


@contextmanager
def showing_errors() -> Iterator[None]:
    """Show an `InputError` from this block in place, and go on with the page."""
    try:
        yield
    except InputError as error:
        show_error(error)


def show_error(error: object) -> None:
    st.error(md(without_options(error)), icon=":material/error:")


def link(name: str, label: str = "") -> None:
    """A link to the page of that name in `PAGES`."""
    target = PAGES[name]
    icon = f":material/{target.icon}:"
    st.page_link(target.path, label=label or name, icon=icon, query_params=session.address())


def go_to(name: str) -> NoReturn:
    st.switch_page(PAGES[name].path, query_params=session.address())


def missing(what: str, links: dict[str, str]) -> NoReturn:
    """End the page with what is missing, and links (page name to label) to the next step."""
    with st.container(border=True):
        show_text(what)
        with st.container(horizontal=True):
            for name, label in links.items():
                link(name, label)
    session.update_address()
    st.stop()


def require_data() -> Dataset:
    """The loaded ads. Without any, the page ends with a link to where they are loaded."""
    space = session.workspace()
    if (job := space.jobs.get(READING)) and job.state != "failed":
        with st.spinner("Reading the file"):
            job.wait()
        st.rerun()
    if space.data:
        if space.unusable:
            st.warning(
                f"Your last file or change of columns could not be used, so this page still has "
                f"{md(space.data.name)} as it was. The Data page says why.",
                icon=":material/warning:",
            )
        return space.data
    if space.unusable:
        missing("Your file cannot be used yet.", {"Data": "See what it needs"})
    missing("No ads are loaded yet.", {"Data": "Upload your ads", "Home": "Try a sample"})


def require_trainable() -> Dataset:
    """As `require_data`, and the page also ends if nothing can be learned from the ads."""
    data = require_data()
    if data.problem:
        missing(data.problem, {"Data": "Load other ads", "Home": "Try a sample"})
    return data


def _sidebar(title: str) -> None:
    space = session.workspace()
    with st.sidebar, st.container(key="ta-menu"):
        st.html('<p class="ta-brand"><span>text</span><span>attr</span></p>')
        for name, target in PAGES.items():
            if target.section:
                st.html(f'<p class="ta-section">{target.section}</p>')
            link(name)
        if space.data:
            st.html('<p class="ta-section">Loaded</p>')
            show_text(f"{space.data.name}\n{len(space.data.ads):,} ads", "muted")
        job = space.jobs.get(TRAINING)
        if job and job.ended > st.session_state[session.DRAWN] and title != "Train":
            st.html('<p class="ta-section">Training</p>')
            _training_status()


@st.fragment(run_every=0.5)
def _training_status() -> None:
    job = session.current_job(TRAINING)
    if job is None or not job.running:
        st.rerun()
    st.progress(job.update.fraction, md(job.title))
