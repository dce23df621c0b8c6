"""Copies and near-copies of one ad, which share their luck and so count as one witness."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from textattr.text.tokens import BREAK, TokenStream

# MinHash: two ads agree on one hash with a chance equal to the Jaccard overlap of their words.
_BANDS, _HASHES_A_BAND = 8, 3
_LEAST_AGREEMENT = (0.6, 0.75, 0.9, 1.0)
# Ads written from templates chain into one huge family, which is then cut at a stricter level.
_LARGEST_SHARE, _ALWAYS_ALLOWED = 0.02, 40
_ADS_A_BLOCK = 50_000


def link(ads: int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Codes of the sets of ads that the given pairs connect."""
    graph = sparse.coo_array((np.ones(len(first), dtype=bool), (first, second)), (ads, ads))
    return connected_components(graph, directed=False)[1]


def leaders(codes: np.ndarray) -> np.ndarray:
    """For each row, the first row that has its code."""
    first = np.full(int(codes.max()) + 1, len(codes))
    np.minimum.at(first, codes, np.arange(len(codes)))
    return first[codes]


def join(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The finest grouping that keeps the groups of both groupings whole."""
    rows = np.arange(len(first))
    return link(len(rows), np.tile(rows, 2), np.concatenate([leaders(first), leaders(second)]))


def oversized(codes: np.ndarray) -> np.ndarray:
    """Which rows are in a group too large to be treated as one witness."""
    return np.bincount(codes)[codes] > max(_LARGEST_SHARE * len(codes), _ALWAYS_ALLOWED)


def find_families(stream: TokenStream) -> np.ndarray:
    """A code for each ad, shared by ads that have most of their words in common."""
    signatures = _signatures(stream)
    rows = np.arange(len(signatures))
    pairs = []
    for band in np.split(signatures, _BANDS, axis=1):
        leader = leaders(_row_codes(band))
        others = np.flatnonzero(leader != rows)
        agreement = (signatures[others] == signatures[leader[others]]).mean(axis=1)
        pairs.append((others, leader[others], agreement))
    first, second, agreement = map(np.concatenate, zip(*pairs, strict=True))

    copies = _row_codes(signatures)
    families = np.zeros(len(rows), dtype=int)
    usable, unsettled = np.ones(len(first), dtype=bool), np.ones(len(rows), dtype=bool)
    for least in _LEAST_AGREEMENT:
        usable &= ~unsettled[first] | (agreement >= least)
        families = join(link(len(rows), first[usable], second[usable]), copies)
        unsettled = oversized(families)
        if not unsettled.any():
            break
    return families


def _row_codes(hashes: np.ndarray) -> np.ndarray:
    key = np.zeros(len(hashes), dtype=np.uint64)
    for column in hashes.T:
        key = key * np.uint64(0x9E3779B97F4A7C15) + column
    return pd.factorize(key)[0]


def _signatures(stream: TokenStream) -> np.ndarray:
    """Shape (ads, hashes). Words are hashed by spelling, so the order of rows does not matter."""
    spelling = pd.util.hash_array(np.array(stream.words, dtype=object))
    odd = np.random.default_rng(0).integers(2**63, size=_BANDS * _HASHES_A_BAND, dtype=np.uint64)
    hashes = ((spelling * (2 * odd[:, None] + 1)) >> np.uint64(32)).astype(np.uint32)
    # The last column serves BREAK, and never wins a minimum.
    hashes = np.pad(hashes, ((0, 0), (0, 1)), constant_values=np.iinfo(np.uint32).max)
    ads = len(stream.starts) - 1
    signatures = np.empty((ads, len(hashes)), dtype=np.uint32)
    for first in range(0, ads, _ADS_A_BLOCK):
        starts = stream.starts[first : first + _ADS_A_BLOCK + 1]
        ids = np.append(stream.ids[starts[0] : starts[-1]], BREAK)
        for index, row in enumerate(hashes):
            least = np.minimum.reduceat(row[ids], starts[:-1] - starts[0])
            signatures[first : first + _ADS_A_BLOCK, index] = np.where(np.diff(starts), least, 0)
    return signatures
