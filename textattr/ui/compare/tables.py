"""The verdict, and Tables 1 to 3 with their charts."""

from html import escape

import pandas as pd
import streamlit as st

from textattr import export
from textattr.evaluation.segments import Segments
from textattr.evaluation.study import Study
from textattr.evaluation.verdict import MOST_BRAND_SHARE
from textattr.highlight import class_title
from textattr.methods.registry import lookup
from textattr.plots.compare import SCALES, TITLES, measure_figure, standings_figure
from textattr.plots.style import GRID, HIGH, LOW, translucent
from textattr.ui.text import md, show_text
from textattr.ui.widgets import download, plot
from textattr.wording import percent

# For each column of the table: its heading, and what it means.
COLUMNS = {
    "informativeness": (
        "I",
        "Informativeness, times 100: how much better the list predicts unseen ads than the "
        "confounders alone. This is the one to go by.",
    ),
    "log_odds": (
        "Log-odds",
        "How strongly the phrases go with this class, whoever uses them. A strong brand's name "
        "scores high here.",
    ),
    "directed_informativeness": (
        "I′",
        "Directed informativeness, times 100: I times log-odds, so brand words raise it too.",
    ),
    "brand_share": (
        "Brand words",
        "The share of the list that names a brand, or that only a few brands (or other confounder "
        "values) use.",
    ),
    "stability": ("Stable", "The share of the list that stays when other ads are trained on."),
}
# Brand words raise the other measures, so leading in one is no recommendation.
_TO_GO_BY = ("informativeness", "brand_share")
_CELL = f"padding:.22em .6em;text-align:right;border-top:1px solid {GRID};white-space:nowrap"


def answer(study: Study, key: str) -> None:
    verdict = study.verdict
    show_text(verdict.sentence if study.finished else f"So far: {verdict.sentence}", "lead")
    for failure in study.failures:
        st.warning(md(failure), icon=":material/warning:")
    if len(verdict.standings):
        plot(f"{key}-standings", standings_figure, verdict.standings)
        show_text(
            "Informativeness is how much better a method's phrases predict ads that it never saw "
            "than the confounders alone do. Lines are 95% intervals. Methods are tested on the "
            "same ads, so one can be clearly behind another even where their lines overlap. "
            f"Repeats{'' if study.finished else ' planned'}: {study.plan.seeds}, "
            f"from seed {study.plan.seed}."
            + " The first gives a whole table, and the others make it more exact."
            * (study.plan.seeds > 1 and not study.finished),
            "muted",
        )


def download_all(result: Study | Segments, stem: str) -> None:
    """The tables are put together on the click, which keeps every rerun quick."""
    measures = "The measures of every method, with their intervals."
    with st.container(horizontal=True):
        download("CSV", lambda: export.to_csv(result.table), f"{stem}.csv", measures)
        download("JSON", lambda: export.to_json(result.table), f"{stem}.json", measures)
        download(
            "Everything, as Excel",
            lambda: export.to_excel(result.tables()),
            f"{stem}.xlsx",
            "Measures, findings, ablations, learning curve, lexicons and overlap, a sheet each.",
        )


def ngram_title(ngrams: str) -> str:
    return "Single words" if ngrams == "1" else f"Phrases of {ngrams.replace('-', ' to ')} words"


def fullest_ngrams(study: Study) -> str:
    """The longest phrases, unless the study was stopped before all methods had got to them."""
    return str(study.table.groupby("ngrams", sort=False).size()[::-1].idxmax())


def pick_ngrams(study: Study, key: str) -> str:
    options = list(study.table["ngrams"].unique())
    if len(options) == 1:
        return options[0]
    meaning = "Whether the lists hold single words only, or longer phrases too."
    index = options.index(fullest_ngrams(study))
    return st.selectbox("Lists of", options, index, ngram_title, key=key, help=meaning)


def title_of(study: Study, name: str) -> str:
    outcome = study.results.corpus.outcome
    return class_title(outcome.classes, outcome.classes.index(name), outcome.kind == "label")


