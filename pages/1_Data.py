"""Data: what was read and dropped, the columns' roles, and what the ads can detect."""

import streamlit as st

from textattr.ui import session
from textattr.ui.data import summary
from textattr.ui.data.pairs import pairs_form
from textattr.ui.data.roles import ask_for_help, roles_form
from textattr.ui.data.upload import sheet_box, upload_box
from textattr.ui.dataset import Dataset
from textattr.ui.home.samples import sample_cards
from textattr.ui.loading import Source, Unusable, read_sample
from textattr.ui.shell import go_to, page
from textattr.ui.text import md, show_text
from textattr.ui.widgets import watch
from textattr.ui.workspace import READING


def overview(data: Dataset) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(md(data.name), anchor=False)
        if not data.problem and st.button(
            "Next: train", type="primary", icon=":material/arrow_forward:", help="Learn from these."
        ):
            go_to("Train")
    summary.totals(data.ads)
    summary.detection(data)


def columns(current: Dataset | Unusable) -> None:
    st.subheader("Columns", anchor=False)
    if isinstance(current, Unusable):
        sheet_box(current.source)
        roles_form(current.source, current.roles)
    elif current.table is not None:
        source = Source(current.table, current.workbook, current.ads.synthetic)
        ads = (current.unpaired or current).ads
        sheet_box(source)
        roles_form(source, ads.roles, ads.outcome.classes)
    else:
        roles = current.ads.roles
        show_text(
            f"Ad text: {', '.join(roles.text)}\nResult: {', '.join(roles.outcome_columns)}\n"
            f"Held fixed: {', '.join(current.ads.confounders) or 'nothing'}"
        )
        st.caption("These ads came with a saved run. To change columns, upload the file again.")


def details(data: Dataset) -> None:
    st.subheader("Rows", anchor=False)
    summary.rows(data.ads)
    summary.notes(data.ads)
    st.subheader("The ads as they were read", anchor=False)
    summary.preview(data.ads)
    with st.expander("Size and length (the paper's Table 4)"):
        summary.statistics(data.survey.result)
    if data.unpaired or not (data.problem or data.ads.outcome.kind == "label"):
        with st.expander("Label by pairs, as in the paper", expanded=data.unpaired is not None):
            pairs_form(data)


with page("Data", "Check what was read, and whether it can answer the question."):
    space = session.workspace()
    if sample := st.query_params.pop("sample", None):
        space.load(read_sample(sample))
        st.rerun()
    current = space.unusable or space.data
    if upload_box("Upload other ads" if current else "Upload your ads"):
        st.rerun()

    # The top changes as work goes on. In a box of its own, it leaves the form below alone.
    with st.container():
        job = session.current_job(READING)
        if job:
            watch(job, READING, cancel=False)
        if isinstance(current, Unusable):
            st.subheader(md(current.source.table.name), anchor=False)
            ask_for_help(current)
        if space.data and (space.unusable or (job and job.state == "failed")):
            st.caption(f"Still in use, with your earlier runs: {md(space.data.name)}.")
        if isinstance(current, Dataset):
            overview(current)

    if current:
        columns(current)
    if isinstance(current, Dataset):
        details(current)
    elif current:
        st.subheader("The file's first rows", anchor=False)
        st.dataframe(current.source.table.frame.head(50), hide_index=True)
    elif not (job and job.running):
        st.subheader("Or try synthetic sample ads", anchor=False)
        sample_cards()
