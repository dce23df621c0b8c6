"""Classes from rates, and the paper's pairs."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.evaluation.simulated import ads_of, simulate
from textattr.corpus import build_corpus
from textattr.corpus.labelling import Pairing, class_shares, label_pairs, reliability
from textattr.errors import InputError
from textattr.evaluation.holdout import Holdout
from textattr.reading import Outcome

ADS = ads_of(simulate(600, brands=30), ("brand", "market"))


def counts(clicks, impressions):
    return Outcome("counts", ("high", "low"), np.column_stack([clicks, impressions - clicks]))


def account(clicks, impressions=1_000):
    """Two landing pages, with half of the ads each."""
    texts = [f"ad {number}" for number in range(len(clicks))]
    pages = np.repeat(["a", "b"], len(clicks) // 2)
    frame = {"headline": texts, "brand": pages, "clicks": clicks, "impressions": impressions}
    return ads_of(pd.DataFrame(frame))


def pairs_of(ads, pairing=None):
    return label_pairs(ads, pairing).text["headline"].str[3:].astype(int).tolist()


def test_reliability_recovers_the_share_of_variance_that_is_real():
    rng = np.random.default_rng(0)
    impressions = rng.choice([20, 2_000], 20_000)
    clicks = rng.binomial(impressions, rng.beta(5, 95, 20_000))
    expected = impressions / (impressions + 100)
    assert reliability(counts(clicks, impressions)) == pytest.approx(expected, abs=0.02)


def test_high_is_above_the_median():
    outcome = counts(np.array([10, 40, 20, 30]), np.full(4, 1_000))
    assert class_shares(outcome)[:, 0].tolist() == [0, 1, 0, 1]


def test_each_group_pairs_its_best_ad_with_its_worst():
    ads = account([20, 50, 10, 30, 200, 100, 300, 150])
    assert pairs_of(ads) == [6, 5, 1, 2]
    assert sorted(pairs_of(ads, Pairing(60, 40))) == list(range(8))
    assert label_pairs(ads).outcome.values.tolist() == [[1, 0], [0, 1]] * 2


def test_percentiles_of_all_ads_need_both_extremes_in_one_group():
    ads = account([5, 400, 50, 60, 200, 10, 70, 80])
    assert pairs_of(ads, Pairing(80, 20, among="all")) == [1, 0, 4, 5]
    assert pairs_of(ads, Pairing(among="all")) == [1, 0]


def test_a_lucky_click_does_not_make_the_best_ad():
    ads = account([1, 60, 40, 50, 41, 59, 50, 50], [3, *[1_000] * 7])
    assert 0 not in pairs_of(ads)


@settings(derandomize=True, deadline=None, max_examples=15)
@given(st.floats(51, 100), st.floats(0, 49), st.sampled_from([(), ("market",)]))
def test_a_pair_shares_its_group_and_its_high_ad_has_the_higher_ctr(high, low, by):
    paired = label_pairs(ADS, Pairing(high, low, by))
    rates = pd.Series(ADS.outcome.shares[:, 0], ADS.text["headline"])[paired.text["headline"]]
    assert rates.index.is_unique
    assert (rates.to_numpy()[::2] > rates.to_numpy()[1::2]).all()
    for name in ("Pair", *(by or ("brand", "market"))):
        assert paired.confounders[name][::2].tolist() == paired.confounders[name][1::2].tolist()


def test_pairs_stay_on_one_side_of_a_split():
    held = Holdout.of(build_corpus(label_pairs(ADS, Pairing(70, 30))), 0, 0).held
    assert held.any() and (held[::2] == held[1::2]).all()


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: Pairing(10, 90), "high one above"),
        (lambda: label_pairs(label_pairs(ADS)), "made from CTRs"),
        (lambda: label_pairs(ads_of(simulate(40), ())), "as confounders"),
        (lambda: label_pairs(ADS, Pairing(by=("town",))), "'town'"),
        (lambda: label_pairs(account([5, 5, 9, 9])), "no pairs"),
    ],
)
def test_what_cannot_be_paired_says_why(attempt, message):
    with pytest.raises(InputError, match=message):
        attempt()
