"""Phrases and their evidence as a table, with a plain name and a tooltip for each column."""

from typing import Any

import pandas as pd
import streamlit as st

from textattr.effects.grades import LIKELY, MEANINGS, STRONG
from textattr.plots.style import NEUTRAL
from textattr.reading import Outcome

_ROW_HEIGHT, _MOST_ROWS = 30, 15
_ORDER = ("rank", "phrase", "evidence", "lift", "lift_low", "lift_high", "raw_lift", "raw_rate")
# Styling costs time for each cell, and the Evidence column says the same.
_MOST_STYLED_ROWS = 200
# A q that rounded to zero would read as certainty.
_LEAST_Q = 0.001


def evidence_table(
    rows: pd.DataFrame, outcome: Outcome, key: str, noun: str = "Phrase", **options: Any
) -> None:
    """`noun` says what a row is. `options` go to `st.dataframe`."""
    hidden = ["class"] if (rows["tied_with"] != "").any() else ["class", "tied_with"]
    rest = [name for name in rows if name not in (*_ORDER, *hidden)]
    shown = rows[[name for name in (*_ORDER, *rest) if name in rows]].reset_index(drop=True)
    shown["q_value"] = shown["q_value"].clip(lower=_LEAST_Q)
    data: Any = shown
    if len(shown) <= _MOST_STYLED_ROWS:
        weak = shown.index[~shown["evidence"].isin([STRONG, LIKELY])]
        data = shown.style.set_properties(subset=(weak, ["phrase", "evidence"]), color=NEUTRAL)
    st.dataframe(
        data,
        hide_index=True,
        key=key,
        row_height=_ROW_HEIGHT,
        height=36 + _ROW_HEIGHT * min(len(shown), _MOST_ROWS),
        column_config=_columns(outcome, noun),
        placeholder="–",
        **options,
    )


def grade_meanings() -> str:
    return "\n".join(f"- **{name}.** {meaning}" for name, meaning in MEANINGS.items())


def _columns(outcome: Outcome, noun: str) -> dict[str, Any]:
    text, number = st.column_config.TextColumn, st.column_config.NumberColumn
    rate = "Raw share" if outcome.kind == "label" else "Raw CTR"
    measure = "share with the label" if outcome.kind == "label" else "CTR"
    steps = {"raw_rate": 0.0001}  # The step sets the number of decimals.
    shares = {
        "lift": ("Lift", f"The change in {measure} with the phrase, among comparable ads."),
        "lift_low": ("95% from", "The low end of the lift's 95% range."),
        "lift_high": ("95% to", "The high end of the lift's 95% range."),
        "raw_lift": ("Raw diff.", "Its ads against all other ads, with nothing held fixed."),
        "raw_rate": (rate, f"The {measure} of the ads that have it, with nothing held fixed."),
    }
    return {
        "rank": number("#", help="The method's own order.", width=40),
        "phrase": text(noun, help="What the ads have. Letter case does not matter to a phrase."),
        "evidence": text("Evidence", help="How sure the lift is."),
        **{
            name: number(label, help=help, format="percent", step=steps.get(name, 0.001))
            for name, (label, help) in shares.items()
        },
        "score": number(
            "Score", help="How strongly the method ties it to this class.", format="%.3f"
        ),
        "ads": number("Ads", help="How many ads have it.", format="localized"),
        "impressions": number(
            "Impressions", help="How often those were shown.", format="localized"
        ),
        "q_value": number(
            "q",
            help="The share of findings as sure as this one that are luck. "
            f"{_LEAST_Q} stands for that or less.",
            format="%.3f",
        ),
        "tied_with": text("Tied with", help="A phrase that nearly always comes with it."),
    }
