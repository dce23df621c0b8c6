"""Lifts, intervals and q-values against known truth."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import false_discovery_control

from benchmarks.variants import short_variants
from tests.simulate import EFFECTS, column, corpus_of, simulate
from textattr.effects import (
    detectable,
    grades,
    phrase_effects,
    phrase_lifts,
    trait_lifts,
    typed_lifts,
)
from textattr.effects.evidence import ad_weights, evidence
from textattr.effects.kinship import kin_inflation
from textattr.effects.phrases import benjamini_hochberg
from textattr.runs import Settings, train_run


def lexicon(corpus, top=10):
    return train_run(corpus, Settings("lift", corpus.sizes, depth=top)).lexicon(top)


def lifts(corpus, *phrases):
    columns = np.array([column(corpus, phrase) for phrase in phrases])
    return phrase_lifts(corpus, columns).set_index(pd.Index(phrases))


def scale_clicks(frame, factor):
    """Thins the clicks, so that counts stay counts. Only ratios of `factor` matter."""
    kept = np.random.default_rng(1).binomial(frame["clicks"], factor / np.max(factor))
    return frame.assign(clicks=kept)


@pytest.mark.parametrize("impressions", [30, 1_000_000])
def test_intervals_hold_the_truth_at_any_number_of_impressions(impressions):
    truth = pd.Series(EFFECTS).pipe(np.expm1)
    tables = [
        lifts(corpus_of(simulate(1500, seed, impressions=impressions)), *EFFECTS)
        for seed in range(8)
    ]
    assert np.mean([truth.between(t["lift_low"], t["lift_high"]) for t in tables]) >= 0.89
    assert np.mean([t["q_value"] <= 0.1 for t in tables]) >= 0.6


@pytest.mark.parametrize("outcome", [{}, {"label": "label"}, {"ctr": "ctr"}])
def test_data_without_effects_seldom_has_a_finding(outcome):
    corpora = (corpus_of(simulate(600, seed, effects={}), **outcome) for seed in range(12))
    assert sum(len(lexicon(corpus).findings) > 0 for corpus in corpora) <= 2


def test_near_copies_of_one_lucky_ad_are_one_witness():
    frame = simulate(1000)
    copies = [f"zeal quartz jumbo vivid oak fern moss tide v{index}" for index in range(25)]
    lucky = frame.head(25).assign(headline=copies, impressions=5000, clicks=450)
    row = lifts(corpus_of(pd.concat([frame, lucky])), "zeal").iloc[0]
    assert row["raw_lift"] > 1
    assert row["q_value"] > 0.1


def test_variants_that_share_a_headline_and_its_luck_seldom_give_a_finding():
    def variants(seed):
        rng = np.random.default_rng(seed)
        bases = simulate(120, seed, effects={}, impressions=5000, noise=0.4)
        frame = bases.loc[bases.index.repeat(10)].reset_index(drop=True)
        tails = [" ".join(f"w{word}" for word in rng.choice(400, 4)) for _ in frame.index]
        clicks = rng.binomial(frame["impressions"], frame["ctr"])
        return corpus_of(frame.assign(headline=frame["headline"] + " " + tails, clicks=clicks))

    assert sum(len(lexicon(variants(seed)).findings) > 0 for seed in range(8)) <= 1


def test_luck_that_short_variants_share_widens_the_errors(monkeypatch):
    def runs_with_findings():
        corpora = (corpus_of(short_variants(seed)) for seed in range(8))
        return sum(len(lexicon(corpus).findings) > 0 for corpus in corpora)

    assert runs_with_findings() <= 2
    monkeypatch.setattr("textattr.effects.phrases.kin_inflation", lambda *_: 1.0)
    assert runs_with_findings() >= 5


def test_shared_luck_is_seen_where_no_word_is_rare():
    corpus = corpus_of(short_variants(0, headlines=2000), (1, 1))
    assert corpus.support.min() > 200
    assert kin_inflation(corpus, phrase_effects(corpus)[0].fit) > 1.5


def test_independent_ads_keep_their_errors():
    corpus = corpus_of(simulate())
    assert kin_inflation(corpus, phrase_effects(corpus)[0].fit) == 1


def test_the_brand_is_taken_out_of_the_raw_difference():
    row = lifts(corpus_of(simulate(3000)), "premium").iloc[0]
    assert row["raw_lift"] > 0.25
    assert row["lift_low"] <= 0 <= row["lift_high"] < 0.05


def test_crossed_and_numeric_confounders_are_held_fixed():
    frame, rng = simulate(3000), np.random.default_rng(2)
    frame["bid"], frame["month"] = rng.uniform(0, 2, 3000), rng.choice(["may", "june"], 3000)
    frame.loc[rng.random(3000) < frame["bid"] ** 2 / 5, "headline"] += " top"
    frame.loc[rng.random(3000) < 0.1 + 0.4 * (frame["month"] == "june"), "headline"] += " summer"
    frame = scale_clicks(frame, np.exp(frame["bid"] ** 2 / 4 + 0.4 * (frame["month"] == "june")))
    assert (lifts(corpus_of(frame), "top", "summer")["q_value"] < 0.01).all()
    controlled = corpus_of(frame, confounders=["brand", "month", "bid"], numeric="bid")
    assert (lifts(controlled, "top", "summer")["q_value"] > 0.1).all()


def test_what_cannot_be_told_apart_is_reported_as_that():
    frame = simulate()
    frame.loc[frame["brand"] == "b19", "headline"] += " acme"
    official = frame["headline"].str.contains("official")
    frame.loc[official, "headline"] += " ®"
    frame["headline"] += " ."
    table = lifts(corpus_of(frame, (1, 1)), "acme", "official", "®", "simple")
    assert table["evidence"].tolist() == [
        grades.TIED_TO_CONFOUNDER,
        grades.TIED_TO_PHRASE,
        grades.TIED_TO_PHRASE,
        grades.STRONG,
    ]
    assert np.isnan(table.loc["acme", "lift"])
    assert table["tied_with"].tolist() == ["", "®", "official", ""]
    assert table.loc["®", "lift"] == pytest.approx(table.loc["official", "lift"], abs=1e-3)


def test_a_word_gets_no_credit_for_two_phrases_that_share_it():
    effects = {"free shipping": 0.3, "free returns": 0.3, "free": 0.0}
    corpus = corpus_of(simulate(3000, effects=effects))
    assert set(lexicon(corpus).findings["phrase"]) >= {"free shipping", "free returns"}
    assert lifts(corpus, "free")["q_value"].item() > 0.1


def test_a_phrases_lift_includes_what_its_own_words_do():
    effects = {"fees": -0.3, "no hidden fees": 0.15, "official": 0.3, "official site": 0.3}
    frame = simulate(4000, effects=effects)
    frame = frame[
        frame["headline"].str.count("fees").le(1) & frame["headline"].str.count("off").le(1)
    ]
    truth = np.expm1(pd.Series(effects))
    table = lifts(corpus_of(frame), *effects)
    assert truth.between(table["lift_low"], table["lift_high"]).all()
    assert (table["lift_high"] - table["lift_low"] < 0.12).all()


def test_an_ads_weight_is_capped_by_the_spread_between_ads():
    corpus = corpus_of(simulate(2000, effects={}, impressions=100_000, noise=0.3))
    assert evidence(corpus).ad_variance == pytest.approx(np.expm1(0.3**2), rel=0.2)
    assert (ad_weights(corpus) * evidence(corpus).rate).max() < 1.2 / 0.3**2


def test_traits_and_typed_phrases():
    frame, rng = simulate(2500), np.random.default_rng(3)
    priced = rng.random(2500) < 0.3
    frame.loc[priced, "headline"] += [f" ${n}" for n in rng.choice([5, 9, 49], priced.sum())]
    frame.loc[rng.random(2500) < 0.3, "headline"] += " 7"
    corpus = corpus_of(scale_clicks(frame, np.where(priced, 1.25, 1)))
    traits = trait_lifts(corpus).set_index("phrase")
    assert traits.loc["A price", "lift_low"] < 0.25 < traits.loc["A price", "lift_high"] < 0.35
    assert traits.loc["A digit", "evidence"] != grades.STRONG
    assert traits.loc["An emoji", "evidence"] == grades.UNSEEN

    typed = typed_lifts(corpus, ["Free Shipping", ["$5", "$9", "$49"], "unheard of"])
    assert typed["lift"][0] == pytest.approx(lifts(corpus, "free shipping")["lift"].item())
    assert typed["lift_low"][1] < 0.25 < typed["lift_high"][1]
    assert typed["ads"].tolist()[1:] == [priced.sum(), 0]


def test_what_can_be_detected_shrinks_with_more_ads():
    small, large = (detectable(corpus_of(simulate(ads))) for ads in (500, 4000))
    assert 2 < np.log1p(small.typical_lift) / np.log1p(large.typical_lift) < 4
    alone = simulate(200).assign(brand=[f"b{index}" for index in range(200)])
    power = detectable(corpus_of(alone))
    assert (power.smallest_lift, power.comparable_share) == (None, 0)
    assert any("no other ad" in advice for advice in power.advice)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.floats(0, 1), min_size=1, max_size=30))
def test_q_values_match_scipy(p_values):
    expected = false_discovery_control(p_values)
    assert benjamini_hochberg(np.array(p_values)) == pytest.approx(expected)
