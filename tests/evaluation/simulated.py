"""Synthetic ads with known effects, in which brand names and decoys go with strong brands."""

import numpy as np
import pandas as pd
from scipy.special import expit

from textattr.corpus import build_corpus
from textattr.reading import Roles, Table, prepare_ads

GOOD, BAD = ([f"{kind}{letter}" for letter in "abcde"] for kind in ("good", "bad"))
COUNTS = {"clicks": "clicks", "impressions": "impressions"}


def simulate(ads=1_500, seed=0, effect=0.4, brands=20):
    """Each ad names its brand more often than not. "decoy" does nothing; strong brands use it."""
    rng = np.random.default_rng(seed)
    strength, brand = np.linspace(-1.2, 1.2, brands), rng.integers(brands, size=ads)
    has = rng.random((ads, 10)) < 0.12
    logit = -3 + strength[brand] + effect * (has[:, :5].sum(axis=1) - has[:, 5:].sum(axis=1))
    texts = []
    for row, owner in zip(has, brand, strict=True):
        words = [*np.array(GOOD + BAD)[row], *(f"w{n}" for n in rng.choice(300, 6, replace=False))]
        words += [f"name{owner}"] * (rng.random() < 0.6)
        words += ["decoy"] * int(rng.random() < expit(2 * strength[owner] - 1))
        texts.append(" ".join(rng.permutation(words)))
    impressions = rng.integers(200, 3_000, ads)
    return pd.DataFrame(
        {
            "headline": texts,
            "brand": [f"brand-{owner}" for owner in brand],
            "market": np.where(brand % 2, "odd", "even"),
            "impressions": impressions,
            "clicks": rng.binomial(impressions, expit(logit + rng.normal(0, 0.15, ads))),
        }
    )


def ads_of(frame, confounders=("brand",), **outcome):
    roles = Roles(("headline",), confounders, **(outcome or COUNTS))
    return prepare_ads(Table.from_frame(frame), roles)


def corpus_of(frame, sizes=(1, 1), confounders=("brand",), **outcome):
    return build_corpus(ads_of(frame, confounders, **outcome), sizes)


def places(corpus, *phrases):
    found = np.array([corpus.vocabulary.find(phrase.split()) for phrase in phrases])
    assert (found >= 0).all()
    return found


def columns(corpus, *phrases):
    return corpus.matrix[:, places(corpus, *phrases)].astype(float)
