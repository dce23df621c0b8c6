"""Runs: training them, saving them and opening them."""

from textattr.runs.format import SUFFIX, open_run, save_run
from textattr.runs.run import Run, Settings, train_run
from textattr.runs.store import RunStore, Saved

__all__ = ["SUFFIX", "Run", "RunStore", "Saved", "Settings", "open_run", "save_run", "train_run"]
