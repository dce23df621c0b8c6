"""The evidence behind the verticals: tests, keywords, doubtful labels and other models."""

from functools import partial

import streamlit as st

from textattr.plots import verticals as plots
from textattr.ui import session
from textattr.ui.text import md, show_text
from textattr.ui.verticals import work
from textattr.ui.verticals.answer import SHOWN_ROWS, confidence_column
from textattr.ui.widgets import plot, table_downloads, watch
from textattr.verticals import Classification
from textattr.verticals.features import describe_features
from textattr.verticals.grid import GRID_MODELS, WINDOWS, run_grid
from textattr.verticals.models import MODELS

# With more verticals than this a confusion matrix cannot be read.
_MOST_DRAWN = 20
# Plotly picks a heat map's text colour as if the page were white and the cells opaque.
_READABLE_CELLS = """<style>[class*="st-key-verticals-map"] .heatmap-label text {
  fill: light-dark(#1b2430, #e6eaf0) !important }</style>"""
_HOLD_OUT, _ALL = "20% hold-out", "All labels, five-fold"


def confidence_panel(result: Classification) -> None:
    tested = result.cross_validation
    passed = tested.rows["confidence"] >= result.cutoff
    left, right = st.columns(2, gap="large")
    with left:
        text = f"On your labels, {passed.mean():.0%} pass the cut-off"
        text += (
            f", and {tested.right[passed].mean():.0%} of those are right." if passed.any() else "."
        )
        show_text(
            text if result.cutoff else "Classify fewer, and more of them are right.", "strong"
        )
        plot("verticals-coverage", plots.coverage_figure, tested, result.cutoff)
    with right:
        gap = 100 * tested.calibration_error
        show_text(f"Stated confidence is {gap:.1f} points off on average.", "strong")
        plot("verticals-reliability", plots.reliability_figure, tested)
    show_text(
        f"Measured on your {len(tested.rows):,} labelled advertisers, each classified by a model "
        "that was not trained on it.",
        "muted",
    )


def mistakes_panel(result: Classification, stem: str) -> None:
    left, right = st.columns([3, 2], vertical_alignment="bottom")
    which = right.segmented_control(
        "Tested on",
        [_HOLD_OUT, _ALL],
        default=_HOLD_OUT,
        required=True,
        help="The hold-out is a fifth of your labels, kept from the model that is tested on it. "
        "Five-fold tests every fifth in turn, which is steadier.",
    )
    test = result.hold_out if which == _HOLD_OUT else result.cross_validation
    with left:
        show_text(f"Wrong on {test.error:.0%} of {len(test.rows):,} advertisers.", "strong")
        show_text(
            "Precision: how often the model is right when it names a vertical.\n"
            "Recall: how much of a vertical it finds.",
            "muted",
        )
    margins = test.by_vertical.reset_index()
    if len(margins) <= _MOST_DRAWN:
        st.html(_READABLE_CELLS)
        plot("verticals-map-confusion", plots.confusion_figure, test)
    else:
        share = st.column_config.NumberColumn(format="percent", step=0.01)
        columns = {"Precision": share, "Recall": share}
        st.dataframe(margins.rename(columns=str.title), hide_index=True, column_config=columns)
    counts = test.confusion.reset_index(allow_duplicates=True)
    sheets = {"Confusion": counts, "By vertical": margins}
    table_downloads(counts, f"{stem}-confusion", lambda: sheets)


def keywords_panel(result: Classification, stem: str) -> None:
    keywords = result.keywords
    if keywords.empty:
        show_text("No keyword points to any vertical. Label more advertisers, and classify again.")
        return
    left, right = st.columns([1, 2], gap="large")
    with left:
        tip = "The verticals in which the model put at least one advertiser."
        vertical = st.selectbox("Vertical", keywords["vertical"].unique(), help=tip)
        show_text("The keywords that did most to put advertisers in this vertical.", "muted")
        table_downloads(keywords, f"{stem}-keywords")
    with right:
        own = keywords[keywords["vertical"] == vertical]
        plot("verticals-words", plots.keywords_figure, own[:15])


