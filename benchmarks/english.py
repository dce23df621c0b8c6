"""Known effects planted on real English: Upworthy's headlines with synthetic brands and clicks."""

from collections import Counter

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks import upworthy

_BRANDS, _WORDS, _PAIRS, _FEWEST_ADS = 150, 120, 40, 60


def planted_english(
    seed: int, sizes: tuple[float, float] = (0.1, 0.4)
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Ads and truth in the planted benchmark's layout, with a median of 90 impressions.

    A test's headlines are near-copies on one topic, and go to one brand with a shared bit of luck.
    Effects, of `sizes` in log-odds, go to words and word pairs that 60 to 2,000 headlines hold.
    """
    rng = np.random.default_rng(seed)
    frame = upworthy.headlines().drop_duplicates("headline").reset_index(drop=True)
    held = [upworthy.phrases(text) for text in frame["headline"]]
    counts = Counter(phrase for phrases in held for phrase in phrases)
    common = sorted(p for p, n in counts.items() if _FEWEST_ADS <= n <= 2_000)
    common = [phrase for phrase in common if phrase.replace(" ", "").isalpha()]
    words = rng.choice([p for p in common if " " not in p], _WORDS, replace=False).tolist()
    pairs = [p for p in common if p.count(" ") == 1 and set(p.split()).isdisjoint(words)]
    entries = words + rng.choice(pairs, _PAIRS, replace=False).tolist()
    effects = np.resize([1, -1], len(entries)) * rng.uniform(*sizes, len(entries))
    effect_of = dict(zip(entries, effects, strict=True))

    test = pd.factorize(frame["test"])[0]
    brand = rng.integers(_BRANDS, size=test.max() + 1)[test]
    logit = (
        -3.0
        + rng.normal(0, 0.6, _BRANDS)[brand]
        + rng.normal(0, 0.15, test.max() + 1)[test]
        + rng.normal(0, 0.2, len(frame))
        + [sum(effect_of[p] for p in sorted(phrases & effect_of.keys())) for phrases in held]
    )
    impressions = 1 + rng.lognormal(np.log(90), 1.4, len(frame)).astype(int)
    ads = frame[["headline"]].assign(
        brand=[f"brand-{index}" for index in brand],
        impressions=impressions,
        clicks=rng.binomial(impressions, expit(logit)),
    )
    return ads, pd.DataFrame({"word": entries, "kind": "style", "effect": effects})
