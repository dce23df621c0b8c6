"""Write the synthetic sample ads and their true effects: `python -m sample_data.generate`.

The wording, the effects and the brands are data, in recipes/. README.md describes the model.
"""

import argparse
import math
import random
import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

FOLDER = Path(__file__).parent
KEYS = ("apparel", "jobs", "real_estate")
ADS = 4800
ADS_PER_GROUP = 12
LONGEST = {"headline": 63, "description": 90}
# Spreads, as standard deviations of the log of the CTR or of a brand's liking for some wording.
BRAND_SPREAD, GROUP_SPREAD, AD_SPREAD, TASTE_SPREAD = 0.45, 0.12, 0.12, 0.4
DECOY_PULL = 1.0
VARIANT_SHARE = 0.25
HOME_TOWN_SHARE = 0.75
# Any other slot is used once an ad, so that an ad cannot both promise and charge for shipping.
REPEATABLE = {"brand", "town", "product", "point", "jobs"}
SMALL_WORDS = {"a", "an", "and", "at", "by", "for", "in", "on", "the", "to", "with"}

Slots = dict[str, list[str]]

_SLOT = re.compile(r"\{(\w+)\}")
_WORD = re.compile(r"[\w$%'-]+")


def read_recipe(key: str) -> dict[str, Any]:
    return tomllib.loads((FOLDER / "recipes" / f"{key}.toml").read_text(encoding="utf-8"))


def read_brands(key: str) -> pd.DataFrame:
    brands = pd.read_csv(FOLDER / "recipes" / "brands.csv")
    return brands[brands["sample"] == key]


def phrases_in(text: str) -> set[str]:
    """Every run of one to four words that no punctuation interrupts."""
    runs = [_WORD.findall(run) for run in re.split(r"[.,:!|] | - |\n", text.lower())]
    return {
        " ".join(run[start : start + size])
        for run in runs
        for start in range(len(run))
        for size in range(1, 5)
    }


def wording_effect(text: str, lifts: dict[str, float]) -> float:
    """What the wording adds to the log of the CTR. A phrase counts once."""
    return math.fsum(math.log1p(lifts[phrase]) for phrase in phrases_in(text) & lifts.keys())


def title_case(text: str) -> str:
    words = [word if word in SMALL_WORDS else _capital(word) for word in text.split()]
    return re.sub(r"(^|[-|:] |-)\w", lambda match: match[0].upper(), " ".join(words))


def sentence_case(text: str) -> str:
    return ". ".join(map(_capital, text.split(". ")))


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]


class Copywriter:
    """Writes for one brand: it has its own habits, and its strength sets its taste in decoys."""

    def __init__(self, recipe: dict[str, Any], strength: float, rng: random.Random) -> None:
        self._decoys = {side: set(phrases) for side, phrases in recipe["decoys"].items()}
        self._strength = strength
        self._rng = rng
        self._likings: dict[str, float] = {}

    def fill(self, slot: str, slots: Slots, used: Counter[str]) -> str:
        """Fill a slot and the slots inside it, counting each in `used`."""
        used[slot] += 1
        options = slots[slot]
        (option,) = self._rng.choices(options, [self._liking(option) for option in options])
        return _SLOT.sub(lambda match: self.fill(match[1], slots, used), option)

    def ads(self, slots: Slots) -> Iterator[tuple[str, str]]:
        """Endless distinct ads for one group. As in A/B tests, some keep half of the ad before."""
        seen: set[tuple[str, str]] = set()
        last: dict[str, tuple[str, Counter[str]]] = {}
        while True:
            parts = {}
            if last and self._rng.random() < VARIANT_SHARE:
                kept = self._rng.choice(list(last))
                parts[kept] = last[kept]
            for part in LONGEST:
                if part not in parts:
                    used: Counter[str] = Counter()
                    parts[part] = self.fill(part, slots, used), used
            (headline, in_headline), (description, in_description) = (parts[p] for p in LONGEST)
            repeated = {slot for slot, n in (in_headline + in_description).items() if n > 1}
            fits = all(len(parts[part][0]) <= longest for part, longest in LONGEST.items())
            if fits and repeated <= REPEATABLE and (headline, description) not in seen:
                seen.add((headline, description))
                last = parts
                yield title_case(headline), sentence_case(description)

    def _liking(self, option: str) -> float:
        if option not in self._likings:
            phrases = phrases_in(option)
            side = len(phrases & self._decoys["strong"]) - len(phrases & self._decoys["weak"])
            pull = DECOY_PULL * side * self._strength
            self._likings[option] = self._rng.lognormvariate(pull, TASTE_SPREAD)
        return self._likings[option]


