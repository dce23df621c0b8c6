"""Find which ad wording works, whoever the ad is by."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from textattr.errors import InputError

if TYPE_CHECKING:
    from textattr.api import compare, explain, load, train
    from textattr.report import report_html
    from textattr.runs import Run, draft_edits, open_run, save_run, score_drafts
    from textattr.samples import load_sample

__all__ = [
    "InputError",
    "Run",
    "compare",
    "draft_edits",
    "explain",
    "load",
    "load_sample",
    "open_run",
    "report_html",
    "save_run",
    "score_drafts",
    "train",
]

# Imported on first use, so that `textattr --help` loads no numerical library.
_HOMES = {
    **dict.fromkeys(("compare", "explain", "load", "train"), "api"),
    **dict.fromkeys(("Run", "draft_edits", "open_run", "save_run", "score_drafts"), "runs"),
    "load_sample": "samples",
    "report_html": "report",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'textattr' has no attribute {name!r}")
    return getattr(import_module(f"textattr.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
