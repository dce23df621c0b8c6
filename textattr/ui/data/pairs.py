"""The paper's pair labelling, as an option."""

from typing import Literal

import streamlit as st

from textattr.corpus.labelling import Pairing
from textattr.ui import session
from textattr.ui.data.upload import start_reading
from textattr.ui.dataset import Dataset
from textattr.ui.loading import make_pairs
from textattr.ui.text import show_text

_AMONG: dict[Literal["group", "all"], str] = {"group": "Ads of the same group", "all": "All ads"}


def pairs_form(data: Dataset) -> None:
    whole, usual = data.unpaired or data, Pairing()
    show_text(
        "The paper keeps only pairs of ads from one landing page and targeting, one with a very "
        "high CTR and one with a very low. That discards most ads, so use it only for comparison.",
        "muted",
    )
    groups = list(whole.ads.confounders.select_dtypes("category"))
    with st.form("pairs", border=False):
        first, second, third, fourth = st.columns([2, 2, 3, 4])
        high = first.number_input(
            "High percentile", 0.0, 100.0, usual.high, 2.5, help="A high ad is at or above this."
        )
        low = second.number_input(
            "Low percentile", 0.0, 100.0, usual.low, 2.5, help="A low ad is at or below this."
        )
        among = third.selectbox(
            "Percentiles of",
            list(_AMONG),
            format_func=_AMONG.__getitem__,
            help="Which ads' CTRs the percentiles are taken from.",
        )
        by = fourth.multiselect(
            "Pair within", groups, groups, help="The two ads of a pair share all of these."
        )
        if st.form_submit_button("Label by pairs", help="Keep only the paired ads."):
            start_reading(lambda _: make_pairs(whole, Pairing(high, low, tuple(by), among)))
            st.rerun()
    if data.unpaired:
        st.button(
            "Use all ads again",
            on_click=session.workspace().load,
            args=(whole,),
            help="Undo the pairing.",
        )
