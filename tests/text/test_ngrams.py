from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textattr.errors import InputError
from textattr.text import ngrams
from textattr.text.tokens import tokenize_ads
from textattr.text.traits import LENGTH_TRAIT, measure_traits

CELLS = st.lists(st.sampled_from("abc"), max_size=6).map(" ".join)


def held(cells, low, high):
    return {
        " ".join(words[at : at + size])
        for words in map(str.split, cells)
        for size in range(low, high + 1)
        for at in range(len(words) - size + 1)
    }


@settings(derandomize=True, max_examples=80, deadline=None)
@given(
    st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=12),
    st.sampled_from([(1, 1), (1, 4), (2, 3), (4, 4)]),
    st.integers(1, 3),
    st.sampled_from([5, 1000]),
)
def test_counts_match_a_plain_loop_and_never_cross_columns(rows, sizes, min_ads, block):
    stream = tokenize_ads(pd.DataFrame(rows))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ngrams, "_TOKENS_A_BLOCK", block)
        vocabulary, matrix = ngrams.count_ngrams(stream, sizes, min_ads)
    expected = [held(row, *sizes) for row in rows]
    counts = Counter(phrase for phrases in expected for phrase in phrases)
    phrases = np.array(vocabulary.phrases(), dtype=object)
    assert sorted(phrases) == sorted(p for p, count in counts.items() if count >= min_ads)
    for row, own in zip(matrix.toarray(), expected, strict=True):
        assert set(phrases[row]) == own & set(phrases)
    found = ngrams.find_phrases(stream, vocabulary.tokens())
    assert (found.toarray() == matrix.toarray()).all()
    assert [vocabulary.find(tokens) for tokens in vocabulary.tokens()] == list(range(len(phrases)))


def test_text_without_spaces_gets_character_ngrams():
    vocabulary, _ = ngrams.count_ngrams(tokenize_ads(pd.DataFrame(["送料無料"])), (2, 2), 1)
    assert set(vocabulary.phrases()) == {"送料", "料無", "無料"}


def test_the_cap_on_phrases_keeps_the_most_frequent(monkeypatch):
    monkeypatch.setattr(ngrams, "MOST_PHRASES_A_SIZE", 2)
    stream = tokenize_ads(pd.DataFrame(["a b c", "a b", "a"]))
    assert ngrams.count_ngrams(stream, (1, 1), 1)[0].phrases() == ["a", "b"]


@pytest.mark.parametrize("sizes", ["0", "5", "3-1", "1-2-3", "one", ""])
def test_bad_sizes_are_refused(sizes):
    with pytest.raises(InputError, match="n-gram size"):
        ngrams.parse_sizes(sizes)


def test_traits():
    text = pd.DataFrame(
        {
            "a": ["From $49", "Why?", "BIG sale", "{KeyWord:Boots}", "49 € 🥾"],
            "b": ["", "Now!", "", "", ""],
        }
    )
    traits = measure_traits(text)
    assert traits.pop(LENGTH_TRAIT).tolist() == pytest.approx([0.8, 0.8, 0.8, 0.5, 0.6])
    assert [set(traits.columns[row > 0]) for row in traits.to_numpy()] == [
        {"A digit", "A price"},
        {"A question mark", "An exclamation mark"},
        {"A word in capitals"},
        set(),
        {"A digit", "A price", "An emoji"},
    ]
