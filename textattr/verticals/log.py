"""Adds up a spend log piece by piece, on local threads or on a cluster."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa

from textattr.cluster import run_tasks
from textattr.errors import InputError, NoRows, NoSuchFile
from textattr.progress import SILENT, Progress
from textattr.reading import Table, name_key, parse_dates, total_rows
from textattr.reading.derived import FILE_NAME
from textattr.verticals import names, totals
from textattr.verticals.columns import EXPECTED, MissingColumn, Reading, find_role
from textattr.verticals.pieces import LogSource, Piece, cut, partition_values

T = TypeVar("T")

# Each thread holds a piece, so memory must not follow the number of cores.
_THREADS = 4


@dataclass(frozen=True)
class _Request:
    """What every task needs. `dates` holds the spellings of the days in the window, if any."""

    reading: Reading
    advertiser_hint: str
    several_files: bool
    dates: pd.Index | None = None


class SpendLog:
    """A log that is not read until asked. `advertiser_hint` is the column that the labels use."""

    def __init__(
        self,
        source: LogSource,
        reading: Reading,
        scheduler: str | None = None,
        advertiser_hint: str = "",
        skip: Collection[Path] = (),
    ) -> None:
        self._pieces = cut(source, (*EXPECTED, *reading.columns.values()), skip)
        several = len({piece.name for piece in self._pieces}) > 1
        self._request = _Request(reading, advertiser_hint, several)
        self._scheduler = scheduler
        self._ages: pd.Series | None = None

    def ages(self, progress: Progress = SILENT) -> pd.Series:
        """How many days before the last day each spelling of a date is. Empty without dates."""
        if self._ages is None:
            # Parsed together: 03/04 in one piece is settled by 25/04 in another.
            spellings = sorted(set().union(*self._each(_dates_of, self._request, progress)))
            column = pd.Series(spellings, dtype="str", name="date")
            days = pd.Series(parse_dates(column, self._request.reading.date_order), index=column)
            self._ages = (days.max() - days.dropna()).dt.days
        return self._ages

    def spend(self, days: int | None = None, progress: Progress = SILENT) -> totals.Spend:
        """Spend by advertiser and keyword over the whole log, or over its last `days` days."""
        request, notes = self._request, []
        if days is not None:
            ages = self.ages(progress.part(0, 0.4))
            if ages.empty:
                raise InputError(
                    "The spend log has no dates, so it has no last days to take. Leave out the "
                    "window, or name the date column (--date-column)."
                )
            if ages.max() + 1 < days:
                notes.append(
                    f"The log spans only {ages.max() + 1:,} of the {days:,} days asked for."
                )
            request, progress = (
                replace(request, dates=ages.index[ages < days]),
                progress.part(0.4, 1),
            )
        spend = totals.finish(totals.add_stream(self._each(_totals_of, request, progress)))
        pa.default_memory_pool().release_unused()
        if not spend.amounts.nnz:
            raise InputError(
                "No advertiser has any spend. Check the spend column (--spend-column)."
            )
        return replace(spend, notes=(*notes, *spend.notes))

    def _each(
        self, task: Callable[[_Request, Piece], T], request: _Request, progress: Progress
    ) -> Iterator[T]:
        progress(0, "Reading the spend log")
        outcomes = run_tasks(task, request, self._pieces, self._scheduler, threads=_THREADS)
        with closing(outcomes):
            for done, (piece, outcome) in enumerate(outcomes, start=1):
                if isinstance(outcome, Exception):
                    raise self._explained(piece, outcome)
                progress(done / len(self._pieces), "Reading the spend log")
                yield outcome

    def _explained(self, piece: Piece, error: Exception) -> Exception:
        if isinstance(error, FileNotFoundError | NoSuchFile) and self._scheduler:
            return InputError(
                f"A worker cannot find {piece.name}. Keep the log at the same path on every worker."
            )
        if isinstance(error, pa.ArrowException | OSError):
            return InputError(f"{piece.name} is damaged or cannot be opened. Export it again.")
        return error


def _tables(request: _Request, piece: Piece) -> Iterator[Table]:
    try:
        for table in piece.tables((*EXPECTED, *request.reading.columns.values())):
            known = partition_values(piece.name)
            yield replace(table, frame=table.frame.assign(**known)) if known else table
    except NoRows:
        # Among many files an empty one is normal: a quiet day, or an advertiser with no spend.
        if not request.several_files:
            raise


def _dates_of(request: _Request, piece: Piece) -> set[str]:
    found: set[str] = set()
    for table in _tables(request, piece):
        if date := find_role(table, "date", request.reading.columns.get("date")):
            found.update(table.frame[date][_rows(request, piece, table).data].unique())
    return found


@dataclass(frozen=True)
class _Rows:
    advertisers: pd.Series
    keyword: str
    spend: str
    data: np.ndarray  # Which rows are not totals.
    named_by_file: bool


def _rows(request: _Request, piece: Piece, table: Table) -> _Rows:
    given, frame = request.reading.columns, table.frame
    advertiser = find_role(table, "advertiser", given.get("advertiser"), request.advertiser_hint)
    keyword, spend = (find_role(table, role, given.get(role)) for role in ("keyword", "spend"))
    if keyword is None or spend is None:
        raise MissingColumn.of(table, "keyword" if keyword is None else "spend")
    if advertiser is not None:
        advertisers = frame[advertiser]
    elif len(table.parts) > 1:  # A zip of reports.
        advertisers = frame[FILE_NAME].str.replace(r".*/", "", regex=True)
    elif request.several_files:
        advertisers = pd.Series(_stem(piece.name), index=frame.index)
    else:
        raise MissingColumn.of(table, "advertiser")
    keys = [keyword] if advertiser is None else [advertiser, keyword]
    data = ~total_rows(table, keys, [spend])
    return _Rows(advertisers, keyword, spend, data, advertiser is None)


def _totals_of(request: _Request, piece: Piece) -> totals.Totals:
    parts = [_table_totals(request, piece, table) for table in _tables(request, piece)]
    return totals.add_stream(parts) if parts else totals.nothing(_stem(piece.name))


def _table_totals(request: _Request, piece: Piece, table: Table) -> totals.Totals:
    rows, frame = _rows(request, piece, table), table.frame
    amounts = table.numbers(rows.spend, request.reading.decimal, rows=rows.data)
    if name_key(rows.spend).endswith("micros"):
        amounts = amounts / 1e6
    left_out = Counter[str]()
    if request.dates is not None:
        date = find_role(table, "date", request.reading.columns.get("date"))
        if date is None:
            raise MissingColumn.of(table, "date")
        left_out["no date"] = int((names.tidy(frame[date][rows.data]) == "").sum())
        # Zero rather than dropped, so that an advertiser who was idle in the window stays listed.
        inside = frame[date].isin(request.dates).to_numpy()
        amounts = np.where(inside, amounts, 0.0)
    added = totals.add_rows(
        rows.advertisers[rows.data], frame[rows.keyword][rows.data], amounts[rows.data]
    )
    return replace(
        added,
        left_out=added.left_out + left_out,
        notes=frozenset(table.notes),
        named_by_file=rows.named_by_file,
    )


def _stem(name: str) -> str:
    return PurePosixPath(name.removesuffix(".gz")).stem
