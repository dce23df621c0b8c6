"""What a column's name says about it. The names themselves are in names.toml."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

COPY_KINDS = ("headline", "description", "body", "asset")
TEXT_KINDS = (*COPY_KINDS, "subject", "preheader", "other_text")
COUNT_KINDS = ("clicks", "impressions", "opens", "deliveries")
RATE_KINDS = ("ctr", "open_rate")
_LONGEST_NAME = 120


class Meaning(NamedTuple):
    kind: str
    rank: int  # lower is preferred
    number: str = ""  # the 2 of "Headline 2"


def fold(text: str) -> str:
    """Lower case, without the accents of Latin letters."""
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)).casefold()


def name_key(name: str) -> str:
    """A name without case, accents, spaces or punctuation. "Clicks %" is not "Clicks"."""
    return re.sub(r"[^\w%]|_", "", fold(name))


@cache
def vocabulary() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("names.toml").read_text(encoding="utf-8"))


@cache
def words(group: str) -> tuple[str, ...]:
    """The keys of one list under [words]."""
    return tuple(name_key(word) for word in vocabulary()["words"][group])


@cache
def _meanings() -> dict[str, Meaning]:
    return {
        name_key(name): Meaning(kind, rank)
        for kind, names in vocabulary()["columns"].items()
        for rank, name in enumerate(names)
    }


@lru_cache(maxsize=4096)
def meaning(name: str) -> Meaning | None:
    if len(name) > _LONGEST_NAME:
        return None
    field = re.fullmatch(r"\w+(\.\w+)+( \d+)?", name)
    parts = name.split(".") if field else [name]
    for start in range(len(parts)):
        if found := _look_up(name_key("".join(parts[start:]))):
            return found._replace(rank=10 * found.rank + start)  # the whole name is surer
    for prefix in words("api_prefixes"):
        if name_key(name).startswith(prefix) and (found := _look_up(name_key(name)[len(prefix) :])):
            return found._replace(rank=10 * found.rank + 1)
    without_unit = _meanings().get(name_key(name.split("(")[0]))  # "Amount spent (USD)"
    return without_unit if without_unit and without_unit.kind == "affected" else None


def _look_up(key: str) -> Meaning | None:
    known = _meanings()
    if key in known:
        return known[key]
    stem = key.rstrip("0123456789")
    if (found := known.get(stem)) and found.kind in TEXT_KINDS and found.kind != "other_text":
        return found._replace(number=key[len(stem) :])
    for prefix in ("", *words("pivot_prefixes")):
        rest = key.removeprefix(prefix)
        if (found := known.get(rest)) and found.kind in (*COUNT_KINDS, "affected"):
            return found
        rate = known.get(re.sub("(in)?(%|percent|pct)$", "", rest))
        if rate and rate.kind in RATE_KINDS:
            return rate
    return None


def kind_of(name: str) -> str | None:
    """The list in names.toml that a column's name belongs to."""
    found = meaning(name)
    return found.kind if found else None


def columns_of_kind(columns: Iterable[str], kind: str) -> list[str]:
    """The columns of one kind, the preferred one first."""
    ranks = {
        name: found.rank for name in columns if (found := meaning(name)) and found.kind == kind
    }
    return sorted(ranks, key=ranks.__getitem__)


def has_word(name: str, group: str) -> bool:
    """Whether one of the words in a name, camelCase included, is in a list under [words]."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return not set(re.findall(r"[^\W_]+", fold(spaced))).isdisjoint(words(group))


def quoted(value: str, longest: int = 40) -> str:
    """A user's value, short and on one line, for a message."""
    line = " ".join(value[: 4 * longest].split())
    return f'"{line[:longest]}…"' if len(line) > longest else f'"{line}"'


def listed(values: Iterable[str], most: int = 12) -> str:
    values = list(values)
    more = f" and {len(values) - most:,} more" if len(values) > most else ""
    return ", ".join(map(quoted, values[:most])) + more


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
