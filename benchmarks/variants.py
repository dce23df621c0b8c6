"""Synthetic ads in which no word matters, but the variants of a headline share its luck."""

import numpy as np
import pandas as pd

_VARIANTS, _WORDS, _VOCABULARY, _IMPRESSIONS = 8, 4, 150, 5_000


def short_variants(seed: int, headlines: int = 150) -> pd.DataFrame:
    """Each variant replaces one of four words, so that two may have only two in common."""
    rng, ads = np.random.default_rng(seed), headlines * _VARIANTS
    base = np.repeat(np.arange(headlines), _VARIANTS)
    words = rng.integers(_VOCABULARY, size=(headlines, _WORDS))[base]
    words[np.arange(ads), rng.integers(_WORDS, size=ads)] = rng.integers(_VOCABULARY, size=ads)
    luck = rng.normal(0, 0.4, headlines)[base] + rng.normal(0, 0.1, ads)
    return pd.DataFrame(
        {
            "headline": [" ".join(f"w{word}" for word in ad) for ad in words],
            "brand": "one",
            "impressions": _IMPRESSIONS,
            "clicks": rng.binomial(_IMPRESSIONS, 0.03 * np.exp(luck)),
        }
    )
