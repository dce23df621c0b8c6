"""The answer of the Verticals page: who is in which vertical, and what to do with it."""

from typing import Any

import streamlit as st

from textattr.errors import InputError
from textattr.reading.names import counted
from textattr.ui.text import md, show_text
from textattr.ui.verticals.adding import add_to_ads
from textattr.ui.widgets import table_downloads
from textattr.verticals import Classification

SHOWN_ROWS = 20_000
_EVERYONE, _PRECISION, _CONFIDENCE = "Classify everyone", "Reach a precision", "Minimum confidence"
_SOURCES = {"model": "Model", "unclassified": "Too unsure", "label": "Your label"}


def confidence_column() -> Any:
    tip = "The chance that the model is right. Of decisions at 80%, about 8 in 10 are."
    return st.column_config.ProgressColumn(
        "Confidence",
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
    # A label of the user's is not the model's to be sure of, nor to give reasons against.
    labelled = shown["source"] == "label"
    shown = shown.assign(
        source=shown["source"].map(_SOURCES),
        confidence=shown["confidence"].mask(labelled),
        keywords=shown["keywords"].mask(labelled & (shown["vertical"] != shown["predicted"]), ""),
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
    hidden = {
        "predicted": not result.cutoff,
        "confidence": labelled.all(),
        "note": (shown["note"] == "").all(),
    }
    visible = [name for name in columns if not hidden.get(name)]
    st.dataframe(shown[visible], hide_index=True, column_config=columns, height=353, placeholder="")
    if len(table) > SHOWN_ROWS:
        show_text(f"The first {SHOWN_ROWS:,} are shown. A download has them all.", "muted")
    left, right = st.columns([2, 3])
    with left:
        table_downloads(table, stem, result.sheets)
    with right:
        add_to_ads(result)
