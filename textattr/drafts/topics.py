"""Which words keep the same company in the user's own ads (latent semantic analysis)."""

import numpy as np
from scipy import sparse

from textattr.effects.absorb import divide

TOPICS = 40
_SPARE_DIRECTIONS, _PASSES = 10, 3
_MOST_WORDS = 20_000
# The log of how much rarer than universal a typical content word is.
_USUAL_RARITY = 5.0


def topic_vectors(users: sparse.csr_array, seed: int) -> sparse.csr_array:
    """Shape (words, topics), from which units use which words: 0 or 1, shape (words, units).

    A rare word gets a long vector, as it has most to borrow; a word of one unit gets none.
    """
    counts = users.sum(axis=1)
    known = np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts > 1), _MOST_WORDS)]
    rarity = np.log(users.shape[1] / counts[known]) / _USUAL_RARITY
    weighed = sparse.diags_array(rarity) @ users[known]
    weighed = weighed @ sparse.diags_array(divide(1, np.sqrt(weighed.power(2).sum(axis=0))))

    # A randomised SVD in a few lines, since importing scikit-learn's takes longer than the fit.
    basis = np.random.default_rng(seed).normal(size=(len(known), TOPICS + _SPARE_DIRECTIONS))
    for _ in range(_PASSES):
        basis = np.linalg.qr(weighed @ (weighed.T @ basis))[0]
    projected = weighed.T @ basis
    vectors = basis @ np.linalg.eigh(projected.T @ projected)[1][:, -TOPICS:]
    vectors *= divide(rarity, np.linalg.norm(vectors, axis=1))[:, None]

    entries = np.ones(len(known)), (known, np.arange(len(known)))
    placed = sparse.csr_array(entries, shape=(len(counts), len(known)))
    return placed @ sparse.csr_array(vectors)
