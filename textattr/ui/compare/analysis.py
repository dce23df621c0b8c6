"""The ablations and the learning curve."""

import streamlit as st

from textattr.evaluation.ablations import describe_ablation
from textattr.evaluation.study import Study
from textattr.plots.compare import ablation_figure, curve_figure
from textattr.ui.text import show_text
from textattr.ui.widgets import plot, table_downloads


def ablations_panel(study: Study) -> None:
    table = study.ablations
    if table.empty:
        show_text("This needs DR with DR-, or CA with CA-. Pick them in Settings and run again.")
        return
    for _, row in table.iterrows():
        show_text(describe_ablation(row), "strong")
    for column, measure in zip(st.columns(2), ("informativeness", "log_odds"), strict=True):
        with column:
            plot(f"compare-ablation-{measure}", ablation_figure, table, measure)
    show_text(
        "DR- and CA- are the same models with their control of the confounders switched off. Each "
        f"pair was tested on the same ads (repeats: {table['seeds'].min()}), and a line that "
        "crosses zero could be luck. Log-odds often falls with the control on, because it rewards "
        "the names of strong brands.",
        "muted",
    )
    table_downloads(table, "ablations")


def curve_panel(study: Study) -> None:
    if study.curve is None:
        show_text("There is no learning curve. Switch it on in Settings, and let the study finish.")
        return
    show_text(study.curve.advice, "strong")
    plot("compare-learning", curve_figure, study.curve.table)
    show_text(
        "The same test ads judge lists learned from an eighth, a quarter, half and all of the "
        "other ads. A line that still climbs at its right end asks for more ads. Bands are 95% "
        "intervals.",
        "muted",
    )
    table_downloads(study.curve.table, "learning-curve")
