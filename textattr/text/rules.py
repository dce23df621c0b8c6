"""Where tokens begin and end: the Moses rules for English, and the patterns protected from them.

Moses treats each run of characters between spaces (a *chunk*) almost on its own, so a chunk is
split once however many ads hold it. Every step here keeps the length of the text, which is what
makes offsets exact. docs/tokens.md lists the rules.
"""

import unicodedata
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

import regex

# Stands for a space that lies inside a token. A control character, so prepared text has no other.
_GLUE = "\x00"

# Character classes, written so that both `regex` and Arrow's RE2 can read them.
_LINE_BREAKS = "\n\x0b\x0c\r\x85\u2028\u2029"
_INVISIBLE = "\\p{Cc}\u061c\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff"
_UNITS = r"%\p{Sc}"

# Scripts written without spaces, with the length and repeat marks that Japanese kana share.
UNSPACED = (
    r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
    "\u3006\u30fc\uff70\uff9e\uff9f"
)
# An RE2 pattern that matches every text which `prepare` would change.
NEEDS_PREPARING = rf"[{{{_INVISIBLE}]|[^ \P{{Z}}]| [{_UNITS}](?:\D|$)"

_INSERTION = r"\{\{[^{}\n]{1,200}\}\}|\{[^{}\n]{1,200}\}"
_NUMBER = r"(?>\d+(?:[.,-]\d+)*)"
_NOT_IN_A_WORD = r"(?<![A-Za-z\d]|\d[.,-])"

_LINE_BREAK = regex.compile(f"[{_LINE_BREAKS}]")
_BLANK = regex.compile(rf"(?![ \n])[\p{{Z}}{_INVISIBLE}]")
_SPACED_TOKEN = regex.compile(
    rf"{_INSERTION}|{_NOT_IN_A_WORD}(?<!\p{{Sc}}\.?){_NUMBER} [{_UNITS}](?!\.?\d)"
)
_PROTECTED = regex.compile(
    "|".join(
        [
            _INSERTION,
            r"[\d#*]\ufe0f?\u20e3",
            rf"\p{{Sc}}\.?{_NUMBER}(?:(?i:k|m|bn?)\b)?",
            rf"{_NOT_IN_A_WORD}{_NUMBER}{_GLUE}?(?:%|\p{{Sc}}(?!\d))",
            rf"(?=[{UNSPACED}\p{{Extended_Pictographic}}\p{{Regional_Indicator}}])\X",
            r"[^\p{L}\p{N}\p{M}\xad\u200c\u200d]\p{M}+",
        ]
    )
)
# A protected pattern that is all ASCII has one of these.
_ASCII_TRIGGERS = frozenset("{$%")
_CURLY_APOSTROPHE = regex.compile(r"(?<=[\p{L}\p{M}])’(?=\p{L})|(?<=\d)’(?=s)")
_FOREIGN_LETTER = regex.compile(rf"(?![\x00-\x7f{UNSPACED}])[\p{{L}}\p{{M}}\xad\u200c\u200d]")

# Stand-ins for what comes after a chunk: the end of the line, or one of three kinds of character.
FOLLOWERS = ("", "A", "a", "0")


class Chunk(NamedTuple):
    """Prepared text between two spaces, with all of its context that Moses looks at."""

    text: str
    first: bool
    follower: str


# A token, with its start and end in its chunk.
Piece = tuple[str, int, int]


def prepare(text: str) -> str:
    """The text at the same length, with " " between chunks and "\\n" between lines."""
    text = _BLANK.sub(" ", _LINE_BREAK.sub("\n", text))
    return _SPACED_TOKEN.sub(lambda match: match[0].replace(" ", _GLUE), text)


def follower_of(chunk: str) -> str:
    """The stand-in for this chunk, as seen from the one before it."""
    initial = chunk[:1]
    if initial.islower():
        return "a"
    return "0" if "0" <= initial <= "9" else "A"


def split_chunks(chunks: Sequence[Chunk]) -> list[list[Piece]]:
    """The tokens of each chunk. Plain words need no Moses, which is slow to import."""
    plain = [chunk.text.isascii() and chunk.text.isalnum() for chunk in chunks]
    rest = [chunk for chunk, is_plain in zip(chunks, plain, strict=True) if not is_plain]
    cuts = iter(_moses_cuts([Chunk(_mask(text), first, after) for text, first, after in rest]))
    return [
        [(text.lower(), 0, len(text))] if is_plain else _pieces(text, next(cuts))
        for (text, _, _), is_plain in zip(chunks, plain, strict=True)
    ]


def _mask(text: str) -> str:
    """Show Moses a Latin letter for each letter or mark that it may not know as one."""
    # Moses would take this word for its own marker of an ellipsis.
    text = text.replace("DOTMULTI", "DOTMULTi").replace(_GLUE, "#")
    if text.isascii():
        return text
    text = _CURLY_APOSTROPHE.sub("'", text)
    return _FOREIGN_LETTER.sub(lambda match: "é" if match[0].islower() else "É", text)


def _pieces(text: str, cuts: set[int]) -> list[Piece]:
    """Cut where Moses does, but around each protected pattern and never inside one."""
    if text.isascii() and _ASCII_TRIGGERS.isdisjoint(text):
        text = text.lower()
        return [(text[start:end], start, end) for start, end in pairwise(sorted(cuts))]
    for match in _PROTECTED.finditer(text):
        cuts.difference_update(range(*match.span()))
        cuts.update(match.span())
    text = _CURLY_APOSTROPHE.sub("'", text)
    spans = pairwise(sorted(cuts))
    return [(word, start, end) for start, end in spans if (word := _word(text[start:end]))]


def _word(text: str) -> str:
    text = text.lower().replace(_GLUE, " " if text[0] == "{" else "")
    return unicodedata.normalize("NFC", text.replace("\xad", "") or text)


def _moses_cuts(chunks: Sequence[Chunk]) -> list[set[int]]:
    """The offsets at which Moses cuts each chunk, its two ends included.

    One call takes all the chunks, each followed by its stand-in. Only a chunk that Moses treats
    differently at the very start or end of its input needs a call of its own.
    """
    alone = [_touches_an_end(chunk) for chunk in chunks]
    together = " ".join(
        f"{text} {follower or 'A'}"
        for (text, _, follower), is_alone in zip(chunks, alone, strict=True)
        if not is_alone
    )
    shared = iter(_moses_tokens(f"A {together}")[1:] if together else ())
    result = []
    for (text, first, follower), is_alone in zip(chunks, alone, strict=True):
        tokens = shared
        if is_alone:
            line = f"{text} {follower}" if first else f"A {text} {follower}"
            tokens = iter(_moses_tokens(line)[0 if first else 1 :])
        cuts, end = {0}, 0
        while end < len(text):
            end += len(next(tokens))
            cuts.add(end)
        next(tokens, None)
        result.append(cuts)
    return result


def _touches_an_end(chunk: Chunk) -> bool:
    return (chunk.first and chunk.text[0] in "',") or (not chunk.follower and chunk.text[-1] == "'")


def _moses_tokens(text: str) -> list[str]:
    return _moses().tokenize(text, escape=False)


@cache
def _moses() -> Any:
    from sacremoses import MosesTokenizer

    moses = MosesTokenizer(lang="en")
    # The same two tests, without building a set of every letter on each call.
    moses.islower = frozenset(moses.IsLower).issuperset
    letters = frozenset(moses.IsAlpha)
    moses.isanyalpha = lambda text: not letters.isdisjoint(text)
    return moses
