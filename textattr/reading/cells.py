"""Columns of text cells, and the passage between pandas and Arrow."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, time

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

TEXT = pa.large_string()
_INVISIBLE = " \t\r\n\0\u00a0\u2009\u200b\u200e\u200f\u202f\u3000\ufeff"


@dataclass(frozen=True, eq=False)
class Grid:
    """One file's header and the rows below it, before any row is removed."""

    header: list[str]
    columns: list[pa.ChunkedArray]
    titles: tuple[str, ...] = ()  # the rows above the header
    sheets: tuple[str, ...] = ()
    sheet: str | None = None


def text_column(cells: Iterable[str]) -> pa.ChunkedArray:
    return pa.chunked_array([pa.array(cells, TEXT)])


def to_series(cells: pa.Array | pa.ChunkedArray, name: str | None = None) -> pd.Series:
    return pd.Series(pd.array(cells, dtype="str"), name=name, copy=False)


def filled(column: pd.Series) -> np.ndarray:
    return (column != "").to_numpy(dtype=bool)


def tidy(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Trims the cells, and empties the `--` that Google Ads writes for nothing."""
    cells = pc.utf8_trim(cells, _INVISIBLE)
    dashes = pc.equal(cells, "--")
    return pc.if_else(dashes, "", cells) if pc.any(dashes).as_py() else cells


def as_text(values: pd.Series | pa.ChunkedArray) -> pa.ChunkedArray:
    """Any column as text, "" where missing. A number is spelled so that it reads back exactly."""
    try:
        cells = pa.array(values, from_pandas=True) if isinstance(values, pd.Series) else values
        if pa.types.is_dictionary(cells.type):
            cells = cells.cast(cells.type.value_type)
        if isinstance(cells.type, pa.BaseExtensionType):  # such as pandas' periods
            raise pa.ArrowNotImplementedError(cells.type)
        if pa.types.is_floating(cells.type):
            with suppress(pa.ArrowException):
                cells = cells.cast(pa.int64())  # whole numbers, without an exponent
        boolean = pa.types.is_boolean(cells.type)
        text = (pc.if_else(cells, "True", "False") if boolean else cells).cast(TEXT)
    except (pa.ArrowException, OverflowError):  # mixed types, or lists
        objects = values.tolist() if isinstance(values, pd.Series) else values.to_pylist()
        return text_column([cell_text(value) for value in objects])
    if pa.types.is_floating(cells.type) or pa.types.is_decimal(cells.type):
        text = pc.replace_substring_regex(text, r"^(-?[1-9]\d{0,2}\.\d{3})$", r"\10")
        text = pc.if_else(pc.equal(text, "nan"), "", text)
    text = text.fill_null("")
    return text if isinstance(text, pa.ChunkedArray) else pa.chunked_array([text])


def cell_text(value: object) -> str:
    """One value as `as_text` spells it: 2.206 is "2.2060", which cannot be taken for 2206."""
    if isinstance(value, str):
        return value
    if value is None or value is pd.NA or value is pd.NaT:
        return ""
    if isinstance(value, float):
        if value.is_integer():
            return str(int(value))
        text = "" if np.isnan(value) else str(value)
        return text + "0" if text[-4:-3] == "." else text
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return str(value.tolist() if isinstance(value, np.ndarray) else value)


def distinct(column: pd.Series) -> tuple[np.ndarray, pa.Array]:
    """Each cell's place among the column's distinct texts, and those in order of appearance."""
    chunks = as_text(column).dictionary_encode().chunks  # they all share one dictionary
    if not chunks:
        return np.empty(0, dtype=np.int32), pa.array([], TEXT)
    return np.concatenate([chunk.indices.to_numpy() for chunk in chunks]), chunks[-1].dictionary


def alike_codes(column: pd.Series, ignore_case: bool = False) -> np.ndarray:
    """One code for cells that look the same: a no-break space is a space, and é is é."""
    codes, texts = distinct(column)
    plain = pc.utf8_lower(texts) if ignore_case else texts
    if pc.any(pc.match_substring_regex(texts, "[\u00a0\u202f\u0300-\u036f]")).as_py():
        plain = pc.replace_substring_regex(pc.utf8_normalize(plain, "NFD"), "[\u00a0\u202f]", " ")
    return codes if plain is texts else plain.dictionary_encode().indices.to_numpy()[codes]


def combine_codes(codes: Iterable[np.ndarray], rows: int) -> np.ndarray:
    """One code for each distinct combination, numbered in order of appearance."""
    combined = np.zeros(rows, dtype=np.int64)
    for column in codes:
        combined, seen = pd.factorize(combined * (int(column.max(initial=0)) + 1) + column)
        if len(seen) == rows:
            break  # every row is already told apart
    return combined


def count_codes(codes: np.ndarray) -> int:
    return int(np.count_nonzero(np.bincount(codes)))


def first_rows(codes: np.ndarray) -> np.ndarray:
    """Where each code first occurs, for codes that are numbered in order of appearance."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))
