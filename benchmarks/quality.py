"""How right the lexicons, intervals and q-values are, with default settings, beside the peer."""

import argparse
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
import pandas as pd

import textattr
from benchmarks import upworthy
from benchmarks.english import planted_english
from benchmarks.measure import print_table
from benchmarks.peer import peer_lexicon
from benchmarks.reference import judge, planted
from benchmarks.truth import calibration
from benchmarks.variants import short_variants

COUNTS = {"clicks": "clicks", "impressions": "impressions"}
LABELS = {"label": "label"}
NO_TRUTH = pd.DataFrame({"word": [], "kind": [], "effect": []})
Case = Callable[[int], tuple[pd.DataFrame, pd.DataFrame]]


def lexicons(
    frame: pd.DataFrame, methods: Sequence[str], ngrams: str, outcome: dict, confounder: str
) -> dict[str, pd.DataFrame]:
    ads = textattr.load(frame, text="headline", confounders=confounder, **outcome)
    runs = {m: textattr.train(ads, m, ngrams=ngrams, depth=50) for m in methods if m != "peer"}
    tables = {method: run.lexicon().table for method, run in runs.items()}
    if "peer" in methods:
        tables["peer"] = peer_lexicon(frame, confounder, min_ads=50 if "label" in outcome else 30)[
            0
        ]
    return tables


def spread(values: Iterable[float], digits: int = 2) -> str:
    low, mean, high = (f(list(values)) for f in (np.min, np.mean, np.max))
    return f"{mean:.{digits}f} ({low:.{digits}f} to {high:.{digits}f})"


def precision(seeds: range) -> Iterator[list[str]]:
    neural = ["dr", "ca", "lift"]
    cases: list[tuple[str, Case, str, dict, list[str]]] = [
        (
            "70,000, labels",
            lambda s: planted(70_000, s),
            "1",
            LABELS,
            [*neural, "dr-", "ca-", "peer"],
        ),
        ("16,000, labels", lambda s: planted(16_000, s), "1", LABELS, [*neural, "peer"]),
        ("16,000, counts", lambda s: planted(16_000, s), "1", COUNTS, neural),
        ("4,000, counts", lambda s: planted(4_000, s), "1", COUNTS, neural),
        ("70,000, phrases", lambda s: planted(70_000, s, phrases=True), "1-4", COUNTS, neural),
        ("Real English", planted_english, "1-4", COUNTS, neural),
        (
            "Real English, effects halved",
            lambda s: planted_english(s, (0.05, 0.2)),
            "1-4",
            COUNTS,
            neural,
        ),
    ]
    for name, case, ngrams, outcome, methods in cases:
        scores = pd.DataFrame(
            {"method": method, **judge(table, truth)}
            for frame, truth in map(case, seeds)
            for method, table in lexicons(frame, methods, ngrams, outcome, "brand").items()
        )
        for method, rows in scores.groupby("method", sort=False):
            yield [name, ngrams, method, spread(rows["precision"]), spread(rows["brand_leak"])]


def errors(seeds: range) -> Iterator[list[str]]:
    cases: list[tuple[str, Case, str, dict, range]] = [
        ("4,000, counts", lambda s: planted(4_000, s), "1", COUNTS, seeds),
        ("16,000, counts", lambda s: planted(16_000, s), "1-4", COUNTS, seeds),
        ("16,000, labels", lambda s: planted(16_000, s), "1-4", LABELS, seeds),
        ("70,000, phrases", lambda s: planted(70_000, s, phrases=True), "1-4", COUNTS, seeds[:5]),
        ("Real English", planted_english, "1-4", COUNTS, seeds),
        ("No effects, 16,000, counts", lambda s: planted(16_000, s, False), "1-4", COUNTS, seeds),
        ("No effects, 16,000, labels", lambda s: planted(16_000, s, False), "1-4", LABELS, seeds),
        (
            "No effects, short variants",
            lambda s: (short_variants(s), NO_TRUTH),
            "1-4",
            COUNTS,
            seeds,
        ),
        ("Upworthy, shuffled", lambda s: (upworthy.shuffled(s), NO_TRUTH), "1-4", COUNTS, seeds),
    ]
    for name, case, ngrams, outcome, own_seeds in cases:
        rows = []
        for frame, truth in map(case, own_seeds):
            confounder = "brand" if "brand" in frame else "experiment"
            table = lexicons(frame, ["lift"], ngrams, outcome, confounder)["lift"]
            rows.append(
                calibration(table, truth, frame["clicks"].sum() / frame["impressions"].sum())
            )
        mean = pd.DataFrame(rows).mean()
        # A label's lift is a ratio of chances, for which the generator has no true value.
        intervals = [f"{mean.coverage:.1%}", f"{mean.width:.2f}"] if outcome is COUNTS else ["", ""]
        shares = [f"{mean.any_finding:.0%}", f"{mean.false_discoveries:.1%}"]
        yield [name, str(len(own_seeds)), f"{mean.findings:.1f}", *shares, *intervals]


def headlines(seeds: range) -> Iterator[list[str]]:
    scores = []
    for seed in seeds:
        for train, test in upworthy.folds(seed):
            # The peer takes labels: above or below the experiment's mean, where it has rivals.
            ctr = train["clicks"] / train["impressions"]
            gap = np.sign(ctr - ctr.groupby(train["experiment"]).transform("mean"))
            train = train.assign(label=gap.map({1: "high", -1: "low"}))
            methods = ["lift", "dr", "ca", "peer"] if seed == seeds[0] else ["lift", "dr", "ca"]
            for method, table in lexicons(train, methods, "1-4", COUNTS, "experiment").items():
                accuracy = upworthy.pair_accuracy(test, upworthy.lexicon_scores(test, table))
                scores.append((method, seed, accuracy))
    by_seed = pd.DataFrame(scores).groupby([0, 1], sort=False)[2].mean()
    for method, values in by_seed.groupby(level=0, sort=False):
        yield [method, str(len(values)), spread(values, 3)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=100, help="the first seed")
    first = parser.parse_args().seed
    header = ["Ads", "N-grams", "Method", "Precision", "Brand leak"]
    print_table(header, precision(range(first, first + 3)))
    header = ["Ads", "Seeds", "Findings", "Runs with any", "False", "Intervals right", "Width"]
    print_table(header, errors(range(first, first + 20)))
    print_table(["Method", "Splits", "Pair accuracy"], headlines(range(first, first + 3)))


if __name__ == "__main__":
    main()
