"""The panel that groups a lexicon's phrases by meaning."""

from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
import streamlit as st

from textattr.embeddings import DEFAULT_MODEL
from textattr.jobs import Job
from textattr.lexicon import Lexicon
from textattr.ui import session
from textattr.ui.text import md, show_text
from textattr.ui.widgets import chart, table_downloads, watch

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

    from textattr.themes import Themes

    Result = tuple[Themes, dict[str, Figure]]

_HEADINGS = {"high": "Wording that does better", "low": "Wording that does worse"}


def themes_panel(lexicon_table: pd.DataFrame) -> None:
    """Themes of a `Lexicon.table`, found on a click. A missing model stops nothing else."""
    answer = st.container()
    with st.expander("Theme settings"):
        everything, model = _settings()
    phrases = lexicon_table if everything else Lexicon(lexicon_table, (), "").findings
    phrases = phrases[["class", "phrase", "score"]]
    key = f"themes-{pd.util.hash_pandas_object(phrases, index=False).sum()}-{model}"
    job = session.current_job(key)
    with answer:
        if phrases.empty:
            show_text(
                "The evidence backs no phrase yet, so there is nothing to group. "
                "To explore anyway, include the unproven phrases in the settings below."
            )
        elif job and job.result:
            _show(job.result, everything)
        else:
            show_text(
                f"Group {len(phrases):,} phrases by meaning, to see the kinds of wording behind "
                "them. The first use downloads a 90 MB language model. Your ads stay on this "
                "computer.",
                "muted",
            )
            st.button(
                "Find themes",
                icon=":material/workspaces:",
                disabled=bool(job and job.running),
                on_click=_start,
                args=(key, phrases, model),
                help="Put phrases of similar meaning together, and name each group.",
            )
            if job:
                watch(job, "themes")


def _settings() -> tuple[bool, str | Path]:
    everything = st.toggle(
        "Include unproven phrases",
        key="themes-everything",
        persist_state="session",
        help="Also group the phrases that luck could explain. Their themes may be noise.",
    )
    folder = st.text_input(
        "Folder of a language model",
        key="themes-folder",
        persist_state="session",
        placeholder=f"Leave empty to use {DEFAULT_MODEL}",
        help="For a computer without internet access, or for ads that are not in English: the "
        "path of a downloaded sentence-transformers model, with its model.safetensors file.",
    )
    folder = folder.strip().strip('"')  # Windows copies a path with quotes around it.
    return everything, Path(folder) if folder else DEFAULT_MODEL


def _start(key: str, phrases: pd.DataFrame, model: str | Path) -> None:
    session.start_job(key, lambda job: _find(job, phrases, model), "Themes")


def _find(job: "Job[Result]", phrases: pd.DataFrame, model: str | Path) -> "Result":
    """Draws the figures too, so that a later click on the page does not wait for them."""
    from textattr.plots.themes import themes_figure
    from textattr.themes import find_themes

    themes = find_themes(phrases, model, job.progress)
    return themes, {name: themes_figure(themes, name) for name in phrases["class"].unique()}


def _show(result: "Result", everything: bool) -> None:
    themes, figures = result
    which = "All the phrases" if everything else "The phrases that the evidence backs"
    show_text(
        f"{which}, grouped by meaning. Each card is named after its most central phrases, and a "
        "longer bar is a higher score. A theme is an idea for new wording: other phrases of the "
        "same kind have not been tested.",
        "muted",
    )
    for name, figure in figures.items():
        st.markdown(f"**{_HEADINGS.get(name) or md(f'Wording that goes with {name}')}**")
        chart(figure, f"themes-chart-{name}")
    table_downloads(themes.phrases.drop(columns=["x", "y"]), "themes")
