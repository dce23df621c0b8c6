"""Real headline tests from the Upworthy Research Archive: folds, and pair accuracy."""

from collections.abc import Iterator
from functools import cache

import numpy as np
import pandas as pd

from benchmarks.reference import SHARED
from textattr.corpus import assign_folds
from textattr.corpus.families import join
from textattr.reading import Roles
from textattr.text.tokens import tokenize

PATH = SHARED / "data" / "upworthy_headlines.csv"
ROLES = Roles(("headline",), ("experiment",), clicks="clicks", impressions="impressions")


@cache
def headlines() -> pd.DataFrame:
    """One row for each headline of each experiment."""
    frame = pd.read_csv(PATH, keep_default_na=False)
    keys = ["test", "experiment", "headline"]
    return frame.groupby(keys, as_index=False, sort=False)[["impressions", "clicks"]].sum()


def folds(seed: int, count: int = 5) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    """Training and test rows that share no test and no headline."""
    frame = headlines()
    linked = join(pd.factorize(frame["test"])[0], pd.factorize(frame["headline"].str.lower())[0])
    fold = assign_folds(linked, count, seed)
    for index in range(count):
        yield tuple(frame[rows].reset_index(drop=True) for rows in (fold != index, fold == index))


def pair_accuracy(frame: pd.DataFrame, scores: np.ndarray) -> float:
    """How often the higher score has the higher CTR, within an experiment. A tie is half right."""
    rows = frame[["experiment"]].assign(ctr=frame["clicks"] / frame["impressions"], score=scores)
    pairs = rows.merge(rows, on="experiment").query("ctr_x > ctr_y")
    return float((np.sign(pairs["score_x"] - pairs["score_y"]).mean() + 1) / 2)


def lexicon_scores(frame: pd.DataFrame, lexicon: pd.DataFrame) -> np.ndarray:
    """Each headline's high phrases less its low phrases."""
    signs = dict(zip(lexicon["phrase"], np.where(lexicon["class"] == "high", 1, -1), strict=True))
    return np.array([sum(signs.get(p, 0) for p in phrases(text)) for text in frame["headline"]])


@cache
def phrases(text: str) -> frozenset[str]:
    words = [token.text for token in tokenize(text)]
    spans = ((at, at + size) for size in range(1, 5) for at in range(len(words) - size + 1))
    return frozenset(" ".join(words[start:end]) for start, end in spans)


def shuffled(seed: int) -> pd.DataFrame:
    """Results dealt out again within each experiment, so that no wording has any effect."""
    frame = headlines().sort_values("experiment", kind="stable").reset_index(drop=True)
    order = np.lexsort((np.random.default_rng(seed).random(len(frame)), frame["experiment"]))
    return frame.assign(
        **{name: frame[name].to_numpy()[order] for name in ("impressions", "clicks")}
    )
