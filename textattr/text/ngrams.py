"""Which n-grams each ad holds, counted on arrays of token ids."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd
from scipy import sparse

from textattr.errors import InputError
from textattr.text.tokens import BREAK, TokenStream, join_tokens
from textattr.threads import blocks, in_threads

LONGEST = 4
# The most frequent phrases of each size are kept, which bounds every model's memory.
MOST_PHRASES_A_SIZE = 100_000
_TOKENS_A_BLOCK = 1 << 20

Sizes = tuple[int, int]


def parse_sizes(sizes: str | int | Sizes) -> Sizes:
    """The shortest and longest n-gram size, from `2`, `"1-4"` or `(1, 4)`."""
    parts = sizes if isinstance(sizes, tuple | list) else str(sizes).split("-")
    allowed = [str(size) for size in range(1, LONGEST + 1)]
    names = [str(part).strip() for part in parts]
    if len(names) not in (1, 2) or not set(names) <= set(allowed) or names[0] > names[-1]:
        raise InputError(
            f"{sizes!r} is not an n-gram size. Give one size from 1 to {LONGEST}, "
            f"or a range such as 1-{LONGEST}."
        )
    return int(names[0]), int(names[-1])


def format_sizes(sizes: Sizes) -> str:
    return str(sizes[0]) if sizes[0] == sizes[1] else f"{sizes[0]}-{sizes[1]}"


def contains(whole: tuple[str, ...], part: tuple[str, ...]) -> bool:
    """Whether `part` is a run of the tokens of `whole`."""
    return any(whole[at : at + len(part)] == part for at in range(len(whole) - len(part) + 1))


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Phrases as rows of word ids, shape (phrases, LONGEST), padded with BREAK, shortest first."""

    words: Sequence[str]
    word_ids: np.ndarray

    def __len__(self) -> int:
        return len(self.word_ids)

    @cached_property
    def sizes(self) -> np.ndarray:
        return (self.word_ids != BREAK).sum(axis=1)

    def tokens(self, columns: np.ndarray | None = None) -> list[tuple[str, ...]]:
        rows = self.word_ids if columns is None else self.word_ids[columns]
        return [tuple(self.words[i] for i in row if i != BREAK) for row in rows.tolist()]

    def phrases(self, columns: np.ndarray | None = None) -> list[str]:
        return [join_tokens(tokens) for tokens in self.tokens(columns)]

    def find(self, tokens: Sequence[str]) -> int:
        """The column of a phrase, or -1."""
        if not 0 < len(tokens) <= LONGEST or not all(word in self._word_id for word in tokens):
            return -1
        row = [self._word_id[word] for word in tokens] + [BREAK] * (LONGEST - len(tokens))
        starting = np.flatnonzero(self.word_ids[:, 0] == row[0])
        matches = starting[(self.word_ids[starting] == row).all(axis=1)]
        return int(matches[0]) if len(matches) else -1

    @cached_property
    def _word_id(self) -> dict[str, int]:
        return {word: index for index, word in enumerate(self.words)}

    def take(self, columns: np.ndarray) -> "Vocabulary":
        return Vocabulary(self.words, self.word_ids[columns])


def count_ngrams(
    stream: TokenStream, sizes: Sizes, min_ads: int
) -> tuple[Vocabulary, sparse.csc_array]:
    """The phrases in at least `min_ads` ads, and a 0/1 matrix of shape (ads, phrases).

    An n-gram can be frequent only where both of its (n-1)-grams are, so each size looks only at
    the places that the size before it left.
    """
    # The phrase of the size last counted that starts at each place, or BREAK.
    starting = stream.ids.copy()
    spelled = np.empty((1, 0), dtype=np.int32)
    spellings, pointers, holders = [], np.zeros(1, dtype=np.int64), np.empty(0, dtype=np.int32)
    for size in range(1, sizes[1] + 1):
        extend = partial(_extend, stream, starting, size)
        found = list(in_threads(extend, blocks(stream.starts, _TOKENS_A_BLOCK)))
        keys, support = _frequent(found, min_ads)
        prefix, last = np.divmod(keys.to_numpy(), max(len(stream.words), 1))
        spelled = np.column_stack([spelled[prefix], last]).astype(np.int32)
        if size >= sizes[0]:
            spellings.append(np.pad(spelled, ((0, 0), (0, LONGEST - size)), constant_values=BREAK))
            pointers = np.append(pointers, pointers[-1] + np.cumsum(support))
            free = pointers[-len(keys) - 1 : -1].copy()
            # In place, where joining the sizes would need the memory twice.
            holders.resize(pointers[-1], refcheck=False)
        while found:
            block = found.pop(0)
            columns = keys.get_indexer(block.keys)
            block.codes[:] = np.append(columns, BREAK).astype(np.int32)[block.codes]
            if size >= sizes[0]:
                block.deposit(columns, holders, free)
    pointers = pointers.astype(sparse.get_index_dtype(maxval=len(holders)))
    shape = len(stream.starts) - 1, len(pointers) - 1
    matrix = sparse.csc_array((np.ones(len(holders), dtype=bool), holders, pointers), shape=shape)
    return Vocabulary(stream.words, np.concatenate(spellings)), matrix


