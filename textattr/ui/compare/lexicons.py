"""Two lexicons side by side, the overlap of all, and Figure 3."""

from collections.abc import Callable, Hashable
from typing import TypeVar
from weakref import WeakKeyDictionary

import pandas as pd
import streamlit as st

from textattr.evaluation.overlap import BOTH, FIRST, SECOND
from textattr.evaluation.study import Study
from textattr.highlight import FIGURE_3, Highlights
from textattr.methods.registry import lookup
from textattr.plots.compare import labels, overlap_figure, scatter_figure
from textattr.ui.compare.tables import fullest_ngrams, pick_ngrams, title_of
from textattr.ui.text import show_text
from textattr.ui.widgets import download, in_background, plot, table_downloads
from textattr.wording import fixed_note

T = TypeVar("T")

_MOST_TYPED = 2_000
_REMEMBERED: WeakKeyDictionary[Study, dict] = WeakKeyDictionary()


def side_by_side_panel(study: Study) -> None:
    *pickers, class_column, ngram_column = st.columns(4)
    with ngram_column:
        ngrams = pick_ngrams(study, "compare-side-ngrams")
    overlap = _once(study, Study.overlap, ngrams)
    methods = list(overlap.index)
    if len(methods) < 2:
        show_text("This needs two methods. Pick more in Settings and run again.")
        return
    rival = "r" if "r" in methods[1:] else methods[1]
    first, second = (
        column.selectbox(label, methods, methods.index(default), _label, help="A method's lists.")
        for column, label, default in zip(
            pickers, ("This", "Against"), (methods[0], rival), strict=True
        )
    )
    name = class_column.selectbox(
        "Class",
        study.results.corpus.outcome.classes,
        format_func=lambda name: title_of(study, name),
        help="Which of each method's lists to show.",
    )
    both = _once(study, Study.side_by_side, first, second, ngrams)
    rows = both[both["class"] == name]
    counts, (one, other) = rows["listed_by"].value_counts(), labels([first, second])
    show_text(
        f"Phrases in both lists: {counts.get(BOTH, 0)}. Only in {one}'s: {counts.get(FIRST, 0)}. "
        f"Only in {other}'s: {counts.get(SECOND, 0)}.",
        "strong",
    )
    left, right = st.columns(2, gap="medium")
    with left:
        plot("compare-scatter", scatter_figure, rows, first, second)
    with right:
        _rank_table(rows, one, other)
    table_downloads(both, f"{first}-against-{second}")
    st.subheader("How far all the methods agree", anchor=False)
    show_text("The share of phrases that two methods both list, from the same ads.", "muted")
    plot("compare-overlap", overlap_figure, overlap)


def maps_panel(study: Study) -> None:
    ngrams = fullest_ngrams(study)
    methods = list(_once(study, Study.overlap, ngrams).index)
    left, right = st.columns([2, 3])
    chosen = left.multiselect(
        "Methods to map",
        methods,
        [name for name in FIGURE_3 if name in methods] or methods[:3],
        _label,
        help="One row for each. The paper's Figure 3 shows CA, CA- and R.",
    )
    if not chosen:
        show_text("Pick a method to see which words it credits.")
        return
    ads = in_background(
        "compare-disagreements",
        (study, chosen),
        lambda _: study.disagreements(chosen, ngrams),
        "Finding the ads on which they differ",
    )
    if ads is None:
        return
    options = {
        " · ".join([f"“{row.phrase}”", *row.text.splitlines()]): row.text
        for row in ads.itertuples()
    }
    picked = right.selectbox(
        "Ads on which they differ most",
        list(options),
        disabled=not options,
        help="Largest difference first, each with the phrase that causes most of it.",
    )
    typed = st.text_input(
        "Or type an ad", max_chars=_MOST_TYPED, help="Press Enter to map it. Clear it to go back."
    )
    text = typed.strip() or options.get(picked or "") or list(study.results.corpus.ads.text.iloc[0])
    maps = {_label(name): _once(study, Study.importance, name, ngrams).map(text) for name in chosen}
    notes = {_label(name): fixed_note(name, study.results.corpus.ads) for name in chosen}
    html = Highlights(maps, notes, study.results.corpus.outcome.kind == "label").html()
    st.html(html)
    page = f'<!doctype html><meta charset="utf-8"><body style="font-family:sans-serif">{html}'
    download("These maps", lambda: page, "maps.html", "Download them as a web page.", "text/html")


def _rank_table(rows: pd.DataFrame, one: str, other: str) -> None:
    where = {BOTH: "Both", FIRST: one, SECOND: other}
    rank = "Its place in the list of {}. Empty where it is far down, or not in this class."
    columns = {
        "phrase": st.column_config.TextColumn("Phrase"),
        "listed_by": st.column_config.TextColumn("In", help="Whose list holds it."),
        "rank_first": st.column_config.NumberColumn(one, help=rank.format(one)),
        "rank_second": st.column_config.NumberColumn(other, help=rank.format(other)),
        "rank_change": st.column_config.NumberColumn(
            "Change", format="%+d", help=f"How many places higher {other} puts it."
        ),
        "brand_word": st.column_config.CheckboxColumn("Brand", help="Whether it is a brand word."),
    }
    shown = rows.assign(listed_by=rows["listed_by"].map(where))[list(columns)]
    st.dataframe(shown, column_config=columns, hide_index=True, height=440, placeholder="")


def _label(method: str) -> str:
    return lookup(method).label


def _once(study: Study, method: Callable[..., T], *arguments: Hashable) -> T:
    known, key = _REMEMBERED.setdefault(study, {}), (method, *arguments)
    if key not in known:
        known[key] = method(study, *arguments)
    return known[key]
