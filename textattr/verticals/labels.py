"""The user's labels and keyword categories, and how they line up with a log."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd

from textattr.errors import InputError
from textattr.reading import Source, Table, find_column, read_table
from textattr.reading.names import listed
from textattr.verticals import names
from textattr.verticals.columns import EXPECTED, find_levels, find_role
from textattr.verticals.totals import Spend

LabelSource: TypeAlias = pd.DataFrame | pd.Series | Mapping[str, str] | Source

LEVELS = 3
MAX_VERTICALS = 1000
SEPARATOR = " > "


@dataclass(frozen=True)
class Labels:
    """`paths` has a row for each row of the file, by advertiser key, and a column for each level.

    A label below level 1 is a path, as in "Retail > Shoes": two verticals may each have an "Other".
    """

    paths: pd.DataFrame
    names: pd.Series
    advertiser_column: str

    def at(self, level: int) -> tuple[pd.Series, pd.Series]:
        """Each advertiser's one label at `level`, and the labels of those that have several."""
        if not 1 <= level <= self.paths.shape[1]:
            raise InputError(
                f"The labels have no level {level}: they have {self.paths.shape[1]}. Choose a "
                "lower level, or name the level columns (--label-column)."
            )
        conflicts = pd.Series(dtype="str")
        for depth in range(level):
            given = (
                self.paths[depth].dropna().reset_index().drop_duplicates().set_index("key")[depth]
            )
            several = given[given.index.duplicated(keep=False)].groupby("key").agg(" and ".join)
            conflicts = several.combine_first(conflicts)
        return given.drop(conflicts.index, errors="ignore"), conflicts


@dataclass(frozen=True)
class Labelling:
    """Labels in the order of a log's advertisers. `trained` lists those with a label and spend."""

    labels: np.ndarray
    remarks: np.ndarray
    parents: np.ndarray
    classes: pd.Index
    trained: np.ndarray
    y: np.ndarray
    groups: np.ndarray
    notes: tuple[str, ...]

    def allowed(self, rows: np.ndarray) -> np.ndarray:
        """(rows, classes): an advertiser with only a coarser label stays under it."""
        codes, parents = pd.factorize(self.parents[rows])
        under = np.array([self.classes.str.startswith(parent + SEPARATOR) for parent in parents])
        return (under | ~under.any(axis=1, keepdims=True))[codes]


def read_labels(source: LabelSource, columns: Sequence[str] = ()) -> Labels:
    if isinstance(source, Mapping | pd.Series):
        source = pd.Series(source).rename("vertical").rename_axis("advertiser").reset_index()
    table = _table(source, "The label table", columns)
    chosen = [find_column(table, name) for name in columns]
    if len(chosen) > LEVELS:
        raise InputError(f"Labels have at most {LEVELS} levels. Name fewer label columns.")
    first = next((name for name in table.frame.columns if name not in chosen), "")
    advertiser = find_role(table, "advertiser") or first
    levels = chosen or find_levels(table, advertiser, LEVELS, "label")
    keys = pd.Index(names.key(table.frame[advertiser or levels[0]]), name="key")
    paths = _paths(table.frame[levels]).set_axis(keys)[keys != ""]
    spelled = table.frame[advertiser or levels[0]].set_axis(keys)
    return Labels(paths, spelled[~keys.duplicated()], advertiser)


def read_categories(source: pd.DataFrame | Source) -> tuple[pd.DataFrame, list[str]]:
    """Columns level1 and perhaps level2, by keyword, and notes."""
    table = _table(source, "The category table")
    keyword = find_role(table, "keyword") or table.frame.columns[0]
    paths = _paths(table.frame[find_levels(table, keyword, 2, "category")])
    paths.columns = [f"level{depth + 1}" for depth in paths.columns]
    paths = paths.assign(keyword=names.keyword_key(table.frame[keyword])).dropna(subset="level1")
    paths = paths.sort_values(list(paths.columns)).drop_duplicates()
    repeated = paths["keyword"].duplicated()
    notes = []
    if repeated.any():
        notes.append(
            "Keywords with several categories keep the first by name: "
            f"{listed(paths['keyword'][repeated].unique(), 3)}."
        )
    return paths[~repeated].set_index("keyword"), notes


def line_up(labels: Labels, spend: Spend, level: int, keyword_level: int) -> Labelling:
    def in_log(values: pd.Series) -> np.ndarray:
        return values.reindex(spend.keys).fillna("").to_numpy(dtype=object)

    given, conflicts = labels.at(level)
    label, conflict = in_log(given), in_log(conflicts)
    spending = np.diff(spend.amounts.indptr) > 0
    trained = np.flatnonzero((label != "") & spending)
    y, classes = pd.factorize(pd.Series(label[trained], dtype="str"), sort=True)
    _check(labels, spend, classes, len(trained), level)

    parents = np.full(len(label), "", dtype=object)
    for depth in range(1, level):
        coarser = in_log(labels.at(depth)[0])
        parents = np.where(coarser != "", coarser, parents)
    groups = pd.factorize(labels.at(keyword_level)[0].reindex(spend.keys[trained]), sort=True)[0]
    if groups.max() < 0:
        raise InputError(f"No advertiser has a label at level {keyword_level}. Choose another.")

    absent = labels.names[labels.paths[0].dropna().index.unique().difference(spend.keys)]
    remarks = {
        "Labelled advertisers that are not in the spend log, and so not in the result": absent,
        "Advertisers with conflicting labels are treated as unlabelled": spend.advertisers[
            conflict != ""
        ],
        "Verticals with one labelled advertiser cannot be tested and are rarely predicted": classes[
            np.bincount(y) == 1
        ],
        "Verticals whose labelled advertisers have no spend cannot be predicted": sorted(
            set(label) - {"", *classes}
        ),
    }
    notes = tuple(f"{text}: {listed(who, 3)}." for text, who in remarks.items() if len(who))
    why = np.where(conflict != "", "Conflicting labels: " + conflict + ".", "")
    return Labelling(label, why, parents, classes, trained, y, groups, notes)


def _check(labels: Labels, spend: Spend, classes: pd.Index, trained: int, level: int) -> None:
    if not labels.names.index.isin(spend.keys).any():
        raise InputError(
            f"No labelled advertiser is in the spend log: the labels have {listed(labels.names, 2)}"
            f" and the log has {listed(spend.advertisers, 2)}. Name advertisers alike in both."
        )
    if len(classes) < 2:
        raise InputError(
            f"The labelled advertisers with spend are in {len(classes)} vertical at level {level}. "
            "Label advertisers of at least two verticals."
        )
    if len(classes) > MAX_VERTICALS or len(classes) == trained > 10:
        raise InputError(
            f"There are {len(classes):,} verticals among {trained:,} labelled advertisers. The"
            f" limit is {MAX_VERTICALS:,}, not all of one member. Use a coarser level."
        )


def _table(source: pd.DataFrame | Source, name: str, expect: Sequence[str] = ()) -> Table:
    if isinstance(source, pd.DataFrame):
        return Table.from_frame(source, name)
    return read_table(source, expect=(*EXPECTED, *expect))


def _paths(levels: pd.DataFrame) -> pd.DataFrame:
    """Each level joined to those above it, and missing where it or one of them is blank."""
    paths: dict[int, pd.Series] = {}
    for depth, (_, cells) in enumerate(levels.items()):
        name = names.usual_spelling(cells)
        name = name.mask(name.str.lower().isin(["", names.UNCLASSIFIED.lower()]))
        paths[depth] = paths[depth - 1] + SEPARATOR + name if depth else name
    return pd.DataFrame(paths)
