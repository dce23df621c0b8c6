"""The loaded ads, with what is slow to work out from them done once, in the background."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from threading import Lock
from time import sleep
from typing import Any

import numpy as np
import pandas as pd

from textattr.corpus import Corpus, build_corpus, check_trainable
from textattr.effects import Power, detectable, phrase_effects
from textattr.errors import InputError
from textattr.evaluation.segments import segment_values
from textattr.evaluation.statistics import corpus_statistics
from textattr.jobs import Job
from textattr.methods.registry import DEFAULT_METHOD, lookup
from textattr.progress import SILENT, Progress
from textattr.reading import Ads, Table, Upload
from textattr.reading.confounders import MISSING
from textattr.text.ngrams import LONGEST, Sizes

_POLL_SECONDS = 0.1
# A slider passes other values on its way, and no work should be spent on those.
_SETTLE_SECONDS = 0.4
# With more ads, work done on a guess at the settings would hold up the work that is asked for.
_MOST_ADS_TO_GUESS = 200_000


@dataclass(frozen=True, eq=False)
class Survey:
    """What is known of the ads before any training. `statistics` is the paper's Table 4."""

    power: Power
    statistics: pd.DataFrame


@dataclass(frozen=True, eq=False)
class Dataset:
    """Safe to use from any thread. Ads that came out of a saved run have no `table`.

    `workbook` is the upload, kept where another sheet could be chosen. `unpaired` is the data
    from which these ads were picked as pairs.
    """

    ads: Ads
    table: Table | None = None
    workbook: tuple[Upload, ...] = ()
    unpaired: "Dataset | None" = None
    added: dict[str, pd.Series] = field(default_factory=dict)
    _corpora: dict[Sizes, Corpus] = field(default_factory=dict, init=False, repr=False)
    _jobs: dict[object, Job[Any]] = field(default_factory=dict, init=False, repr=False)
    _lock: Lock = field(default_factory=Lock, init=False, repr=False)

    @property
    def name(self) -> str:
        return display_name(self.ads.name, self.ads.synthetic)

    @cached_property
    def problem(self) -> str:
        """Why nothing can be learned from these ads, or ""."""
        try:
            check_trainable(self.ads)
        except InputError as error:
            return str(error)
        return ""

    @property
    def survey(self) -> Job[Survey]:
        """Started on first use. It leaves the ads tokenised and screened, ready for training."""

        def work(job: Job[Survey]) -> Survey:
            corpus = self.corpus(progress=job.progress.part(0, 0.7))
            job.progress(0.7, "Measuring the noise")
            return Survey(detectable(corpus), corpus_statistics(corpus))

        if "survey" not in self._jobs or self._jobs["survey"].state == "cancelled":
            self._jobs["survey"] = Job(work)
        return self._jobs["survey"]

    def warm_up(self, sizes: Sizes = (1, LONGEST)) -> None:
        """While the user reads the page, do what any training would have to do first."""
        survey = self.survey

        def work(job: Job[None]) -> None:
            if survey.wait() and survey.state == "done":
                lookup(DEFAULT_METHOD).load()  # imports torch, which takes seconds
                if len(self.ads) <= _MOST_ADS_TO_GUESS:
                    sleep(_SETTLE_SECONDS)
                    job.progress(0.0, "Counting phrases")  # A cancelled job ends at a report.
                    corpus = self.corpus(sizes, job.progress)
                    job.progress(0.5, "Weighing the evidence")
                    phrase_effects(corpus)

        for guess, job in list(self._jobs.items()):
            if guess not in ("survey", sizes) and job.running:
                job.cancel()
                self._jobs.pop(guess, None)
        if sizes not in self._jobs:
            self._jobs[sizes] = Job(work)

    def cool_down(self) -> None:
        """Stop that work, as other data has taken this one's place."""
        for job in list(self._jobs.values()):
            job.cancel()

    def corpus(self, sizes: Sizes = (1, LONGEST), progress: Progress = SILENT) -> Corpus:
        """Slow the first time for each range of sizes, so call it in a job."""
        while not self._lock.acquire(timeout=_POLL_SECONDS):
            progress(0.0, "Splitting the ads into phrases")  # lets the waiting job be cancelled
        try:
            if sizes not in self._corpora:
                known = next(iter(self._corpora.values()), None)
                self._corpora[sizes] = (
                    known.with_sizes(sizes) if known else build_corpus(self.ads, sizes, progress)
                )
            return self._corpora[sizes]
        finally:
            self._lock.release()

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns that could group the ads: all but the text and the outcome."""
        roles = self.ads.roles
        names = [*self.ads.confounders, *self.added, *(self.table.columns if self.table else ())]
        taken = {*roles.text, *roles.outcome_columns}
        return tuple(name for name in dict.fromkeys(names) if name not in taken)

    def column(self, name: str) -> pd.Series:
        """One value an ad. It is an error if an ad adds up rows that differ in this column."""
        if name in self.added:
            return self.added[name]
        return segment_values(self.ads, self.table, name).reset_index(drop=True)

    def with_column(self, name: str, values: pd.Series, confounder: bool = False) -> "Dataset":
        """The same ads with one more category each. A column of that name is replaced."""
        cells = pd.Series(np.asarray(values, dtype=object), dtype="str", name=name).fillna("")
        ads, table = self.ads, self.table
        if table is not None:
            by_row = cells.reindex(ads.row_ad, fill_value="").reset_index(drop=True)
            table = replace(table, frame=table.frame.assign(**{name: by_row}))
        if confounder or name in ads.confounders:
            levels = cells.replace("", MISSING).astype("category")
            confounders = ads.confounders.assign(**{name: levels})
            roles = replace(ads.roles, confounders=tuple(confounders))
            ads = replace(ads, confounders=confounders, roles=roles)
        dataset = replace(self, ads=ads, table=table, added={**self.added, name: cells})
        if ads is self.ads:
            dataset._corpora.update(self._corpora)
        return dataset


def display_name(name: str, synthetic: bool) -> str:
    """Made-up data is marked as that wherever it is named."""
    return f"{name} (synthetic)" if synthetic and "synthetic" not in name.lower() else name
