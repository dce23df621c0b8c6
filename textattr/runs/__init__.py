"""Runs: training them, saving them, opening them and scoring drafts with them."""

from textattr.runs.format import SUFFIX, open_run, save_run
from textattr.runs.run import Run, Settings, train_run
from textattr.runs.scoring import draft_edits, draft_model, score_drafts
from textattr.runs.store import RunStore, Saved

__all__ = [
    "SUFFIX",
    "Run",
    "RunStore",
    "Saved",
    "Settings",
    "draft_edits",
    "draft_model",
    "open_run",
    "save_run",
    "score_drafts",
    "train_run",
]
