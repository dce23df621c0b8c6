"""A column of labels to classes, with the good one first."""

import re

import numpy as np
import pandas as pd

from textattr.errors import InputError
from textattr.reading import limits
from textattr.reading.cells import distinct
from textattr.reading.names import fold, listed, quoted, words


def evident_positive(column: pd.Series) -> str | None:
    """The label that plainly means good, such as high, 1 or yes."""
    values = distinct(column)[1]
    if len(values) > 10 * limits.MAX_CLASSES:
        return None
    classes = _classes(values.to_pylist())
    good = [word for word in words("good_labels") if word in classes]
    if "1" in good and not set(classes) <= {"1", "0", "-1"}:
        good.remove("1")  # in a rating from 1 to 5, it may be the worst or the best
    if "best" in good:
        return classes["best"]
    return classes[good[0]] if good else None


def read_labels(
    column: pd.Series, rows: np.ndarray, positive: str | None
) -> tuple[np.ndarray, tuple[str, ...]]:
    """Each row's class (-1 for no label, and outside the mask `rows`), and the classes' names."""
    name = quoted(str(column.name))
    codes, found = distinct(column.where(rows, ""))
    values = found[: 10 * limits.MAX_CLASSES].to_pylist()
    classes = _classes(values)
    if len(classes) > limits.MAX_CLASSES or len(values) < len(found):
        raise InputError(
            f"Column {name} has more than {limits.MAX_CLASSES} different labels, which is the "
            "limit. Choose a column of classes, or give a rate as the CTR (--ctr)."
        )
    if len(classes) < 2:
        has = f"only one class, {listed(classes.values())}" if classes else "no labels"
        raise InputError(f"Column {name} has {has}. Include ads of at least two classes.")
    if positive is not None and _key(str(positive)) not in classes:
        raise InputError(
            f"Column {name} has no label {quoted(str(positive))}. "
            f"Choose the good label (--positive) from {listed(classes.values())}."
        )
    good = None if positive is None else _key(str(positive))
    order = sorted(classes, key=lambda key: (key != good, key))
    places = np.array([order.index(_key(value)) if value else -1 for value in values])
    return places[codes], tuple(classes[key] for key in order)


def _key(label: str) -> str:
    """High is high, and 1.0 is 1."""
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", fold(label.strip()))


def _classes(values: list[str]) -> dict[str, str]:
    """Each class's key, and its first spelling."""
    return {_key(value): value for value in reversed(values) if value}
