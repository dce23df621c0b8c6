"""The study for each value of a column, as the paper does for three industries."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from textattr.corpus import build_corpus
from textattr.corpus.families import leaders
from textattr.errors import InputError
from textattr.evaluation.grid import run_study
from textattr.evaluation.holdout import FEWEST_ADS
from textattr.evaluation.plan import Plan
from textattr.evaluation.study import Study, stack
from textattr.notebook import notebook_html
from textattr.progress import SILENT, Progress
from textattr.reading import Ads, Table
from textattr.reading.confounders import MISSING
from textattr.reading.names import quoted

MOST_SEGMENTS = 12


@dataclass(frozen=True, eq=False)
class Segments:
    """`sizes` counts each segment's ads, largest first. `skipped` says why one has no study."""

    sizes: pd.Series
    studies: Mapping[str, Study]
    skipped: Mapping[str, str]

    @property
    def summary(self) -> pd.DataFrame:
        """A row for each segment that has had its turn: its ads, and its verdict or why not."""
        said = {name: study.verdict.sentence for name, study in self.studies.items()}
        table = pd.DataFrame({"ads": self.sizes})
        table["verdict"] = pd.Series({**said, **self.skipped}, dtype="str")
        return table.dropna().rename_axis("segment").reset_index()

    @property
    def table(self) -> pd.DataFrame:
        return stack({(name,): study.table for name, study in self.studies.items()}, "segment")

    @property
    def findings(self) -> list[str]:
        """The verdict of each of the largest segments, and a count of the rest."""
        rows = self.summary.to_numpy()
        lines = [f"{name} ({ads:,} ads): {said}" for name, ads, said in rows[:MOST_SEGMENTS]]
        rest = len(rows) - len(lines)
        return lines + ([f"Smaller segments that were left out: {rest:,}."] if rest else [])

    @property
    def failures(self) -> list[str]:
        return [f"{name}: {why}" for name, study in self.studies.items() for why in study.failures]

    def tables(self) -> dict[str, pd.DataFrame]:
        """As `Study.tables`, with the segment as each table's first column."""
        sheets: dict[str, dict[tuple[str], pd.DataFrame]] = {}
        for name, study in self.studies.items():
            for sheet, table in study.tables().items():
                sheets.setdefault(sheet, {})[name,] = table
        stacked = {sheet: stack(parts, "segment") for sheet, parts in sheets.items()}
        return {**stacked, "segments": self.summary}

    def _repr_html_(self) -> str:
        return notebook_html(self.summary.to_html(index=False))


def segment_values(ads: Ads, table: Table | None, name: str) -> pd.Series:
    """Each ad's value in a confounder, or in another column of the table that it came from."""
    if table is None or name in ads.confounders:
        return ads.confounders[name]
    rows = np.flatnonzero(ads.row_ad >= 0)
    codes, ad = table.codes(name, ads.roles.date_order)[rows], ads.row_ad[rows]
    if (codes != codes[leaders(ad)]).any():
        raise InputError(
            f"Some ads add up rows with different values of {quoted(name)}, so they belong to no "
            "one segment. Make that column a confounder, which keeps its rows apart."
        )
    return table.column(name, ads.roles.date_order).iloc[rows[np.unique(ad, return_index=True)[1]]]


def run_segments(
    ads: Ads,
    values: pd.Series,
    plan: Plan | None = None,
    *,
    scheduler: str | None = None,
    progress: Progress = SILENT,
    on_result: Callable[[Segments], None] | None = None,
) -> Segments:
    """A study of each segment's ads alone. `values` has one entry for each ad, in their order."""
    plan = plan or Plan()
    if len(values) != len(ads):
        raise InputError(f"There are {len(values):,} values for {len(ads):,} ads. Give one an ad.")
    names = pd.Series(np.asarray(values, dtype=object), dtype="str").fillna("").replace("", MISSING)
    sizes = names.value_counts()
    small = sizes.index[sizes < FEWEST_ADS]
    chosen = sizes.drop(small)[:MOST_SEGMENTS]
    if chosen.empty:
        raise InputError(
            f"No segment has the {FEWEST_ADS} ads that a study needs: the largest has "
            f"{sizes.max()}. Pick a column with fewer values."
        )
    skipped = dict.fromkeys(
        sizes.index.drop(chosen.index), f"Not among the {MOST_SEGMENTS} largest."
    )
    skipped |= dict.fromkeys(small, f"Too few ads: a study needs {FEWEST_ADS}.")
    studies: dict[str, Study] = {}
    for index, name in enumerate(chosen.index):

        def publish(study: Study, name: str = name) -> None:
            studies[name] = study
            if on_result:
                on_result(Segments(sizes, dict(studies), dict(skipped)))

        step = progress.part(index / len(chosen), (index + 1) / len(chosen))
        try:
            corpus = build_corpus(ads.take((names == name).to_numpy()), plan.ngrams)
            run_study(corpus, plan, scheduler=scheduler, progress=step, on_result=publish)
        except InputError as error:
            studies.pop(name, None)
            skipped[name] = str(error)
    if not studies:
        raise InputError(f"No segment could be studied. {skipped[chosen.index[0]]}")
    return Segments(sizes, studies, skipped)
