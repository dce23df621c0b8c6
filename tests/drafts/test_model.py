import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.simulate import EFFECTS, corpus_of, simulate
from textattr import embeddings
from textattr.drafts import fit, fit_draft_model, ridge, score_table
from textattr.drafts.accuracy import pair_accuracy
from textattr.drafts.design import build_design
from textattr.drafts.features import PhraseFinder
from textattr.runs import draft_model
from textattr.text.ngrams import find_phrases
from textattr.text.tokens import tokenize_ads

PLAIN = "w1 w2 w3 w4 w5 w6 w7"


def lifts(model, texts, baseline=PLAIN):
    return score_table(model, pd.DataFrame({"draft": texts}), ["draft"], baseline)


def true_effects(texts, effects):
    return np.array([sum(e for p, e in effects.items() if f" {p} " in f" {t} ") for t in texts])


def test_planted_effects_are_recovered(run):
    found = lifts(draft_model(run), [f"{PLAIN} {phrase}" for phrase in EFFECTS])
    assert np.log1p(found["lift"]).tolist() == pytest.approx(list(EFFECTS.values()), abs=0.07)


def test_a_strong_brands_words_earn_nothing_once_the_brand_is_held_fixed(run):
    drafts, weak = [f"{PLAIN} name19", f"{PLAIN} name19 premium"], f"{PLAIN} name0"
    assert lifts(draft_model(run), drafts, weak)["lift"].abs().max() < 0.06
    assert lifts(fit_draft_model(run.corpus.without_confounders()), drafts, weak)["lift"].min() > 1


@pytest.mark.parametrize("kind", ["category", "amount"])
def test_a_second_confounder_is_held_fixed_too(kind):
    frame, random = simulate(1_200, effects={}), np.random.default_rng(0)
    top = random.random(len(frame)) < 0.5
    frame["headline"] += np.where(random.random(len(frame)) < 0.2 + 0.6 * top, " deluxe", "")
    frame["clicks"] *= 1 + top
    frame["slot"] = np.where(top, "top", "side") if kind == "category" else 1.5 + top
    fixed = corpus_of(frame, confounders=["brand", "slot"], numeric=["slot"] * (kind == "amount"))
    assert abs(lifts(fit_draft_model(fixed), [f"{PLAIN} deluxe"])["lift"][0]) < 0.05
    assert lifts(fit_draft_model(corpus_of(frame)), [f"{PLAIN} deluxe"])["lift"][0] > 0.3


@pytest.mark.parametrize("spread", [0.0, 0.04])
def test_intervals_hold_the_truth_for_sparse_and_for_dense_effects(spread):
    random = np.random.default_rng(5)
    dense = {f"d{n}": random.normal(0, spread) for n in range(80)}
    effects = dense if spread else EFFECTS
    frame = simulate(2_300, seed=1, effects=effects, impressions=3_000)
    model, new = fit_draft_model(corpus_of(frame[:1_500])), frame["headline"][1_500:]
    truth = np.expm1(true_effects(new, effects) - true_effects(frame["headline"], effects).mean())
    found = lifts(model, new.tolist(), None)
    assert ((found["lift_low"] <= truth) & (truth <= found["lift_high"])).mean() >= 0.93
    assert np.corrcoef(found["lift"], truth)[0, 1] > 0.85
    # An interval that knew nothing of the wording would be four standard deviations wide.
    assert (found["lift_high"] - found["lift_low"]).median() < 3 * truth.std()
    assert np.sqrt(model.ad_variance) == pytest.approx(0.15, abs=0.04)


def test_the_reported_accuracy_is_that_of_fresh_ads(run):
    model, fresh = draft_model(run), simulate(2_000, seed=9)
    fresh["score"] = lifts(model, fresh["headline"])["score"]
    pairs = fresh.merge(fresh, on="brand").query("ctr_x > ctr_y")
    assert model.accuracy.beats_chance
    measured = (pairs["score_x"] > pairs["score_y"]).mean()
    assert model.accuracy.share == pytest.approx(measured, abs=0.025)


def test_wording_without_an_effect_is_reported_as_a_guess():
    model = fit_draft_model(corpus_of(simulate(1_000, seed=2, effects={})))
    assert model.accuracy.low < 0.5 < model.accuracy.high
    found = lifts(model, simulate(200, seed=3, effects={})["headline"])
    assert ((found["lift_low"] < 0) & (found["lift_high"] > 0)).all()


