"""Taking files in."""

from collections.abc import Callable

import streamlit as st

from textattr.jobs import Job
from textattr.reading import Upload
from textattr.ui import session
from textattr.ui.dataset import Dataset
from textattr.ui.loading import Source, Unusable, read_uploads
from textattr.ui.widgets import QUICK_SECONDS
from textattr.ui.workspace import READING

_HELP = (
    "The download from Google Ads, Microsoft Advertising, Meta or LinkedIn as it is, or any table "
    "of ad text with clicks and impressions, a CTR or a label. CSV, TSV, Excel or Parquet, zipped "
    "or not. Files that are dropped together are read as one. Nothing leaves this computer."
)
# Work on more ads seldom ends in time, and waiting would only delay its progress bar.
_MOST_ADS_TO_WAIT_FOR = 20_000


def start_reading(work: Callable[[Job[Dataset | Unusable]], Dataset | Unusable]) -> None:
    """The latest request wins. `Workspace.collect` takes in its result."""
    space = session.workspace()
    job = space.jobs[READING] = Job(work)
    if space.data is None or len(space.data.ads) <= _MOST_ADS_TO_WAIT_FOR:
        job.wait(QUICK_SECONDS)


def upload_box(label: str) -> bool:
    """Whether files have just been dropped. The box empties, so that the next ones replace them."""
    count = st.session_state.get("uploads", 0)
    files = st.file_uploader(label, accept_multiple_files=True, key=f"ads-{count}", help=_HELP)
    if files:
        uploads = [Upload(file.name, file.getvalue()) for file in files]
        start_reading(lambda job: read_uploads(uploads, progress=job.progress))
        st.session_state["uploads"] = count + 1
    return bool(files)


def sheet_box(source: Source) -> None:
    if not source.workbook:
        return

    def read() -> None:
        sheet = st.session_state["sheet"]
        start_reading(lambda job: read_uploads(source.workbook, sheet, job.progress))

    st.session_state["sheet"] = source.table.sheet
    st.selectbox(
        "Sheet",
        source.table.sheets,
        key="sheet",
        on_change=read,
        width=320,
        help="The workbook has several sheets. Pick the one with the ads.",
    )
