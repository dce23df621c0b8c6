"""The one tokeniser: lower-cased Moses tokens that keep their place in the original text."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import regex

from textattr.text.rules import UNSPACED, Chunk, follower_of, prepare, split_chunks
from textattr.text.stream import BREAK, TokenStream, tokenize_ads

__all__ = [
    "BREAK",
    "Token",
    "TokenStream",
    "join_cells",
    "join_tokens",
    "tokenize",
    "tokenize_ads",
    "tokenize_lines",
]

_CHUNK = regex.compile("[^ ]+")
# CJK punctuation and full-width forms are written without spaces too.
_TIGHT = rf"[{UNSPACED}\u3001-\u303f\u30fb\uff01-\uff65]"
_NEEDLESS_SPACE = regex.compile(rf"(?<={_TIGHT}\p{{M}}*) (?={_TIGHT})")


class Token(NamedTuple):
    """A lower-cased, NFC-normalised token, made from `original[start:end]`."""

    text: str
    start: int
    end: int


def tokenize(text: str) -> list[Token]:
    """The tokens of a text, in order."""
    return [token for line in tokenize_lines(text) for token in line]


def tokenize_lines(text: str) -> list[list[Token]]:
    """The tokens of each line that has any. No n-gram crosses from one line to the next."""
    lines, offset = [], 0
    for line in prepare(text).split("\n"):
        if matches := list(_CHUNK.finditer(line)):
            followers = [*(follower_of(match[0]) for match in matches[1:]), ""]
            chunks = [Chunk(match[0], i == 0, followers[i]) for i, match in enumerate(matches)]
            lines.append(
                [
                    Token(word, offset + match.start() + start, offset + match.start() + end)
                    for match, pieces in zip(matches, split_chunks(chunks), strict=True)
                    for word, start, end in pieces
                ]
            )
        offset += len(line) + 1
    return lines


def join_cells(cells: Iterable[str]) -> str:
    """One ad's text columns, a line each."""
    return "\n".join(filter(None, cells))


def join_tokens(tokens: Sequence[str]) -> str:
    """A phrase as it is shown: spaces between tokens, but not in scripts written without them."""
    phrase = " ".join(tokens)
    return phrase if phrase.isascii() else _NEEDLESS_SPACE.sub("", phrase)
