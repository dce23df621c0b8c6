import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.simulate import corpus_of, simulate
from textattr.corpus import Confounders, assign_folds, units
from textattr.errors import InputError


def test_near_copies_and_small_groups_stay_in_one_fold():
    frame = simulate(300)
    frame["pair"] = [f"p{index // 2}" for index in range(300)]
    copies = frame.iloc[:40:2].assign(pair=[f"q{index}" for index in range(20)])
    copies["headline"] += " today"
    corpus = corpus_of(pd.concat([frame, copies]), confounders="pair")
    fold = assign_folds(units(corpus), 5, seed=0)
    assert (fold[:300:2] == fold[1:300:2]).all()
    assert (fold[300:] == fold[:40:2]).all()
    assert units(corpus).max() >= 140
    assert np.bincount(fold).min() >= 55


def test_a_part_of_a_corpus_equals_the_same_ads_counted_again():
    corpus = corpus_of(simulate(200))
    part = corpus.take(np.arange(150, 50, -1))
    again = part.with_sizes((1, 1))
    columns = [corpus.vocabulary.find(tokens) for tokens in again.vocabulary.tokens()]
    assert (part.matrix[:, columns] != again.matrix).nnz == 0
    assert part.ads.text.iloc[0, 0] == corpus.ads.text.iloc[150, 0]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.one_of(st.just(np.nan), st.integers(-50, 50).map(float)), min_size=1))
def test_an_amounts_basis_spans_the_amount_itself(values):
    values = np.tile(values, 100)
    basis = Confounders(len(values), {}, {"bid": values}).design.toarray()
    assert np.allclose(basis.sum(axis=1), 1)
    filled = np.nan_to_num(values)
    assert np.allclose(basis @ np.linalg.lstsq(basis, filled)[0], filled, atol=1e-6)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda frame: frame.head(8), "Too few ads"),
        (lambda frame: frame.assign(headline=[f"u{i}" for i in frame.index]), "No phrase"),
    ],
)
def test_unusable_ads_are_refused_with_the_cause(change, cause):
    with pytest.raises(InputError, match=cause):
        corpus_of(change(simulate(60)))
