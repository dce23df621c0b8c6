"""Fills in the roles that the user left out, from the header and a look at the cells."""

from dataclasses import replace

from textattr.errors import InputError
from textattr.reading.cells import filled
from textattr.reading.confounders import suggest_confounders, suggest_numeric
from textattr.reading.labels import evident_positive
from textattr.reading.names import COPY_KINDS, columns_of_kind, kind_of, listed, quoted
from textattr.reading.numbers import is_numeric
from textattr.reading.roles import Roles
from textattr.reading.table import Table, find_column

NO_ROLES = Roles()


def suggest_roles(table: Table, given: Roles = NO_ROLES) -> Roles:
    """`given`, with its columns spelled as in the table and the rest recognised.

    Text or an outcome that cannot be recognised stays empty, so that a page can ask for it.
    """
    return explain_roles(table, given)[0]


def explain_roles(table: Table, given: Roles) -> tuple[Roles, list[str]]:
    """The suggestion, and notes on the choices in it."""
    roles = _spell_as_in_table(table, given)
    notes: list[str] = []
    if not roles.text:
        roles = replace(roles, text=_text_columns(table, roles, notes))
    roles = _with_outcome(table, roles, notes)
    if roles.label and roles.positive is None:
        roles = replace(roles, positive=evident_positive(table.column(roles.label)))
    if roles.confounders is None:
        found = suggest_confounders(table, roles, notes)
        roles = replace(roles, confounders=tuple(dict.fromkeys((*found, *(roles.numeric or ())))))
    elif roles.numeric:
        roles = replace(roles, confounders=tuple(dict.fromkeys(roles.confounders + roles.numeric)))
    if roles.numeric is None:
        roles = replace(roles, numeric=suggest_numeric(table, roles))
    return roles, notes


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
    if lacking:
        what, columns, options = ("; ".join(parts) for parts in zip(*lacking, strict=True))
        raise InputError(
            f"{table.name} has no column recognised as {what.replace(';', ' or')}. Add these "
            f"columns to the export: {columns}. Or choose ({options}) from {listed(table.columns)}."
        )
    names = [*roles.text, *roles.outcome_columns, *(roles.confounders or ())]
    for name in names:
        if names.count(name) > 1:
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
    taken = {
        *roles.text,
        *roles.outcome_columns,
        *(roles.confounders or ()),
        *(roles.numeric or ()),
    }
    return [name for name in table.frame.columns if name not in taken]


def _text_columns(table: Table, roles: Roles, notes: list[str]) -> tuple[str, ...]:
    free = _free(table, roles)
    kinds = {kind_of(name) for name in table.frame.columns}
    # In an e-mail report "Title" is the sender's own name for the mailing, which no reader sees.
    email = [("subject", "preheader")] * bool(kinds & {"opens", "open_rate", "deliveries"})
    for wanted in (*email, COPY_KINDS, ("subject", "preheader"), ("other_text",)):
        named = [name for name in free if kind_of(name) in wanted]
        if found := tuple(name for name in named if _has_words(table, name)):
            return found
    prose = [name for name in free if kind_of(name) is None and _is_prose(table, name)]
    if len(prose) == 1:
        notes.append(f"{quoted(prose[0])} was taken for the ad text, because it holds sentences.")
        return (prose[0],)
    return ()


def _has_words(table: Table, name: str) -> bool:
    return bool(table.frame[name].str.contains(r"[^0-9 .,]").any())


def _is_prose(table: Table, name: str) -> bool:
    sample = table.frame[name].head(2_000)
    sentences = sample.str.contains(r"^[^_|]+ [^_|]+ [^_|]+$") & ~sample.str.contains(r"\d:\d\d")
    return bool(sentences.mean() > 0.5 and sample.nunique() > len(sample) / 10)


def _with_outcome(table: Table, roles: Roles, notes: list[str]) -> Roles:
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
        if len(clicks) > 1:
            notes.append(f"The outcome is {quoted(clicks[0])}, not {listed(clicks[1:])}.")
        return replace(roles, clicks=clicks[0], impressions=impressions)
    if rates:
        return replace(roles, ctr=rates[0], impressions=impressions)
    if not roles.impressions and (labels := found("label")):
        return replace(roles, label=labels[0])
    return replace(roles, clicks=next(iter(clicks), None), impressions=impressions)
