"""Write the synthetic verticals sample: `python -m sample_data.verticals.generate`."""

import argparse
import tomllib
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

FOLDER = Path(__file__).parent
LEVELS = ["vertical", "level_2", "level_3"]
OTHER_ADVERTISERS, LABELLED_SHARE, MISLABELLED, DAYS = 456, 0.6, 8, 30
_STARTS = ("Al", "Bren", "Cor", "Dov", "Esk", "Fen", "Gal", "Hux", "Ist", "Jor", "Kel", "Lum")
_MIDDLES = ("a", "e", "i", "o", "u")
_ENDS = ("beck", "dane", "frey", "lith", "mont", "nix", "quay", "rell", "stow", "vale")


def generate(seed: int = 0) -> dict[str, pd.DataFrame]:
    """The tables spend, labels, categories and truth."""
    rng = np.random.default_rng(seed)
    recipe = tomllib.loads((FOLDER / "recipe.toml").read_text(encoding="utf-8"))
    products = pd.DataFrame(
        [
            (vertical, middle, fine, name)
            for vertical, middles in recipe["products"].items()
            for middle, fines in middles.items()
            for fine, sold in fines.items()
            for name in sold
        ],
        columns=[*LEVELS, "product"],
    )
    truth = _advertisers(recipe, products, rng)
    spend = pd.concat(_spend(row, recipe, products, rng) for _, row in truth.iterrows())

    labels = truth[rng.random(len(truth)) < LABELLED_SHARE].copy()
    for row in rng.choice(labels.index, MISLABELLED, replace=False):
        elsewhere = products[products["vertical"] != labels.loc[row, "vertical"]]
        labels.loc[row, LEVELS] = elsewhere[LEVELS].sample(random_state=rng).to_numpy()[0]
    truth["mislabelled"] = truth.index.isin(
        labels.index[labels["vertical"] != truth.loc[labels.index, "vertical"]]
    )

    # As in the study, categories describe searches and do not mirror the verticals.
    categories = [
        (form.format(row.product), row.level_2, row.product)
        for row in products.itertuples()
        for form in recipe["forms"]
    ] + [(keyword, "General", keyword) for keyword in recipe["general"]]
    return {
        "spend": spend.sort_values(["date", "advertiser", "keyword"]),
        "labels": labels,
        "categories": pd.DataFrame(categories, columns=["keyword", "level_1", "level_2"]),
        "truth": truth,
    }


def _advertisers(recipe: dict, products: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    brands = pd.read_csv(FOLDER.parent / "recipes" / "brands.csv")
    invented = ["".join(parts) for parts in product(_STARTS, _MIDDLES, _ENDS)]
    weights = np.array([entry["weight"] for entry in recipe["verticals"].values()])
    verticals = [
        *(rng.choice(recipe["brands"][sample]) for sample in brands["sample"]),
        *rng.choice(list(recipe["verticals"]), OTHER_ADVERTISERS, p=weights / weights.sum()),
    ]
    paths = pd.concat(
        products[products["vertical"] == vertical].sample(random_state=rng)
        for vertical in verticals
    )
    names = [*brands["brand"], *rng.choice(invented, OTHER_ADVERTISERS, replace=False)]
    return paths[LEVELS].set_axis(pd.Index(names, name="advertiser")).reset_index()


def _spend(
    advertiser: pd.Series, recipe: dict, products: pd.DataFrame, rng: np.random.Generator
) -> pd.DataFrame:
    """An advertiser favours its own speciality, then its vertical, then the one next door."""
    own = [(products[level] == advertiser[level]).to_numpy() for level in LEVELS]
    borrowed = products["vertical"] == recipe["verticals"][advertiser["vertical"]]["borrows"]
    liking = 0.08 + 1.5 * own[0] + 3 * own[1] + 10 * own[2] + 1.2 * borrowed.to_numpy()
    sold = rng.choice(products["product"], rng.integers(3, 10), p=liking / liking.sum())
    keywords = [form.format(name) for name in sold for form in rng.choice(recipe["forms"], 2)]
    keywords += [advertiser["advertiser"].lower(), rng.choice(recipe["general"])]
    rows = 3 + int(rng.lognormal(2.7, 0.8))
    log = pd.DataFrame(
        {
            "advertiser": advertiser["advertiser"],
            "date": np.datetime64("2026-03-01") + rng.integers(DAYS, size=rows),
            "keyword": rng.choice(keywords, rows),
            "spend": (0.05 + rng.lognormal(rng.normal(2.5, 0.7), 0.9, rows)).round(2),
        }
    )
    return log.drop_duplicates(["date", "keyword"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=FOLDER)
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    for name, table in generate(args.seed).items():
        table.to_csv(args.out / f"synthetic_{name}.csv", index=False, lineterminator="\n")


if __name__ == "__main__":
    main()
