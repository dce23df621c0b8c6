"""Typing or uploading drafts. What was entered survives a change of page and a refresh."""

from dataclasses import dataclass
from string import ascii_uppercase

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from textattr.drafts.table import check_has_header, text_columns
from textattr.errors import InputError
from textattr.reading import Ads, Table, Upload, kind_of, read_table
from textattr.text.tokens import join_cells
from textattr.ui import session
from textattr.ui.ads_table import most_seen
from textattr.ui.text import md, show_text
from textattr.ui.widgets import in_background

BASELINE = "Baseline"
_TYPE, _UPLOAD = "Type drafts", "Upload a file"
_MOST_TYPED, _MOST_FIELDS = 8, 3
_FILE = "draft-file"

Rows = tuple[tuple[str, ...], ...]


@dataclass(frozen=True, eq=False)
class Drafts:
    """`columns` of `frame` hold the text. `names` is None for a file, whose drafts have numbers."""

    frame: pd.DataFrame
    columns: list[str]
    names: list[str] | None
    baseline: dict[str, str]

    @property
    def baseline_text(self) -> str:
        return join_cells(self.baseline.values())

    @property
    def rival(self) -> str:
        """What a draft's lift is measured against."""
        return "the baseline" if self.baseline_text else "the average ad"

    def name(self, row: int) -> str:
        return self.names[row] if self.names else f"Draft {row + 1:,}"

    def cells(self, row: int) -> dict[str, str]:
        return {column: self.frame[column].iloc[row] for column in self.columns}


def enter_drafts(ads: Ads, toolbar: DeltaGenerator) -> Drafts | None:
    """The input area, with its switch in `toolbar`. None while there is nothing to score."""
    kept, fields, key = session.workspace().kept, _fields(ads), f"drafts-{ads.fingerprint}"
    mode = toolbar.segmented_control(
        "Drafts",
        (_TYPE, _UPLOAD),
        default=_UPLOAD if _FILE in kept else _TYPE,
        required=True,
        key="draft-mode",
        persist_state="session",
        help="Type a few drafts, or upload any number of them.",
    )
    rows = kept.get(key) or in_background(
        "draft-starters", key, lambda _: starters(ads), "Picking two ads to start from"
    )
    if rows is None:
        return None
    shown = len(rows) if mode == _TYPE else 1
    with st.container(gap="xsmall"):
        typed = tuple(_row(key, place, fields, rows[place]) for place in range(shown))
    rows = kept[key] = typed + rows[shown:]
    baseline = dict(zip(fields, rows[0], strict=True))
    if mode == _UPLOAD:
        return _uploaded(ads, baseline)

    def add() -> None:
        kept[key] = (*kept[key], ("",) * len(fields))

    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            "Add a draft",
            icon=":material/add:",
            on_click=add,
            disabled=len(rows) > _MOST_TYPED,
            help=f"Up to {_MOST_TYPED} drafts can be typed. Upload a file for more.",
        )
        st.caption(
            "The boxes start with two of the run's ads. Type over them, and press Enter to score."
        )
    filled = [place for place in range(1, len(rows)) if any(rows[place])]
    if not filled:
        show_text("Type a draft above to see its predicted lift and what to change.", "muted")
        return None
    frame = pd.DataFrame([rows[place] for place in filled], columns=fields)
    return Drafts(frame, fields, [_name(place) for place in filled], baseline)


def _fields(ads: Ads) -> list[str]:
    """One box for each kind of text: a responsive ad's 15 headlines are a pool, and not one ad."""
    names = list(ads.text.columns)
    if len(names) > _MOST_FIELDS:
        kinds = [kind_of(name) or name for name in names]
        names = [names[kinds.index(kind)] for kind in dict.fromkeys(kinds)]
    return names[:_MOST_FIELDS]


def starters(ads: Ads) -> Rows:
    """The most seen ad as the baseline, the closest rival as a draft, and an empty draft."""
    rows, fields = most_seen(ads, np.arange(len(ads)), 2_000), _fields(ads)
    levels = ads.confounders.select_dtypes("category").iloc[rows]
    shared = (levels == levels.iloc[0]).sum(axis=1).to_numpy()
    text = ads.text[fields].iloc[rows[np.argsort(-shared, kind="stable")]].drop_duplicates()
    filled = (tuple(" ".join(cell.split()) for cell in ad) for ad in text.head(2).to_numpy())
    return (*filled, ("",) * len(fields))


def _name(place: int) -> str:
    return f"Draft {ascii_uppercase[place - 1]}" if place else BASELINE


def _row(key: str, place: int, fields: list[str], cells: tuple[str, ...]) -> tuple[str, ...]:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        with st.container(width=70, height=40, border=False, vertical_alignment="center"):
            show_text(_name(place), "strong")
        typed = []
        for field, cell in zip(fields, cells, strict=True):
            value = st.text_input(
                md(field) if place == 0 else f"{_name(place)} {md(field)}",
                cell,
                placeholder=field,
                key=f"{key}-{place}-{field}",
                label_visibility="collapsed" if place else "visible",
                help="The baseline is the ad to beat, such as the one that runs now. Empty it to "
                "compare with the average ad. Press Enter to score.",
            )
            typed.append(value.strip())
    return tuple(typed)


def _uploaded(ads: Ads, baseline: dict[str, str]) -> Drafts | None:
    kept = session.workspace().kept
    count = st.session_state.get("draft-uploads", 0)
    file = st.file_uploader(
        "A file with one draft a row",
        key=f"draft-upload-{count}",
        help="CSV, TSV, Excel or Parquet, with a header row. Its other columns are kept.",
    )
    if file:
        with st.spinner("Reading the file"):
            read = read_table(Upload(file.name, file.getvalue()), expect=ads.roles.text)
        check_has_header(read, ads.roles.text)
        kept[_FILE] = read
        st.session_state["draft-uploads"] = count + 1
        st.rerun()
    if _FILE not in kept:
        return None
    table: Table = kept[_FILE]
    try:
        recognised = text_columns(table.frame, (), ads.roles.text)
    except InputError:
        recognised = []
    columns = st.multiselect(
        md(f"Text columns of {table.name} ({len(table.frame):,} drafts)"),
        list(table.frame.columns),
        recognised,
        key=f"draft-columns-{count}",
        persist_state="session",
        select_all=False,
        help="The columns that hold each draft's copy.",
    )
    if not columns:
        show_text("Pick the column that holds the drafts.", "muted")
        return None
    return Drafts(table.frame, columns, None, baseline)
