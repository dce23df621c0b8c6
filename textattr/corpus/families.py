"""Copies and near-copies of one ad, which share their luck and so count as one witness."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from textattr.text.tokens import BREAK, TokenStream
from textattr.threads import blocks, in_threads

# MinHash: two ads agree on one hash with a chance equal to the Jaccard overlap of their words.
_HASHES = 24
# Ads of one group are linked from the first of these overlaps, any two ads from a higher one.
_LEAST_OVERLAP = (0.29, 0.37, 0.45, 0.6, 0.75, 0.9, 1.0)
_LEAST_OVERLAP_ANYWHERE = 0.6
# Links can chain unlike ads together, and a template can take in most of the data. Such a family
# is cut again at the next overlap.
_LEAST_COHESION = 0.25
_LARGEST_SHARE, _LARGEST_COHESIVE_SHARE, _ALWAYS_ALLOWED = 0.02, 0.1, 40
_TOKENS_A_BLOCK = 400_000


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


def oversized(codes: np.ndarray, share: float = _LARGEST_SHARE) -> np.ndarray:
    """Which rows are in a group too large to be treated as one witness."""
    return np.bincount(codes)[codes] > max(share * len(codes), _ALWAYS_ALLOWED)


def find_families(stream: TokenStream, groups: np.ndarray) -> np.ndarray:
    """A code for each ad, shared by ads that have many of their words in common."""
    signatures = _signatures(stream)
    ads = len(signatures)
    near = [(_row_codes(band, groups), _LEAST_OVERLAP[0]) for band in np.hsplit(signatures, 12)]
    anywhere = [(_row_codes(band), _LEAST_OVERLAP_ANYWHERE) for band in np.hsplit(signatures, 6)]
    links = []
    for codes, least in [*near, *anywhere, (_row_codes(signatures), 1.0)]:
        leader = leaders(codes)
        others = np.flatnonzero(leader != np.arange(ads))
        overlap = _overlap(signatures, others, leader[others])
        links.append([each[overlap >= least] for each in (others, leader[others], overlap)])
    first, second, overlap = map(np.concatenate, zip(*links, strict=True))

    families = link(ads, first, second)
    for least in _LEAST_OVERLAP[1:]:
        chained = oversized(families) & (_cohesion(signatures, families) < _LEAST_COHESION)
        loose = chained | oversized(families, _LARGEST_COHESIVE_SHARE)
        if not loose.any():
            break
        kept = ~loose[first] | (overlap >= least)
        first, second, overlap = first[kept], second[kept], overlap[kept]
        families = link(ads, first, second)
    return families


def _overlap(signatures: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.count_nonzero(signatures[first] == signatures[second], axis=1) / _HASHES


def _cohesion(signatures: np.ndarray, families: np.ndarray) -> np.ndarray:
    """For each ad, the mean overlap of random pairs from its family; 1 where it is alone."""
    sizes = np.bincount(families)
    members = np.flatnonzero(sizes[families] > 1)
    members = members[
        np.lexsort((np.random.default_rng(0).random(len(members)), families[members]))
    ]
    same = families[members[1:]] == families[members[:-1]]
    first, second = members[1:][same], members[:-1][same]
    total = np.bincount(families[first], _overlap(signatures, first, second), len(sizes))
    return np.where(sizes > 1, total / np.maximum(sizes - 1, 1), 1)[families]


def _row_codes(hashes: np.ndarray, groups: np.ndarray | None = None) -> np.ndarray:
    key = np.zeros(len(hashes), dtype=np.uint64) if groups is None else groups.astype(np.uint64)
    for column in hashes.T:
        key = key * np.uint64(0x9E3779B97F4A7C15) + column
    return pd.factorize(key)[0]


def _signatures(stream: TokenStream) -> np.ndarray:
    """Shape (ads, hashes). Words are hashed by spelling, so the order of rows does not matter."""
    spelling = pd.util.hash_array(np.array(stream.words, dtype=object))
    odd = np.random.default_rng(0).integers(2**63, size=_HASHES, dtype=np.uint64)
    uniform = (((spelling * (2 * odd[:, None] + 1)) >> np.uint64(32)) + 0.5) / 2**32
    # A word wins the minimum in proportion to its weight, so that "the" links few ads.
    weight = np.log1p(len(stream.starts) / np.maximum(stream.uses, 1))
    # Positive floats order as their bits do.
    hashes = (-np.log(uniform) / weight).astype(np.float32).view(np.uint32)
    # The last column serves BREAK, and never wins a minimum.
    hashes = np.pad(hashes, ((0, 0), (0, 1)), constant_values=np.iinfo(np.uint32).max)

    def minima(ads: slice) -> np.ndarray:
        starts = stream.starts[ads.start : ads.stop + 1]
        ids = np.append(stream.ids[starts[0] : starts[-1]], BREAK)
        least = [np.minimum.reduceat(row[ids], starts[:-1] - starts[0]) for row in hashes]
        return np.column_stack(least) * (np.diff(starts) > 0)[:, None]

    return np.concatenate([*in_threads(minima, blocks(stream.starts, _TOKENS_A_BLOCK))])
