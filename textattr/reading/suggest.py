"""Fills in the roles that the user left out, from the header and a look at the cells."""

from dataclasses import replace

import pandas as pd

from textattr.errors import InputError
from textattr.reading.cells import filled
from textattr.reading.confounders import suggest_confounders, suggest_numeric
from textattr.reading.labels import evident_positive
from textattr.reading.names import COPY_KINDS, TEXT_KINDS, columns_of_kind, kind_of, listed, quoted
from textattr.reading.numbers import is_numeric
from textattr.reading.roles import Roles
from textattr.reading.selection import Selection
from textattr.reading.table import Table, find_column

NO_ROLES = Roles()


def suggest_roles(table: Table, given: Roles = NO_ROLES) -> Roles:
    """`given`, with its columns spelled as in the table and the rest recognised.

    Text or an outcome that cannot be recognised stays empty, so that a page can ask for it.
    """
    return explain_roles(table, given, [])[0]


def explain_roles(table: Table, given: Roles, notes: list[str]) -> tuple[Roles, Selection]:
    """The suggestion, and the rows that are ads under it. Adds notes on the choices made."""
    roles = _spell_as_in_table(table, given)
    if not roles.text:
        roles = replace(roles, text=_text_columns(table, roles, notes))
    roles = _with_outcome(table, roles)
    selection = Selection(table, roles)
    if roles.label and roles.positive is None:
        roles = replace(roles, positive=evident_positive(table.column(roles.label)[selection.kept]))
    if roles.clicks and (
        rivals := columns_of_kind(_free(table, roles), kind_of(roles.clicks) or "")
    ):
        notes.append(f"The outcome is {quoted(roles.clicks)}, not {listed(rivals)}.")

    # A page hands the suggestion back as given, and should get the same notes.
    reasons: list[str] = []
    suggested = suggest_confounders(table, roles, selection.kept, reasons)
    chosen = suggested if roles.confounders is None else roles.confounders
    if chosen == suggested:
        notes += reasons
    roles = replace(roles, confounders=tuple(dict.fromkeys((*chosen, *(roles.numeric or ())))))
    if roles.numeric is None:
        roles = replace(roles, numeric=suggest_numeric(table, roles, selection.kept))
    return roles, selection


def check_complete(table: Table, roles: Roles) -> None:
    """Refuses roles that lack text or an outcome, or that give one column two parts."""
    lacking = []
    if not roles.text:
        lacking.append(("ad text", "Headline, Description or Body", "--text"))
    if not (roles.label or roles.ctr):
        if not roles.clicks:
            lacking.append(("clicks", "Clicks or Link clicks", "--clicks, --ctr or --label"))
        if not roles.impressions:
            lacking.append(("impressions", "Impressions", "--impressions"))
    wanted = {"ad text": TEXT_KINDS, "clicks": ("clicks",), "impressions": ("impressions",)}
    for what, _, _ in lacking:
        for name in table.frame.columns:
            if kind_of(name) in wanted[what] and name not in _free(table, roles):
                raise InputError(
                    f"Column {quoted(name)} was given another role, and no other has {what}. "
                    "Give each column one role."
                )
            if kind_of(name) in wanted[what] and not filled(table.frame[name]).any():
                raise InputError(
                    f"Column {quoted(name)} of {table.name} is empty, and no other has {what}. "
                    "Export the report again with it filled, or pick another column."
                )
    if lacking:
        what, columns, options = ("; ".join(parts) for parts in zip(*lacking, strict=True))
        raise InputError(
            f"{table.name} has no column recognised as {what.replace(';', ' or')}. Add these "
            f"columns to the export: {columns}. Or choose ({options}) from {listed(table.columns)}."
        )
    for name in roles.columns:
        if roles.columns.count(name) > 1:
            raise InputError(f"Column {quoted(name)} has two roles. Give each column one role.")
    for part in table.parts:
        absent = [n for n in roles.outcome_columns if n not in (*part.columns, *table.derived)]
        if not set(roles.text) & {*part.columns, *table.derived}:
            absent.append(roles.text[0])
        if absent:
            raise InputError(
                f"{part.name} lacks {listed(absent)}, which the other files have. "
                "Export every file with the same columns, or leave this one out."
            )


