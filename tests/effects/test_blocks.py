"""Work that is cut into blocks or done on a sample, against the plain dense calculation."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from tests.simulate import column, corpus_of, fit, simulate
from textattr import threads
from textattr.corpus import Confounders, units
from textattr.effects import absorb, inference, screen
from textattr.effects.absorb import Absorbed, Controls
from textattr.effects.ties import ties
from textattr.methods.neural import bags

quick = settings(max_examples=60, derandomize=True, deadline=None)


@quick
@given(st.lists(st.integers(0, 50), min_size=1, max_size=30), st.integers(1, 200))
def test_blocks_hold_every_item_once(lengths, size):
    parts = threads.blocks(np.cumsum([0, *lengths]), size)
    assert [item for part in parts for item in range(len(lengths))[part]] == [*range(len(lengths))]
    assert all(len(lengths[part]) > 0 and sum(lengths[part][:-1]) <= size for part in parts)


@quick
@given(st.integers(0, 99), st.integers(1, 80), st.sampled_from([0.01, 0.4]), st.integers(5, 500))
def test_cross_products_are_those_of_the_centred_columns(seed, levels, density, entries):
    rng = np.random.default_rng(seed)
    groups, weights = pd.factorize(rng.integers(levels, size=120))[0], rng.random(120) + 0.1
    dense = rng.random((120, 9)) < density
    means = np.stack([np.average(dense, 0, weights * (groups == group)) for group in groups])
    expected = (dense - means).T * weights @ (dense - means)
    absorbed = Absorbed(Controls.of(Confounders(120, {"brand": groups}, {})), weights)
    columns = sparse.csr_array(dense)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(absorb, "_ENTRIES_A_BLOCK", entries)
        assert np.allclose(absorbed.within_gram(columns, columns), expected)
        assert np.allclose(absorbed.within_gram(columns[:, :4], columns), expected[:4])


def test_the_number_of_cores_changes_no_digit(monkeypatch):
    monkeypatch.setattr(absorb, "_ENTRIES_A_BLOCK", 500)
    monkeypatch.setattr(screen, "_ENTRIES_A_BLOCK", 500)
    monkeypatch.setattr(inference, "_CELLS_A_BLOCK", 500)
    monkeypatch.setattr(bags, "_MOST_FOR_ONE_THREAD", 2_000)
    results = []
    for count in (1, 2):
        monkeypatch.setattr(threads, "THREADS", count)
        monkeypatch.setattr(bags, "THREADS", count)
        results.append(fit("dr", corpus_of(simulate(400))).importance)
    assert results[0].any()
    assert np.array_equal(*results)


@pytest.mark.parametrize("kept", [1, 0.95, 0.86, 0.78, 0.5])
def test_a_tie_is_a_correlation_over_all_ads(kept):
    frame = simulate(3000)
    official = frame["headline"].str.contains("official")
    marked = official & (official.cumsum() <= kept * official.sum())
    frame.loc[marked, "headline"] += " ®"
    corpus = corpus_of(frame, (1, 1))
    phrases = np.array([column(corpus, "official"), column(corpus, "®")])
    tied = np.corrcoef(official, marked)[0, 1] ** 2 > inference.TWIN_SHARE
    assert ties(corpus, phrases, np.zeros(2)).tolist() == ["®" * int(tied), "official" * int(tied)]


def test_other_sizes_share_what_reads_no_phrases():
    corpus = corpus_of(simulate(200))
    words = corpus.with_sizes((1, 1))
    assert units(words) is units(corpus)
    assert len(screen.candidates(words)) < len(screen.candidates(corpus))
    assert len(units(corpus.take(np.arange(50)))) == 50
