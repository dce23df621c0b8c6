"""Which columns to hold fixed, and their values for each ad."""

from collections.abc import Mapping, Sequence
from functools import cached_property, reduce

import numpy as np
import pandas as pd

from textattr.errors import InputError
from textattr.reading.cells import combine_codes, count_codes, first_rows
from textattr.reading.derived import ACCOUNT_AND_HOST
from textattr.reading.names import (
    COUNT_KINDS,
    RATE_KINDS,
    columns_of_kind,
    has_word,
    kind_of,
    listed,
    quoted,
)
from textattr.reading.numbers import is_numeric
from textattr.reading.roles import Roles
from textattr.reading.table import Table

MISSING = "(missing)"
# From the outside in. A name at one level is only unique within the levels before it.
_HIERARCHY = ("file", "brand", "account", "campaign_group", "campaign", "ad_group")
_NESTED = ("campaign", "ad_group")
_STRUCTURE = (*_HIERARCHY[1:], "experiment", "audience", "host", "asset_type", "ad_type")
_CATEGORY_KINDS = (*_STRUCTURE, "file", "month", "date", "segment")
_FEW_COMPARABLE = 0.3  # the share of ads with another ad in their level, below which little is left


class _Groupings:
    """Compares the ways in which columns group the rows in a mask."""

    def __init__(self, table: Table, roles: Roles, rows: np.ndarray) -> None:
        self.table, self.roles, self.rows, self.size = table, roles, rows, int(rows.sum())

    @cached_property
    def texts(self) -> np.ndarray:
        if not self.roles.text:
            return np.arange(self.size)
        return combine_codes((self.table.codes(n)[self.rows] for n in self.roles.text), self.size)

    def of(self, name: str) -> np.ndarray:
        return self.table.codes(name, self.roles.date_order)[self.rows]

    def joint(self, *codes: np.ndarray) -> np.ndarray:
        return combine_codes(codes, self.size)

    def determines(self, finer: np.ndarray, coarser: np.ndarray) -> bool:
        value = np.zeros(finer.max() + 1, dtype=coarser.dtype)
        value[finer] = coarser
        return bool((value[finer] == coarser).all())

    def ads(self, confounders: Mapping[str, np.ndarray]) -> np.ndarray:
        return self.joint(*confounders.values(), self.texts)

    def comparable(self, levels: np.ndarray) -> float:
        ads = self.joint(self.texts, levels)
        level_of_ad = np.zeros(ads.max() + 1, dtype=levels.dtype)
        level_of_ad[ads] = levels
        return comparable_share(level_of_ad)


def comparable_share(levels: np.ndarray) -> float:
    """The share of ads whose level holds another ad."""
    return float((np.bincount(levels)[levels] > 1).mean())


def suggest_confounders(
    table: Table, roles: Roles, rows: np.ndarray, notes: list[str]
) -> tuple[str, ...]:
    """Columns that say whose ad it is and where it ran, if they leave ads to compare."""
    groups = _Groupings(table, roles, rows)
    if not groups.size:
        return ()
    free = [name for name in table.columns if name not in (*roles.text, *roles.outcome_columns)]
    chosen: dict[str, np.ndarray] = {}
    constant = []
    for kind in (*_STRUCTURE, "file", "month"):
        try:
            options = {name: groups.of(name) for name in columns_of_kind(free, kind)}
        except InputError as error:  # dates that cannot be read stop nothing else
            notes.append(f"The month is not held fixed. {error}")
            continue
        if not options:
            continue
        outer = [chosen[name] for name in _parents(next(iter(options)), list(chosen))]
        levels = {name: groups.joint(codes, *outer) for name, codes in options.items()}
        # The finest column of a kind, since an ID tells apart two campaigns of one name.
        ranked = sorted(levels, key=lambda name: -count_codes(levels[name]))
        name = next((n for n in ranked if groups.comparable(levels[n]) >= _FEW_COMPARABLE), None)
        if count_codes(levels[ranked[0]]) == 1:
            constant.append(ranked[0])
        elif name is None:
            notes.append(
                f"{quoted(ranked[0])} is not held fixed, because it is nearly unique: "
                "few ads would have another ad to be compared with."
            )
        elif _adds_something(groups, kind, levels[name], chosen):
            chosen[name] = levels[name]
        elif kind in ("file", "month") and not groups.determines(groups.ads(chosen), levels[name]):
            notes.append(
                f"The same ads run through more than one {kind}, and their rows were summed. "
                f"To keep them apart, hold {quoted(name)} fixed."
            )
    if constant:
        notes.append(f"Not held fixed, being the same for every ad: {listed(constant)}.")
    return tuple(chosen)


