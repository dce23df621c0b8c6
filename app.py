"""Home: what textattr does, the ways in, and saved runs."""

import streamlit as st

from textattr.ui.data.upload import upload_box
from textattr.ui.home.example import highlighted_example, plain_example
from textattr.ui.home.samples import sample_cards
from textattr.ui.home.saved import saved_runs
from textattr.ui.shell import go_to, page

with page(
    "Home",
    "Strong brands get clicks whatever they write. textattr compares like with like, and shows "
    "which phrases to use more, which to drop, and how sure that is.",
    heading="Which wording works, whoever the ad is by",
):
    example = st.empty()
    example.html(st.session_state.get("example") or plain_example())

    st.subheader("Start with your own ads", anchor=False)
    if upload_box("Drop an export from Google Ads, Microsoft, Meta or LinkedIn, as it is"):
        go_to("Data")
    st.subheader("Or try synthetic sample ads", anchor=False)
    sample_cards()
    st.subheader("Saved runs", anchor=False)
    saved_runs()

    # Last, so that all of the above can be used while the example's models are fitted.
    st.session_state["example"] = highlighted_example()
    example.html(st.session_state["example"])
