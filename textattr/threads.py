"""Array work on several cores. NumPy and SciPy let go of the interpreter while they compute."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import pairwise
from typing import TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

P = TypeVar("P")
T = TypeVar("T")

# Each thread holds a block's temporary arrays, and more threads would mostly wait for memory.
THREADS = min(os.cpu_count() or 1, 4)


def in_threads(work: Callable[[P], T], parts: Sequence[P]) -> Iterator[T]:
    """`map`, in order. The parts must not depend on the cores, so that no result does."""
    if len(parts) < 2:
        yield from map(work, parts)
        return
    with ThreadPoolExecutor(THREADS) as pool:
        yield from pool.map(work, parts)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The dense matrices are small. BLAS's own threads would only spin, and starve the others."""
    with threadpool_limits(1, "blas"):
        yield


def blocks(offsets: np.ndarray, size: float) -> list[slice]:
    """Runs of whole items, of about `size` each. Item `i` spans `offsets[i : i + 2]`."""
    count = len(offsets) - 1
    marks = np.linspace(0, offsets[-1], int(offsets[-1] // size) + 2)[1:-1]
    cuts = np.setdiff1d(np.searchsorted(offsets, marks), [0, count]).tolist()
    return [slice(*ends) for ends in pairwise([0, *cuts, count])]
