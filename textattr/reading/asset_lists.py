"""APIs give a responsive ad's headlines as one list in one cell. Each gets its own column here."""

import ast
import json
import re

import pandas as pd

from textattr.reading.cells import distinct, text_column, to_series
from textattr.reading.names import COPY_KINDS, kind_of

_MOST_ASSETS = 30
_LIST_START = r"""^(?:\[\s*(?:[{"'\]]|text:)|text: ")"""
_STRING = r"""("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')"""
_TEXT_FIELD = re.compile(r"""\b(?:text|Text|assetText)["']?\s*:\s*""" + _STRING)


def spread_asset_lists(frame: pd.DataFrame) -> pd.DataFrame:
    """Replaces "headlines" by "headlines 1", "headlines 2"..., so that no phrase spans two."""
    columns: dict[str, pd.Series] = {}
    for name in frame.columns:
        columns |= _spread(frame[name]) if _holds_lists(frame[name]) else {name: frame[name]}
    return frame if list(columns) == list(frame.columns) else pd.DataFrame(columns, copy=False)


def _holds_lists(column: pd.Series) -> bool:
    if kind_of(str(column.name)) not in COPY_KINDS:
        return False
    sample = column.iloc[:: max(len(column) // 500, 1)]
    sample = sample[sample != ""]
    return len(sample) > 0 and sample.str.contains(_LIST_START).mean() > 0.5


def _spread(column: pd.Series) -> dict[str, pd.Series]:
    codes, cells = distinct(column)
    lists = [_assets(cell) for cell in cells.to_pylist()]
    width = max(1, *map(len, lists))
    if width > _MOST_ASSETS:
        return {str(column.name): column}
    return {
        f"{column.name} {place + 1}": to_series(
            text_column([texts[place] if place < len(texts) else "" for texts in lists]).take(codes)
        )
        for place in range(width)
    }


def _assets(cell: str) -> list[str]:
    if not re.match(_LIST_START, cell):
        return [cell]
    return [_unquote(text) for text in _TEXT_FIELD.findall(cell) or re.findall(_STRING, cell)]


def _unquote(literal: str) -> str:
    try:
        text = json.loads(literal) if literal[0] == '"' else ast.literal_eval(literal)
    except (ValueError, SyntaxError):
        text = literal[1:-1].replace("\\'", "'")
    return text.encode(errors="replace").decode().strip()