def _adds_something(
    groups: _Groupings, kind: str, levels: np.ndarray, chosen: Mapping[str, np.ndarray]
) -> bool:
    implied = [codes for codes in chosen.values() if groups.determines(codes, levels)]
    if count_codes(levels) == 1 or any(groups.determines(levels, codes) for codes in implied):
        return False  # the same grouping under another name
    if kind not in ("file", "month"):
        return not (implied and kind == "ad_type")
    # Where the same ads run on through several months or files, their rows are summed instead.
    ads = groups.ads(chosen)
    pieces = count_codes(groups.joint(ads, levels))
    if kind == "file":
        return pieces <= 1.05 * count_codes(ads)
    mailings = any(kind_of(name) == "subject" for name in groups.roles.text)
    return not implied and (mailings or pieces == count_codes(ads))


def _parents(name: str, others: Sequence[str]) -> list[str]:
    kind = kind_of(name)
    if kind not in _NESTED:
        return []
    outer = _HIERARCHY[: _HIERARCHY.index(kind)]
    found = [other for level in outer for other in columns_of_kind(others, level)]
    return [ACCOUNT_AND_HOST] * (ACCOUNT_AND_HOST in others) + found


def suggest_numeric(table: Table, roles: Roles, rows: np.ndarray) -> tuple[str, ...]:
    """Whole numbers are codes, unless their name or their variety says that they are amounts."""
    amounts = []
    groups = _Groupings(table, roles, rows)
    for name in roles.confounders or ():
        if name in table.derived or kind_of(name) in _CATEGORY_KINDS or has_word(name, "codes"):
            continue
        cells = table.frame[name][groups.rows]
        if not is_numeric(cells):
            continue
        if (
            has_word(name, "amounts")
            or kind_of(name) in (*COUNT_KINDS, "affected")
            or cells.str.contains(r"[.,]\d*[1-9]|[%$€£]").any()
            or (groups.comparable(groups.of(name)) < 0.5 and cells.str.len().max() < 8)
        ):
            amounts.append(name)
    return tuple(amounts)


def categories(table: Table, roles: Roles, rows: np.ndarray, notes: list[str]) -> pd.DataFrame:
    """The categorical confounders of the given rows, with repeated names told apart."""
    names = [name for name in roles.confounders or () if name not in (roles.numeric or ())]
    codes = {name: table.codes(name, roles.date_order)[rows] for name in names}
    columns = {}
    for name in names:
        levels, path = pd.factorize(codes[name])[0], [name]
        for parent in reversed(_parents(name, names)):
            finer = combine_codes([levels, codes[parent]], len(rows))
            if finer.max() > levels.max():
                levels, path = finer, [parent, *path]
        first = rows[first_rows(levels)]
        steps = [
            table.column(step, roles.date_order).iloc[first].replace("", MISSING) for step in path
        ]
        places, labels = pd.factorize(reduce(lambda a, b: a + " › " + b, steps), sort=True)
        columns[name] = pd.Categorical.from_codes(places[levels], labels)
        if labels.str.fullmatch(r"\d(?:[.,]\d{1,5})?E\+\d\d").any():
            notes.append(
                f"A spreadsheet has rounded the IDs in {quoted(name)}, as in 1.2E+17, so different "
                "ones look the same. Use the download as it came."
            )
        if len(path) > 1:
            notes.append(
                f"Names in {quoted(name)} repeat across {listed(path[:-1])}, "
                "and each of them counts as a group of its own."
            )
    return pd.DataFrame(columns, index=pd.RangeIndex(len(rows)))


def confounder_notes(confounders: pd.DataFrame) -> list[str]:
    """What is wrong with confounders that the user chose."""
    notes = []
    for name, column in confounders.items():
        shown = quoted(str(name))
        if kind_of(str(name)) in (*COUNT_KINDS, *RATE_KINDS, "affected", "label"):
            notes.append(
                f"{shown} depends on the wording or its results, so holding it fixed hides part "
                "of what the wording does."
            )
        if column.nunique(dropna=False) == 1:
            notes.append(f"{shown} is the same for every ad, so holding it fixed changes nothing.")
        elif column.dtype == "category":
            share = comparable_share(column.cat.codes.to_numpy())
            if share < _FEW_COMPARABLE:
                notes.append(
                    f"{shown} is nearly unique: only {share:.0%} of ads share their value with "
                    "another ad, so little is left to compare."
                )
    return notes
