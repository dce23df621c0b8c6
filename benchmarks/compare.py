"""The study: its time and memory, the paper's ranking, and how often its tests cry wolf.

The default run uses one split. `--full` takes about ten minutes.
"""

import argparse
import tempfile
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

from benchmarks import upworthy
from benchmarks.measure import print_records, run_module
from benchmarks.reference import SHARED, planted
from textattr.corpus import Corpus, build_corpus
from textattr.effects.screen import first_screen
from textattr.evaluation.grid import run_study
from textattr.evaluation.plan import Plan
from textattr.evaluation.study import Study
from textattr.evaluation.uncertainty import ALPHA
from textattr.methods.base import Fit, Method
from textattr.methods.registry import METHODS, Entry, lookup
from textattr.reading import Roles, Table, prepare_ads

ADS = 16_000
ROLES = Roles(("headline",), ("brand",), clicks="clicks", impressions="impressions")
CLAIMS = (("dr", "dr-"), ("dr", "r"), ("ca", "ca-"), ("dr", "rc"), ("dr", "rr"), ("dr", "as"))
Row = dict[str, object]


def corpus_of(frame: pd.DataFrame, roles: Roles = ROLES) -> Corpus:
    return build_corpus(prepare_ads(Table.from_frame(frame), roles))


def speed(seed: int) -> Iterator[Row]:
    """The whole command: every method, single words and phrases, one seed."""
    with tempfile.TemporaryDirectory() as folder:
        ads, out = Path(folder) / "ads.csv", Path(folder) / "out.csv"
        planted(ADS, seed)[0].to_csv(ads, index=False)
        sources = {"Planted": (ads, "brand"), "Upworthy": (upworthy.PATH, "experiment")}
        for name, (path, confounder) in sources.items():
            options = [f"--confounder={confounder}", "--seeds=1", f"--out={out}"]
            measured = run_module("textattr", "compare", path, *options)
            assert set(pd.read_csv(out)["method"]) == set(METHODS)
            yield {"All methods, one seed": name} | measured.cells()


def standings(study: Study) -> Iterator[Row]:
    means = study.table.groupby("method").mean(numeric_only=True)
    for row in study.verdict.standings.itertuples():
        own = means.loc[row.method]
        yield {
            "Method": lookup(row.method).label,
            "I × 100": f"{100 * row.informativeness:.2f}",
            "95%": f"{100 * row.informativeness_low:.2f} to {100 * row.informativeness_high:.2f}",
            "Log-odds": f"{own['log_odds']:.2f}",
            "I′ × 100": f"{100 * own['directed_informativeness']:.2f}",
            "Brand share": f"{row.brand_share:.0%}",
            "Standing": row.standing,
        }


def claims(study: Study) -> Iterator[Row]:
    results = study.results
    for better, worse in CLAIMS:
        gap = results.estimate(results.scores(better), results.scores(worse))
        yield {
            "The paper's claim": f"{lookup(better).label} beats {lookup(worse).label}",
            "Gap in I × 100": f"{100 * gap.value:+.2f}",
            "p": f"{gap.p_value:.2g}",
            "Holds": "cannot tell" if gap.p_value >= ALPHA else "yes" if gap.value > 0 else "no",
        }


class Twin(Entry):
    """One of several methods that differ by luck alone: each phrase's z, plus its own noise."""

    def load(self) -> Method:
        def fit(corpus: Corpus, *, seed: int, **_: object) -> Fit:
            z = np.nan_to_num(first_screen(corpus).z)
            z += np.random.default_rng([seed, int(self.target)]).normal(0, 0.8, len(z)) * (z != 0)
            return Fit(np.column_stack([z, -z]))

        return fit


def false_alarms(seed: int, runs: int) -> Iterator[Row]:
    twins = {f"twin{n}": Twin(f"Twin {n}", "", "", str(n), True) for n in range(5)}
    one, four, crowned = [], [], []
    for run in range(seed, seed + runs):
        with patch.dict(METHODS, twins):
            results = run_study(corpus_of(planted(3_000, run)[0]), Plan(tuple(twins), 1)).results
        for first, second in combinations(map(results.scores, twins), 2):
            four.append(results.estimate(first, second).p_value < ALPHA)
            one += [results.estimate({key: first[key]}, second).p_value < ALPHA for key in first]
        idle = corpus_of(planted(3_000, run, effects=False)[0])
        study = run_study(idle, Plan(("lift", "rc", "rr", "r", "mi"), 1, seeds=1))
        crowned.append(study.verdict.best is not None)
    for name, alarms in (
        ("Equal methods told apart, one seed", one),
        ("Equal methods told apart, four seeds", four),
        ("A method trusted where no word matters", crowned),
    ):
        yield {"False alarm": name, "Share": f"{np.mean(alarms):.1%}", "Tries": len(alarms)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="of the planted ads and the splits")
    parser.add_argument("--full", action="store_true", help="four splits, and the false alarms")
    args = parser.parse_args()
    if not SHARED.exists():
        print("Skipped: ../shared is absent.")
        return
    plan = Plan(seeds=4 if args.full else 1, seed=args.seed)
    print_records(speed(args.seed))
    sets = {
        f"Planted (synthetic), {ADS:,} ads": (planted(ADS, args.seed)[0], ROLES),
        "Upworthy": (upworthy.headlines(), upworthy.ROLES),
    }
    if args.full:
        sets["Upworthy, shuffled within tests"] = (upworthy.shuffled(args.seed), upworthy.ROLES)
    for name, (frame, roles) in sets.items():
        study = run_study(corpus_of(frame, roles), plan)
        print(f"\n{name}: {study.verdict.sentence}")
        print_records(standings(study))
        print_records(claims(study))
    if args.full:
        print_records(false_alarms(args.seed, runs=12))


if __name__ == "__main__":
    main()
