"""Giving each loaded ad its advertiser's vertical."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import streamlit as st

from textattr.errors import InputError
from textattr.reading.names import kind_of
from textattr.ui import session
from textattr.ui.dataset import Dataset
from textattr.ui.loading import add_column
from textattr.ui.shell import link
from textattr.ui.text import md, show_text
from textattr.ui.verticals.work import JOB
from textattr.ui.widgets import in_background, watch
from textattr.ui.workspace import READING
from textattr.verticals import Classification, names
from textattr.verticals.names import UNCLASSIFIED

ADDED_COLUMN = "Advertiser vertical"
_ADDING, _LAST_ADDED = "Adding the verticals", "verticals-added"
_SAMPLED_ROWS = 300


@dataclass(frozen=True, eq=False)
class _Advertisers:
    """`codes` is each ad's place in `names`, and `shares` each name's share of the ads."""

    column: str
    names: pd.Series
    codes: np.ndarray
    shares: np.ndarray


def add_to_ads(result: Classification) -> None:
    """Whatever is done for each ad is done in a job, so that a click never waits for it."""
    space = session.workspace()
    job = space.jobs.get(READING)
    # An upload that failed is the Data page's to explain.
    if job and (job.state != "failed" or job.title == _ADDING):
        watch(job, READING, cancel=False)
        if job.running:
            return
    if (data := space.data) is None:
        with st.container(horizontal_alignment="right"):
            link("Data", "Load ads, to give each its advertiser's vertical")
        return
    found = in_background(
        "verticals-column",
        (data.ads.fingerprint, data.columns, session.current_job(JOB)),
        lambda _: _advertisers(data, result),
        "Looking for these advertisers in your ads",
    )
    if isinstance(found, str):
        show_text(found, "muted")
    elif found:
        _offer(data, found, result.verticals_of(found.names))


def _offer(data: Dataset, found: _Advertisers, verticals: pd.Series) -> None:
    space, known = session.workspace(), (verticals != UNCLASSIFIED).to_numpy()
    reach = f"By their {md(found.column)}, {found.shares[known].sum():.0%} of"

    def add(confounder: bool) -> None:
        space.kept[_LAST_ADDED] = verticals
        space.start(
            READING,
            lambda _: add_column(data, ADDED_COLUMN, verticals.iloc[found.codes], confounder),
            _ADDING,
        )

    with st.container(horizontal=True, horizontal_alignment="right"):
        for role, confounder, tip in (
            ("segment", False, "Lets you see what works within each vertical."),
            ("confounder", True, "Holds the vertical fixed, so wording gets no credit for it."),
        ):
            st.button(
                f"Add to ads as a {role}",
                icon=":material/add:",
                on_click=add,
                args=(confounder,),
                help=f"{tip} {reach} the ads get a vertical.",
            )
    if ADDED_COLUMN in data.added and verticals.equals(space.kept.get(_LAST_ADDED)):
        role = "confounder" if ADDED_COLUMN in data.ads.confounders else "segment"
        st.success(
            f"“{ADDED_COLUMN}” is now a {role} of the loaded ads. {reach} them have one of "
            f"{verticals[known].nunique()} verticals.",
            icon=":material/check:",
        )
        if role == "confounder":
            link("Train", "Train with it held fixed")
        else:
            link("Compare", "Run a study, then split it under Segments")


def _advertisers(data: Dataset, result: Classification) -> _Advertisers | str:
    """Each ad's advertiser, from the column that names most of them. Or else, why there is none."""
    known, table = names.key(result.decisions["advertiser"]), data.table

    def share(name: str) -> float:
        cells = table.column(name) if table and name in table.columns else data.column(name)
        return names.key(cells.iloc[:: len(cells) // _SAMPLED_ROWS + 1]).isin(known).mean()

    shares = {
        name: share(name)
        for name in data.columns
        if name != ADDED_COLUMN and kind_of(name) in (None, "brand", "account", "host", "other")
    }
    if not any(shares.values()):
        return (
            f"No column of {data.name} holds these advertisers' names, so their verticals cannot "
            "be added to those ads."
        )
    best = max(shares, key=shares.__getitem__)
    try:
        codes, distinct = pd.factorize(data.column(best).astype("str").fillna(""))
    except InputError as error:
        return f"The verticals cannot be added to the loaded ads yet. {error}"
    return _Advertisers(best, pd.Series(distinct), codes, np.bincount(codes) / len(codes))
