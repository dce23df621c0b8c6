"""The measures against values worked out by hand, and against known truth."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats
from statsmodels.stats.multitest import multipletests

from tests.evaluation.simulated import GOOD, columns, corpus_of, places, simulate
from textattr.corpus import units
from textattr.evaluation.brands import brand_words
from textattr.evaluation.holdout import Holdout, cluster_count
from textattr.evaluation.measures import ConfounderModel, directed, mean_log_odds
from textattr.evaluation.overlap import stability
from textattr.evaluation.statistics import corpus_statistics
from textattr.evaluation.uncertainty import combine, holm, leave_one_out


def labelled(words, high, **confounders):
    """Each ad also has words of its own, so that no two are near-copies."""
    texts = [f"{word} a{row} b{row} c{row}" for row, word in enumerate(words)]
    frame = pd.DataFrame({"headline": texts, "label": np.where(high, "high", "low"), **confounders})
    return corpus_of(frame, confounders=tuple(confounders), label="label")


def informativeness(corpus, *phrases):
    model = ConfounderModel.fit(Holdout.of(corpus, 0, 0), 0)
    return combine(model.informativeness(columns(corpus, *phrases))[None], cluster_count(corpus))


def entropy(share):
    return special.entr(share) + special.entr(1 - share)


def test_log_odds_by_hand():
    # Held out: "free" in 3 high ads and 1 low, "now" in 2 high, "rare" in none. Half are high.
    words = ["free"] * 4 + ["now"] * 2 + ["rare free"] * 34
    corpus = labelled(words, np.array([1, 1, 1, 0, 1, 1] + [1] * 15 + [0] * 19))
    holdout = replace(Holdout.of(corpus, 0, 0), held=np.arange(40) < 6)
    phrases = columns(corpus, "free", "now", "rare")
    # At that mix the 5 high ads weigh 0.6 each and the low one 3. Half an ad is added to both.
    expected = (np.log(2.3 / 3.5) + np.log(1.7 / 0.5) + 0) / 3
    assert mean_log_odds(holdout, phrases, 0)[0] == pytest.approx(expected)
    assert mean_log_odds(holdout, phrases, 1)[0] == pytest.approx(-expected)


def test_informativeness_is_the_entropy_that_a_word_removes():
    rng = np.random.default_rng(0)
    word, brand = rng.random((2, 12_000)) < 0.5
    high = rng.random(12_000) < special.expit(2 * word + 2 * brand - 2)
    corpus = labelled(np.where(word, "free", "x"), high, brand=np.where(brand, "a", "b"))
    # By symmetry both brands give the same: chances of 0.5 and 0.88, against their mean.
    chances = special.expit(np.array([0, 2]))
    truth = entropy(chances.mean()) - entropy(chances).mean()
    found = informativeness(corpus, "free")
    assert found.low < truth < found.high
    assert found.value == pytest.approx(truth, rel=0.15)


def test_in_pairs_it_is_the_conditional_likelihood():
    # The ad with the word wins 80% of pairs, so each pair of ads loses ln 2 - H(0.8) of doubt.
    wins = np.random.default_rng(0).random(6_000) < 0.8
    high, pair = np.column_stack([wins, ~wins]).ravel(), np.repeat(np.arange(6_000), 2)
    corpus = labelled(["free", "x"] * 6_000, high, pair=[f"p{n}" for n in pair])
    found, truth = informativeness(corpus, "free"), (np.log(2) - entropy(0.8)) / 2
    assert found.low < truth < found.high
    assert found.value == pytest.approx(truth, rel=0.15)


def test_a_topic_word_earns_nothing_where_experiments_are_the_confounder():
    rng = np.random.default_rng(0)
    experiment = np.repeat(np.arange(800), 3)
    topical = experiment % 2 == 0
    # Only some headlines of a popular topic name it, and naming it does nothing.
    words = np.where(topical & (rng.random(2_400) < 0.8), "cats", "x")
    high = rng.random(2_400) < np.where(topical, 0.8, 0.2)
    controlled = labelled(words, high, experiment=[f"e{n}" for n in experiment])
    assert informativeness(controlled, "cats").value < 0.003
    assert informativeness(labelled(words, high), "cats").value > 0.1


def test_brand_names_have_log_odds_but_no_informativeness():
    corpus = corpus_of(simulate(3_000))
    names, holdout = ["name19", "name18", "name17", "premium"], Holdout.of(corpus, 0, 0)
    odds = [mean_log_odds(holdout, columns(corpus, *words), 0)[0] for words in (names, GOOD)]
    assert odds[0] > odds[1] > 0
    assert informativeness(corpus, *names).value < 0.003
    assert informativeness(corpus, *GOOD).low > 0.02


def test_an_ad_seen_twice_hardly_counts():
    frame = simulate(400)
    frame.loc[0, ["impressions", "clicks"]] = 2, 1
    weights = Holdout.of(corpus_of(frame), 0, 0).weights
    assert weights[0] < 0.1 < 0.7 < weights[frame["impressions"] >= 200].min()


def test_copies_and_small_groups_stay_on_one_side_and_four_splits_test_every_ad():
    frame = simulate(600).assign(group=[f"g{row // 3}" for row in range(600)])
    frame.loc[300:329, "headline"] = frame["headline"][:30].to_numpy()
    corpus = corpus_of(frame, confounders=("group",))
    holdouts = [Holdout.of(corpus, 5, split) for split in range(4)]
    assert (sum(each.held.astype(int) for each in holdouts) == 1).all()
    for holdout in holdouts:
        sides = frame.assign(held=holdout.held)
        assert all(sides.groupby(key)["held"].nunique().max() == 1 for key in ("headline", "group"))
        half, whole = holdout.training_rows(4), holdout.training_rows(8)
        assert set(half) < set(whole) == set(np.flatnonzero(~holdout.held))
        assert set(units(corpus)[half]).isdisjoint(units(corpus)[np.setdiff1d(whole, half)])


@pytest.mark.parametrize(("odds", "gain", "expected"), [(2, 3, 6), (-2, 3, -6), (-2, -3, -6)])
def test_directed_informativeness_is_never_good_for_two_bad_measures(odds, gain, expected):
    spread = np.array([[0.5] * 3, [-0.5] * 3])
    assert directed(odds + spread, gain + spread)[:, 0].mean() == pytest.approx(expected)


def test_splits_that_differ_give_nadeau_and_bengios_corrected_t():
    values = np.array([1.0, 2.0, 4.0, 5.0])
    found = combine(np.tile(values[:, None], 11), clusters=10)
    error = np.sqrt((1 / 4 + 1 / 3) * 10 / 3)
    assert (found.value, found.error, found.freedom) == pytest.approx((3, error, 3))
    assert found.p_value == pytest.approx(2 * stats.t.sf(3 / error, 3))
    assert (found.low, found.high) == pytest.approx(stats.t.interval(0.95, 3, 3, error))


def test_repeating_one_split_cannot_shrink_the_interval_to_nothing():
    blocks = np.random.default_rng(0).normal(size=100)
    replicates = leave_one_out(blocks) / leave_one_out(np.ones(100))
    found = combine(np.tile(replicates, (1_000, 1)), clusters=100)
    assert found.error == pytest.approx(stats.sem(blocks) / np.sqrt(3), rel=0.02)


def test_intervals_widen_when_ads_are_copies():
    rng = np.random.default_rng(0)
    word = rng.random(3_000) < 0.5
    high = rng.random(3_000) < np.where(word, 0.8, 0.3)

    def error(source):
        texts = [f"{'free' if word[n] else 'x'} a{n} b{n} c{n}" for n in source]
        bids = np.arange(3_000) % 10 + 0.5
        frame = pd.DataFrame({"headline": texts, "label": high[source].astype(int), "bid": bids})
        return informativeness(corpus_of(frame, (1, 1), ("bid",), label="label"), "free").error

    assert error(np.arange(3_000) // 10) > 2 * error(np.arange(3_000))


def test_holm_matches_statsmodels():
    p_values = np.array([0.03, 0.001, 0.5, 0.02, 0.021])
    assert holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])


def test_brand_words_are_names_and_wording_of_a_few_brands():
    frame = simulate(2_000, brands=40)
    number = frame["brand"].str[1:].astype(int)
    frame.loc[number < 3, "headline"] += " smalltown homes"
    frame.loc[::2, "headline"] += " homes"
    # A name that many others mention too is still a name.
    frame.loc[number == 7, "brand"] = "Acme"
    frame.loc[(number == 7) | (frame.index % 10 == 0), "headline"] += " acme"
    corpus = corpus_of(frame, (1, 2))
    assert brand_words(
        corpus, places(corpus, "name3", "smalltown", "smalltown homes", "acme")
    ).all()
    ordinary = [*GOOD, "premium", "homes", *(f"w{n}" for n in range(150))]
    assert not brand_words(corpus, places(corpus, *ordinary)).any()


@pytest.mark.parametrize("brands", [1, 2])
def test_with_few_brands_ordinary_words_are_no_brand_words(brands):
    corpus = corpus_of(simulate(brands=brands))
    assert not brand_words(corpus, places(corpus, *GOOD, *(f"w{n}" for n in range(150)))).any()
    assert brand_words(corpus, places(corpus, "name0"))[0] == (brands > 1)


def test_stability_by_hand():
    assert stability([{1, 2, 3, 4}, {1, 2, 5, 6}, {1, 2, 3}]) == pytest.approx((2 + 3 + 2) / 12)
    assert np.isnan(stability([{1}]))


def test_corpus_statistics_by_hand():
    frame = simulate(40).assign(headline=["Buy now!", "Buy red shoes"] * 20)
    frame["brand"] = [f"b{row}" for row in range(40)]
    assert corpus_statistics(corpus_of(frame)).iloc[0].tolist() == [40, 5, 3, 10.5]