def _spell_as_in_table(table: Table, given: Roles) -> Roles:
    def several(names: tuple[str, ...] | str) -> tuple[str, ...]:
        names = (names,) if isinstance(names, str) else names
        return tuple(dict.fromkeys(find_column(table, name) for name in names))

    def one(name: str | None) -> str | None:
        return None if name is None else find_column(table, name)

    if (given.label and len(given.outcome_columns) > 1) or (given.ctr and given.clicks):
        raise InputError(
            "More than one outcome was given. Choose a label, a CTR, or clicks and impressions."
        )
    return replace(
        given,
        text=several(given.text),
        confounders=None if given.confounders is None else several(given.confounders),
        numeric=None if given.numeric is None else several(given.numeric),
        label=one(given.label),
        ctr=one(given.ctr),
        clicks=one(given.clicks),
        impressions=one(given.impressions),
    )


def _free(table: Table, roles: Roles) -> list[str]:
    taken = {*roles.columns, *(roles.numeric or ())}
    return [name for name in table.frame.columns if name not in taken]


def _text_columns(table: Table, roles: Roles, notes: list[str]) -> tuple[str, ...]:
    free = _free(table, roles)
    kinds = {kind_of(name) for name in table.frame.columns}
    # In an e-mail report "Title" is the sender's own name for the mailing, which no reader sees.
    email = [("subject", "preheader")] * bool(kinds & {"opens", "open_rate", "deliveries"})
    for wanted in (*email, COPY_KINDS, ("subject", "preheader"), ("other_text",)):
        named = [name for name in free if kind_of(name) in wanted]
        found: list[str] = []
        for name in named:
            cells = table.frame[name]
            if _has_words(cells) and not any(cells.equals(table.frame[other]) for other in found):
                found.append(name)
        if found:
            return (*_untitled_headline(table, free, found), *found)
    prose = [name for name in free if kind_of(name) is None and _is_prose(table, name)]
    if len(prose) == 1:
        notes.append(f"{quoted(prose[0])} was taken for the ad text, because it holds sentences.")
        return (prose[0],)
    return ()


def _untitled_headline(table: Table, free: list[str], found: list[str]) -> list[str]:
    """Older reports call the headline just "Ad", and put it before the description lines."""
    if {kind_of(name) for name in found} != {"description"}:
        return []
    before = free[: free.index(found[0])]
    return [n for n in before[-1:] if kind_of(n) == "other_text" and _has_words(table.frame[n])]


def _has_words(cells: pd.Series) -> bool:
    """Not a column of nothing, of numbers, or of an API's references to assets."""
    if cells.iloc[0].startswith("customers/"):
        return False
    return any(some.str.contains(r"[^0-9 .,]").any() for some in (cells.head(100), cells))


def _is_prose(table: Table, name: str) -> bool:
    sample = table.frame[name].head(2_000)
    sentences = sample.str.contains(r"^[^_|]+ [^_|]+ [^_|]+$") & ~sample.str.contains(r"\d:\d\d")
    return bool(sentences.mean() > 0.5 and sample.nunique() > len(sample) / 10)


def _with_outcome(table: Table, roles: Roles) -> Roles:
    """Counts come before a rate, and a rate before a label: each holds more evidence."""
    if roles.label:
        return roles
    free = _free(table, roles)

    def found(*kinds: str) -> list[str]:
        names = [name for kind in kinds for name in columns_of_kind(free, kind)]
        # "Sent" may be a date, but a column that is plainly named gets its bad cell reported.
        return [
            name
            for name in names
            if filled(table.frame[name]).any()
            and (kind_of(name) != "deliveries" or is_numeric(table.frame[name].head(50)))
        ]

    # A subject line earns the open; what earns the click is the body.
    email = any(kind_of(name) == "subject" for name in roles.text)
    clicks = found("opens", "clicks") if email else found("clicks", "opens")
    rates = found("open_rate", "ctr") if email else found("ctr", "open_rate")
    if email and found("open_rate") and not found("opens"):
        clicks = []
    impressions = roles.impressions or next(iter(found("impressions", "deliveries")), None)
    if roles.ctr or roles.clicks:
        return replace(roles, impressions=impressions)
    if clicks and impressions:
        return replace(roles, clicks=clicks[0], impressions=impressions)
    if rates:
        return replace(roles, ctr=rates[0], impressions=impressions)
    if not roles.impressions and (labels := found("label")):
        return replace(roles, label=labels[0])
    return replace(roles, clicks=next(iter(clicks), None), impressions=impressions)