def find_phrases(stream: TokenStream, phrases: Sequence[Sequence[str]]) -> sparse.csc_array:
    """Which ads hold each of the given token sequences, of any length: shape (ads, phrases)."""
    needed = {word for phrase in phrases for word in phrase}
    word_id = {word: i for i, word in enumerate(stream.words) if word in needed}
    holders = []
    for phrase in phrases:
        places = np.empty(0, dtype=np.int64)
        if phrase and all(word in word_id for word in phrase):
            places = np.flatnonzero(stream.ids == word_id[phrase[0]])
            for offset, word in enumerate(phrase[1:], start=1):
                places = places[stream.ids[places + offset] == word_id[word]]
        holders.append(np.unique(np.searchsorted(stream.starts, places, side="right") - 1))
    pointers = np.cumsum([0, *map(len, holders)])
    ads = np.concatenate([np.empty(0, dtype=np.int64), *holders])
    shape = (len(stream.starts) - 1, len(phrases))
    return sparse.csc_array((np.ones(len(ads), dtype=bool), ads, pointers), shape=shape)


@dataclass(frozen=True, eq=False)
class _Found:
    """One block's n-grams of one size, numbered within the block. `codes` has one a place."""

    first_ad: int
    keys: np.ndarray
    codes: np.ndarray
    presence: sparse.csc_array

    def deposit(self, columns: np.ndarray, holders: np.ndarray, free: np.ndarray) -> None:
        """Write each n-gram's ads into `holders`, from its column's `free` place, and move that."""
        kept, columns = self.presence[:, columns >= 0], columns[columns >= 0]
        counts = np.diff(kept.indptr)
        places = np.repeat(free[columns] - kept.indptr[:-1], counts) + np.arange(kept.nnz)
        holders[places] = kept.indices + self.first_ad
        free[columns] += counts


def _extend(stream: TokenStream, starting: np.ndarray, size: int, ads: slice) -> _Found:
    """Lengthen the phrases of these ads by a word. Their part of `starting` becomes the codes."""
    starts = stream.starts[ads.start : ads.stop + 1]
    ids, codes = (each[starts[0] : starts[-1]] for each in (stream.ids, starting))
    usable = codes != BREAK
    if size > 1:
        usable[:-1] &= codes[1:] != BREAK
    places = np.flatnonzero(usable)
    keys = ids[size - 1 :][places].astype(np.int64)
    if size > 1:
        keys += codes[places].astype(np.int64) * len(stream.words)
    found, distinct = pd.factorize(keys)
    codes[:] = BREAK
    codes[places] = found
    pointers = np.searchsorted(places, starts - starts[0]).astype(np.int32)
    presence = sparse.csr_array(
        (np.ones(len(found), dtype=bool), found.astype(np.int32), pointers),
        shape=(len(starts) - 1, len(distinct)),
    ).tocsc()
    presence.sum_duplicates()
    return _Found(ads.start, distinct, codes, presence)


def _frequent(found: list[_Found], min_ads: int) -> tuple[pd.Index, np.ndarray]:
    """The sorted keys of the n-grams that enough ads hold, and how many hold each."""
    codes, keys = pd.factorize(np.concatenate([block.keys for block in found]))
    counts = np.concatenate([np.diff(block.presence.indptr) for block in found])
    ads = np.bincount(codes, counts, minlength=len(keys)).astype(np.int64)
    if len(ads) > MOST_PHRASES_A_SIZE:
        min_ads = max(min_ads, np.partition(ads, -MOST_PHRASES_A_SIZE)[-MOST_PHRASES_A_SIZE])
    kept = np.flatnonzero(ads >= min_ads)
    kept = kept[np.argsort(keys[kept])]
    return pd.Index(keys[kept]), ads[kept]
