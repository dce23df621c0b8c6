"""Some of the ads, as a table of their text, results and confounders."""

import numpy as np
import pandas as pd
import streamlit as st

from textattr.reading import Ads
from textattr.reading.header import unique_names


def most_seen(ads: Ads, rows: np.ndarray, count: int) -> np.ndarray:
    """Of the ads at these positions, the `count` with the most impressions, most first."""
    return rows[pd.Series(ads.outcome.values[rows].sum(axis=1)).nlargest(count).index]


def results(ads: Ads, rows: np.ndarray) -> pd.DataFrame:
    outcome = ads.outcome.take(rows)
    if outcome.kind == "label":
        return pd.DataFrame({"Label": np.array(outcome.classes)[outcome.values.argmax(axis=1)]})
    table = pd.DataFrame({"CTR": outcome.shares[:, 0]})
    if outcome.kind == "counts":
        table["Clicks"], table["Impressions"] = outcome.values[:, 0], outcome.trials
    return table


def ads_frame(ads: Ads, rows: np.ndarray) -> pd.DataFrame:
    # As text, since a category would carry all of its levels to the browser.
    confounders = ads.confounders.iloc[rows]
    confounders = confounders.astype(dict.fromkeys(confounders.select_dtypes("category"), "str"))
    parts = results(ads, rows), ads.text_at(rows), confounders
    frame = pd.concat([part.reset_index(drop=True) for part in parts], axis=1)
    return frame.set_axis(unique_names(list(frame.columns)), axis=1)


def show_ads(ads: Ads, rows: np.ndarray) -> None:
    frame, number = ads_frame(ads, rows), st.column_config.NumberColumn
    count = number(format="localized")
    formats = {"CTR": number(format="percent", step=0.0001), "Clicks": count, "Impressions": count}
    config = {name: formats[name] for name in results(ads, rows[:0]).columns if name in formats}
    st.dataframe(frame, hide_index=True, column_config=config)


def describe_ad(ads: Ads, row: int) -> str:
    """One ad's result and confounders, in a line."""
    result = results(ads, np.array([row])).iloc[0]
    parts = [f"Label “{result['Label']}”" if "Label" in result else f"CTR {result['CTR']:.2%}"]
    if "Impressions" in result:
        parts[0] += f" from {result['Impressions']:,.0f} impressions"
    parts += [f"{name}: {column.iloc[row]}" for name, column in ads.confounders.items()]
    return " · ".join(parts)
