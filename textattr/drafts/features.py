"""What the draft model sees of a text. Training and scoring share every function here."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from textattr.text.tokens import BREAK, TokenStream
from textattr.text.traits import LENGTH_TRAIT, measure_traits

# In a pair of words, the empty word stands for the start or the end of a line.
EDGE = ""
LETTER_RUNS = (3, 4, 5)
_LONGEST_WORD = 24
_MIX = np.uint64(0x9E3779B97F4A7C15)

Phrase = tuple[str, ...]


def presence(stream: TokenStream, columns: np.ndarray, width: int) -> sparse.csr_array:
    """0 or 1, shape (ads, width), from a column for each token of the stream, or -1 for none."""
    places = np.flatnonzero(columns >= 0)
    pointers = np.searchsorted(places, stream.starts).astype(np.int32)
    entries = np.ones(len(places), dtype=bool), columns[places].astype(np.int32), pointers
    matrix = sparse.csr_array(entries, shape=(len(pointers) - 1, width))
    matrix.sum_duplicates()
    return matrix.astype(float)


def word_matrix(stream: TokenStream) -> sparse.csr_array:
    """Shape (ads, words of the stream). A repeated word counts once, so stuffing earns nothing."""
    return presence(stream, stream.ids, len(stream.words))


def common_pairs(stream: TokenStream, least: int) -> tuple[list[Phrase], sparse.csr_array]:
    """The pairs of neighbours that at least `least` ads hold, and which ads those are."""
    words = [EDGE, *stream.words]
    ids = stream.ids.astype(np.int64) - BREAK
    codes, keys = pd.factorize(np.roll(ids, 1) * len(words) + ids)
    matrix = presence(stream, codes, len(keys))
    kept = np.flatnonzero(np.bincount(matrix.indices, minlength=len(keys)) >= least)
    pairs = (divmod(key, len(words)) for key in keys[kept].tolist())
    return [(words[first], words[second]) for first, second in pairs], matrix[:, kept]


@dataclass(frozen=True, eq=False)
class PhraseFinder:
    """Finds many phrases at once in any stream, by a 64-bit hash of their words."""

    keys: pd.Index
    sizes: frozenset[int]

    @classmethod
    def of(cls, phrases: Sequence[Phrase]) -> "PhraseFinder":
        sizes = np.array([len(phrase) for phrase in phrases], dtype=int)
        hashes = _hash([word for phrase in phrases for word in phrase])
        keys, starts = np.zeros(len(sizes), dtype=np.uint64), np.cumsum(sizes) - sizes
        for place in range(sizes.max(initial=0)):
            longer = sizes > place
            keys[longer] = keys[longer] * _MIX + hashes[starts[longer] + place]
        return cls(pd.Index(keys), frozenset(sizes.tolist()))

    def find(self, stream: TokenStream) -> sparse.csr_array:
        """0 or 1, shape (ads, phrases)."""
        # BREAK picks the last hash. The one that ends a line also starts the next, or the first.
        keys = hashes = _hash([*stream.words, EDGE])[stream.ids]
        found = sparse.csr_array((len(stream.starts) - 1, len(self.keys)))
        for size in range(1, max(self.sizes, default=0) + 1):
            if size in self.sizes:
                found += presence(stream, self.keys.get_indexer(keys), len(self.keys))
            keys = np.roll(keys, 1) * _MIX + hashes
        return found


def letter_runs(words: Sequence[str]) -> tuple[list[str], sparse.csr_array]:
    """Runs of letters, which let "saves" borrow from "saving", and each word's share of each.

    A word is cut to 24 letters and set between spaces, and every digit reads as 0. A row of the
    matrix has unit length, so that a long word weighs no more than a short one.
    """
    cut = pc.utf8_slice_codeunits(pa.array(words, pa.string()), 0, _LONGEST_WORD)
    padded = pc.binary_join_element_wise(
        " ", pc.replace_substring_regex(cut, "[0-9]", "0"), " ", ""
    )
    lengths = pc.utf8_length(padded).to_numpy()
    runs, owners = [pa.array([], pa.string())], [np.empty(0, dtype=int)]
    for size in LETTER_RUNS:
        for start in range(lengths.max(initial=0) - size + 1):
            owners.append(np.flatnonzero(lengths >= start + size))
            runs.append(pc.utf8_slice_codeunits(padded.take(owners[-1]), start, start + size))
    encoded, rows = pa.concat_arrays(runs).dictionary_encode(), np.concatenate(owners)
    entries = np.bincount(rows)[rows] ** -0.5, (rows, encoded.indices.to_numpy())
    matrix = sparse.csr_array(entries, shape=(len(words), len(encoded.dictionary)))
    return encoded.dictionary.to_pylist(), matrix


def style(text: pd.DataFrame) -> tuple[np.ndarray, pd.DataFrame]:
    """Each ad's length in characters, and 0 or 1 for its other traits."""
    traits = measure_traits(text)
    # Without line breaks, an ad measures the same in one column as in several.
    breaks = sum(cells.str.count("\n").fillna(0).to_numpy() for _, cells in text.items())
    return (10 * traits.pop(LENGTH_TRAIT)).round().to_numpy() - breaks, traits


def length_shares(lengths: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """Each length split between its two nearest knots. Past the last knot, length earns no more."""
    return np.column_stack([np.interp(lengths, knots, row) for row in np.eye(len(knots))])


def _hash(words: Sequence[str]) -> np.ndarray:
    return pd.util.hash_array(np.array(words, dtype=object))
