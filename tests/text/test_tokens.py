import re
import subprocess
import sys
import unicodedata
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sacremoses import MosesTokenizer

from textattr.text import stream
from textattr.text.tokens import BREAK, join_tokens, tokenize, tokenize_ads, tokenize_lines

ROOT = Path(__file__).parents[2]
UPWORTHY = ROOT.parent / "shared/data/upworthy_headlines.csv"
MOSES = MosesTokenizer(lang="en")
QUICK = settings(max_examples=400, deadline=None, derandomize=True, database=None)

MOSES_PARTS = [*"aZsé5.,'-!\"(/&`  ", "Mr", "No", "U.S", "don't", "...", " ", "Éa", "®", "—"]
HARD_PARTS = [
    *MOSES_PARTS,
    *"{}$€%’\n\r\t\x00\x1c\xa0\xad\u200b\u200d\u0301\ufe0f\u20e3\u3000İΣ送ーกิ्क한👍🏽🇫",
    "{KeyWord:Red Shoes}",
    "DOTMULTI",
    "49 €",
]


def texts_of(parts):
    return st.lists(st.sampled_from(parts), max_size=14).map("".join)


any_text = texts_of(HARD_PARTS) | st.text(max_size=20)


def words(text):
    return [token.text for token in tokenize(text)]


def moses_words(text):
    return [word.lower() for word in MOSES.tokenize(text, escape=False)]


def ads_of(tokens):
    """Each ad's words, with None for a break."""
    ads = np.split(tokens.ids, tokens.starts[1:-1])
    return [[None if i == BREAK else tokens.words[i] for i in ad] for ad in ads]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Free Shipping, Today!", "free|shipping|,|today|!"),
        ("From $49 to $1,299.99.", "from|$49|to|$1,299.99|."),
        ("$49-$99 or £5k", "$49|-|$99|or|£5k"),
        ("Nur 49€, nur 49 €, nur 9,99\xa0€", "nur|49€|,|nur|49€|,|nur|9,99€"),
        ("Top 10 $5 deals", "top|10|$5|deals"),
        ("30% or 20-30% or 30 %", "30%|or|20-30%|or|30%"),
        ("Don’t, don't, ‘90’s’", "don|'t|,|don|'t|,|‘|90|'s|’"),
        ("Buy {KeyWord:Red Shoes}.", "buy|{keyword:red shoes}|."),
        ("{=COUNTDOWN(2030/01/01)} {{first name}}", "{=countdown(2030/01/01)}|{{first name}}"),
        ("Acme® Café Cafe\u0301", "acme|®|café|café"),
        ("Hi👨‍👩‍👧👍🏽🇫🇷🇩🇪❤️go 1️⃣", "hi|👨‍👩‍👧|👍🏽|🇫🇷|🇩🇪|❤️|go|1️⃣"),
        ("मुफ़्त शिपिंग। 무료 배송", "मुफ़्त|शिपिंग|।|무료|배송"),
        ("مَجَّانًا می\u200cخواهم", unicodedata.normalize("NFC", "مَجَّانًا|می\u200cخواهم")),
        ("送料無料ABCセール50%", "送|料|無|料|abc|セ|ー|ル|50%"),
        ("ส่งฟรี", "ส่|ง|ฟ|รี"),
        ("\ufeffzero\u200bwidth Ver\xadsand", "zero|width|versand"),
        ("DOTMULTI...", "dotmulti|..."),
    ],
)
def test_documented_patterns(text, expected):
    assert words(text) == expected.split("|")


@QUICK
@given(texts_of(MOSES_PARTS).filter(lambda text: not re.search("' +'", text)))
def test_same_as_moses_without_protected_patterns(text):
    assert words(text) == moses_words(text)


@pytest.mark.skipif(not UPWORTHY.exists(), reason="needs the Upworthy headlines in ../shared")
def test_same_as_moses_on_real_headlines():
    headlines = pd.read_csv(UPWORTHY)["headline"].drop_duplicates()
    plain = headlines[~headlines.str.contains("[$£€¢%{’\u200b\ufeff\n\r\u2028]")]
    assert len(plain) > 0.85 * len(headlines)
    expected = [[*moses_words(headline), None] for headline in plain]
    assert ads_of(tokenize_ads(plain.to_frame())) == expected


@QUICK
@given(any_text)
def test_offsets_map_back_and_only_blanks_are_left_out(text):
    def letters(piece):
        kept = "".join(c for c in piece if unicodedata.category(c) not in ("Cc", "Cf", "Zs"))
        return sorted(unicodedata.normalize("NFD", kept.lower().replace("’", "'")))

    left_out, position = "", 0
    for word, start, end in tokenize(text):
        assert position <= start < end <= len(text)
        assert word and unicodedata.is_normalized("NFC", word)
        assert letters(word) == letters(text[start:end])
        left_out += text[position:start]
        position = end
    left_out += text[position:]
    assert {unicodedata.category(c) for c in left_out} <= {"Cc", "Cf", "Zs", "Zl", "Zp"}


@settings(QUICK, max_examples=200)
@given(st.lists(st.tuples(any_text, any_text), min_size=1, max_size=5))
def test_the_stream_holds_the_tokens_of_each_cell(rows):
    expected = [
        [
            word
            for cell in row
            for line in tokenize_lines(cell)
            for word in [*(token.text for token in line), None]
        ]
        for row in rows
    ]
    assert ads_of(tokenize_ads(pd.DataFrame(rows))) == expected


def test_cells_and_lines_end_in_a_break():
    frame = pd.DataFrame({"a": ["Big sale", None, " ", "NA"], "b": ["one\r\n\ntwo", "", "Big", ""]})
    tokens = tokenize_ads(frame)
    assert ads_of(tokens) == [
        ["big", "sale", None, "one", None, "two", None],
        [],
        ["big", None],
        ["na", None],
    ]
    assert (tokens.ids.dtype, tokens.starts.dtype) == (np.int32, np.int64)
    assert len(tokens.words) == len(set(tokens.words))


def test_frames_with_nothing_in_them():
    assert tokenize_ads(pd.DataFrame({"a": []})).starts.tolist() == [0]
    assert tokenize_ads(pd.DataFrame({"a": [np.nan, np.nan]})).starts.tolist() == [0, 0, 0]


def test_blocks_do_not_change_the_tokens(monkeypatch):
    frame = pd.DataFrame({"a": [f"Ad no. {i % 7}, $5 off." for i in range(60)], "b": range(60)})
    whole = ads_of(tokenize_ads(frame))
    monkeypatch.setattr(stream, "BLOCK_BYTES", 100)
    monkeypatch.setattr(stream, "_REMEMBERED_CHUNKS", 10)
    assert ads_of(tokenize_ads(frame)) == whole


def test_plain_words_do_not_import_moses():
    code = (
        "import sys; from textattr.text.tokens import tokenize;"
        "tokenize('Plain words 4 all'); sys.exit('sacremoses' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == 0


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("Free  Shipping!", "free shipping !"),
        ("送料無料、セール", "送料無料、セール"),
        ("iPhoneケース", "iphone ケース"),
        ("ส่งฟรี", "ส่งฟรี"),
        ("무료 배송", "무료 배송"),
    ],
)
def test_join_tokens(text, phrase):
    assert join_tokens(words(text)) == phrase
