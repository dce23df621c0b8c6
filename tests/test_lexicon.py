import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.simulate import column, corpus_of, simulate
from textattr.effects.grades import OPPOSITE
from textattr.importance import Importance
from textattr.lexicon import build_lexicon, rank_phrases
from textattr.methods.base import Fit
from textattr.text.tokens import tokenize


def scored(corpus, scores):
    values = np.zeros(len(corpus.vocabulary))
    values[[column(corpus, phrase) for phrase in scores]] = list(scores.values())
    return Fit(np.column_stack([values, -values]))


def test_one_finding_takes_one_place():
    wordings = {"get free shipping": 0.3, "free shipping on": 0.3, "free returns": 0.2}
    corpus = corpus_of(simulate(400, effects=wordings))
    order = ["get free shipping", "free shipping on", "free shipping", "get", "free returns", "w1"]
    fit = scored(corpus, {phrase: 9 - rank for rank, phrase in enumerate(order)})
    ranked = rank_phrases(corpus, fit, 5)
    assert ranked["phrase"].tolist() == ["get free shipping", "free returns", "w1"]
    assert ranked["rank"].tolist() == [1, 2, 3]


def test_raw_figures_are_those_of_the_ads_and_a_wrong_sign_is_marked():
    frame = simulate()
    corpus = corpus_of(frame)
    table = build_lexicon(corpus, rank_phrases(corpus, scored(corpus, {"various": 1}))).table
    has = frame["headline"].str.contains("various")
    own, rest = (frame[rows][["clicks", "impressions"]].sum() for rows in (has, ~has))
    row = table.iloc[0]
    assert (row["ads"], row["impressions"]) == (has.sum(), own.impressions)
    assert row["raw_rate"] == pytest.approx(own.clicks / own.impressions)
    assert row["raw_lift"] == pytest.approx(row["raw_rate"] * rest.impressions / rest.clicks - 1)
    assert row["evidence"] == OPPOSITE


IMPORTANCE = Importance(
    [("free", "shipping"), ("free",), ("$49",)],
    np.array([[0.4, -0.4], [0.1, -0.1], [-0.2, 0.2]]),
    ("high", "low"),
    "log-odds",
)


def test_a_map_shares_a_phrase_among_its_words_and_stops_at_a_column():
    drawn = IMPORTANCE.map(["FREE  Shipping, $49 free", "shipping"])
    words = [(drawn.text[span.start : span.end], span.values[0]) for span in drawn.spans]
    assert [word for word, _ in words] == ["FREE", "Shipping", ",", "$49", "free", "shipping"]
    assert [value for _, value in words] == pytest.approx([0.3, 0.2, 0, -0.2, 0.1, 0])


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.text())
def test_a_map_has_a_span_for_each_token_of_any_text(text):
    spans = IMPORTANCE.map(text).spans
    assert [(s.start, s.end) for s in spans] == [(t.start, t.end) for t in tokenize(text)]
