"""A table and its roles to ads: rows are selected, read, and summed into one row an ad."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from textattr.errors import InputError
from textattr.reading import measures
from textattr.reading.ads import Accounting, Ads
from textattr.reading.cells import combine_codes, filled, first_rows
from textattr.reading.confounders import categories, confounder_notes
from textattr.reading.labels import read_labels
from textattr.reading.names import columns_of_kind, counted, kind_of, meaning, quoted
from textattr.reading.outcome import RATE_CLASSES, Outcome
from textattr.reading.roles import Roles
from textattr.reading.selection import Selection
from textattr.reading.suggest import NO_ROLES, check_complete, explain_roles
from textattr.reading.table import Table


def prepare_ads(table: Table, roles: Roles = NO_ROLES) -> Ads:
    """Rows with the same text and confounders are one ad. Roles left out are recognised."""
    notes: list[str] = []
    roles, selection = explain_roles(table, roles, notes)
    check_complete(table, roles)
    selection.require_ads()
    for name in roles.text:
        selection.check_length(name)
    classes, amounts = _row_outcomes(table, roles, selection, notes)
    selection.require_ads()
    reported = amounts.sum(axis=0)

    rows = np.flatnonzero(selection.kept)
    confounders = categories(table, roles, rows, notes)
    for name in roles.numeric or ():
        confounders[name] = table.numbers(name, roles.decimal, rows=selection.kept)[rows]
    row_ad = np.full(len(table.frame), -1)
    row_ad[rows] = _identify(table, roles, rows, confounders)
    if roles.impressions:
        shown = np.bincount(row_ad[rows], amounts[rows, 1])[row_ad] > 0
        selection.drop(~shown, "no impressions")
        selection.require_ads()
        confounders, rows = confounders[shown[rows]], rows[shown[rows]]
        row_ad[~selection.kept] = -1
        row_ad[rows] = pd.factorize(row_ad[rows])[0]

    ad = row_ad[rows]
    first = first_rows(ad)
    sums = np.column_stack([np.bincount(ad, column) for column in amounts[rows].T])
    outcome, capped = _outcome(roles, classes, sums, notes)
    weights = amounts[rows, 1] if roles.impressions else np.ones(len(rows))
    confounders = _per_ad(confounders, roles, ad, first, weights)
    text = pd.DataFrame({name: table.column(name) for name in roles.text}, copy=False)
    if len(first) < len(text):
        text = text.iloc[rows[first]].reset_index(drop=True)

    dropped = selection.counts()
    accounting = Accounting(
        rows_read=len(table.frame) + len(table.removed),
        used=len(first),
        merged=len(rows) - len(first),
        dropped=dropped,
        dropped_rows=selection.dropped_rows(),
        capped=capped,
    )
    if roles.impressions:
        stated = None
        if roles.clicks:
            stated = measures.file_totals(table, roles, selection.totals, amounts)
        clicks, impressions = (round(total) for total in reported)
        accounting = replace(accounting, clicks=clicks, impressions=impressions, file_totals=stated)
    if roles.positive is not None:
        roles = replace(roles, positive=classes[0] if roles.label else None)
    notes += [*_text_notes(text), *_accounting_notes(accounting), *confounder_notes(confounders)]
    all_notes = tuple(dict.fromkeys((*table.notes, *notes)))
    return Ads(roles, text, confounders, outcome, table.name, False, all_notes, row_ad, accounting)


def _row_outcomes(
    table: Table, roles: Roles, selection: Selection, notes: list[str]
) -> tuple[tuple[str, ...], np.ndarray]:
    """The classes, and what each row adds to its ad, 0 for a row that is dropped.

    The columns are one a class for labels, and otherwise successes and trials.
    """
    if roles.label:
        labels, classes = read_labels(table.column(roles.label), selection.kept, roles.positive)
        selection.drop(labels < 0, "no label")
        if roles.positive is None:
            notes.append(f"No value of {quoted(roles.label)} is known to be the good one.")
        return classes, labels[:, None] == np.arange(len(classes))

    trials = np.ones(len(table.frame))
    if roles.impressions:
        trials = measures.read_counts(table, roles.impressions, roles, selection.kept)
        selection.drop(np.isnan(trials), "no impressions")
    if roles.clicks:
        successes = measures.read_clicks(table, roles, selection.kept, notes)
        selection.drop(np.isnan(successes), "clicks unknown")
        notes += measures.check_against_rates(table, roles, successes, trials)
    else:
        successes = measures.read_rates(table, roles, selection.kept, notes) * trials
        selection.drop(np.isnan(successes) & (trials > 0), "no CTR")
        if roles.impressions:
            successes = successes.round()
            notes.append(
                f"Clicks were worked out from {quoted(roles.ctr or '')} and "
                f"{quoted(roles.impressions)}, so that each ad weighs by its evidence."
            )
    amounts = np.column_stack([successes, trials])
    return RATE_CLASSES, np.nan_to_num(amounts) * selection.kept[:, None]


def _identify(
    table: Table, roles: Roles, rows: np.ndarray, confounders: pd.DataFrame
) -> np.ndarray:
    """Each row's ad. In a per-day or per-device report, an amount varies within one ad."""
    others = [name for name in table.frame.columns if name not in confounders]
    split = any(columns_of_kind(others, kind) for kind in ("date", "month", "segment"))

    def keys() -> Iterator[np.ndarray]:
        for _, column in confounders.items():
            if column.dtype == "category":
                yield column.cat.codes.to_numpy()
            elif not split:
                yield pd.factorize(column, use_na_sentinel=False)[0]
        for name in roles.text:
            yield table.codes(name)[rows]

    return combine_codes(keys(), len(rows))


