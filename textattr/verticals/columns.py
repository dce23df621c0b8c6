"""Which columns of a spend log, a label table or a category table hold what."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from textattr.errors import InputError
from textattr.reading import Table, columns_of_kind, find_column, name_key
from textattr.reading.names import listed

# The preferred name comes first. Advertisers and dates also go by the names in ad reports.
_NAMES = {
    "advertiser": ("advertiser",),
    "keyword": (
        *(
            "keyword",
            "keywords",
            "keyword text",
            "search keyword",
            "ad_group_criterion.keyword.text",
        ),
        *("suchbegriff", "keyword für suchnetzwerk", "mot clé", "palabra clave", "kw"),
        *("search term", "search query", "query", "term"),
    ),
    "spend": (
        *("spend", "cost", "ad spend", "total spend", "total cost", "amount spent", "spent"),
        *("costs", "cost micros", "metrics.cost_micros", "amount"),
        *("kosten", "ausgaben", "coût", "dépenses", "coste", "costo", "gasto"),
    ),
    "date": ("date", "timestamp", "datetime"),
}
_KINDS = {"advertiser": ("brand", "account"), "date": ("date",)}
_UNIT = re.compile(r"\s*(\(.*\)|\[.*\]|[ _](usd|eur|gbp|[$€£]))$", re.IGNORECASE)
# Names of level columns, by how surely they are that.
_LEVEL_NAMES = (
    "vertical|level|^l\\d$|^che",
    "industr|sector|secteur|branche",
    "label|class|[ck]ategor",
)
ROLES = tuple(_NAMES)
EXPECTED = (*(name for names in _NAMES.values() for name in names), "level 1", "level 2", "label")


@dataclass(frozen=True)
class Reading:
    """What a file may leave open. `columns` maps a role in `ROLES` to a column of the log."""

    columns: Mapping[str, str] = field(default_factory=dict)
    label_columns: Sequence[str] = ()
    decimal: str | None = None
    date_order: str | None = None

    def __post_init__(self) -> None:
        if unknown := set(self.columns) - set(ROLES):
            raise InputError(f"{listed(unknown)} is no role. Choose from {', '.join(ROLES)}.")


class MissingColumn(InputError):
    """No column is known to hold `role`. One of `columns` may."""

    def __init__(self, message: str, role: str = "", columns: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.role, self.columns = role, tuple(columns)

    @classmethod
    def of(cls, table: Table, role: str, columns: Sequence[str] = ()) -> "MissingColumn":
        columns = list(columns or table.frame.columns)
        message = (
            f"It is not clear which column of {table.name} is the {role}. "
            f"Choose from {listed(columns)} (--{role}-column)."
        )
        return cls(message, role, columns)


def find_role(table: Table, role: str, given: str | None = None, prefer: str = "") -> str | None:
    """The column named `given`, or else the one that is known to hold `role`."""
    if given is not None:
        return find_column(table, given)
    columns = list(table.frame.columns)
    keys = {name_key(_UNIT.sub("", column)): column for column in reversed(columns)}
    found = [keys[key] for key in map(name_key, (prefer, *_NAMES[role])) if key and key in keys]
    for kind in _KINDS.get(role, ()):
        found += columns_of_kind(columns, kind)
    return next(iter(found), None)


def find_levels(table: Table, key: str, most: int, role: str) -> list[str]:
    """The columns beside `key` that hold levels of a hierarchy, the coarsest first."""
    others = [column for column in table.frame.columns if column != key]
    for pattern in _LEVEL_NAMES:
        found = [name for name in others if re.search(pattern, name_key(name))]
        if any("sub" not in name_key(name) for name in found):
            found += [n for n in others if n not in found and name_key(n).startswith("sub")]
            return sorted(found, key=_depth)[:most]
    if not others:
        raise InputError(f"{table.name} has only one column. Add a column with the {role}.")
    if len(others) > (1 if role == "label" else most):
        raise MissingColumn.of(table, role, others)
    return others


def _depth(name: str) -> int:
    digits = re.findall(r"\d", name)
    return int(digits[-1]) if digits else 1 + name_key(name).count("sub")
