"""A decision, a confidence and the reasons for every advertiser."""

import numpy as np
import pandas as pd
from scipy import sparse

from textattr.progress import Progress
from textattr.verticals.calibration import Confidence, fit_confidence
from textattr.verticals.explain import Reasons
from textattr.verticals.labels import Labelling
from textattr.verticals.totals import largest
from textattr.verticals.training import Fitted, Trainer, Trial

# Advertisers are decided in batches of about this many keyword totals, to bound the memory.
_BATCH_CELLS = 250_000


def decide(
    trainer: Trainer, trial: Trial, whole: Fitted, labelling: Labelling, progress: Progress
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The decisions in the log's order, and the keywords behind each vertical.

    Advertisers that trained the model are decided by the fold's model that did not see them.
    """
    spend, recipe = trainer.space.spend, trial.recipe
    sizes = np.diff(spend.amounts.indptr)
    trained, others = labelling.trained, np.setdiff1d(np.arange(len(sizes)), labelling.trained)
    predicted, confidence = np.zeros(len(sizes), dtype=int), np.zeros(len(sizes))
    keywords, blind = np.empty(len(sizes), dtype=object), np.zeros(len(sizes), dtype=bool)
    reasons = Reasons(spend.keywords, labelling.classes)

    def settle(model: Fitted, rows: np.ndarray, chances: np.ndarray, sure: Confidence) -> None:
        predicted[rows] = chances.argmax(axis=1)
        confidence[rows] = np.where(blind[rows], chances.max(axis=1), sure(chances, sizes[rows]))
        keywords[rows] = reasons.add(model, spend.amounts[rows], predicted[rows])
        progress(pd.notna(keywords).mean(), "Finding the keywords behind each decision")

    blind[trained] = np.isnan(trial.scores[:, 0])
    seeing = ~blind[trained]
    evidence = (trial.chances, sizes[trained], trainer.y)
    for fold, model in enumerate(trial.models):
        inside = trainer.folds == fold
        sure = fit_confidence(*(part[seeing & ~inside] for part in evidence))
        for batch in _batches(np.flatnonzero(inside), sizes[trained]):
            settle(model, trained[batch], trial.chances[batch], sure)

    examples = [tuple(part[seeing] for part in evidence)]
    wanted = sizes[others][sizes[others] > 0]
    if len(wanted) and 2 * np.quantile(wanted, 0.25) <= np.quantile(sizes[trained], 0.25):
        examples.append(_as_small_advertisers(trainer, trial, wanted))
    sure = fit_confidence(*map(np.concatenate, zip(*examples, strict=True)))
    for rows in _batches(others, sizes):
        scores = whole.scores(whole.design(spend.amounts[rows]))
        blind[rows] = np.isnan(scores[:, 0])
        chances = trainer.chances(recipe, scores, trial.scores, slice(None))
        chances = np.maximum(chances, 1e-300) * labelling.allowed(rows)
        settle(whole, rows, chances / chances.sum(axis=1, keepdims=True), sure)

    guessed = np.select(
        [sizes == 0, blind],
        [
            "No spend, so the prediction is the most common vertical.",
            "No keyword that the model knows, so the prediction is the most common vertical.",
        ],
        "",
    )
    decisions = pd.DataFrame(
        {
            "advertiser": spend.advertisers,
            "label": labelling.labels,
            "predicted": labelling.classes[predicted],
            "confidence": confidence.round(4),
            "keywords": pd.array(keywords, dtype="str"),
            "spend": spend.amounts.sum(axis=1).round(6),
            "note": (pd.Series(labelling.remarks) + " " + guessed).str.strip(),
            "guessed": blind,
        }
    )
    return decisions, reasons.by_vertical()


def _as_small_advertisers(
    trainer: Trainer, trial: Trial, sizes: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Test results for the labelled advertisers cut down to as few keywords as `sizes`.

    People label their large advertisers, and a confidence learned on those alone would be far too
    high for small ones.
    """
    rng = np.random.default_rng(trainer.seed)
    amounts = trainer.amounts
    tickets = amounts.copy()
    tickets.data /= rng.exponential(size=tickets.nnz)  # The largest are a sample weighted by spend.
    cells = largest(tickets, rng.choice(sizes, amounts.shape[0]))
    small = sparse.csr_array((amounts[cells], cells), shape=amounts.shape)
    scores = np.empty_like(trial.scores)
    for fold, model in enumerate(trial.models):
        scores[trainer.folds == fold] = model.scores(model.design(small[trainer.folds == fold]))
    seeing = ~np.isnan(scores[:, 0])
    chances = trainer.chances(trial.recipe, scores[seeing], trial.scores, slice(None))
    return chances, np.diff(small.indptr)[seeing], trainer.y[seeing]


def _batches(rows: np.ndarray, sizes: np.ndarray) -> list[np.ndarray]:
    batch = np.cumsum(sizes[rows]) // _BATCH_CELLS
    return np.split(rows, np.flatnonzero(np.diff(batch)) + 1) if len(rows) else []
