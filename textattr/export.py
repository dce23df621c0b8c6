"""Tables as CSV, Excel and JSON, in which text stays text. The index is never written."""

import io
import json
import math
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
from pandas.api.types import is_numeric_dtype

from textattr.errors import InputError
from textattr.files import check_writable, replacing

if TYPE_CHECKING:
    from xlsxwriter.worksheet import Worksheet

# Spreadsheets in East Asian locales take the full-width signs for the plain ones.
_FORMULA = r"^(?:[\t\r]|\s*[-=+@＝＋－＠])"
_NUMBER = r"[-+][0-9]*[.,]?[0-9]+(?:[eE][-+]?[0-9]+)?"
_EXCEL_ROWS, _EXCEL_CHARACTERS, _SHEET_NAME = 1_048_575, 32_767, 31
_WIDEST_COLUMN = 60

Sheets = Mapping[str, pd.DataFrame]


def to_csv(frame: pd.DataFrame) -> bytes:
    """UTF-8 with the mark that Excel needs. Text that looks like a formula gets an apostrophe."""
    safe = frame.copy(deep=False)
    for place, (_, column) in enumerate(frame.items()):
        if not is_numeric_dtype(column):
            safe.isetitem(place, _disarm(column))
    header = _disarm(pd.Series(frame.columns)).tolist()
    return safe.to_csv(index=False, header=header, lineterminator="\r\n").encode("utf-8-sig")


def to_json(frame: pd.DataFrame) -> bytes:
    """A list of one object a row. A missing or infinite number is null."""
    rows = [dict(zip(map(str, frame.columns), row, strict=True)) for row in _plain_rows(frame)]
    return json.dumps(rows, ensure_ascii=False, indent=1).encode()


def to_excel(tables: pd.DataFrame | Sheets) -> bytes:
    """A workbook of one table, or of tables by sheet name. No text becomes a formula or a link."""
    from xlsxwriter import Workbook

    sheets = {"Results": tables} if isinstance(tables, pd.DataFrame) else tables
    buffer = io.BytesIO()
    with Workbook(buffer, {"in_memory": True}) as book:
        bold = book.add_format({"bold": True})
        for name, frame in sheets.items():
            if len(frame) > _EXCEL_ROWS:
                raise InputError(f"{len(frame):,} rows do not fit an Excel sheet. Export as CSV.")
            sheet = book.add_worksheet(_sheet_name(name, book.sheetnames))
            # Left to itself, `write` takes "{=A1}" for a formula whatever the options say.
            sheet.add_write_handler(str, _write_text)
            sheet.write_row(0, 0, [str(column) for column in frame.columns], bold)
            for number, row in enumerate(_plain_rows(frame), start=1):
                sheet.write_row(number, 0, row)
            sheet.freeze_panes(1, 0)
            for place, (title, column) in enumerate(frame.head(200).items()):
                longest = max(len(str(cell)) for cell in [title, *column])
                limit = max(len(str(title)), 10) if is_numeric_dtype(column) else _WIDEST_COLUMN
                sheet.set_column(place, place, min(longest, limit) + 2)
    return buffer.getvalue()


FORMATS: dict[str, Callable[[pd.DataFrame], bytes]] = {
    ".csv": to_csv,
    ".xlsx": to_excel,
    ".json": to_json,
}


def check_table_path(path: str | Path, keep: Iterable[str | Path | None] = ()) -> None:
    """Fail now if `write_table` would, or if it would overwrite one of the files in `keep`."""
    check_writable(path, keep)
    if Path(path).suffix.lower() not in FORMATS:
        raise InputError(f"Cannot tell the format of {path}. End its name in .csv, .xlsx or .json.")


def write_table(frame: pd.DataFrame, path: str | Path) -> None:
    """Write in the format that the suffix names. A failure leaves an earlier file as it was."""
    check_table_path(path)
    with replacing(path) as file:
        file.write(FORMATS[Path(path).suffix.lower()](frame))


def write_workbook(sheets: Sheets, path: str | Path) -> None:
    with replacing(path) as file:
        file.write(to_excel(sheets))


def _disarm(column: pd.Series) -> pd.Series:
    text = column.astype("string")
    risky = text.str.contains(_FORMULA, na=False)
    if not risky.any():
        return text
    return text.mask(risky & ~text.str.fullmatch(_NUMBER, na=False), "'" + text)


def _plain_rows(frame: pd.DataFrame) -> Iterable[list[str | float | None]]:
    return ([_plain(cell) for cell in row] for row in frame.itertuples(index=False, name=None))


def _plain(cell: object) -> str | float | None:
    if isinstance(cell, str):
        return cell
    if hasattr(cell, "tolist"):
        cell = cell.tolist()
    if isinstance(cell, int | float):
        return cell if math.isfinite(cell) else None
    return None if cell is None or cell is pd.NA or cell is pd.NaT else str(cell)


def _write_text(sheet: "Worksheet", row: int, column: int, text: str, style: object = None) -> int:
    if len(text) > _EXCEL_CHARACTERS:
        raise InputError(
            f"A text of {len(text):,} characters is too long for Excel. Export as CSV."
        )
    return sheet.write_string(row, column, text, style) if text else 0


def _sheet_name(name: str, taken: Iterable[str]) -> str:
    """Excel wants a short name, unique in any letter case, without a few signs."""
    base = re.sub(r"[\[\]:*?/\\'\x00-\x1f]", " ", name).strip() or "Results"
    used = {each.lower() for each in taken}
    endings = ["", *(f" {number}" for number in range(2, len(used) + 2))]
    names = (base[: _SHEET_NAME - len(ending)] + ending for ending in endings)
    return next(name for name in names if name.lower() not in used)
