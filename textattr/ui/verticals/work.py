"""What the Verticals page was asked to do, and the background work that does it."""

from dataclasses import dataclass, field, replace

from textattr.errors import InputError
from textattr.jobs import Job
from textattr.reading import Ambiguous, Source
from textattr.ui import session
from textattr.verticals import Classification, Reading, sample_files
from textattr.verticals.classifying import Inputs, Settings
from textattr.verticals.columns import MissingColumn

JOB, GRID_JOB = "verticals", "verticals-grid"
_FILES, _DONE = "verticals-files", "verticals-done"


@dataclass(frozen=True)
class Files:
    spend: tuple[Source, ...] = ()
    labels: Source | None = None
    categories: Source | None = None
    reading: Reading = field(default_factory=Reading)
    synthetic: bool = False


@dataclass(frozen=True)
class Done:
    files: Files
    inputs: Inputs
    settings: Settings
    result: Classification


@dataclass(frozen=True)
class Question:
    """A file left something open that the user can settle."""

    problem: Ambiguous | MissingColumn
    settings: Settings


def files() -> Files:
    return session.workspace().kept.get(_FILES, Files())


def keep_files(chosen: Files) -> None:
    session.workspace().kept[_FILES] = chosen


def last_done() -> Done | None:
    """The latest result. It outlasts a later attempt that fails or is cancelled."""
    space = session.workspace()
    job = space.jobs.get(JOB)
    if job and isinstance(job.result, Done) and space.kept.get(_DONE) is not job.result:
        space.kept[_DONE] = job.result
        if stale := space.jobs.pop(GRID_JOB, None):
            stale.cancel()
    return space.kept.get(_DONE)


def start(settings: Settings) -> None:
    chosen = files()

    def work(job: Job[Done | Question]) -> Done | Question:
        if chosen.labels is None:
            raise InputError("There are no labels. Add a file of advertisers and their verticals.")
        try:
            inputs = Inputs(chosen.spend, chosen.labels, chosen.categories, chosen.reading)
            return Done(chosen, inputs, settings, inputs.classify(settings, job.progress))
        except (Ambiguous, MissingColumn) as problem:
            return Question(problem, settings)

    session.start_job(JOB, work)


def start_sample() -> None:
    spend, labels, categories = sample_files()
    keep_files(Files((spend,), labels, categories, synthetic=True))
    start(Settings())


def answer(question: Question, value: str) -> None:
    reading, problem = files().reading, question.problem
    if isinstance(problem, Ambiguous):
        decimal = problem.option == "decimal"
        reading = replace(reading, decimal=value) if decimal else replace(reading, date_order=value)
    elif problem.role == "label":
        reading = replace(reading, label_columns=[value])
    else:
        reading = replace(reading, columns={**reading.columns, problem.role: value})
    keep_files(replace(files(), reading=reading))
    start(question.settings)
