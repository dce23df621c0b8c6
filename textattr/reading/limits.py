"""How much input is accepted. Each limit lies well above real reports."""

from textattr.errors import InputError

MAX_BYTES = 4 * 10**9  # all files together, packed or unpacked
MAX_PACKING_RATIO = 400  # a per-day report packs about 100 to 1
MAX_FILES = 1_000
MAX_ROWS = 10_000_000
MAX_COLUMNS = 1_000
MAX_CELLS = 500_000_000
MAX_SHEET_CELLS = 50_000_000  # a sheet is held whole in memory, its empty cells included
MAX_TEXT_LENGTH = 10_000
MAX_CLASSES = 20

_EXPORT_LESS = "Export a shorter period or fewer columns, without a row for each day."


def check_size(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"{name} holds more than the limit of {MAX_BYTES / 1e9:g} GB. {_EXPORT_LESS}"
        )


def check_unpacked(name: str, size: int, packed: int) -> None:
    check_size(f"{name}, unpacked,", size)
    if size > max(packed * MAX_PACKING_RATIO, 50 * 10**6):
        raise InputError(
            f"{name} unpacks to more than {MAX_PACKING_RATIO} times its size, which is the limit. "
            "If it is a real report, unpack it and give the file inside."
        )


def most_rows(columns: int) -> int:
    return min(MAX_ROWS, MAX_CELLS // columns)


def check_shape(name: str, rows: int, columns: int) -> None:
    for count, limit, unit in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(f"{name} has more than the limit of {limit:,} {unit}. {_EXPORT_LESS}")