def suspects_panel(result: Classification, stem: str) -> None:
    suspects = result.suspects
    if suspects.empty:
        show_text("The model agrees with every label that it could test.")
        return
    show_text(
        "Labelled advertisers whose keywords point elsewhere. Check the top ones; further down, "
        "the model is the likelier one to be wrong. Your labels are never changed.",
        "muted",
    )
    text = st.column_config.TextColumn
    columns = {
        "advertiser": text("Advertiser"),
        "label": text("Your label"),
        "predicted": text("Model says", help="From a model that did not see this label."),
        "confidence": confidence_column(),
        "keywords": text("Because of", help="The keywords that weigh most in the decision."),
        "spend": None,
    }
    st.dataframe(suspects[:SHOWN_ROWS], hide_index=True, column_config=columns, height=353)
    table_downloads(suspects, f"{stem}-doubtful-labels")


def models_panel(done: work.Done, stem: str) -> None:
    show_text(f"In use: {done.result.model}.", "strong")
    tried = done.result.candidates
    tried = tried.assign(
        model=[MODELS[name].title for name in tried["model"]],
        features=[describe_features(kinds.split("+")) for kinds in tried["features"]],
    )
    config = st.column_config
    share = partial(config.NumberColumn, format="percent", step=0.001)
    columns = {
        "chosen": config.CheckboxColumn("In use"),
        "model": config.TextColumn("Model"),
        "features": config.TextColumn("Learns from spend on"),
        "strength": config.NumberColumn(
            "Strength", help="Higher follows your labels more closely."
        ),
        "choice_error": share(
            "Error for choosing", help="Five-fold, without the hold-out. The lowest wins."
        ),
        "error": share("Error", help="Five-fold, on all your labels."),
    }
    st.dataframe(tried[list(columns)], hide_index=True, column_config=columns, placeholder="")
    _grid(done, stem)


def _grid(done: work.Done, stem: str) -> None:
    st.subheader("Features, days and models side by side", anchor=False)
    job = session.current_job(work.GRID_JOB)
    left, middle, right = st.columns([3, 2, 1], vertical_alignment="bottom")
    models = left.multiselect(
        "Models",
        list(MODELS),
        GRID_MODELS,
        format_func=lambda name: MODELS[name].title,
        help="Each is tested on every set of features. Stepwise AIC is by far the slowest.",
    )
    typed = middle.multiselect(
        "Last days of the log",
        [str(days) for days in WINDOWS],
        accept_new_options=True,
        placeholder="7, 15 and 30",
        help="Pick or type any numbers of days. A log without dates is used whole.",
    )
    if wrong := [text for text in typed if not text.strip().isdecimal()]:
        st.warning(f"{md(wrong[0])} is not a number of days. Remove it.", icon=":material/warning:")
    tip = "Tests every combination on your labels, as in Table 3 of Hirsch's study."
    if right.button(
        "Compare", disabled=bool(wrong or not models or (job and job.running)), help=tip
    ):
        windows = sorted({int(text) for text in typed})
        job = session.start_job(
            work.GRID_JOB,
            lambda job: run_grid(done.inputs, done.settings, windows, models, job.progress),
        )
    if job is None:
        show_text("Press Compare to see which kind of data matters most.", "muted")
        return
    watch(job, work.GRID_JOB)
    if job.state == "done" and (grid := job.result) is not None:
        st.html(_READABLE_CELLS)
        plot("verticals-map-grid", plots.grid_figure, grid)
        show_text(
            "Five-fold error: fainter is better. Top keywords are those of each vertical at label "
            "level L1, L2 or L3. Categories are the keywords' broad (1) and fine (2) groups."
            + (" Empty cells could not be run: the download says why." * grid["error"].hasnans),
            "muted",
        )
        table_downloads(grid, f"{stem}-grid")
