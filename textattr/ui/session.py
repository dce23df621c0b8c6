"""This tab's workspace, and the address that brings it back after a refresh."""

from collections.abc import Callable
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import streamlit as st

from textattr.errors import InputError
from textattr.jobs import Job
from textattr.ui.dataset import Dataset
from textattr.ui.workspace import Workspace

T = TypeVar("T")

# The key of the time at which the page began to be drawn.
DRAWN = "drawn"

# Streamlit holds a closed tab's state for a short while. Until then its token, which only that
# tab's address has, finds the work again. After that, the run in the address does.
_WORKSPACES: WeakValueDictionary[str, Workspace] = WeakValueDictionary()


def workspace() -> Workspace:
    if "workspace" not in st.session_state:
        earlier = _WORKSPACES.get(st.query_params.get("tab", ""))
        fresh = earlier.fork() if earlier else Workspace()
        st.session_state["workspace"] = _WORKSPACES[fresh.token] = fresh
    return st.session_state["workspace"]


def restore() -> None:
    """On a session's first page, bring back what its address names."""
    if st.session_state.get("restored"):
        return
    space, run_id = workspace(), st.query_params.get("run")
    try:
        if run_id and not (space.chosen and space.chosen.id == run_id):
            with st.spinner("Opening the saved run"):
                space.open(run_id)
    except InputError:
        st.session_state["restored"] = True
        raise
    st.session_state["restored"] = True


def address() -> dict[str, str]:
    """The query parameters that every link between pages carries."""
    space = workspace()
    saved = {"run": space.chosen.id} if space.chosen and not space.chosen.unsaved else {}
    working = space.data or space.unusable or space.kept or space.jobs
    return saved | ({"tab": space.token} if working else {})


def update_address() -> None:
    wanted = address()
    for name in ("run", "tab"):
        if name not in wanted:
            st.query_params.pop(name, None)
        elif st.query_params.get(name) != wanted[name]:
            st.query_params[name] = wanted[name]


def current_data() -> Dataset | None:
    return workspace().data


def current_job(key: str) -> Job[Any] | None:
    return workspace().jobs.get(key)


def start_job(key: str, work: Callable[[Job[T]], T], title: str = "") -> Job[T]:
    """Run `work(job)` in a thread, where it must not call Streamlit. A double click starts one."""
    return workspace().start(key, work, title)
