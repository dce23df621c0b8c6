"""Data: what was read."""

import streamlit as st

from textattr.samples import load_sample, sample_table
from textattr.ui import session
from textattr.ui.dataset import Dataset
from textattr.ui.shell import page, require_data

with page("Data"):
    if key := st.query_params.pop("sample", None):
        session.load_data(Dataset(load_sample(key), sample_table(key)))
    st.text(require_data().name)
