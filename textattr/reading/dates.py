"""Dates as reports spell them, in English, German, French and Spanish."""

import re
from datetime import date, timedelta

import numpy as np
import pandas as pd

from textattr.errors import InputError
from textattr.reading.cells import distinct
from textattr.reading.names import fold, quoted, vocabulary
from textattr.reading.numbers import Ambiguous

DATE_ORDERS = {"day-first": "31/12/2026 (day first)", "month-first": "12/31/2026 (month first)"}
_CLOCK = re.compile(r"[t\s,]+\d{1,2}:\d{2}.*")
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d{1,2})(?:[-/.](\d{1,2}))?|(\d{4})(\d\d)(\d\d)?")
_YEAR_LAST = re.compile(r"(?:(\d{1,2})[-/.] ?)?(\d{1,2})[-/.] ?(\d{4}|\d\d)")
_MONTH_AND_TWO_DIGITS = re.compile(r"(?:\d{1,2}|[a-z, ]+)[-/. ]+\d\d")
# Months that lie further apart than any report's do are days without their year.
_LONGEST_REPORT = np.timedelta64(12, "Y")
_SPREADSHEET_EPOCH = date(1899, 12, 30)


def parse_dates(column: pd.Series, order: str | None = None) -> np.ndarray:
    """The column as datetime64[D], NaT where empty. A month alone is its first day.

    `order` is "day-first" or "month-first". Without it the column's own cells decide, and a column
    that fits both raises `Ambiguous`.
    """
    if order is not None and order not in DATE_ORDERS:
        raise InputError(f'The date order is {quoted(order)}. Give "day-first" or "month-first".')
    codes, found = distinct(column)
    texts = [text.strip() for text in found.to_pylist()]
    places, days = pd.factorize(
        np.array([_CLOCK.sub("", fold(t[:80])) for t in texts], dtype=object)
    )
    readings, failures = [], []
    for choice in [order] if order else DATE_ORDERS:
        dates = []
        for day in days:
            try:
                dates.append(_read(day, choice == "day-first") if day.strip("-") else None)
            except (ValueError, OverflowError):
                failures.append(len(dates))
                break
        else:
            readings.append(np.array(dates, dtype="datetime64[D]"))

    def cell(day: int) -> str:
        return f"Column {quoted(str(column.name))} has {quoted(texts[np.argmax(places == day)])}"

    if not readings:
        raise InputError(
            f"{cell(max(failures))}, which is not a date or does not fit the other dates. "
            "Write dates as 2026-03-31."
        )
    if (differ := (readings[0] != readings[-1]) & ~np.isnat(readings[0])).any():
        raise Ambiguous(
            f"{cell(int(np.argmax(differ)))}, and nothing shows whether the day or the month comes "
            "first. Choose the date order (--date-order day-first or month-first).",
            "date_order",
            DATE_ORDERS,
        )
    short = np.flatnonzero([bool(_MONTH_AND_TWO_DIGITS.fullmatch(day)) for day in days])
    if _may_be_days(readings[0][short]):
        raise InputError(
            f"{cell(short[0])}, and the other cells suggest a day without its year. "
            "Write dates as 2026-03-31, and months as 2026-03."
        )
    return readings[0][places][codes]


def _may_be_days(dates: np.ndarray) -> bool:
    """Whether cells such as "Dec 23", read as months, make no believable period."""
    months = np.unique(dates.astype("M8[M]"))
    if len(months) < 2:
        return False
    return bool(np.ptp(months) > _LONGEST_REPORT or not (np.diff(months).astype(int) % 12).any())


def _read(text: str, day_first: bool) -> date:
    text = re.split(" [-–] ", text)[0]  # a period counts by its start
    if re.fullmatch(r"[3-6]\d{4}(\.\d+)?", text):
        return _SPREADSHEET_EPOCH + timedelta(days=int(float(text)))
    if found := _YEAR_FIRST.fullmatch(text):
        year, month, *day = (int(part) for part in found.groups() if part)
        return date(year, month, day[0] if day else 1)
    if found := _YEAR_LAST.fullmatch(text):
        first, second, last = found.groups()
        if first is None:
            return date(_year(last), int(second), 1)
        if day_first or "." in text:  # no country writes month.day.year
            return date(_year(last), int(second), int(first))
        return date(_year(last), int(first), int(second))
    return _read_worded(text)


def _read_worded(text: str) -> date:
    months = [
        int(month)
        for word in re.findall(r"[a-z]+", text)
        for month, starts in vocabulary()["months"].items()
        if word.startswith(tuple(starts))
    ]
    numbers = re.findall(r"\d+", text)
    if not months or len(numbers) not in (1, 2):
        raise ValueError(text)
    year = numbers.pop(0 if len(numbers[0]) == 4 else -1)
    # A spreadsheet's "23-Dec" is a day without its year.
    if len(year) not in (2, 4) or (len(year) == 2 and not numbers and text.startswith(year)):
        raise ValueError(text)
    # The last month word, because Tuesday is "mardi" and "martes".
    return date(_year(year), months[-1], int(numbers[0]) if numbers else 1)


def _year(digits: str) -> int:
    return int(digits) + (2000 if len(digits) == 2 else 0)
