"""The answer of the Verticals page: who is in which vertical, and what to do with it."""

from typing import Any

import pandas as pd
import streamlit as st

from textattr.errors import InputError
from textattr.reading.names import counted, kind_of
from textattr.ui import session
from textattr.ui.dataset import Dataset
from textattr.ui.shell import link
from textattr.ui.text import md, show_text
from textattr.ui.verticals.work import JOB
from textattr.ui.widgets import in_background, table_downloads
from textattr.verticals import Classification, names
from textattr.verticals.names import UNCLASSIFIED

ADDED_COLUMN = "Advertiser vertical"
SHOWN_ROWS = 20_000
_EVERYONE, _PRECISION, _CONFIDENCE = "Classify everyone", "Reach a precision", "Minimum confidence"
_SOURCES = {"model": "Model", "unclassified": "Too unsure", "label": "Your label"}
_SAMPLED_ROWS = 300


def confidence_column(label: str = "Confidence") -> Any:
    tip = "The chance that the model is right. Of decisions at 80%, about 8 in 10 are."
    return st.column_config.ProgressColumn(
        label,
        help=tip,
        min_value=0,
        max_value=1,
        format="percent",
        step=0.01,
        color="blue",
        width=120,
    )


def cutoff_control(result: Classification) -> Classification:
    """`result` under the cut-off that the user sets."""
    left, right = st.columns([3, 2], vertical_alignment="center")
    rule = left.segmented_control(
        "When the model is unsure",
        [_EVERYONE, _PRECISION, _CONFIDENCE],
        default=_EVERYONE,
        required=True,
        key="verticals-rule",
        persist_state="session",
        help="Leave the least certain advertisers unclassified, and more of the rest are right.",
    )
    if rule == _EVERYONE:
        return result
    label, tip, lowest, start = {
        _PRECISION: (
            "Precision",
            "The share of the model's verticals that should be right.",
            50,
            95,
        ),
        _CONFIDENCE: ("Confidence", "Advertisers below this stay unclassified.", 0, 70),
    }[rule]
    key = f"verticals-{label}"
    share = right.slider(
        label, lowest, 99, start, format="%d%%", help=tip, key=key, persist_state="session"
    )
    if rule == _CONFIDENCE:
        return result.with_cutoff(share / 100)
    try:
        return result.with_cutoff(precision=share / 100)
    except InputError as error:
        st.warning(f"{md(error)} For now, everyone is classified.", icon=":material/warning:")
        return result


def headline(result: Classification) -> str:
    table, tested = result.table, result.cross_validation
    sources = table["source"].value_counts()
    decided, left = int(sources.get("model", 0)), int(sources.get("unclassified", 0))
    if not decided and not left:
        return (
            f"All {len(table):,} advertisers already have a label. The model agrees with "
            f"{1 - tested.error:.0%} of them when it is not shown the answer."
        )
    text = f"{counted(decided, 'unlabelled advertiser')} got a vertical"
    text += f", and {left:,} stayed unclassified." if left else "."
    if decided:
        expected = table.loc[table["source"] == "model", "confidence"].mean()
        text += f" Expect about {expected:.0%} of the new ones to be right."
    return f"{text} The {sources['label']:,} that you labelled keep their label."


def advertisers_panel(result: Classification, stem: str) -> None:
    table = result.table
    order = table["source"].map({source: place for place, source in enumerate(_SOURCES)})
    shown = table.loc[order.sort_values(kind="stable").index[:SHOWN_ROWS]]
    # Beside a label of the user's, reasons for another vertical would only confuse.
    differs = (shown["source"] == "label") & (shown["vertical"] != shown["predicted"])
    shown = shown.assign(
        source=shown["source"].map(_SOURCES), keywords=shown["keywords"].mask(differs, "")
    )
    text, number = st.column_config.TextColumn, st.column_config.NumberColumn
    columns = {
        "advertiser": text("Advertiser", width=170),
        "vertical": text("Vertical"),
        "predicted": text("Best guess", help="The model's vertical, however unsure it is."),
        "confidence": confidence_column(),
        "source": text("From", help="Whether the vertical is the model's or your own."),
        "spend": number("Spend", format="%,.0f", help="Total spend, less refunds."),
        "keywords": text("Because of", help="The keywords that weigh most in the decision."),
        "note": text("Note", help="Anything unusual about this advertiser."),
    }
    hidden = {"predicted": not result.cutoff, "note": (shown["note"] == "").all()}
    visible = [name for name in columns if not hidden.get(name)]
    st.dataframe(shown[visible], hide_index=True, column_config=columns, height=353)
    if len(table) > SHOWN_ROWS:
        show_text(f"The first {SHOWN_ROWS:,} are shown. A download has them all.", "muted")
    left, right = st.columns([2, 3])
    with left:
        table_downloads(table, stem, result.sheets())
    with right:
        _add_to_ads(result)


def _add_to_ads(result: Classification) -> None:
    data = session.current_data()
    if data is None:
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
    if not isinstance(found, pd.Series):
        return
    column = str(found.name)
    verticals = result.verticals_of(found.cat.categories.to_series()).iloc[found.cat.codes]
    verticals = verticals.astype("str").reset_index(drop=True)
    share = (verticals != UNCLASSIFIED).mean()
    with st.container(horizontal=True, horizontal_alignment="right"):
        for role, confounder, tip in (
            ("segment", False, "Lets you see what works within each vertical."),
            ("confounder", True, "Holds the vertical fixed, so wording gets no credit for it."),
        ):
            st.button(
                f"Add to ads as a {role}",
                icon=":material/add:",
                on_click=session.add_column,
                args=(ADDED_COLUMN, verticals, confounder),
                help=f"{tip} By their {md(column)}, {share:.0%} of the ads get a vertical.",
            )
    if ADDED_COLUMN in data.added and data.added[ADDED_COLUMN].equals(verticals):
        role = "confounder" if ADDED_COLUMN in data.ads.confounders else "segment"
        st.success(
            f"“{ADDED_COLUMN}” is now a {role} of the loaded ads. By their {md(column)}, "
            f"{share:.0%} of them have one of {verticals[verticals != UNCLASSIFIED].nunique()} "
            "verticals.",
            icon=":material/check:",
        )
        if role == "confounder":
            link("Train", "Train with it held fixed")
        else:
            link("Compare", "Run a study, then split it under Segments")


def _advertisers(data: Dataset, result: Classification) -> pd.Series | str:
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
        return data.column(best).astype("str").fillna("").astype("category").rename(best)
    except InputError as error:
        return f"The verticals cannot be added to the loaded ads yet. {error}"
