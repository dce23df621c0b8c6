"""Lexicons: the best and worst phrases, the evidence for each, and the ads behind them."""

import streamlit as st

from textattr.effects.grades import CAVEAT
from textattr.lexicon import DEFAULT_TOP
from textattr.reading.names import listed
from textattr.runs import Run
from textattr.ui.lexicons import phrases
from textattr.ui.lexicons.examples import phrase_dialog
from textattr.ui.lexicons.named import traits_panel, typed_panel
from textattr.ui.lexicons.table import grade_meanings
from textattr.ui.runs import pick_run, require_run, run_notices
from textattr.ui.shell import link, page
from textattr.ui.text import file_stem, show_text
from textattr.ui.themes import themes_panel
from textattr.ui.widgets import download, table_downloads
from textattr.wording import headline


def report(run: Run) -> str:
    from textattr.report import report_html

    return report_html(run)


with page("Lexicons", "The phrases to use more and to drop, and how sure that is."):
    require_run()
    answer = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        held = pick_run()
        run, depth = held.run, held.run.settings.depth
        top = st.number_input(
            "Phrases per list",
            1,
            depth,
            min(DEFAULT_TOP, depth),
            step=10,
            key=f"top-{depth}",
            persist_state="session",
            width=150,
            help=f"How many to show and export. This run keeps up to {depth:,}.",
        )
        lexicon = run.lexicon(top)
        table_downloads(lexicon.table, file_stem("lexicon", held.name, held.data_name))
        download(
            "Client report",
            lambda: report(run),
            f"{file_stem('report', held.name, held.data_name)}.html",
            "The findings, charts and example ads as one page that opens offline and prints well.",
            "text/html",
        )
    with answer:
        show_text(headline(run, top), "lead")
        fixed = listed(run.ads.confounders.columns) or "nothing"
        show_text(f"{lexicon.unit} Held fixed (confounders): {fixed}. {CAVEAT}", "muted")
        if lexicon.findings.empty:
            link("Data", "See what this data can detect, and what to export to do better")
        run_notices(held)

    panels = {
        "Charts": lambda: phrases.charts(held, top),
        "Tables": lambda: phrases.tables(held, top),
        "Traits of style": lambda: traits_panel(held),
        "Your own phrases": lambda: typed_panel(held),
        "Themes": lambda: themes_panel(lexicon.table),
    }
    tabs = st.tabs(list(panels), key="lexicon-view", on_change="rerun")
    for tab, panel in zip(tabs, panels.values(), strict=True):
        if tab.open:
            with tab:
                panel()
    with st.expander("What the evidence grades mean"):
        st.markdown(grade_meanings())
    if clicked := st.session_state.get(phrases.CLICKED):
        phrase_dialog(*clicked)
