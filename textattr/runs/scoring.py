"""Scoring drafts with a run of any method."""

from collections.abc import Iterable, Sequence
from weakref import WeakKeyDictionary

import pandas as pd

from textattr.drafts import DraftModel, Edit, fit_draft_model, score_table, suggest_edits
from textattr.drafts.limits import find_platform
from textattr.drafts.table import text_columns
from textattr.errors import InputError
from textattr.progress import SILENT, Progress
from textattr.reading.names import listed
from textattr.runs.run import Run

# Each run's draft model, once it has been fitted or read, for as long as the run is held.
FITTED: WeakKeyDictionary[Run, DraftModel] = WeakKeyDictionary()


def draft_model(
    run: Run, progress: Progress = SILENT, language_model: str | None = None
) -> DraftModel:
    """Fitted from the run's ads and seed on first use. One with embeddings is not remembered."""
    if language_model is not None:
        return fit_draft_model(run.corpus, run.settings.seed, progress, language_model)
    if run not in FITTED:
        FITTED[run] = fit_draft_model(run.corpus, run.settings.seed, progress)
    return FITTED[run]


def check_good_label(run: Run) -> None:
    """A higher score is better only where it is known which label is the good one."""
    roles = run.ads.roles
    if roles.label and roles.positive is None:
        raise InputError(
            f"It is not known which of the labels {listed(run.ads.outcome.classes)} is the good "
            "one, so drafts cannot be ranked. Name it (--positive), and train again."
        )


def score_drafts(
    run: Run,
    drafts: str | Iterable[str] | pd.DataFrame,
    text: str | Sequence[str] | None = None,
    baseline: str | None = None,
    platform: str | None = None,
) -> pd.DataFrame:
    """The drafts in their order, with a `score` (higher is better), a rank and a predicted lift.

    `text` names a table's text columns, which are otherwise recognised. The lift is over the text
    of a `baseline`, or else over the average ad. `platform`, such as "google", adds `over_limit`.
    """
    check_good_label(run)
    limits = find_platform(platform) if platform else None
    if isinstance(drafts, pd.DataFrame):
        given = [text] if isinstance(text, str) else text or ()
        columns = text_columns(drafts, given, run.ads.roles.text)
    else:
        cells = drafts if isinstance(drafts, pd.Series | str) else list(drafts)
        drafts, columns = pd.Series(cells).to_frame("draft"), ["draft"]
    return score_table(draft_model(run), drafts, columns, baseline, limits)


def draft_edits(run: Run, draft: str) -> list[Edit]:
    """Phrases to drop from a draft, and proven ones that similar ads use."""
    check_good_label(run)
    return suggest_edits(draft_model(run), run.corpus, draft)
