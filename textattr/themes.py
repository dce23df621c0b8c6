"""Themes: a lexicon's phrases grouped by meaning (section 4.4 of Pryzant, Basu and Sone, 2018)."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import cut_tree, linkage
from sklearn.metrics import silhouette_samples

from textattr.embeddings import DEFAULT_MODEL, embed
from textattr.errors import InputError
from textattr.notebook import notebook_html
from textattr.progress import SILENT, Progress

OTHER = "Other phrases"
MOST_PHRASES = 2000
_MOST_THEMES = 24
_NAMED_BY = 2
# Unrelated short phrases reach a cosine of about 0.2 with the default model.
_LEAST_SIMILARITY = 0.25
_COLUMNS = ["class", "theme", "name", "phrase", "score", "centrality", "x", "y"]


@dataclass(frozen=True)
class Themes:
    """`phrases` has a row for each phrase, theme by theme, the most central first.

    Its columns are `class`, `theme` (from 1 in each class, by total score), `name`, `phrase`,
    `score`, `centrality` (the cosine with the theme's mean) and `x`, `y` (the class's first two
    principal components). Phrases that are like no other come last, under the name `OTHER`.
    """

    phrases: pd.DataFrame

    @property
    def summary(self) -> pd.DataFrame:
        """One row a theme: `class`, `theme`, `name`, `phrases` (a count) and total `score`."""
        themes = self.phrases.groupby(["class", "theme", "name"], sort=False, as_index=False)
        return themes.agg(phrases=("phrase", "size"), score=("score", "sum"))

    def _repr_html_(self) -> str:
        return notebook_html(self.summary.to_html(index=False))


def find_themes(
    phrases: pd.DataFrame, model: str | Path = DEFAULT_MODEL, progress: Progress = SILENT
) -> Themes:
    """Group each class of a table with the columns `class`, `phrase` and `score`."""
    if phrases.empty:
        return Themes(pd.DataFrame(columns=_COLUMNS))
    if (most := phrases["class"].value_counts().max()) > MOST_PHRASES:
        raise InputError(
            f"Themes take up to {MOST_PHRASES:,} phrases a class, not {most:,}. "
            "Use a shorter lexicon."
        )
    return group_by_meaning(phrases, embed(phrases["phrase"].tolist(), model, progress))


def group_by_meaning(phrases: pd.DataFrame, vectors: np.ndarray) -> Themes:
    """The themes of phrases whose unit-length embeddings are given, one row each."""
    table = phrases[["class", "phrase", "score"]].reset_index(drop=True)
    classes = [
        _class_themes(rows, vectors[rows.index].astype(float))
        for _, rows in table.groupby("class", sort=False, observed=True)
    ]
    return Themes(pd.concat(classes, ignore_index=True)[_COLUMNS])


def _class_themes(rows: pd.DataFrame, vectors: np.ndarray) -> pd.DataFrame:
    labels = _without_strays(_cluster(vectors), vectors)
    means = pd.DataFrame(vectors).groupby(labels).transform("mean").to_numpy()
    x, y = _plane(vectors)
    rows = rows.assign(
        label=labels,
        other=labels < 0,
        total=rows["score"].abs().groupby(labels).transform("sum"),
        # Rounded, so that the two phrases of a pair tie and the stronger one leads.
        centrality=((vectors * means).sum(1) / np.linalg.norm(means, axis=1)).round(5),
        x=x,
        y=y,
    ).sort_values(
        ["other", "total", "label", "centrality", "score"],
        ascending=[True, False, True, False, False],
    )
    names = rows.groupby("label")["phrase"].transform(lambda own: " · ".join(own[:_NAMED_BY]))
    return rows.assign(
        theme=rows["label"].factorize()[0] + 1, name=names.mask(rows["other"], OTHER)
    )


def _cluster(vectors: np.ndarray) -> np.ndarray:
    """Ward's clusters: as few as come within a standard error of the best mean silhouette.

    Between unit vectors, squared distance is proportional to one minus the cosine.
    """
    if len(vectors) < 3:
        return np.zeros(len(vectors), int)
    counts = range(2, min(_MOST_THEMES, len(vectors) - 1) + 1)
    cuts = cut_tree(linkage(vectors, "ward"), counts).T
    distances = np.maximum(1 - vectors @ vectors.T, 0)
    np.fill_diagonal(distances, 0)
    widths = np.array([silhouette_samples(distances, cut, metric="precomputed") for cut in cuts])
    best = widths[widths.mean(1).argmax()]
    return cuts[np.argmax(widths.mean(1) >= best.mean() - best.std() / np.sqrt(len(best)))]


def _without_strays(labels: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Give the label -1 to phrases that resemble no other in their cluster, or are alone in it."""
    alike = (vectors @ vectors.T >= _LEAST_SIMILARITY) & (labels[:, None] == labels)
    return np.where(alike.sum(1) > 1, labels, -1)


def _plane(vectors: np.ndarray) -> np.ndarray:
    """The first two principal components, one a row. With too few phrases, they are zero."""
    left, sizes, _ = np.linalg.svd(vectors - vectors.mean(0), full_matrices=False)
    components = (left * sizes).T[:2]
    return np.pad(components, ((0, 2 - len(components)), (0, 0)))
