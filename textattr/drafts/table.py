"""The table of scored drafts that the page shows and the command writes."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import special

from textattr.drafts.limits import Platform, count_characters
from textattr.drafts.model import DraftModel, Prediction, split_key
from textattr.errors import InputError
from textattr.reading import Roles, Table, find_column, kind_of, name_key, suggest_roles
from textattr.reading.limits import MAX_TEXT_LENGTH
from textattr.reading.names import listed, quoted
from textattr.text.tokens import join_tokens

NO_TEXT = "No text"
MOSTLY_NEW = "Mostly new wording, so the score is a guess"
UNLIKE = "Much shorter or longer than what it is compared with, so the lift is rough"
_MOSTLY, _UNLIKE_RATIO = 0.5, 3.0
_DRAFTS_A_BLOCK = 50_000
_Z = float(special.ndtri(0.975))


def text_columns(
    drafts: pd.DataFrame, given: Sequence[str], own: Sequence[str], name: str = "The table"
) -> list[str]:
    """The `given` columns as `drafts` spells them, or else its ad text: the columns that the run
    was trained on (`own`), those with a known name, or the only one."""
    if given and set(given) <= set(drafts.columns):
        return list(dict.fromkeys(given))
    table = Table.from_frame(drafts.head(2_000).reset_index(drop=True), name)
    if given:
        wanted = [find_column(table, column) for column in given]
    elif len(drafts.columns) == 1:
        return list(drafts.columns)
    else:
        wanted = [*own, *suggest_roles(table, Roles(confounders=())).text]
    keys = {name_key(column) for column in wanted}
    if found := [column for column in drafts.columns if name_key(str(column)) in keys]:
        return found
    raise InputError(
        f"{name} has no column recognised as ad text. Choose (--text) from {listed(table.columns)}."
    )


def check_has_header(table: Table, own: Sequence[str]) -> None:
    """Refuses a plain list whose first line may be a draft, which would be lost as its header."""
    first, *others = table.frame.columns
    known = kind_of(first) or name_key(first) in map(name_key, own)
    if not others and not known and not re.fullmatch(r"[\w.]+", first, re.ASCII):
        raise InputError(
            f"The first line of {table.name}, {quoted(first)}, may be a draft and not a header. "
            'Put a line "Draft" above it, or name it as the column (--text).'
        )


def score_table(
    model: DraftModel,
    drafts: pd.DataFrame,
    columns: Sequence[str],
    baseline: str | None = None,
    platform: Platform | None = None,
) -> pd.DataFrame:
    """The drafts in their order, then the columns that docs/drafts.md describes.

    A column of the drafts that has the name of one of those keeps its values under "NAME (given)".
    """
    text = drafts[list(columns)].astype("str").fillna("").reset_index(drop=True)
    if text.empty:
        raise InputError("There are no drafts. Give one draft a row.")
    baseline = (baseline or "").strip() or None
    longest = max(len(baseline or ""), *(cells.str.len().max() for _, cells in text.items()))
    if longest > MAX_TEXT_LENGTH:
        raise InputError(
            f"A draft has {longest:,} characters, and the limit is {MAX_TEXT_LENGTH:,}. Shorten it."
        )
    blocks = (text[at : at + _DRAFTS_A_BLOCK] for at in range(0, len(text), _DRAFTS_A_BLOCK))
    scored = pd.concat([_scores(model, block, baseline) for block in blocks], ignore_index=True)
    scored.insert(1, "rank", scored["score"].rank(method="min", ascending=False).astype("Int64"))

    counts = [count_characters(cells, platform) for _, cells in text.items()]
    scored["characters"] = sum(counts)
    if platform:
        limits = [platform.limit(str(column)) or np.inf for column in text.columns]
        scored["over_limit"] = (
            np.maximum(np.column_stack(counts) - limits, 0).sum(axis=1).astype(int)
        )
    taken = {*drafts.columns, *scored.columns}
    kept = drafts.rename(columns={name: _free_name(name, taken) for name in scored.columns})
    return pd.concat([kept, scored.set_axis(drafts.index)], axis=1)


def _free_name(name: str, taken: set[str]) -> str:
    return _free_name(f"{name} (given)", taken) if name in taken else name


def _scores(model: DraftModel, text: pd.DataFrame, baseline: str | None) -> pd.DataFrame:
    found = model.predict(text, baseline)
    # No ad can do better than to be clicked, or labelled good, every time.
    ceiling = np.inf if baseline else -np.log(model.rate or 1)

    def lift(margin: np.ndarray | float) -> np.ndarray:
        return np.expm1(np.minimum(found.effect + margin, ceiling))

    margin = _Z * np.sqrt(found.variance)
    numbers = {"score": found.score, "lift": lift(0)}
    numbers |= {"lift_low": lift(-margin), "lift_high": lift(margin)}
    if model.ad_variance is not None:
        margin = _Z * np.sqrt(found.variance + model.ad_variance * (2 if baseline else 1))
        numbers |= {"test_low": lift(-margin), "test_high": lift(margin)}
    # Rounding makes equal drafts tie, wherever in the file they are.
    table = pd.DataFrame(numbers).round(9) + 0.0
    table.loc[found.words == 0] = np.nan

    harmful = np.flatnonzero(model.findings["lift"] < 0)
    harmful = harmful[np.argsort(model.findings["lift"].to_numpy()[harmful])]
    phrases = [join_tokens(split_key(key)) for key in model.findings["key"].iloc[harmful].tolist()]
    held = found.findings[:, harmful].sorted_indices()
    names = [phrases[place] for place in held.indices.tolist()]
    return table.assign(
        drop=["; ".join(names[start:end]) for start, end in pairwise(held.indptr.tolist())],
        unseen_words=["; ".join(words) for words in found.unseen],
        note=_notes(found),
    )


def _notes(found: Prediction) -> np.ndarray:
    new = np.array([len(words) for words in found.unseen])
    ratio = found.words / max(found.baseline_words, 1)
    unlike = (ratio > _UNLIKE_RATIO) | (ratio < 1 / _UNLIKE_RATIO)
    conditions = [found.words == 0, new >= _MOSTLY * found.words, unlike]
    return np.select(conditions, [NO_TEXT, MOSTLY_NEW, UNLIKE], "")
