"""Each class's phrases, as charts and as tables. A click on a phrase shows its ads."""

from functools import partial

import pandas as pd
import streamlit as st

from textattr.highlight import class_title
from textattr.lexicon import Lexicon
from textattr.plots.lexicon import forest_figure
from textattr.plots.style import colour
from textattr.reading import Outcome
from textattr.ui.lexicons.table import evidence_table
from textattr.ui.text import md, show_text
from textattr.ui.widgets import plot
from textattr.ui.workspace import HeldRun

# The session's key for the run and the row whose ads are on show.
CLICKED = "clicked-phrase"


def charts(held: HeldRun, top: int) -> None:
    lexicon, outcome = held.run.lexicon(top), held.run.ads.outcome
    show_text(
        "Click a phrase to see its ads. Grey rows are not proven on their own. A × far from its "
        "dot (an arrow, if off the scale) means that the brand or other words made the difference.",
        "muted",
    )
    for index in range(len(lexicon.classes)):
        if index % 2 == 0:
            columns = st.columns(2, gap="medium")
        with columns[index % 2]:
            if len(rows := _class_rows(lexicon, outcome, index)):
                key = f"forest-lexicon-{held.id}-{top}-{index}"
                on_select = partial(_chart_clicked, key, held, rows)
                shade = colour(index)
                plot(key, forest_figure, rows, shade, on_select=on_select, selection_mode="points")


def tables(held: HeldRun, top: int) -> None:
    lexicon, outcome = held.run.lexicon(top), held.run.ads.outcome
    show_text("Click a phrase to see its ads, or point at a heading for what it means.", "muted")
    for index in range(len(lexicon.classes)):
        if len(rows := _class_rows(lexicon, outcome, index)):
            key = f"table-{held.id}-{top}-{index}"
            on_select = partial(_table_clicked, key, held, rows)
            evidence_table(rows, outcome, key, on_select=on_select, selection_mode="single-cell")


def _class_rows(lexicon: Lexicon, outcome: Outcome, index: int) -> pd.DataFrame:
    """Writes the class's heading, and gives its rows."""
    title = class_title(lexicon.classes, index, outcome.kind == "label")
    rows = lexicon.table[lexicon.table["class"] == lexicon.classes[index]]
    backed = (lexicon.findings["class"] == lexicon.classes[index]).sum()
    count = f"the evidence backs {backed or 'none'} of {len(rows)}"
    st.markdown(f"#### {md(title)}: {count}" if len(rows) else f"#### {md(title)}")
    if rows.empty:
        show_text("The method found no phrase that points this way.", "muted")
    return rows


def _chart_clicked(key: str, held: HeldRun, rows: pd.DataFrame) -> None:
    # A second click on one mark comes as an empty selection.
    if points := st.session_state[key].selection.points:
        st.session_state[f"last-{key}"] = round(points[0]["y"])
    if (place := st.session_state.get(f"last-{key}")) is not None:
        st.session_state[CLICKED] = held, rows.iloc[place]


def _table_clicked(key: str, held: HeldRun, rows: pd.DataFrame) -> None:
    if cells := st.session_state[key].selection.cells:
        st.session_state[CLICKED] = held, rows.iloc[cells[0][0]]