def generate(key: str, seed: int | None = None) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The ads of one sample and their truth. The default seed gives the shipped files."""
    recipe, brands = read_recipe(key), read_brands(key)
    seed = recipe["seed"] if seed is None else seed
    rng = random.Random(seed)
    shares = 1 / (np.arange(len(brands)) + 6)
    sizes = np.diff(np.round(np.cumsum(shares) / shares.sum() * ADS), prepend=0).astype(int)
    rows = [
        row
        for brand, size in zip(brands.itertuples(), sizes, strict=True)
        for row in _brand_ads(recipe, brand, size, sorted(set(brands["town"])), rng)
    ]
    ads = pd.DataFrame(rows)
    # NumPy's legacy generator never changes its stream, so the files can always be remade.
    counts = np.random.RandomState(seed)
    ads["impressions"] = np.ceil(counts.lognormal(np.log(ads.pop("reach")), 1.5)).astype(int)
    ads["clicks"] = counts.binomial(ads["impressions"], ads.pop("ctr").clip(upper=0.9))
    return ads, _truth(recipe, brands, ads)


def _brand_ads(
    recipe: dict[str, Any], brand: Any, size: int, towns: list[str], rng: random.Random
) -> Iterator[dict[str, Any]]:
    writer = Copywriter(recipe, brand.strength, rng)
    products = [(name, p) for name, own in recipe["segments"].items() for p in own["product"]]
    groups = rng.sample(products, min(len(products), max(2, round(size / ADS_PER_GROUP))))
    for (segment, product), count in sorted(Counter(rng.choices(groups, k=size)).items()):
        town = brand.town if rng.random() < HOME_TOWN_SHARE else rng.choice(towns)
        own = {"brand": [brand.brand], "town": [town], "product": [product]}
        slots = recipe["slots"] | recipe["segments"][segment] | own
        level = BRAND_SPREAD * brand.strength + rng.gauss(0, GROUP_SPREAD)
        reach = rng.lognormvariate(7.2, 0.5)
        for headline, description in islice(writer.ads(slots), count):
            wording = wording_effect(f"{headline}\n{description}", recipe["lifts"])
            yield {
                "headline": headline,
                "description": description,
                "brand": brand.brand,
                "ad_group": f"{brand.brand.split()[0]} {product}",
                "landing_url": f"https://{brand.host}/{product}",
                recipe["segment_column"]: segment,
                "reach": reach,
                "ctr": recipe["ctr"] * rng.lognormvariate(level + wording, AD_SPREAD),
            }


def _truth(recipe: dict[str, Any], brands: pd.DataFrame, ads: pd.DataFrame) -> pd.DataFrame:
    lifts = recipe["lifts"]
    kinds = {
        "style": sorted(lifts, key=lifts.get, reverse=True),
        "decoy": [*recipe["decoys"]["strong"], *recipe["decoys"]["weak"]],
        "brand": [
            *brands["brand"].str.split().str[0].str.lower(),
            *brands["town"].str.lower().unique(),
        ],
    }
    rows = [(word, kind, lifts.get(word, 0.0)) for kind, words in kinds.items() for word in words]
    truth = pd.DataFrame(rows, columns=["word", "kind", "lift"])
    texts = ads["headline"] + "\n" + ads["description"]
    uses = Counter(phrase for text in texts for phrase in phrases_in(text))
    return truth.assign(effect=np.log1p(truth["lift"]).round(4), ads=truth["word"].map(uses))


def main() -> None:
    parser = argparse.ArgumentParser(description="Write the synthetic sample ads.")
    parser.add_argument("--out", type=Path, default=FOLDER, help="the folder to write to")
    parser.add_argument("--seed", type=int, help="make other ads from the same recipes")
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    for key in KEYS:
        for name, table in zip(("ads", "truth"), generate(key, args.seed), strict=True):
            table.to_csv(args.out / f"synthetic_{key}_{name}.csv", index=False, lineterminator="\n")


if __name__ == "__main__":
    main()
