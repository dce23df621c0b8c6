"""`textattr` with one more method, which trains until it is stopped: tests need not race it."""

import itertools
import time

from textattr.cli import main
from textattr.methods.registry import METHODS, Entry


def fit(corpus, *, seed, preset, progress):
    for step in itertools.count(1):
        progress(1 - 1 / step, "Training", {"Error": 1 / step})
        time.sleep(0.1)


class Endless(Entry):
    def load(self):
        return fit


if __name__ == "__main__":
    METHODS["endless"] = Endless("Endless", "Never done", "", "", True)
    main()
