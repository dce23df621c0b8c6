"""Character counts against a platform's limits, which are in limits.toml."""

import math
import tomllib
import unicodedata
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pandas as pd

from textattr.errors import InputError
from textattr.reading import kind_of

_CLOSE = 0.9


@dataclass(frozen=True)
class Platform:
    title: str
    characters: dict[str, int]
    strict: bool = False
    wide: bool = False

    def limit(self, column: str) -> int | None:
        """A column of no known kind, such as "draft", is held to the platform's first limit."""
        kind = kind_of(column)
        if kind in self.characters:
            return self.characters[kind]
        known = any(kind in platform.characters for platform in platforms().values())
        return None if known and kind != "body" else next(iter(self.characters.values()))


@cache
def platforms() -> dict[str, Platform]:
    entries = tomllib.loads(Path(__file__).with_name("limits.toml").read_text(encoding="utf-8"))
    return {name: Platform(**entry) for name, entry in entries.items()}


def find_platform(name: str) -> Platform:
    if name not in platforms():
        raise InputError(f"There is no platform {name!r}. Pick one of: {', '.join(platforms())}.")
    return platforms()[name]


def count_characters(cells: pd.Series, platform: Platform | None = None) -> pd.Series:
    """As the ad shows: an insertion such as {KeyWord:Boots} counts as its default text."""
    shown = cells.str.replace(r"\{[^{}:]*:([^{}]*)\}", r"\1", regex=True).str.strip()
    wide = platform is not None and platform.wide
    return shown.map(lambda text: _count(text, wide)).astype(int)


def likely_platform(text: pd.DataFrame) -> str | None:
    """The first platform whose limits these ads keep, and come close to in some column."""
    for name, platform in platforms().items():
        used = [
            count_characters(cells, platform).quantile(0.95)
            / platform.characters.get(kind_of(str(column)) or "", math.nan)
            for column, cells in text.head(500).items()
        ]
        if all(share <= 1 for share in used) and max(used) >= _CLOSE:
            return name
    return None


def _count(text: str, wide: bool) -> int:
    if text.isascii():
        return len(text)
    composed = unicodedata.normalize("NFC", text)
    return sum(1 + (wide and unicodedata.east_asian_width(sign) in "WF") for sign in composed)