def _per_ad(
    confounders: pd.DataFrame, roles: Roles, ad: np.ndarray, first: np.ndarray, weights: np.ndarray
) -> pd.DataFrame:
    """A category from the ad's first row, and an amount as its rows' mean, by impressions."""
    columns = {}
    for name in roles.confounders or ():
        column = confounders[name]
        if column.dtype == "category":
            columns[name] = column.array[first].remove_unused_categories()
            continue
        values = column.to_numpy()
        # Averaged as differences from the first row, so that a constant stays exactly as it is.
        base, known = np.nan_to_num(values[first]), weights * ~np.isnan(values)
        total = np.bincount(ad, known)
        shift = np.bincount(ad, known * np.nan_to_num(values - base[ad]))
        columns[name] = base + shift / np.where(total > 0, total, np.nan)
    return pd.DataFrame(columns, index=pd.RangeIndex(len(first)))


def _outcome(
    roles: Roles, classes: tuple[str, ...], sums: np.ndarray, notes: list[str]
) -> tuple[Outcome, int]:
    """The outcome, and how many ads had their rate capped at 100%."""
    if roles.label:
        return Outcome("label", classes, sums / sums.sum(axis=1, keepdims=True)), 0
    successes, trials = sums.T
    name = quoted(roles.clicks or roles.ctr or "")
    over = int((successes > trials).sum())
    if roles.clicks and over > max(len(sums) / 2, 2):
        raise InputError(
            f"{name} is above {quoted(roles.impressions or '')} for most ads. "
            "Check that the two columns are not swapped."
        )
    successes = np.minimum(successes, trials)
    rates = successes / trials
    if rates.min() == rates.max() and (len(rates) > 1 or rates[0] in (0, 1)):
        raise InputError(
            f"By {name}, every ad has a rate of {100 * rates[0]:.3g}%, so there is one class only. "
            "Include ads that did better and worse, or pick another column."
        )
    if over:
        notes.append(
            f"Clicks are above impressions for {counted(over, 'ad')}. Platforms do report that, "
            "so nothing was dropped; the model takes the rate as 100%."
        )
    if roles.impressions:
        return Outcome("counts", classes, np.column_stack([successes, trials - successes])), over
    return Outcome("ctr", classes, np.column_stack([rates, 1 - rates])), over


def _text_notes(text: pd.DataFrame) -> list[str]:
    if any(kind_of(name) == "asset" for name in text):
        return ["Each row is one asset, and shares its clicks with the assets shown beside it."]
    # An ad shows at most three headlines and two descriptions at a time.
    shown = {"headline": 3, "description": 2}
    for name in text:
        found = meaning(name)
        if (
            found
            and int(found.number or 0) > shown.get(found.kind, 99)
            and filled(text[name]).any()
        ):
            return [
                "A responsive ad is a pool of assets, of which a few were shown each time. Its "
                "clicks belong to the whole pool, so a phrase's effect looks smaller than it is."
            ]
    return []


def _accounting_notes(accounting: Accounting) -> list[str]:
    notes = []
    if accounting.merged:
        notes.append(
            "Rows with the same text and confounders are one ad: "
            f"{accounting.merged + accounting.used:,} rows became {counted(accounting.used, 'ad')}."
        )
    if accounting.file_totals == (accounting.clicks, accounting.impressions):
        notes.append("The ads' clicks and impressions add up to the file's own total.")
    elif accounting.file_totals:
        clicks, impressions = accounting.file_totals
        notes.append(
            f"The file's own total is {clicks:,} clicks and {impressions:,} impressions, but its "
            f"ads with text have {accounting.clicks:,} and {accounting.impressions:,}. A total "
            "can include removed, filtered or image ads; otherwise, rows are missing or repeated."
        )
    return notes
