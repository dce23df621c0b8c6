"""What every method in the registry must do."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from tests.simulate import BAD, GOOD, corpus_of, fit, simulate
from textattr.errors import Cancelled
from textattr.lexicon import rank_phrases
from textattr.methods.registry import METHODS
from textattr.progress import Progress
from textattr.runs import Settings, train_run

pytestmark = [
    pytest.mark.parametrize("method", METHODS),
    pytest.mark.filterwarnings("error::RuntimeWarning"),
]


@pytest.fixture(scope="module")
def small():
    return corpus_of(simulate(200))


@pytest.fixture(scope="module")
def unconfounded():
    return corpus_of(simulate(1200, brands=1), confounders=[])


@pytest.fixture(scope="module")
def awkward():
    frame = simulate(120)
    frame["bid"] = np.where(np.arange(120) % 9, np.arange(120) / 7, np.nan)
    frame["tier"] = pd.qcut(frame["ctr"], 3, labels=["poor", "fair", "good"]).astype(str)
    return {
        "three classes": corpus_of(frame, label="tier"),
        "bare rates, an amount": corpus_of(frame, (2, 3), ["bid"], ctr="ctr", numeric="bid"),
        "no comparable ads": corpus_of(frame.assign(brand=frame.index.map("b{}".format))),
        "30 ads, phrases without ads": corpus_of(frame).take(np.arange(30)),
    }


def test_clear_effects_reach_the_right_class(method, unconfounded):
    ranked = rank_phrases(unconfounded, fit(method, unconfounded), 10)
    for name, planted in (("high", GOOD), ("low", BAD)):
        listed = {word for p in ranked["phrase"][ranked["class"] == name] for word in p.split()}
        assert sum(not listed.isdisjoint(phrase.split()) for phrase in planted) >= 2


def test_one_seed_gives_one_result_from_any_thread(method, small):
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: fit(method, small, seed=3).importance, range(2))
    assert first.any()
    assert np.array_equal(first, second)


def test_awkward_data_gives_a_finite_lexicon(method, awkward):
    for name, corpus in awkward.items():
        run = train_run(corpus, Settings(method, corpus.sizes, depth=5))
        table = run.lexicon(5).table
        assert np.isfinite(run.importance.values).all(), name
        assert run.importance.values.shape[1] == len(corpus.outcome.classes), name
        assert (table["score"] > 0).all() and (table["ads"] > 0).all(), name
        assert table["q_value"].between(0, 1).all(), name
        assert not (table["lift_low"] > table["lift_high"]).any(), name


def test_it_can_be_cancelled(method, small):
    def cancel(update):
        raise Cancelled

    with pytest.raises(Cancelled):
        fit(method, small, progress=Progress(cancel))
