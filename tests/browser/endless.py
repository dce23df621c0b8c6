"""`textattr` with work that goes on until it is stopped, so that tests need not race it."""

import itertools
import time

from textattr.cli import main
from textattr.methods.registry import METHODS, Entry
from textattr.runs import train_run
from textattr.ui import workspace


def fit(corpus, *, seed, preset, progress):
    for step in itertools.count(1):
        progress(1 - 1 / step, "Training", {"Error": 1 / step})
        time.sleep(0.1)


class Endless(Entry):
    def load(self):
        return fit


def weigh_for_ever(corpus, settings, progress, on_ranked):
    """Runs on single words stall once their phrases are ranked."""

    def stall(ranking):
        on_ranked(ranking)
        if settings.ngrams == (1, 1):
            fit(corpus, seed=0, preset="default", progress=progress)

    return train_run(corpus, settings, progress, stall)


if __name__ == "__main__":
    METHODS["endless"] = Endless("Endless", "Never done", "", "", True)
    workspace.train_run = weigh_for_ever
    main()
