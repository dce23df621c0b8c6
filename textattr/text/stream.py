"""The tokens of a whole corpus as one array, made with Arrow and NumPy a block at a time."""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from textattr.progress import SILENT, Progress
from textattr.text.rules import (
    FOLLOWERS,
    NEEDS_PREPARING,
    Chunk,
    follower_of,
    prepare,
    split_chunks,
)

BREAK = -1
# These two bound the working memory, whatever the size of the corpus.
BLOCK_BYTES = 8_000_000
_REMEMBERED_CHUNKS = 300_000


@dataclass(frozen=True)
class TokenStream:
    """Every token of every ad. Ad `i` is `ids[starts[i]:starts[i + 1]]`.

    `ids` (int32) index `words`, ad by ad and column by column. `BREAK` follows each line of each
    cell that has a token, so that no n-gram crosses one. `starts` is int64, of length ads + 1.
    """

    words: list[str]
    ids: np.ndarray
    starts: np.ndarray

    @cached_property
    def uses(self) -> np.ndarray:
        """How often each word occurs. A block at a time, since counting widens the ids."""
        uses = np.zeros(len(self.words) + 1, np.int64)
        for block in np.array_split(self.ids, self.ids.nbytes // BLOCK_BYTES + 1):
            uses += np.bincount(block - BREAK, minlength=len(uses))
        return uses[1:]

    def take(self, rows: np.ndarray) -> "TokenStream":
        """The given ads, with the same word ids."""
        return TokenStream(self.words, *_gather(self.ids, self.starts, rows))


def tokenize_ads(frame: pd.DataFrame, progress: Progress = SILENT) -> TokenStream:
    """Tokenise every column of `frame`, one row an ad. A missing cell is an empty one."""
    columns = [_strings(column) for _, column in frame.items()]
    sizes = np.zeros(len(frame), np.int64)
    for column in columns:
        sizes += pc.binary_length(column).fill_null(0).to_numpy() + 1
    edges = np.flatnonzero(np.diff(np.cumsum(sizes) // BLOCK_BYTES, prepend=-1))

    vocabulary = _Vocabulary()
    ids = bytearray()  # Grows in place, where joining the blocks would need the memory twice.
    starts = np.zeros(len(frame) + 1, np.int64)
    for first, last in pairwise([*edges, len(frame)] if columns else []):
        progress(first / len(frame), "Splitting the ads into words")
        cells = pa.concat_arrays([column[first:last].combine_chunks() for column in columns])
        distinct = cells.fill_null("").dictionary_encode()
        by_ad = distinct.indices.to_numpy().reshape(len(columns), -1).T.ravel()
        block, offsets = _gather(*_tokenize_cells(distinct.dictionary, vocabulary), by_ad)
        starts[first : last + 1] = starts[first] + offsets[:: len(columns)]
        ids += block.data
    return TokenStream(list(vocabulary.ids), np.frombuffer(ids, np.int32), starts)


class _Vocabulary:
    """Numbers the words, and remembers how chunks were split."""

    def __init__(self) -> None:
        self.ids: dict[str, int] = {}
        self._splits: dict[Chunk, list[int]] = {}

    def split(self, chunks: list[Chunk]) -> list[list[int]]:
        if len(self._splits) > _REMEMBERED_CHUNKS:
            self._splits.clear()
        ids = self.ids
        new = [chunk for chunk in chunks if chunk not in self._splits]
        for chunk, pieces in zip(new, split_chunks(new), strict=True):
            self._splits[chunk] = [ids.setdefault(word, len(ids)) for word, _, _ in pieces]
        return [self._splits[chunk] for chunk in chunks]


def _strings(column: pd.Series) -> pa.ChunkedArray:
    return pa.chunked_array(pa.array(column.astype("string[pyarrow]"))).cast(pa.large_string())


def _tokenize_cells(cells: pa.Array, vocabulary: _Vocabulary) -> tuple[np.ndarray, np.ndarray]:
    """The ids of all the cells in a row, and the offset of each cell in them."""
    unusual = pc.match_substring_regex(cells, NEEDS_PREPARING)
    prepared = [prepare(cell) for cell in cells.filter(unusual).to_pylist()]
    cells = pc.replace_with_mask(cells, unusual, pa.array(prepared, cells.type))
    lines = pc.split_pattern(cells, "\n")
    chunks = pc.ascii_split_whitespace(lines.flatten())
    filled = pc.not_equal(pc.binary_length(chunks.flatten()), 0)
    encoded = chunks.flatten().filter(filled).dictionary_encode()
    line_offsets = _offsets(filled.to_numpy(zero_copy_only=False))[chunks.offsets.to_numpy()]

    has_chunks = np.diff(line_offsets) > 0
    firsts, ends = line_offsets[:-1][has_chunks], line_offsets[1:][has_chunks]
    distinct, codes = _in_context(encoded, firsts, ends - 1)
    splits = [*vocabulary.split(distinct), [BREAK]]
    ids, offsets = _gather(
        np.fromiter(chain.from_iterable(splits), np.int32),
        _offsets(np.array([len(split) for split in splits])),
        np.insert(codes, ends, len(distinct)),
    )
    return ids, offsets[line_offsets + _offsets(has_chunks)][lines.offsets.to_numpy()]


def _in_context(
    chunks: pa.DictionaryArray, firsts: np.ndarray, lasts: np.ndarray
) -> tuple[list[Chunk], np.ndarray]:
    """The distinct chunks, told apart by context only where it can matter, and each one's code."""
    texts = chunks.dictionary.to_pylist()
    codes = chunks.indices.to_numpy()
    as_follower = np.array([FOLLOWERS.index(follower_of(text)) for text in texts], np.int8)
    looks_back = np.array([text[0] in "'," for text in texts], bool)
    looks_ahead = np.array([text[-1] in "'." for text in texts], bool)

    follower = np.roll(as_follower[codes], -1)
    follower[lasts] = 0
    follower *= looks_ahead[codes]
    keys = codes * (2 * len(FOLLOWERS)) + follower * 2
    keys[firsts] += looks_back[codes[firsts]]
    codes, distinct = pd.factorize(keys)
    parts = np.unravel_index(distinct, (len(texts), len(FOLLOWERS), 2))
    rows = zip(*(part.tolist() for part in parts), strict=True)
    return [Chunk(texts[text], first == 1, FOLLOWERS[after]) for text, after, first in rows], codes


def _offsets(lengths: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def _gather(
    values: np.ndarray, offsets: np.ndarray, rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Pick rows of a ragged array, given and returned as values and offsets."""
    picked = pa.LargeListArray.from_arrays(offsets, values).take(rows)
    return picked.values.to_numpy(), picked.offsets.to_numpy()
