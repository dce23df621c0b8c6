"""The draft model of the chosen run, made ready in the background."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial

from textattr.corpus import Corpus
from textattr.drafts import DraftModel, Edit, fit_draft_model, suggest_edits
from textattr.drafts.limits import likely_platform
from textattr.embeddings import DEFAULT_MODEL
from textattr.errors import InputError
from textattr.importance import Importance
from textattr.jobs import Job
from textattr.progress import Progress
from textattr.runs import RunStore
from textattr.runs.scoring import FITTED
from textattr.text.tokens import join_cells
from textattr.ui import session
from textattr.ui.dataset import Dataset
from textattr.ui.draft.entry import starters
from textattr.ui.widgets import in_background
from textattr.ui.workspace import HeldRun

# A job each, so that switching the language model off and on again fits nothing twice.
_PLAIN, _WITH_EMBEDDINGS = "draft-model", "draft-model-embeddings"
_REMEMBERED_DRAFTS = 64


@dataclass(frozen=True, eq=False)
class Scorer:
    """`platform` is the one whose character limits the ads keep, if any.

    `edits` remembers its answers, so that a click works out only the draft that has changed.
    """

    model: DraftModel
    corpus: Corpus
    importance: Importance
    platform: str | None
    edits: Callable[[str], list[Edit]]


def ready_scorer(held: HeldRun, embeddings: bool) -> Scorer | None:
    """None, with progress or an error shown, until the model has been fitted."""
    data = session.current_data()

    def work(job: Job[Scorer]) -> Scorer:
        return _prepare(held, data, embeddings, job.progress)

    slot = _WITH_EMBEDDINGS if embeddings else _PLAIN
    inputs = held.fingerprint, held.settings.ngrams, held.settings.seed
    return in_background(slot, inputs, work, "Learning to rank drafts")


def drop_unfinished_embeddings() -> None:
    """The switch stops a fit that is under way, and lets one that failed be tried again."""
    jobs = session.workspace().jobs
    if _WITH_EMBEDDINGS in jobs and jobs[_WITH_EMBEDDINGS].state != "done":
        jobs.pop(_WITH_EMBEDDINGS).cancel()


def _prepare(held: HeldRun, data: Dataset | None, embeddings: bool, progress: Progress) -> Scorer:
    corpus, seed = held.tokenised(data, progress.part(0, 0.15)).corpus, held.settings.seed
    if embeddings:
        model = fit_draft_model(corpus, seed, progress.part(0.15, 0.95), DEFAULT_MODEL)
    elif held.run in FITTED:
        model = FITTED[held.run]
    else:
        model = FITTED[held.run] = fit_draft_model(corpus, seed, progress.part(0.15, 0.95))
        with suppress(InputError):  # An unsaved run or a full disk only costs the next fit.
            RunStore().keep_draft_model(held.id, model)
    importance = model.importance(corpus.outcome.classes)
    # The first use builds look-up tables, which the first keystroke should not wait for.
    first = corpus.ads.text.head(1)
    model.predict(first)
    importance.map(first.iloc[0].tolist())
    edits = lru_cache(_REMEMBERED_DRAFTS)(partial(suggest_edits, model, corpus))
    for cells in starters(corpus.ads):
        edits(join_cells(cells))
    return Scorer(model, corpus, importance, likely_platform(corpus.ads.text), edits)
