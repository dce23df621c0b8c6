"""The lift of things that are named in advance: traits of style, and the analyst's own phrases."""

import pandas as pd
import streamlit as st

from textattr.effects.grades import UNCLEAR
from textattr.highlight import class_title
from textattr.plots.lexicon import forest_figure
from textattr.ui import session
from textattr.ui.lexicons.table import evidence_table
from textattr.ui.text import file_stem, show_text
from textattr.ui.widgets import in_background, plot, table_downloads
from textattr.ui.workspace import HeldRun
from textattr.wording import backed_sentence

_ALTERNATIVE = "|"


def traits_panel(held: HeldRun) -> None:
    data = session.current_data()
    show_text("What each trait is worth, with the other traits and phrases held fixed.", "muted")
    rows = in_background(
        "traits",
        held.id,
        lambda job: held.tokenised(data, job.progress).traits(),
        "Measuring the traits",
    )
    _show(held, rows, "Trait")


def typed_panel(held: HeldRun) -> None:
    data = session.current_data()
    with st.form("typed", border=False):
        text = st.text_area(
            f"Phrases to look up, one a line. Put {_ALTERNATIVE} between those that count as one.",
            placeholder=f"free shipping\nnow {_ALTERNATIVE} today {_ALTERNATIVE} hurry",
            key="typed-phrases",
            persist_state="session",
            help="A line with several phrases compares the ads that have any of them with the "
            "rest. Letter case does not matter.",
        )
        st.form_submit_button("Measure", type="primary", help="Work out each line's lift.")
    if entries := parse_entries(text):
        rows = in_background(
            "typed-lifts",
            (held.id, entries),
            lambda job: held.tokenised(data, job.progress).lift(*entries),
            "Measuring your phrases",
        )
        _show(held, rows, "Phrase")


def parse_entries(text: str) -> list[list[str]]:
    """A list of alternatives for each line. A comma is no separator, as ad copy has commas."""
    lines = (map(str.strip, line.split(_ALTERNATIVE)) for line in text.splitlines())
    return [phrases for line in lines if (phrases := list(filter(None, line)))]


def _show(held: HeldRun, rows: pd.DataFrame | None, noun: str) -> None:
    if rows is None:
        return
    outcome, name = held.run.ads.outcome, f"{noun.lower()}s"
    show_text(backed_sentence(rows), "strong")
    if len(outcome.classes) > 2:
        show_text(f"Measured towards: {class_title(outcome.classes, 0, True)}", "strong")
    plot(f"forest-{name}", forest_figure, rows)
    evidence_table(rows, outcome, f"table-{name}", noun)
    if ((rows["evidence"] == UNCLEAR) & (rows["lift_low"] * rows["lift_high"] > 0)).any():
        show_text(
            "A range can miss zero and its row still be unproven: when several things are "
            "measured, some do so by luck, and the evidence allows for that.",
            "muted",
        )
    table_downloads(rows, file_stem(name, held.data_name))
