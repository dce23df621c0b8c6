"""Synthetic responsive search ads (15 headlines, 4 descriptions) of any size, for speed tests.

    python -m benchmarks.responsive OUT.csv [--ads 70000] [--seed 0]

The wording is the apparel sample's. Brand names and a long tail of model names make the vocabulary
grow with the corpus, as a real one does. An ad's CTR follows the assets that it would show.
"""

import argparse
import random
from collections import Counter
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sample_data.generate import Copywriter, read_recipe, sentence_case, title_case, wording_effect

HEADLINES = [f"Headline {number}" for number in range(1, 16)]
DESCRIPTIONS = [f"Description {number}" for number in range(1, 5)]
TEXT_COLUMNS = [*HEADLINES, *DESCRIPTIONS]
ADS_PER_BRAND, ADS_PER_GROUP = 70, 6
POOL = 10_000
# The share of an ad's assets that one impression shows: three headlines and two descriptions.
SHOWN = 5 / len(TEXT_COLUMNS)


def responsive_ads(ads: int, seed: int = 0) -> pd.DataFrame:
    """Ads with the columns `TEXT_COLUMNS`, Brand, Ad group, Impressions and Clicks."""
    rng = np.random.default_rng(seed)
    syllables = [consonant + vowel for consonant in "bdklmnrstv" for vowel in "aeiou"]
    names = pa.array(["".join(parts).title() for parts in product(syllables, repeat=3)])
    names = names.take(rng.permutation(len(names)))
    brands = max(ads // ADS_PER_BRAND, 20)
    brand = (brands * rng.random(ads) ** 2).astype(int)
    group = brand * 1000 + rng.integers(np.bincount(brand)[brand] // ADS_PER_GROUP + 1)
    log_ctr = np.log(0.04) + rng.normal(0, 0.45, brands)[brand] + rng.normal(0, 0.15, ads)

    table = {}
    for columns, slot in ((HEADLINES, "asset"), (DESCRIPTIONS, "description")):
        texts, effects = _assets(slot, seed)
        for column in columns:
            picks = rng.integers(POOL, size=ads)
            log_ctr += SHOWN * effects[picks]
            model = len(names) - np.minimum(rng.zipf(1.3, ads), len(names))
            name = np.where(rng.random(ads) < 0.5, brand, model)
            prefix = names.take(pa.array(name, mask=rng.random(ads) > 0.3))
            cells = pc.binary_join_element_wise(
                prefix, texts.take(picks), ": ", null_handling="skip"
            )
            table[column] = cells.to_pandas()
    impressions = 20 + rng.lognormal(6.3, 1.4, ads).astype(int)
    table["Brand"] = names.take(brand).to_pandas()
    table["Ad group"] = "Group " + pd.Series(group).astype(str)
    table["Impressions"] = impressions
    table["Clicks"] = rng.binomial(impressions, np.minimum(np.exp(log_ctr), 0.9))
    return pd.DataFrame(table)


def _assets(slot: str, seed: int) -> tuple[pa.Array, np.ndarray]:
    """A pool of texts for one slot, and the effect of each."""
    recipe = read_recipe("apparel")
    slots = recipe["slots"] | {
        "asset": [
            "{point}",
            "{point}",
            "{call}",
            "{look} {fabric} {product}",
            "{quality} {product}",
        ],
        "product": [item for segment in recipe["segments"].values() for item in segment["product"]],
        "brand": ["our store"],
        "town": ["your town"],
    }
    writer = Copywriter(recipe, 0.0, random.Random(seed))
    case = title_case if slot == "asset" else sentence_case
    texts = [case(writer.fill(slot, slots, Counter())) for _ in range(POOL)]
    return pa.array(texts), np.array([wording_effect(text, recipe["lifts"]) for text in texts])


def main() -> None:
    parser = argparse.ArgumentParser(description="Write synthetic responsive search ads.")
    parser.add_argument("out", type=Path)
    parser.add_argument("--ads", type=int, default=70_000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    responsive_ads(args.ads, args.seed).to_csv(args.out, index=False)


if __name__ == "__main__":
    main()
