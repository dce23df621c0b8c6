"""Small synthetic corpora with known truth."""

import numpy as np
import pandas as pd

import textattr
from textattr.corpus import build_corpus
from textattr.methods.registry import lookup
from textattr.progress import SILENT

GOOD = {"free shipping": 0.35, "official": 0.3, "simple": 0.25}
BAD = {"click here": -0.35, "various": -0.3, "quality": -0.25}
EFFECTS = GOOD | BAD
COUNTS = {"clicks": "clicks", "impressions": "impressions"}


def simulate(
    ads=1500, seed=0, effects=EFFECTS, brands=20, impressions=1000, noise=0.15, spread=0.9
):
    """Effects are log ratios. Brands differ much, say their name, and the strong say "premium"."""
    rng = np.random.default_rng(seed)
    strength = np.linspace(-spread, spread, brands)
    brand = rng.integers(brands, size=ads)
    texts, log_rate = [], np.log(0.03) + strength[brand] + rng.normal(0, noise, ads)
    for index in range(ads):
        parts = [f"w{word}" for word in rng.choice(150, 6, replace=False)]
        for phrase, effect in effects.items():
            if rng.random() < 0.12:
                parts.append(phrase)
                log_rate[index] += effect
        parts += [f"name{brand[index]}"] * (rng.random() < 0.7)
        parts += ["premium"] * int(rng.random() < 0.25 + 0.25 * strength[brand[index]])
        texts.append(" ".join(rng.permutation(parts)))
    shown = 1 + rng.lognormal(np.log(impressions), 1.2, ads).astype(int)
    frame = pd.DataFrame({"headline": texts, "brand": [f"b{each}" for each in brand]})
    frame["impressions"] = shown
    frame["clicks"] = rng.binomial(shown, np.minimum(np.exp(log_rate), 1))
    frame["ctr"] = frame["clicks"] / shown
    frame["label"] = np.where(frame["ctr"] > frame["ctr"].median(), "high", "low")
    return frame


def corpus_of(frame, sizes=(1, 4), confounders="brand", **roles):
    outcome = roles if {"label", "ctr"} & set(roles) else COUNTS | roles
    if "ctr" in roles:
        frame = frame.drop(columns=list(COUNTS))
    ads = textattr.load(frame, text="headline", confounders=confounders, **outcome)
    return build_corpus(ads, sizes)


def fit(method, corpus, seed=0, preset="default", progress=SILENT):
    return lookup(method).load()(corpus, seed=seed, preset=preset, progress=progress)


def column(corpus, phrase):
    found = corpus.vocabulary.find(phrase.split())
    assert found >= 0, phrase
    return found
