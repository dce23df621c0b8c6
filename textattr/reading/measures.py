"""Each row's clicks, impressions or rate, checked against the rest of the file."""

import numpy as np

from textattr.errors import InputError
from textattr.reading.names import columns_of_kind, counted, kind_of, name_key, quoted, words
from textattr.reading.numbers import Ambiguous, parse_numbers
from textattr.reading.roles import Roles
from textattr.reading.table import Table

CTR_UNITS = {"fraction": "0.05 is 5% (a fraction)", "percent": "0.05 is 0.05% (a percentage)"}
_LARGEST_COUNT = 1e13  # sums of counts stay exact in a float


def read_counts(table: Table, name: str, roles: Roles, rows: np.ndarray) -> np.ndarray:
    """Counts for the mask `rows`; NaN elsewhere, and where the cell is empty or "n/a"."""
    counts = table.numbers(name, roles.decimal, whole=True, rows=rows)
    _refuse(table, name, (counts < 0) | (counts > _LARGEST_COUNT), "which cannot be a count")
    if roles.decimal is None:
        # A spreadsheet in another language turns 25.090 into 25.09.
        broken = np.abs(counts - counts.round()) > 1e-6
        _refuse(
            table,
            name,
            broken,
            "which is not a whole number. A spreadsheet may have misread a thousands mark",
            "Use the download as it came, or confirm the decimal mark (--decimal)",
        )
    return counts


def read_clicks(table: Table, roles: Roles, rows: np.ndarray, notes: list[str]) -> np.ndarray:
    """An empty cell is no clicks, except in a file that writes 0 when it means that."""
    assert roles.clicks is not None
    clicks = read_counts(table, roles.clicks, roles, rows)
    empty = rows & np.isnan(clicks)
    if not empty.any():
        return clicks
    empty &= table.column(roles.clicks).isin(["", "-", "–", "—"]).to_numpy()
    for part in table.parts if name_key(roles.clicks) not in words("blank_is_zero") else ():
        empty[part.start : part.stop] &= not (clicks[part.start : part.stop] == 0).any()
    if empty.any():
        notes.append(
            f"{quoted(roles.clicks)} is empty in {counted(empty.sum(), 'row')}, read as 0."
        )
    return np.where(empty, 0.0, clicks)


def read_rates(table: Table, roles: Roles, rows: np.ndarray, notes: list[str]) -> np.ndarray:
    """The CTR as a fraction. It may be above 1."""
    name = roles.ctr
    assert name is not None
    if roles.ctr_unit is not None and roles.ctr_unit not in CTR_UNITS:
        raise InputError(f'The CTR unit is {quoted(roles.ctr_unit)}. Give "fraction" or "percent".')
    # A rate has no thousands, so the mark in 8,790 is a decimal one.
    cells = table.column(name)
    mark = "comma" if cells[rows].str.contains(r"^\d+,\d+$").any() else "point"
    rates = table.numbers(name, roles.decimal, rows=rows, assume=mark)
    unsigned = ~cells.str.endswith("%").to_numpy(dtype=bool) & (rates > 0)
    for part in table.parts:
        bare = np.zeros(len(rows), dtype=bool)
        bare[part.start : part.stop] = unsigned[part.start : part.stop]
        if not bare.any():
            continue
        if (roles.ctr_unit or _unit(table, roles, rates, bare)) == "percent":
            rates[bare] /= 100
            notes.append(f"{quoted(name)} was read as a percentage: 2.5 is 2.5%.")
        else:
            notes.append(f"{quoted(name)} was read as a fraction: 0.025 is 2.5%.")
    _refuse(table, name, rates < 0, "which cannot be a rate")
    if (rates > 1).sum() > np.isfinite(rates).sum() / 2:
        _refuse(table, name, rates > 1, "and most of its rates are over 100%")
    return rates


