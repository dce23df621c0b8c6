"""Scoring new copy, and what to change in it."""

from textattr.drafts.abtest import impressions_needed
from textattr.drafts.accuracy import Accuracy
from textattr.drafts.edits import Edit, suggest_edits
from textattr.drafts.fit import fit_draft_model
from textattr.drafts.model import DraftModel
from textattr.drafts.table import score_table

__all__ = [
    "Accuracy",
    "DraftModel",
    "Edit",
    "fit_draft_model",
    "impressions_needed",
    "score_table",
    "suggest_edits",
]
