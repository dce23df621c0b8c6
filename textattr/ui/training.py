"""The Train page's parts: the settings, the live curves and the finished run."""

from html import escape
from typing import Any

import pandas as pd
import streamlit as st
from plotly.graph_objects import Figure

from textattr.highlight import class_title
from textattr.jobs import Job
from textattr.lexicon import MOST_TOP
from textattr.methods.registry import DEFAULT_METHOD, METHODS
from textattr.plots.style import NEUTRAL, colour, styled, translucent
from textattr.plots.training import loss_figure
from textattr.reading import Outcome
from textattr.runs import Settings
from textattr.runs.run import DEFAULT_DEPTH
from textattr.text.ngrams import LONGEST
from textattr.ui.runs import unsaved_notice
from textattr.ui.shell import go_to
from textattr.ui.text import md, show_text
from textattr.ui.widgets import chart
from textattr.ui.workspace import HeldRun
from textattr.wording import headline

_MAIN = ("dr", "ca", "lift")
_BASELINES = [name for name, entry in METHODS.items() if name not in _MAIN and not entry.ablates]
_KEPT: dict[str, Any] = {"persist_state": "session"}
_CURVES = "Each curve is a prediction error (a loss), and should level off."
_ADVERSARY = {
    "default": "The adversary's is measured against a blind guess: at 0 it cannot read the brand "
    "from the model's scores, and the lower it is, the more it can. It need not reach 0, as strong "
    "brands may really use better wording.",
    "paper": "The higher the adversary's error, the less the model gives the brand away.",
}
_PREVIEW = 6
_UNSURE = f"background:{translucent(NEUTRAL, 0.18)};font-style:italic"


def settings_form() -> Settings:
    baseline = st.session_state.get("baseline")
    method = st.radio(
        "Method",
        _MAIN,
        format_func=lambda name: f"**{_title(name)}**" + " (default)" * (name == DEFAULT_METHOD),
        captions=[METHODS[name].summary for name in _MAIN],
        key="method",
        disabled=baseline is not None,
        help="All three hold your confounders fixed. If unsure, keep the default.",
        **_KEPT,
    )
    method = baseline or method
    switches = {
        "dr": st.toggle(
            "Confounder path (DR)",
            value=True,
            key="confounder-path",
            disabled=method != "dr",
            help="On, DR explains what it can by the brand before it credits any word. Turn it "
            "off and train again to see which words only ride on a brand. Both runs are kept.",
            **_KEPT,
        ),
        "ca": st.toggle(
            "Gradient reversal (CA)",
            value=True,
            key="gradient-reversal",
            disabled=method != "ca",
            help="On, CA is pushed to unlearn whatever gives the brand away. Turn it off and "
            "train again to see brand names take the credit. Both runs are kept.",
            **_KEPT,
        ),
    }
    if not switches.get(method, True):
        method = next(name for name, entry in METHODS.items() if entry.ablates == method)
        st.caption(f"This trains **{METHODS[method].label}**: {METHODS[method].summary}")
    with st.expander("More settings"):
        return _more_settings(method)


def _title(method: str) -> str:
    return f"{METHODS[method].label} · {METHODS[method].title}"


def _more_settings(method: str) -> Settings:
    sizes = st.slider(
        "Words in a phrase",
        1,
        LONGEST,
        (1, LONGEST),
        key="ngrams",
        help="The shortest and the longest phrase (n-gram) to consider.",
        **_KEPT,
    )
    left, right = st.columns(2)
    depth = left.number_input(
        "Phrases to keep",
        10,
        MOST_TOP,
        DEFAULT_DEPTH,
        step=50,
        key="depth",
        help="The longest list that the Lexicons page can show for each class.",
        **_KEPT,
    )
    seed = right.number_input(
        "Seed",
        0,
        2**32 - 1,
        key="seed",
        help="One seed always gives one result. Try another to see how much depends on luck.",
        **_KEPT,
    )
    paper = st.toggle(
        "Paper preset",
        key="paper",
        help="The methods exactly as printed in 2018. They rank rare words first, which are "
        "mostly noise, so use this only for comparison.",
        **_KEPT,
    )
    st.selectbox(
        "Train a baseline instead",
        _BASELINES,
        index=None,
        format_func=_title,
        placeholder="None",
        key="baseline",
        help="The simpler methods that the paper compares with. Some ignore the confounders.",
        **_KEPT,
    )
    return Settings(method, sizes, seed, "paper" if paper else "default", depth)


def preload_charts() -> None:
    """An unseen chart makes the browser load the chart library now, and not during training."""
    chart(styled(Figure(), 50), "ta-unseen")


def live_curves(job: Job[Any]) -> None:
    if reports := list(job.curve):
        rows = [{"% done": 100 * report.fraction, **report.losses} for report in reports]
        chart(loss_figure(pd.DataFrame(rows)), "live-losses")
        st.caption(_CURVES)


def finished_run(held: HeldRun) -> None:
    run = held.run
    st.subheader(f"{md(held.name)} is ready", anchor=False)
    show_text(headline(run), "lead")
    best = run.ranked.top(_PREVIEW)
    grey = " Grey ones are not proven." * (len(best.findings) < len(best.table))
    _top_phrases(best.table, best.findings.index, run.ads.outcome, f"The top of each list.{grey}")
    unsaved_notice(held)
    with st.container(horizontal=True):
        if st.button("See the lexicons", type="primary", help="The best and worst phrases."):
            go_to("Lexicons")
        if st.button("See importance maps", help="Any ad, with its words highlighted."):
            go_to("Importance maps")
    if len(run.losses):
        chart(loss_figure(run.losses), "losses")
        adversary = any(name.startswith("Adversary") for name in run.losses)
        st.caption(f"{_CURVES} {_ADVERSARY[run.settings.preset] * adversary}")


def early_ranking(job: Job[Any]) -> None:
    """The ranked phrases, while their lifts are still being worked out."""
    for outcome, ranking in job.partial:
        note = "The phrases are ranked. Whether the evidence backs each is not known yet."
        _top_phrases(ranking[ranking["rank"] <= _PREVIEW], pd.Index([]), outcome, note)


def _top_phrases(table: pd.DataFrame, backed: pd.Index, outcome: Outcome, note: str) -> None:
    """The head of each list, in the method's order."""
    lines = []
    for index, name in enumerate(outcome.classes):
        sure = f"background:{translucent(colour(index), 0.25)}"
        keys = [
            f'<span class="ta-key" style="{sure if row in backed else _UNSURE}">{text}</span>'
            for row, text in table["phrase"][table["class"] == name].map(escape).items()
        ]
        title = escape(class_title(outcome.classes, index, outcome.kind == "label"))
        lines += [f'<p class="ta-text ta-top"><b>{title}</b> {" ".join(keys)}</p>'] * bool(keys)
    if lines:
        st.html(f'{"".join(lines)}<p class="ta-text muted">{note}</p>')