def _unit(table: Table, roles: Roles, rates: np.ndarray, bare: np.ndarray) -> str:
    """Whether the rates without a % sign are fractions or percentages."""
    name = roles.ctr or ""
    values, key = rates[bare], name_key(name)
    ratios = _own_ratios(table, bare) if kind_of(name) != "open_rate" else None
    if ratios is not None and (usable := ratios > 0).any():
        factor = np.median(rates[usable] / ratios[usable])
        if 0.8 < factor < 1.25 or 80 < factor < 125:
            return "percent" if factor > 10 else "fraction"
    if key in words("percent_rates") or any(sign in key for sign in ("%", "percent", "pct")):
        return "percent"
    over_one = (values > 1).mean()
    if over_one > 0.2 or _gives_whole_clicks(table, roles, rates / 100, bare):
        return "percent"
    # Rates of a quarter are usual for opens, and rare for clicks. A few may pass 1.
    # Where the rate becomes clicks, a wrong unit would weigh each ad a hundred times too much.
    most = 0.1 if _could_be_percent(table, roles, rates, bare) else 0.25
    usual = np.median(values) <= most or kind_of(name) == "open_rate"
    if key == "metricsctr" or (usual and over_one <= 0.002):
        return "fraction"
    example = float(np.sort(values)[len(values) // 2])
    raise Ambiguous(
        f"Column {quoted(name)} has rates such as {example:g}, which could mean {100 * example:g}% "
        f"or {example:g}%. Choose the unit (--ctr-unit fraction or percent).",
        "ctr_unit",
        CTR_UNITS,
    )


def _could_be_percent(table: Table, roles: Roles, rates: np.ndarray, rows: np.ndarray) -> bool:
    """Whether there are impressions, and as a percentage every rate above 0 is a click or more."""
    if roles.impressions is None:
        return False
    return not (rates / 100 * read_counts(table, roles.impressions, roles, rows) < 0.5).any()


def _gives_whole_clicks(table: Table, roles: Roles, rates: np.ndarray, rows: np.ndarray) -> bool:
    """Whether rate times impressions is a whole number too often for chance."""
    if roles.impressions is None:
        return False
    impressions = read_counts(table, roles.impressions, roles, rows)
    # With more impressions, the rounding of the rate hides the answer.
    clicks = (rates * impressions)[(impressions < 2_000) & (impressions % 10 > 0)]
    whole = (np.abs(clicks - clicks.round()) < 0.11) & (clicks > 0.5)
    return len(clicks) >= 5 and whole.mean() > 0.9


def _own_ratios(table: Table, rows: np.ndarray) -> np.ndarray | None:
    """Clicks over impressions, where the table has both and they can be read."""
    try:
        clicks, impressions = (
            table.numbers(columns_of_kind(table.frame.columns, kind)[0], whole=True, rows=rows)
            for kind in ("clicks", "impressions")
        )
    except (IndexError, InputError):
        return None
    return clicks / np.where(impressions > 0, impressions, np.nan)


def check_against_rates(
    table: Table, roles: Roles, clicks: np.ndarray, impressions: np.ndarray
) -> list[str]:
    """A note if none of the file's own rate columns agrees with clicks over impressions."""
    kind = "open_rate" if kind_of(roles.clicks or "") == "opens" else "ctr"
    rows = np.flatnonzero((clicks > 0) & (impressions > 0))
    rows = rows[:: max(len(rows) // 500, 1)]
    ratios, compared = clicks[rows] / impressions[rows], []
    for name in columns_of_kind(table.frame.columns, kind) if len(rows) else ():
        for mark in ("point", "comma"):
            try:
                rates = parse_numbers(table.frame[name].iloc[rows], mark)
            except InputError:
                continue
            for stated in (rates, rates / 100):
                if np.mean(~(np.abs(stated - ratios) > 0.005 + 0.02 * ratios)) >= 0.9:
                    return []
            compared.append(name)
    if not compared:
        return []
    return [
        f"{quoted(compared[0])} does not agree with {quoted(roles.clicks or '')} over "
        f"{quoted(roles.impressions or '')}. The counts were used: check the two columns."
    ]


def file_totals(
    table: Table, roles: Roles, totals: np.ndarray, counts: np.ndarray
) -> tuple[int, int] | None:
    """Clicks and impressions by the files' own total rows: of each file, the one nearest its ads.

    `counts` has shape (rows, 2), and is 0 outside the ad rows.
    """
    stated = np.zeros(2)
    for part in table.parts:
        rows = part.start + np.flatnonzero(totals[part.start : part.stop])
        if not len(rows):
            return None
        try:
            cells = [table.column(name).iloc[rows] for name in roles.outcome_columns]
            found = np.column_stack([parse_numbers(c, roles.decimal, whole=True) for c in cells])
        except InputError:
            return None
        found = np.nan_to_num(found)
        found = np.vstack([found, found.sum(axis=0)])  # subtotals, with no grand total
        gaps = np.abs(found - counts[part.start : part.stop].sum(axis=0)).sum(axis=1)
        stated += found[gaps.argmin()]
    return round(stated[0]), round(stated[1])


def _refuse(
    table: Table,
    name: str,
    bad: np.ndarray,
    why: str,
    remedy: str = "Correct it, or pick another column",
) -> None:
    if bad.any():
        row = int(bad.argmax())
        cell = quoted(table.column(name).iloc[row])
        raise InputError(
            f"Column {quoted(name)} has {cell} in {table.where(row)}, {why}. {remedy}."
        )
