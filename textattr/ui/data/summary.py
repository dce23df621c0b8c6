"""What was read, what became of each row, and what the ads can detect."""

import math

import numpy as np
import pandas as pd
import streamlit as st

from textattr.evaluation.statistics import MEANINGS
from textattr.reading import Ads
from textattr.reading.names import counted
from textattr.ui.ads_table import show_ads
from textattr.ui.dataset import Dataset, Survey
from textattr.ui.shell import link
from textattr.ui.text import md, show_text
from textattr.ui.widgets import result_of, table_downloads
from textattr.wording import percent

_PREVIEW_ADS = 200


def totals(ads: Ads) -> None:
    """The figures to check against the platform's own."""
    account, outcome = ads.accounting, ads.outcome
    figures = [("Ads", f"{len(ads):,}", "Rows with the same text and confounders are one ad.")]
    if outcome.kind == "counts" and account.impressions and account.clicks is not None:
        reported = "The total of the ad rows, as the file reports them."
        figures += [
            ("Impressions", f"{account.impressions:,}", reported),
            ("Clicks", f"{account.clicks:,}", reported),
            ("CTR", f"{account.clicks / account.impressions:.2%}", "Clicks over impressions."),
        ]
    elif outcome.kind == "label":
        sizes = zip(outcome.classes[:4], outcome.values.sum(axis=0), strict=False)
        figures += [(f"“{name}”", f"{n:,.0f}", "Ads with this label.") for name, n in sizes]
    else:
        mean = outcome.values[:, 0].mean()
        figures.append(("Average CTR", f"{mean:.2%}", "Every ad counts the same."))
    dropped = sum(account.dropped.values())
    figures.append(("Rows dropped", f"{dropped:,}", "Totals, titles and the like. See Rows below."))
    with st.container(horizontal=True, gap="large"):
        for label, value, help in figures:
            st.metric(md(label), value, help=help, width="content")


def detection(data: Dataset) -> None:
    """Whether these ads can answer the question, and what to export to do better."""
    if data.problem:
        st.warning(f"The file was read, but cannot be trained on. {md(data.problem)}")
        link("Home", "Try a sample in the meantime")
        return
    survey = result_of(data.survey, "survey")
    if survey is None:
        return
    power = survey.power
    if power.typical_lift is None or power.smallest_lift is None:
        answer = "No phrase can be tested: comparable ads hardly differ in their wording."
    else:
        answer = (
            f"These ads can detect a lift of about {percent(power.typical_lift, False)} for a "
            f"phrase that {power.typical_ads:,} of them have, and of "
            f"{percent(power.smallest_lift, False)} at best. Smaller effects will mostly be missed."
        )
    if len(data.ads.confounders.columns):
        share = math.floor(100 * power.comparable_share)
        answer += f" {share}% of the ads have another to be compared with."
    show_text(answer, "lead")
    if power.advice:
        st.markdown("**To do better**\n" + "".join(f"\n- {md(line)}" for line in power.advice))


def notes(ads: Ads) -> None:
    if ads.notes:
        st.markdown("**Notes on the reading**\n" + "".join(f"\n- {md(n)}" for n in ads.notes))


def preview(ads: Ads) -> None:
    show_ads(ads, np.arange(min(len(ads), _PREVIEW_ADS)))
    if len(ads) > _PREVIEW_ADS:
        st.caption(f"The first {_PREVIEW_ADS} of {len(ads):,} ads.")


def rows(ads: Ads) -> None:
    """Every row of the file: used, merged, or dropped and why."""
    account = ads.accounting
    fates = [f"{account.used:,} used as ads"]
    fates += [f"{account.merged:,} merged into another row of their ad"] * (account.merged > 0)
    fates += [f"{count:,} dropped ({reason})" for reason, count in account.dropped.items()]
    show_text(f"{counted(account.rows_read, 'row')} read: {', '.join(fates)}.")
    shown, dropped = account.dropped_rows, sum(account.dropped.values())
    if len(shown):
        with st.expander("See the dropped rows"):
            st.dataframe(shown, hide_index=True)
            if len(shown) < dropped:
                st.caption(f"The first rows for each reason: {len(shown):,} of {dropped:,}.")
            table_downloads(shown, "dropped-rows")


def statistics(survey: Survey | None) -> None:
    if survey is None:
        show_text("These appear once there are enough ads, and they have been checked.", "muted")
        return
    row: pd.Series = survey.statistics.iloc[0]
    with st.container(horizontal=True, gap="large"):
        for name, meaning in MEANINGS.items():
            st.metric(name, f"{row[name]:,.1f}".removesuffix(".0"), help=meaning, width="content")
