"""Spend by advertiser and keyword, and the adding up of such tables."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy import sparse

from textattr.reading.names import listed
from textattr.verticals import names

# Amounts are added as whole millionths, so that totals do not depend on the order of the parts,
# and a refund cancels its charge exactly.
_MICROS = 1e6


@dataclass(frozen=True)
class Totals:
    """The net amounts of some rows of a log, in millionths.

    `left_out` counts rows by what they lack. `named_by_file` says that files stood in for an
    advertiser column, in which case the `empty_files` are advertisers too.
    """

    advertisers: pd.Index
    keywords: pd.Index
    micros: sparse.csr_array
    left_out: Counter[str] = field(default_factory=Counter)
    notes: frozenset[str] = frozenset()
    named_by_file: bool = False
    empty_files: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Spend:
    """A whole log. `amounts` is (advertisers, keywords), both sorted, with no negative amount."""

    advertisers: pd.Index
    keys: pd.Index
    keywords: pd.Index
    amounts: sparse.csr_array
    notes: tuple[str, ...] = ()


def nothing(file: str) -> Totals:
    """The totals of a file that has no rows."""
    none = pd.Index([], dtype="str")
    return Totals(none, none, sparse.csr_array((0, 0)), empty_files=frozenset([file]))


def add_rows(advertisers: pd.Series, keywords: pd.Series, amounts: np.ndarray) -> Totals:
    """Add up rows. An advertiser is kept even when none of its rows can be used."""
    row, advertiser_names = _encode(advertisers, names.tidy)
    column, keyword_names = _encode(keywords, names.keyword_key)
    usable, counts = np.ones(len(row), dtype=bool), Counter[str]()
    for reason, bad in (
        ("no advertiser", (advertiser_names == "")[row]),
        ("no keyword", (keyword_names == "")[column]),
        ("no amount", ~np.isfinite(amounts)),
    ):
        counts[reason] = int((bad & usable).sum())
        usable &= ~bad
    cells = (np.rint(amounts[usable] * _MICROS), (row[usable], column[usable]))
    micros = sparse.csr_array(cells, shape=(len(advertiser_names), len(keyword_names)))
    micros.eliminate_zeros()
    return Totals(advertiser_names, keyword_names, micros, counts)


def add_stream(parts: Iterable[Totals]) -> Totals:
    """Add parts as they come. Merging when the waiting ones rival the sum keeps the time linear."""
    waiting: list[Totals] = []
    for part in parts:
        waiting.append(part)
        if 2 * sum(map(_size, waiting[1:])) > _size(waiting[0]):
            waiting = [_add(waiting)]
    return _add(waiting)


def finish(totals: Totals) -> Spend:
    """Join the spellings of an advertiser, settle refunds, and put everything in a fixed order."""
    if totals.named_by_file and totals.empty_files:
        idle = pd.Series(sorted(totals.empty_files))
        totals = _add([totals, add_rows(idle, idle, np.zeros(len(idle)))])
    spelled = pd.DataFrame({"name": totals.advertisers, "spent": totals.micros.sum(axis=1)})
    spelled["key"] = names.key(spelled["name"])
    usual = spelled[spelled["key"] != ""].sort_values(
        ["key", "spent", "name"], ascending=[True, False, True]
    )
    respelled = usual["name"][usual.duplicated("key")]
    usual = usual.drop_duplicates("key")
    keys = pd.Index(usual["key"])
    amounts = indicator(keys.get_indexer(spelled["key"]), len(keys)).T.tocsr() @ totals.micros
    refunded = int((amounts.data < 0).sum())
    amounts.data = amounts.data.clip(min=0) / _MICROS
    amounts.eliminate_zeros()
    used = np.flatnonzero(np.bincount(amounts.indices, minlength=amounts.shape[1]))
    used = used[totals.keywords[used].argsort()]
    amounts = amounts[:, used]
    amounts.sort_indices()

    notes = [
        f"Rows left out for having {reason}: {count:,}."
        for reason, count in sorted(totals.left_out.items())
        if count
    ]
    notes += sorted(totals.notes)
    if totals.empty_files and not totals.named_by_file:
        notes.append(f"Files without rows: {listed(sorted(totals.empty_files), 3)}.")
    if refunded:
        notes.append(
            f"Keywords whose refunds exceed their advertiser's spend on them count as no spend: "
            f"{refunded:,}."
        )
    if len(respelled):
        notes.append(
            "Names that differ only in letter case or a last full stop count as one advertiser: "
            f"{listed(respelled, 3)}."
        )
    advertisers = pd.Index(usual["name"], name="advertiser")
    return Spend(advertisers, keys, totals.keywords[used], amounts, tuple(notes))


def indicator(codes: np.ndarray, count: int) -> sparse.csr_array:
    """A (len(codes), count) matrix with a 1 at each code. A code of -1 leaves its row empty."""
    rows = np.flatnonzero(codes >= 0).astype(np.int32)
    cells = (np.ones(len(rows)), (rows, codes[rows].astype(np.int32)))
    return sparse.csr_array(cells, shape=(len(codes), count))


def largest(matrix: sparse.csr_array, counts: int | np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows and columns of each row's `counts` largest cells, largest first, ties by column."""
    matrix.sort_indices()
    wanted = np.minimum(counts, np.diff(matrix.indptr))
    kept = [
        start + np.argsort(-matrix.data[start:end], kind="stable")[:count]
        for start, end, count in zip(matrix.indptr[:-1], matrix.indptr[1:], wanted, strict=True)
    ]
    return np.repeat(np.arange(len(wanted)), wanted), matrix.indices[np.concatenate(kept)]


def _encode(
    cells: pd.Series, clean: Callable[[pd.Series], pd.Series]
) -> tuple[np.ndarray, pd.Index]:
    """Codes and names, cleaning each distinct cell once."""
    codes, distinct = pd.factorize(cells, use_na_sentinel=False)
    merged, cleaned = pd.factorize(clean(pd.Series(distinct)))
    return merged.astype(np.int32)[codes], cleaned


def _size(part: Totals) -> int:
    return part.micros.nnz + len(part.keywords) + len(part.advertisers)


def _add(parts: Sequence[Totals]) -> Totals:
    if len(parts) == 1:
        return parts[0]
    rows, advertisers = _unite([part.advertisers for part in parts])
    columns, keywords = _unite([part.keywords for part in parts])
    cells = [part.micros.tocoo(copy=False) for part in parts]
    where = (
        np.concatenate([row[cell.row] for row, cell in zip(rows, cells, strict=True)]),
        np.concatenate([column[cell.col] for column, cell in zip(columns, cells, strict=True)]),
    )
    values = np.concatenate([cell.data for cell in cells])
    del cells
    micros = sparse.csr_array((values, where), shape=(len(advertisers), len(keywords)))
    return Totals(
        advertisers,
        keywords,
        micros,
        sum((part.left_out for part in parts), Counter()),
        frozenset().union(*(part.notes for part in parts)),
        any(part.named_by_file for part in parts),
        frozenset().union(*(part.empty_files for part in parts)),
    )


def _unite(vocabularies: list[pd.Index]) -> tuple[list[np.ndarray], pd.Index]:
    codes, united = pd.factorize(vocabularies[0].append(vocabularies[1:]))
    ends = np.cumsum([len(vocabulary) for vocabulary in vocabularies])
    return np.split(codes.astype(np.int32), ends[:-1]), united
