"""What every method takes and gives."""

from dataclasses import dataclass, field
from typing import Literal, Protocol

import numpy as np
import pandas as pd

from textattr.corpus import Corpus
from textattr.progress import Progress

Preset = Literal["default", "paper"]
# Maps share a colour scale where they share a unit. A log ratio of CTRs is all but a log-odds.
LOG_ODDS = "log-odds"


@dataclass(frozen=True, eq=False)
class Fit:
    """What a method learned.

    `importance` has shape (phrases, classes): how far each phrase of the corpus pushes an ad
    towards each class and away from the others, in `unit`. A lexicon lists the largest values of
    `ranking`, which has the same shape, or of `importance` where there is none. `losses` has a
    row for each report of training, `details` holds what the method chose from the data, and
    `weights` are the model's parameters.
    """

    importance: np.ndarray
    unit: str = LOG_ODDS
    ranking: np.ndarray | None = None
    losses: pd.DataFrame = field(default_factory=pd.DataFrame)
    details: dict[str, float | int | str] = field(default_factory=dict)
    weights: dict[str, np.ndarray] = field(default_factory=dict)


class Method(Protocol):
    """One seed gives one result, from any thread. A method may be given a part of a corpus, in
    which some phrases have no ads."""

    def __call__(self, corpus: Corpus, *, seed: int, preset: Preset, progress: Progress) -> Fit: ...


def relative(logits: np.ndarray) -> np.ndarray:
    """Each class's column less the mean of the others, since softmax ignores a shared shift."""
    classes = logits.shape[1]
    return (logits - logits.mean(axis=1, keepdims=True)) * (classes / (classes - 1))
