"""Finds the header among a file's first rows, below any titles."""

import re
from collections.abc import Collection, Sequence
from statistics import median

from textattr.errors import InputError
from textattr.reading.names import listed, meaning, name_key

HEAD_ROWS = 200
_NUMBER = re.compile(r"[-+$€£]?\s?\d[\d.,\s]*[%€]?")

Row = Sequence[str]


def known_names(row: Row, expected: Collection[str]) -> int:
    """How many different cells are names of columns. `expected` holds keys of further names."""
    cells = {cell.strip() for cell in row} - {""}
    return sum(meaning(cell) is not None or name_key(cell[:200]) in expected for cell in cells)


def count_filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def count_numbers(row: Row) -> int:
    return sum(bool(_NUMBER.fullmatch(cell.strip())) for cell in row)


def find_header(rows: Sequence[Row], expected: Collection[str]) -> int:
    """The place of the header. At least one row must have a filled cell."""
    sizes = [count_filled(row) for row in rows]
    used = [place for place, size in enumerate(sizes) if size]
    usual = median(sizes[place] for place in used[len(used) // 2 :])
    if usual < 2:  # few rows among titles and footers, or columns that are mostly empty
        named = (p for p in used[:30] if known_names(rows[p], expected) >= max(2, sizes[p] / 2))
        usual = next((sizes[place] for place in named), usual)
    wide = [place for place in used if sizes[place] > usual / 2 and sizes[place] >= min(usual, 2)]
    best, most = wide[0], 0
    if usual == 1:  # one column, or a header with only one of its columns filled in
        asked = [p for p in used[:5] if any(name_key(cell[:200]) in expected for cell in rows[p])]
        return next(iter(asked or [p for p in used[:5] if known_names(rows[p], ())]), best)
    for place in wide[:30]:
        row = rows[place]
        if most >= 2 and count_numbers(row):
            break  # the data has begun
        known = known_names(row, expected)
        # A title such as "Account, Acme" names one thing; a later row has to do clearly better.
        needed = most + 1 if place == best or sizes[place] > sizes[best] else max(most + 1, 2)
        if known >= needed and count_numbers(row) < known:
            best, most = place, known
    if most:
        return best
    full = (place for place in wide if sizes[place] >= usual - 1 and not count_numbers(rows[place]))
    return next(full, best) if sizes[best] < usual - 1 else best


def check_header(name: str, row: Row) -> None:
    if 2 * count_numbers(row) >= len(row) > 1 and not known_names(row, ()):
        raise InputError(
            f"{name} has no header: it starts with {listed(row, 4)}. "
            "Add a first row that names the columns."
        )


def unique_names(header: Row) -> list[str]:
    """Names on one line each; a repeat becomes "Name (2)", and a blank one "Column 3"."""
    names: dict[str, None] = {}
    for place, cell in enumerate(header, start=1):
        name = stem = " ".join(cell.replace("\ufeff", "").split()) or f"Column {place}"
        copy = 1
        while name in names:
            copy += 1
            name = f"{stem} ({copy})"
        names[name] = None
    return list(names)


def titles(rows: Sequence[Row]) -> tuple[str, ...]:
    return tuple(", ".join(cell.strip() for cell in row if cell.strip()) for row in rows)