def test_pair_accuracy_counts_every_pair_of_a_small_test():
    frame = simulate(300).assign(brand=lambda f: "t" + (f.index // 4).astype(str))
    corpus, scores = corpus_of(frame), np.random.default_rng(0).integers(3, size=300)
    pairs = frame.assign(score=scores).pipe(lambda f: f.merge(f, on="brand")).query("ctr_x > ctr_y")
    found = pair_accuracy(corpus, scores.astype(float), corpus.confounders.groups, 0, seed=0)
    assert found.pairs == len(pairs)
    assert found.share == pytest.approx(
        (np.sign(pairs["score_x"] - pairs["score_y"]).mean() + 1) / 2
    )


def test_the_ridge_matches_a_dense_solution_with_a_column_for_each_brand(monkeypatch):
    monkeypatch.setattr(ridge, "_TOLERANCE", 1e-10)
    corpus = corpus_of(simulate(150, brands=5))
    design = build_design(corpus, seed=0)
    problem = ridge.Ridge.of(corpus, design, np.zeros(len(corpus)))
    brands = pd.get_dummies(corpus.ads.confounders["brand"]).to_numpy(dtype=float)
    columns = np.hstack([(design.held @ design.makeup).toarray(), design.rest.toarray(), brands])
    weighed = columns.T * problem.absorbed.weights / problem.dispersion
    penalty = np.diag(np.append(design.spreads(0.03) ** -2.0, np.zeros(5)))
    expected = np.linalg.solve(weighed @ columns + penalty, weighed @ problem.excess)
    np.testing.assert_allclose(problem.solve(0.03, problem.excess), expected[:-5], atol=1e-7)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(
    st.lists(st.lists(st.sampled_from("abc\n"), max_size=8).map(" ".join), min_size=1, max_size=5),
    st.lists(st.lists(st.sampled_from("abc"), min_size=1, max_size=4).map(tuple), unique=True),
)
def test_phrases_are_found_where_a_plain_search_finds_them(texts, phrases):
    stream = tokenize_ads(pd.DataFrame({"text": texts}))
    found = PhraseFinder.of(phrases).find(stream)
    np.testing.assert_array_equal(found.toarray(), find_phrases(stream, phrases).toarray())


def test_the_edges_of_each_line_can_be_found():
    stream = tokenize_ads(pd.DataFrame({"text": ["a b", "", "b a", "b\na b"]}))
    found = PhraseFinder.of([("", "a"), ("a", "")]).find(stream)
    assert found.toarray().tolist() == [[1, 0], [0, 0], [0, 1], [1, 0]]


def test_a_new_word_borrows_from_its_spelling_and_is_less_sure():
    effects = {
        f"{stem}{n}x": size for stem, size in (("glim", 0.1), ("drab", -0.1)) for n in "abcdefghij"
    }
    model = fit_draft_model(corpus_of(simulate(500, effects=effects, impressions=200)))
    found = lifts(model, [f"{PLAIN} {word}" for word in ("glimzx", "drabzx")])
    assert found["lift"][0] > found["lift"][1] + 0.02
    assert found["unseen_words"].tolist() == ["glimzx", "drabzx"]
    assert (found["lift_low"] < 0).all()
    assert (found["lift_high"] > 0).all()


@pytest.mark.parametrize(
    "roles", [{"label": "label"}, {"ctr": "ctr"}, {"sizes": (1, 1)}, {"sizes": (2, 3)}]
)
def test_any_outcome_and_any_phrase_sizes_rank_drafts(roles):
    model = fit_draft_model(corpus_of(simulate(1_000), **roles))
    found = lifts(model, [f"{PLAIN} click here various", PLAIN, f"{PLAIN} free shipping official"])
    assert found["rank"].tolist() == [3, 2, 1]
    assert ("test_low" in found) == ("sizes" in roles)


@pytest.mark.parametrize(
    "change",
    [
        lambda f: f,
        lambda f: f.assign(brand=[f"b{n}" for n in f.index]),
        lambda f: f.assign(brand=[f"b{n}" for n in f.index], headline="the same words"),
        lambda f: f.assign(clicks=(f.index == 0) * 1),
        lambda f: f.assign(headline=[f"送料無料{n}" for n in f.index]),
    ],
    ids=["few ads", "no comparable ads", "one text", "one click", "no spaces"],
)
def test_thin_data_gives_wide_intervals_and_no_claim(change):
    model = fit_draft_model(corpus_of(change(simulate(30, brands=3))))
    found = lifts(model, ["free shipping w9 w10", "無料"])
    assert (found["lift_low"] < -0.05).all()
    assert (found["lift_high"] > 0.05).all()
    assert model.accuracy is None or not model.accuracy.beats_chance


def test_a_large_corpus_is_sampled_but_its_clear_effects_and_words_are_all_used(run, monkeypatch):
    monkeypatch.setattr(fit, "MOST_TOKENS", 6_000)
    monkeypatch.setattr(fit, "MOST_TRIAL_TOKENS", 4_000)
    model = fit_draft_model(run.corpus)
    assert model.accuracy.trained_on < 500
    found = lifts(model, [f"{PLAIN} free shipping", " ".join(f"name{n}" for n in range(20))])
    assert found["lift"][0] == pytest.approx(np.expm1(0.35), abs=0.12)
    assert found["unseen_words"].tolist() == ["", ""]


def test_one_seed_gives_one_model(run):
    pd.testing.assert_frame_equal(fit_draft_model(run.corpus).terms, draft_model(run).terms)


def test_a_language_model_carries_an_effect_over_to_a_synonym(monkeypatch):
    cheap = [f"c{n}q" for n in range(40)]

    def embed(texts, model):
        return np.array([[float(bool({*cheap, "bargain"} & set(text.split())))] for text in texts])

    monkeypatch.setattr(embeddings, "embed", embed)
    frame, random = simulate(600, effects={}), np.random.default_rng(0)
    chosen = random.random(len(frame)) < 0.3
    frame.loc[chosen, "headline"] += " " + random.choice(cheap, chosen.sum()).astype(object)
    frame.loc[chosen, "clicks"] = (frame.loc[chosen, "clicks"] * 1.25).round().astype(int)
    found = [
        lifts(
            fit_draft_model(corpus_of(frame), language_model=name),
            [f"{PLAIN} bargain"],
            f"{PLAIN} unusual",
        )
        for name in (None, "stand-in")
    ]
    assert abs(found[0]["lift"][0]) < 0.02 < 0.08 < found[1]["lift"][0]
