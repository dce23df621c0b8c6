"""Controls that several pages use."""

from collections.abc import Callable, Mapping
from time import monotonic
from typing import TYPE_CHECKING, Any, TypeVar

import pandas as pd
import streamlit as st

from textattr import export
from textattr.jobs import Job
from textattr.ui import session
from textattr.ui.shell import show_error
from textattr.ui.text import md

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

T = TypeVar("T")
Draw = Callable[[Job[Any]], None]

# Work that ends this soon is waited for, which spares the user a flash of a progress bar.
QUICK_SECONDS = 0.15
# The bar is cheap to draw, and shows the end at once. Charts would take time from the work itself.
_BAR_SECONDS, _LIVE_SECONDS = 0.2, 1.0
_MOST_FIGURES = 24
_EXCEL = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def watch(
    job: Job[Any],
    key: str,
    live: Draw | None = None,
    cancel: bool = True,
    early: Draw | None = None,
) -> None:
    """A running job's progress, with `live(job)` drawn below it. The page reruns when it ends.

    `early(job)` is drawn as often as the bar, and so must be cheap.
    Of a job that has ended, this shows the error or that it was cancelled, and otherwise nothing.
    """
    if job.running:
        _bar(job, key, cancel, early)
        if live:
            _redraw(job, live)
    elif job.state == "done" and job.ended > st.session_state[session.DRAWN]:
        st.rerun()  # It ended while this page was being drawn, whose top may not know.
    elif job.state == "failed":
        show_error(job.error)
    elif job.state == "cancelled":
        st.info("Cancelled. Earlier results are kept.", icon=":material/stop_circle:")


@st.fragment(run_every=_BAR_SECONDS)
def _bar(job: Job[Any], key: str, cancel: bool, early: Draw | None) -> None:
    if not job.running:
        st.rerun()
    message = "Stopping" if job.cancelling else job.update.message
    text = " · ".join(filter(None, [job.title, message, f"{job.seconds:.0f} s"]))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(job.update.fraction, md(text))
        if cancel:
            st.button(
                "Cancel",
                key=f"cancel-{key}",
                on_click=job.cancel,
                disabled=job.cancelling,
                help="Stop this work. Earlier results are kept.",
            )
    if early:
        early(job)


@st.fragment(run_every=_LIVE_SECONDS)
def _redraw(job: Job[Any], live: Draw) -> None:
    live(job)


def in_background(slot: str, inputs: object, work: Callable[[Job[T]], T], title: str) -> T | None:
    """The result of `work`, done once for these `inputs`. Until then, progress and None."""
    space = session.workspace()
    if slot not in space.jobs or space.kept.get(slot) != inputs:
        if slot in space.jobs:
            space.jobs[slot].cancel()
        space.jobs[slot], space.kept[slot] = Job(work, title), inputs
        # All of a page's waits share one allowance.
        space.jobs[slot].wait(max(st.session_state[session.DRAWN] + QUICK_SECONDS - monotonic(), 0))
    job = space.jobs[slot]
    if job.state == "cancelled":  # by another tab that shared it
        del space.jobs[slot]
        return in_background(slot, inputs, work, title)
    return result_of(job, slot)


def result_of(job: Job[T], key: str) -> T | None:
    """The job's result, or else None, with its progress or its error shown."""
    if job.state == "done":
        return job.result
    watch(job, key, cancel=False)
    return None


def download(
    label: str, make: Callable[[], bytes | str], file_name: str, help: str, mime: str | None = None
) -> None:
    """`make` is called on the click alone, in another thread, and must not call Streamlit."""
    st.download_button(
        label,
        make,
        file_name,
        mime or "application/octet-stream",
        key=f"download-{file_name}-{label}",
        help=help,
        on_click="ignore",
        icon=":material/download:",
    )


def table_downloads(
    frame: pd.DataFrame, stem: str, sheets: Callable[[], Mapping[str, pd.DataFrame]] | None = None
) -> None:
    """CSV, Excel and JSON buttons in a row. `sheets()` go into the workbook in place of `frame`."""
    formats: dict[str, tuple[Callable[[], bytes], str, str]] = {
        "CSV": (lambda: export.to_csv(frame), "csv", "text/csv"),
        "Excel": (lambda: export.to_excel(sheets() if sheets else frame), "xlsx", _EXCEL),
        "JSON": (lambda: export.to_json(frame), "json", "application/json"),
    }
    with st.container(horizontal=True, width="content"):
        for label, (make, suffix, mime) in formats.items():
            download(label, make, f"{stem}.{suffix}", f"Download these rows as {label}.", mime)


def chart(figure: "Figure", key: str, **options: Any) -> Any:
    """Draw a figure that `plots.style.styled` has dressed. `options` go to `st.plotly_chart`."""
    return st.plotly_chart(figure, key=key, config={"displayModeBar": False}, **options)


def plot(key: str, make: Callable[..., "Figure"], *inputs: object, **options: Any) -> None:
    """Draw `make(*inputs)`. The figure is built again only when `make` or the inputs change."""
    figures, recipe = st.session_state.setdefault("figures", {}), (make, *inputs)
    last, figure = figures.pop(key, ((), None))
    if len(last) != len(recipe) or not all(map(_same, last, recipe)):
        figure = make(*inputs)
    figures[key] = recipe, figure
    if len(figures) > _MOST_FIGURES:
        del figures[next(iter(figures))]
    chart(figure, key, **options)


def _same(first: object, second: object) -> bool:
    if isinstance(first, pd.DataFrame):
        return isinstance(second, pd.DataFrame) and first.equals(second)
    return first == second if isinstance(first, str | int | float | list) else first is second
