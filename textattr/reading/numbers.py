"""Numbers as reports spell them: 2,206 and 2.206 and 2 206, 8.79% and 8,79 %, $5 and 5 €."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from textattr.errors import InputError
from textattr.reading.cells import distinct
from textattr.reading.names import quoted, vocabulary

DECIMAL_MARKS = {"point": ".", "comma": ","}
_CURRENCY = r"(?:[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF|CAD|AUD|JPY|INR|MXN|BRL|PLN|SEK|NOK|DKK|kr\.?|zł)"
_SPACE = r"[\s\p{Zs}]"
_SPACED_THOUSANDS = r"^[-+]?\d{1,3}(?:[\p{Zs}'’]\d{3})+(?:[.,]\d*)?$"


class Ambiguous(InputError):
    """The file can be read in two ways. Setting the `Roles` field `option` settles it.

    `choices` maps each value of that field to its meaning in plain words.
    """

    def __init__(self, message: str, option: str = "", choices: Mapping[str, str] | None = None):
        super().__init__(message)
        self.option = option
        self.choices = dict(choices or {})


def parse_numbers(
    column: pd.Series,
    decimal: str | None = None,
    *,
    whole: bool = False,
    guess: Callable[[], str | None] = lambda: None,
    where: Callable[[int], str] = lambda place: f"data row {place + 1:,}",
) -> np.ndarray:
    """The column as floats: NaN for an empty cell or "n/a", and 0.0879 for 8.79%.

    `decimal` is "point" or "comma". Without it the column's own cells decide, then `whole` (these
    are counts, so 2.206 is 2206), then `guess()`; what is still open raises `Ambiguous`.
    `where` puts a cell's position into words for a message.
    """
    if decimal is not None and decimal not in DECIMAL_MARKS:
        raise InputError(f'The decimal mark is {quoted(decimal)}. Give "point" or "comma".')
    codes, texts = distinct(column)
    if pc.all(pc.ascii_is_decimal(texts)).as_py():
        values = texts.cast(pa.float64()).to_numpy()
        if np.isfinite(values).all():
            return values[codes]

    def cell(among: np.ndarray) -> str:
        code = int(np.argmax(among))
        place = where(int(np.argmax(codes == code)))
        return f"Column {quoted(str(column.name))} has {quoted(texts[code].as_py())} in {place}"

    bare, blank, percent = _strip(texts)
    readings = {mark: _read(bare, percent, mark) for mark in DECIMAL_MARKS}
    unread = {mark: ~np.isfinite(values) & ~blank for mark, values in readings.items()}
    if (text := unread["point"] & unread["comma"]).any():
        raise InputError(
            f"{cell(text)}, which is not a number. Correct it, or pick another column."
        )
    fitting = [mark for mark in ([decimal] if decimal else readings) if not unread[mark].any()]
    if not fitting:
        mark = decimal or min(unread, key=lambda mark: unread[mark].sum())
        raise InputError(
            f"{cell(unread[mark])}, which does not fit the decimal {mark} "
            f"{'that was chosen' if decimal else 'of its other numbers'}. Write them all one way."
        )
    if len(fitting) == 2 and (differ := (readings["point"] != readings["comma"]) & ~blank).any():
        if whole:
            fitting = _as_counts(readings, differ, blank)
        if len(fitting) != 1:
            if (guessed := guess()) is None:
                raise Ambiguous(
                    f"{cell(differ)}, and nothing in the file shows whether that mark separates "
                    "decimals or thousands. Choose the decimal mark (--decimal point or comma).",
                    "decimal",
                    {"point": "1,234.5 (decimal point)", "comma": "1.234,5 (decimal comma)"},
                )
            fitting = [guessed]
    return readings[fitting[0]][codes]


def shown_decimal_marks(column: pd.Series) -> set[str]:
    """The decimal mark that a column of numbers proves, if it proves one."""
    bare, blank, percent = _strip(distinct(column)[1])
    fitting = {m for m in DECIMAL_MARKS if np.isfinite(_read(bare, percent, m)[~blank]).all()}
    return fitting if len(fitting) == 1 else set()


def is_numeric(column: pd.Series) -> bool:
    """Whether the column has numbers, and nothing else."""
    bare, blank, percent = _strip(distinct(column)[1])
    point, comma = (np.isfinite(_read(bare, percent, mark)) for mark in DECIMAL_MARKS)
    return bool((point | comma | blank).all() and not blank.all())


def _matches(texts: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False)


def _strip(texts: pa.Array) -> tuple[pa.Array, np.ndarray, np.ndarray]:
    """The texts without units and spaces, which of them are blank, and which are percentages."""
    texts = pc.utf8_trim_whitespace(texts)
    blanks = pa.array(["", "-", "--", "–", "—", *vocabulary()["words"]["unknown_numbers"]])
    blank = pc.is_in(pc.utf8_lower(texts), blanks).to_numpy(zero_copy_only=False)
    percent = np.zeros(len(texts), dtype=bool)
    if _matches(texts, r"[^\d.,e-]").any():
        texts = pc.utf8_normalize(texts, "NFKD")  # full-width digits
        percent = pc.ends_with(texts, "%").to_numpy(zero_copy_only=False)
        for pattern, replacement in (
            ("^−", "-"),
            (r'^(?:="(.*)"|\'(.*))$', r"\1\2"),  # ways to keep a spreadsheet from changing a cell
            (rf"^(-?){_CURRENCY}{_SPACE}*", r"\1"),
            (rf"{_SPACE}*(?:%|{_CURRENCY})$", ""),
        ):
            texts = pc.replace_substring_regex(texts, pattern, replacement)
        joined = pc.replace_substring_regex(texts, r"[\p{Zs}'’]", "")
        texts = pc.if_else(_matches(texts, _SPACED_THOUSANDS), joined, texts)
    return texts, blank, percent


def _read(bare: pa.Array, percent: np.ndarray, decimal: str) -> np.ndarray:
    """The values under one decimal mark, NaN where a text does not fit it."""
    mark = DECIMAL_MARKS[decimal]
    group = "," if mark == "." else "."
    plain = rf"^[-+]?(?:\d+(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?$"
    # Groups of two digits are the Indian way: 12,04,511.
    grouped = rf"^[-+]?[1-9]\d{{0,2}}(?:[{group}]\d{{2,3}})*[{group}]\d{{3}}(?:[{mark}]\d*)?$"
    # 8,790% is under nine percent, but 1,200.00% is what it seems.
    bare_percent = percent & ~_matches(bare, f"[{mark}]") if percent.any() else percent
    fits = _matches(bare, plain) | (_matches(bare, grouped) & ~bare_percent)
    digits = pc.replace_substring(pc.replace_substring(bare.filter(fits), group, ""), mark, ".")
    values = np.full(len(bare), np.nan)
    values[fits] = digits.cast(pa.float64()).to_numpy()
    return np.where(percent, values / 100, values)


def _as_counts(
    readings: Mapping[str, np.ndarray], differ: np.ndarray, blank: np.ndarray
) -> list[str]:
    """Marks before three digits group thousands, unless every count ends in .000."""
    marks = [mark for mark, values in readings.items() if not (values[~blank] % 1).any()]
    if len(marks) == 2 and (~differ & ~blank).any():
        return [max(marks, key=lambda mark: readings[mark][differ].sum())]
    return marks
