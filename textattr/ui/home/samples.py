"""The samples, one click from their lexicons."""

import streamlit as st

from textattr.runs import Settings
from textattr.samples import SAMPLES
from textattr.ui import session
from textattr.ui.loading import read_sample
from textattr.ui.shell import go_to
from textattr.ui.text import md, show_text


def sample_cards() -> None:
    space = session.workspace()
    for column, sample in zip(st.columns(len(SAMPLES)), SAMPLES.values(), strict=True):
        with column.container(border=True, height="stretch", key=f"sample-{sample.key}"):
            st.markdown(f"**{md(sample.title)}**")
            with st.container(height="stretch"):
                show_text(sample.description, "muted")
            with st.container(horizontal=True):
                train = st.button(
                    "See what works",
                    key=f"train-{sample.key}",
                    type="primary",
                    disabled=space.training,
                    help="Load these made-up ads, train the default method and show its lexicons.",
                )
                look = st.button(
                    "See the ads",
                    key=f"load-{sample.key}",
                    help="Load these made-up ads, and go step by step.",
                )
        if train or look:
            with st.spinner("Loading the sample"):
                data = read_sample(sample.key)
            space.load(data)
            if train:
                space.chosen = None  # The Lexicons page then waits for the new run.
                space.train(Settings(), data)
            go_to("Lexicons" if train else "Data")
