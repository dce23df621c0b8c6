"""The Importance maps page's parts: which runs, which ad, and the runs that would complete it."""

from dataclasses import dataclass, replace

import numpy as np
import streamlit as st

from textattr.highlight import FIGURE_3
from textattr.methods.registry import METHODS
from textattr.runs import Run
from textattr.samples import SAMPLES
from textattr.text.tokens import join_cells
from textattr.ui import session
from textattr.ui.ads_table import describe_ad, most_seen
from textattr.ui.dataset import Dataset
from textattr.ui.runs import run_titles
from textattr.ui.text import show_text
from textattr.ui.widgets import in_background, watch
from textattr.ui.workspace import TRAINING, HeldRun
from textattr.wording import fixed_note

_LISTED_ADS, _TRIED_ADS, _LABEL_LENGTH = 200, 20, 140
_LONGEST_TYPED = 5_000
_PICK, _TYPE = "Pick an ad", "Type an ad"


@dataclass(frozen=True)
class Choice:
    """An ad to map. `row` is its place among the run's ads, where it is one of them."""

    text: str
    row: int | None = None


def pick_runs(chosen: HeldRun) -> dict[str, HeldRun]:
    """Runs by title, each method above its ablation. At first, each method's latest run."""
    space, order = session.workspace(), list(METHODS)
    runs = sorted(space.runs, key=lambda held: order.index(held.settings.method))
    titles = run_titles(runs, with_data=len({held.fingerprint for held in runs}) > 1)
    latest = {held.settings.method: held for held in (*space.runs_of(chosen.fingerprint), chosen)}
    picked = st.multiselect(
        "Runs to show",
        list(titles),
        [held.id for held in runs if held in latest.values()],
        format_func=titles.__getitem__,
        key=f"map-runs-{chosen.id}-{'-'.join(titles)}",
        persist_state="session",
        select_all=False,
        help="Each run gets a row, so that you can see where they differ.",
    )
    return {titles[held.id]: held for held in runs if held.id in picked}


def pick_ad(held: HeldRun) -> Choice | None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        mode = st.segmented_control(
            "Ad",
            (_PICK, _TYPE),
            default=_PICK,
            required=True,
            size="large",
            key="map-mode",
            persist_state="session",
            help="Map one of the ads that the run learned from, or any text.",
        )
        if mode == _PICK:
            return _listed_ad(held)
        text = st.text_area(
            "Your ad",
            placeholder="Type a headline, and a description on the next line. Then click outside.",
            max_chars=_LONGEST_TYPED,
            height=68,
            key="map-text",
            persist_state="session",
            help="A phrase never runs from one line into the next.",
        )
    return Choice(text) if text.strip() else None


def _listed_ad(held: HeldRun) -> Choice | None:
    run = held.run
    query = st.text_input(
        "Search",
        placeholder="Words or a brand",
        icon=":material/search:",
        key="map-search",
        persist_state="session",
        width=220,
        help="Lists the ads whose text or confounders hold this, in any letter case.",
    ).strip()
    inputs = held.fingerprint, query
    found = in_background("map-ads", inputs, lambda _: search_ads(run, query), "Searching")
    if found is None:
        return None
    count, choices = found
    if not choices:
        show_text("No ad has that. Try fewer words.", "muted")
        return None
    place = st.selectbox(
        f"{count:,} ads" + f", of which {_LISTED_ADS} are listed" * (count > _LISTED_ADS),
        range(len(choices)),
        format_func=lambda place: _label(choices[place]),
        key=f"map-ad-{inputs}",
        persist_state="session",
        help="The most seen ads are listed. Search to reach any other.",
    )
    return choices[place]


def search_ads(run: Run, query: str) -> tuple[int, list[Choice]]:
    """How many ads match, and the most seen of them. With no query, a telling one comes first."""
    ads = run.ads
    matches = np.full(len(ads), not query)
    if query:
        for _, column in (*ads.text.items(), *ads.confounders.select_dtypes("category").items()):
            matches |= column.str.contains(query, case=False, regex=False).to_numpy(bool)
    rows = most_seen(ads, np.flatnonzero(matches), _LISTED_ADS)
    cells = ads.text_at(rows).itertuples(index=False)
    choices = [Choice(join_cells(ad), int(row)) for ad, row in zip(cells, rows, strict=True)]
    if not query:
        examples = [s.example for s in SAMPLES.values() if ads.synthetic and s.title == ads.name]
        first = max(choices[:_TRIED_ADS], key=lambda choice: _weight(run, choice.text))
        choices = [*map(Choice, examples), first, *(c for c in choices if c is not first)]
    return int(matches.sum()), choices


def _weight(run: Run, text: str) -> float:
    return sum(max(span.values) for span in run.importance.map(text).spans)


def _label(choice: Choice) -> str:
    text = choice.text.replace("\n", " | ")[:_LABEL_LENGTH]
    # The number keeps apart two ads of one text.
    return f"Example: {text}" if choice.row is None else f"{choice.row + 1:,}. {text}"


def ad_caption(held: HeldRun, choice: Choice) -> str:
    about = "" if choice.row is None else f"{describe_ad(held.run.ads, choice.row)}\n"
    return f"{about}Learned from {held.data_name}."


def offer_counterparts(chosen: HeldRun) -> None:
    """One click trains the other side of a switch, or a missing row of the paper's figure."""
    space = session.workspace()
    if job := space.jobs.get(TRAINING):
        watch(job, TRAINING)
        if job.running:
            return
    method = chosen.settings.method
    flipped = [n for n, e in METHODS.items() if e.ablates == method or n == METHODS[method].ablates]
    trained = {held.settings.method for held in space.runs_of(chosen.fingerprint)}
    wanted = [name for name in dict.fromkeys((*flipped, *FIGURE_3)) if name not in trained]
    if not wanted:
        return

    def train(name: str) -> None:
        same = space.data and space.data.ads.fingerprint == chosen.fingerprint
        data = space.data if same and space.data else Dataset(chosen.run.ads)
        space.train(replace(chosen.run.settings, method=name), data, show=False)

    st.markdown("**Train another method, to see what holding the brand fixed changes**")
    with st.container(horizontal=True):
        for name in wanted:
            entry = METHODS[name]
            st.button(
                f"{entry.label}, {fixed_note(name, chosen.run.ads)}",
                icon=":material/add:",
                on_click=train,
                args=(name,),
                help=f"Train this on the same ads. {entry.title}: {entry.summary}",
            )
