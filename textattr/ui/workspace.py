"""All that one browser tab is working on: its data, its runs and its jobs."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from threading import Lock
from typing import Any, TypeVar, cast

from textattr.errors import InputError
from textattr.jobs import Job
from textattr.methods.base import Preset
from textattr.methods.registry import lookup
from textattr.progress import Progress
from textattr.runs import Run, RunStore, Saved, Settings, train_run
from textattr.text.ngrams import format_sizes
from textattr.ui.dataset import Dataset, display_name
from textattr.ui.loading import Unusable

T = TypeVar("T")

READING, TRAINING = "reading", "training"
# The scripts of a double click's two halves can run at the same time.
_STARTING = Lock()


@dataclass(eq=False)
class HeldRun:
    """A run of this session. One that is on the disk is read when `run` is first asked for.

    `unsaved` says why the run is in memory only.
    """

    id: str
    name: str
    settings: Settings
    data_name: str
    fingerprint: str
    unsaved: str = ""
    loaded: Run | None = None

    @classmethod
    def of(cls, saved: Saved) -> "HeldRun":
        settings = Settings(saved.method, saved.ngrams, saved.seed, cast(Preset, saved.preset))
        data_name = display_name(saved.data_name, saved.synthetic)
        return cls(saved.id, saved.name, settings, data_name, saved.fingerprint)

    @property
    def run(self) -> Run:
        self.loaded = run = self.loaded or RunStore().open(self.id)
        return run

    def tokenised(self, data: Dataset | None, progress: Progress) -> Run:
        """The run, sharing the corpus of `data` if it has the same ads. Call this in a job."""
        if data is None or data.ads.fingerprint != self.fingerprint:
            return self.run
        return replace(self.run, _corpus=data.corpus(self.settings.ngrams, progress))

    def save(self) -> None:
        try:
            self.id, self.unsaved = RunStore().save(self.run, self.name), ""
        except (InputError, OSError) as error:
            self.unsaved = str(error)


@dataclass(eq=False)
class Workspace:
    """`runs` is oldest first. `chosen` is the run that the result pages show.

    `unusable` is a file that waits for the user's help, while `data` stays as it was.
    """

    data: Dataset | None = None
    unusable: Unusable | None = None
    runs: list[HeldRun] = field(default_factory=list)
    chosen: HeldRun | None = None
    jobs: dict[str, Job[Any]] = field(default_factory=dict)
    # What a page wants to keep through a refresh, under a key of its own.
    kept: dict[str, Any] = field(default_factory=dict)
    token: str = field(default_factory=lambda: secrets.token_urlsafe(12))
    _collected: Job[Any] | None = None
    _show_next: bool = True

    def fork(self) -> "Workspace":
        """The same work for another tab. From here on, neither sees what the other does."""
        copies = {"runs": list(self.runs), "jobs": dict(self.jobs), "kept": dict(self.kept)}
        return replace(self, token=Workspace().token, **copies)  # type: ignore[arg-type]

    def runs_of(self, fingerprint: str) -> list[HeldRun]:
        return [held for held in self.runs if held.fingerprint == fingerprint]

    def load(self, data: Dataset) -> None:
        """Make `data` the current data. Earlier runs stay."""
        if self.data:
            self.data.cool_down()
        self.data, self.unusable = data, None
        data.warm_up()
        self.jobs.pop(READING, None)
        own = self.runs_of(data.ads.fingerprint)
        if own and self.chosen not in own:
            self.chosen = own[-1]
        for held in self.runs:
            if held not in (*own, self.chosen) and not held.unsaved:
                held.loaded = None  # frees its ads, and is read from the disk if asked for again

    def open(self, run_id: str) -> None:
        """Show a saved run, with its ads as the current data and its siblings beside it."""
        held = next((held for held in self.runs if held.id == run_id), None)
        run = held.run if held else RunStore().open(run_id)
        listed = [saved for saved in RunStore().list() if not saved.problem]
        fingerprint = held.fingerprint if held else run.ads.fingerprint
        known = {each.id for each in self.runs}
        siblings = [s for s in listed if s.fingerprint == fingerprint or s.id == run_id]
        self.runs += [HeldRun.of(saved) for saved in reversed(siblings) if saved.id not in known]
        held = next(held for held in self.runs if held.id == run_id)
        held.loaded = run
        if self.data is None or self.data.ads.fingerprint != fingerprint:
            self.load(Dataset(run.ads))
        self.chosen = held

    def rename(self, run_id: str, name: str) -> None:
        RunStore().rename(run_id, name)
        for held in self.runs:
            if held.id == run_id:
                held.name = RunStore().describe(run_id).name

    def delete(self, run_id: str) -> None:
        RunStore().delete(run_id)
        self.runs = [held for held in self.runs if held.id != run_id]
        if self.chosen not in self.runs:
            self.chosen = self.runs[-1] if self.runs else None

    def start(self, key: str, work: Callable[[Job[T]], T], title: str = "") -> Job[T]:
        """The job under `key`, which is a new one unless the last is still running."""
        with _STARTING:
            if key not in self.jobs or not self.jobs[key].running:
                self.jobs[key] = Job(work, title)
            return self.jobs[key]

    @property
    def training(self) -> bool:
        return TRAINING in self.jobs and self.jobs[TRAINING].running

    def train(self, settings: Settings, data: Dataset, show: bool = True) -> bool:
        """Start training, unless it is under way. False if this very run is already here.

        With `show`, the run becomes the chosen one.
        """
        if self.training:
            return True
        self.collect()
        self._show_next = show
        for held in self.runs_of(data.ads.fingerprint):
            if held.loaded and held.loaded.settings == settings:
                self.chosen = held if show else self.chosen
                self.jobs.pop(TRAINING, None)
                return False
        self.start(TRAINING, lambda job: _train(job, data, settings), run_name(settings))
        return True

    def collect(self) -> None:
        """Take in what the reading and the training jobs have finished."""
        if (job := self.jobs.get(READING)) and job.state == "done":
            del self.jobs[READING]
            if isinstance(job.result, Dataset):
                self.load(job.result)
            else:
                self.unusable = job.result
        job = self.jobs.get(TRAINING)
        if job and job.state == "done" and job.result and job is not self._collected:
            self._collected = job
            if self._show_next or self.chosen is None:
                self.chosen = job.result
            self.runs = [*(held for held in self.runs if held.id != job.result.id), job.result]


def run_name(settings: Settings) -> str:
    """The method, and whichever settings are not the defaults."""
    usual = Settings(settings.method)
    parts = [
        lookup(settings.method).label,
        f"{format_sizes(settings.ngrams)}-word phrases" * (settings.ngrams != usual.ngrams),
        f"seed {settings.seed}" * (settings.seed != usual.seed),
        "as printed" * (settings.preset != usual.preset),
        f"top {settings.depth}" * (settings.depth != usual.depth),
    ]
    return ", ".join(filter(None, parts))


def _train(job: Job[HeldRun], data: Dataset, settings: Settings) -> HeldRun:
    """The worker saves the run itself, so that closing the tab loses nothing."""
    corpus = data.corpus(settings.ngrams, job.progress.part(0, 0.1))
    steps = job.progress.part(0.1, 0.97)
    run = train_run(corpus, settings, steps, lambda ranking: job.publish((corpus.outcome, ranking)))
    unsaved_id = f"unsaved-{secrets.token_hex(4)}"
    held = HeldRun(unsaved_id, job.title, settings, data.name, data.ads.fingerprint, loaded=run)
    job.progress(0.97, "Saving the run")
    held.save()
    return held
