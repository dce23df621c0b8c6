"""The baselines against independent references, and against known effects."""

import numpy as np
import pytest
import torch
from scipy import sparse, special
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import mutual_info_score

from tests.evaluation.simulated import BAD, GOOD, corpus_of, places, simulate
from textattr.lexicon import rank_phrases
from textattr.methods import adversarial_selector as selector
from textattr.methods.association import Tally
from textattr.methods.logistic import Logistic
from textattr.methods.registry import lookup
from textattr.methods.validation import best_on_path, best_ranking
from textattr.progress import SILENT


@pytest.fixture(scope="module")
def corpus():
    return corpus_of(simulate())


def train(name, corpus):
    return lookup(name).load()(corpus, seed=0, preset="default", progress=SILENT)


def top(name, corpus, count=5):
    ranked = rank_phrases(corpus, train(name, corpus), count)
    return {label: set(rows["phrase"]) for label, rows in ranked.groupby("class")}


@pytest.mark.parametrize(("l1_ratio", "close"), [(0.0, 1e-4), (0.7, 0.03)])
def test_the_solver_matches_scikit_learn(l1_ratio, close):
    rng = np.random.default_rng(0)
    design = (rng.random((2_000, 12)) < 0.2).astype(float)
    target = rng.random(2_000) < special.expit(design @ np.linspace(-1, 1, 12))
    weights = rng.uniform(0.5, 2, 2_000)
    rows = Logistic(sparse.csr_array(design), target.astype(float), weights, np.zeros(2_000))
    found = rows.solve(np.full(12, 20 * (1 - l1_ratio)), 20 * l1_ratio, tolerance=1e-5)
    reference = LogisticRegression(
        C=1 / 20, l1_ratio=l1_ratio, solver="saga", fit_intercept=False, tol=1e-8, random_state=0
    )
    assert found == pytest.approx(reference.fit(design, target, weights).coef_[0], abs=close)


def test_the_path_stops_at_the_first_rise():
    tried = []

    def solve(strength, start):
        tried.append(strength)
        return np.array([strength])

    assert best_on_path([9, 5, 3, 2, 1], solve, lambda found: abs(found[0] - 5))[1] == 5
    assert tried == [9, 5, 3]


def test_validation_prefers_true_effects_to_brand_names(corpus):
    def ranking(words):
        scores = np.zeros((len(corpus.vocabulary), 2))
        scores[places(corpus, *words)] = 1, -1
        return scores

    rankings = [ranking(["name19", "name18", "premium"]), ranking(GOOD), ranking(BAD)]
    assert best_ranking(corpus, np.arange(len(corpus)) < 500, rankings) == 1


def test_log_odds_by_hand():
    # 8 of the phrase's 10 ads are high, of 50 in 100. Two ads are added: one high, one low.
    tally = Tally(np.array([[8.0, 2.0]]), np.array([50.0, 50.0]), 100)
    expected = np.log(9 / 3) - np.log(43 / 49)
    assert tally.log_odds(2)[0] == pytest.approx([expected, -expected])


def test_mutual_information_matches_scikit_learn():
    tally = Tally(np.array([[8.0, 2.0]]), np.array([50.0, 50.0]), 100)
    expected = 1_000 * mutual_info_score(None, None, contingency=np.array([[8, 2], [42, 48]]))
    assert tally.mutual_information(0)[0] == pytest.approx([expected, -expected])


@pytest.mark.parametrize("name", ["rc", "rr", "as"])
def test_methods_with_a_control_find_the_true_effects(name, corpus):
    assert top(name, corpus) == {"high": set(GOOD), "low": set(BAD)}


@pytest.mark.parametrize("name", ["r", "log-odds", "mi"])
def test_methods_without_one_credit_the_strongest_brand(name, corpus):
    assert "name19" in top(name, corpus)["high"]


@pytest.mark.parametrize("name", ["r", "rc", "rr", "log-odds", "mi"])
def test_all_find_the_true_effects_where_brands_do_not_differ(name):
    assert top(name, corpus_of(simulate(brands=1))) == {"high": set(GOOD), "low": set(BAD)}


def test_a_regression_gives_effects_in_log_odds(corpus):
    importance = train("rc", corpus).importance
    assert importance[places(corpus, *GOOD), 0] == pytest.approx(0.4, abs=0.08)
    assert importance[places(corpus, *BAD), 1] == pytest.approx(0.4, abs=0.08)


def test_the_selector_sums_attention_over_each_phrases_own_places():
    frame = simulate(60)
    frame.loc[::3, "headline"] += " free fast ship"
    corpus = corpus_of(frame, (1, 3))
    reader = selector.Reader(corpus.stream)
    model = selector.AttentionRNN(reader.words, np.zeros(2), np.random.default_rng(0))
    expected = 0.0
    with torch.no_grad():
        sums = selector.attend(corpus, model, reader, SILENT)
        for row in range(0, 60, 3):
            # Alone in its batch an ad has no padding, only the break after its last word.
            attention = reader.read(model, np.array([row]))[0][0, :-1]
            expected += float(attention[-2:].mean()) * len(attention)
    assert sums[places(corpus, "fast ship")[0], :2] == pytest.approx([20, expected], rel=1e-4)