def class_tables(study: Study) -> None:
    for name, rows in study.table.groupby("class", sort=False):
        st.html(_table_html(title_of(study, str(name)), rows))
    show_text(
        "The best value of each column is bold, and on blue in the two columns to go by. A list "
        "that is heavy with brand words is marked in orange. Point at a value for its 95% range.\n"
        + "\n".join(f"{title}: {meaning}" for title, meaning in COLUMNS.values()),
        "muted",
    )


def measure_tables(study: Study, key: str) -> None:
    class_tables(study)
    left, right = st.columns(2)
    measure = left.selectbox(
        "Chart", list(TITLES), 0, TITLES.__getitem__, key=f"{key}-measure", help="What to draw."
    )
    with right:
        ngrams = pick_ngrams(study, f"{key}-ngrams")
    plot(f"{key}-chart", measure_figure, study.table[study.table["ngrams"] == ngrams], measure)


def _table_html(title: str, rows: pd.DataFrame) -> str:
    """One class: a row for each method, and a group of columns for each n-gram range."""
    groups = dict(list(rows.groupby("ngrams", sort=False)))
    edge = f"border-left:1px solid {GRID}"
    top = f'<th rowspan="2" style="text-align:left;font-size:1.1em">{escape(title)}</th>' + "".join(
        f'<th colspan="{len(COLUMNS)}" style="text-align:center;{edge}">{ngram_title(name)}</th>'
        for name in map(str, groups)
    )
    headings = len(groups) * "".join(
        f'<th style="{_CELL};{edge * (place == 0)}" title="{escape(meaning)}">{heading}</th>'
        for place, (heading, meaning) in enumerate(COLUMNS.values())
    )
    cells = [_cells(group, edge) for group in groups.values()]
    lines = [top, headings]
    for method in rows["method"].unique():
        entry, empty = lookup(method), f'<td colspan="{len(COLUMNS)}" style="{_CELL}"></td>'
        label = f'<b>{entry.label}</b> <span style="opacity:.65">{entry.title}</span>'
        name = f'<td style="{_CELL};text-align:left" title="{escape(entry.summary)}">{label}</td>'
        lines.append(name + "".join(each.get(method, empty) for each in cells))
    body = "".join(f"<tr>{line}</tr>" for line in lines)
    style = "width:100%;border-collapse:collapse;font-size:.85rem;font-variant-numeric:tabular-nums"
    return f'<div style="overflow-x:auto"><table style="{style}">{body}</table></div>'


def _cells(rows: pd.DataFrame, edge: str) -> dict[str, str]:
    best = {name: rows[name].max() for name in COLUMNS} | {"brand_share": rows["brand_share"].min()}
    cells = dict.fromkeys(rows["method"], "")
    for row in rows.to_dict("records"):
        for place, name in enumerate(COLUMNS):
            text, hover = _value(row, name)
            style = f"{_CELL};{edge * (place == 0)};"
            if name == "brand_share" and row[name] > MOST_BRAND_SHARE:
                style += f"background:{translucent(LOW, 0.3)}"
            elif row[name] == best[name]:
                style += "font-weight:700;"
                style += f"background:{translucent(HIGH, 0.2)}" * (name in _TO_GO_BY)
            cells[row["method"]] += f'<td style="{style}" title="{hover}">{text}</td>'
    return cells


def _value(row: dict, name: str) -> tuple[str, str]:
    """A cell's text and its hover."""
    if name not in SCALES:
        seed = f"With only another seed: {percent(row['seed_stability'], False)}"
        return "–" if pd.isna(row[name]) else f"{row[name]:.0%}", seed * (name == "stability")
    if pd.isna(row[name]):
        return "–", "The list is empty."
    value, low, high = (f"{row[name + end] * SCALES[name]:z.2f}" for end in ("", "_low", "_high"))
    return value, f"95%: {low} to {high}"
