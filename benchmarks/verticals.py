"""Accuracy, speed and memory of `textattr verticals`. The largest log needs 2.5 GB of disk."""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measure import print_records, run_module, seconds
from benchmarks.reference import SHARED
from textattr.verticals import Evaluation, classify

ROWS = [1_000, 70_000, 1_000_000, 10_000_000, 50_000_000]


def unseen(
    spend: pd.DataFrame, labels: pd.DataFrame, model: str, seed: int, keywords: int | None = None
) -> Evaluation:
    """Five runs, each with a fifth of the labels hidden from everything, model choice included.

    With `keywords`, the hidden advertisers keep only that many, as small advertisers have.
    """
    folds = np.random.default_rng(seed).permutation(len(labels)) % 5
    rows = []
    for fold in range(5):
        hidden, log = labels[folds == fold].set_index("advertiser")["vertical"], spend
        if keywords:
            place = spend.sample(frac=1, random_state=seed).groupby("advertiser").cumcount()
            log = spend[(place.sort_index() < keywords) | ~spend["advertiser"].isin(hidden.index)]
        table = classify(log, labels[folds != fold], model=model, seed=seed).table
        rows.append(table.join(hidden.rename("label"), on="advertiser", how="inner"))
    return Evaluation(pd.concat(rows, ignore_index=True))


def accuracy(seeds: int) -> Iterator[dict[str, str]]:
    spend, labels = (
        pd.read_csv(SHARED / "data" / f"companies_{name}.csv", dtype=str, keep_default_na=False)
        for name in ("spend", "labels")
    )
    for model, keywords in (("auto", None), ("naive-bayes", None), ("auto", 3)):
        tests = [unseen(spend, labels, model, seed, keywords) for seed in range(seeds)]
        errors = [test.error for test in tests]
        spread = f" ({min(errors):.1%} to {max(errors):.1%})" * (seeds > 1)
        groups = pd.concat(test.reliability for test in tests)
        yield {
            "Companies": model + (f", hidden ones cut to {keywords} keywords" if keywords else ""),
            "Five-fold error": f"{np.mean(errors):.1%}{spread}",
            "Confidence gap, mean": f"{np.mean([test.calibration_error for test in tests]):.1%}",
            "Worst fifth": f"{(groups['confidence'] - groups['precision']).abs().max():.1%}",
        }


def timed(folder: Path, *options: str) -> dict[str, str]:
    """One whole command, start-up included."""
    files = [f"--{name}={folder / name}.csv" for name in ("labels", "categories", "out")]
    return run_module("textattr", "verticals", folder / "spend", *options, *files).cells()


def speed(sizes: list[int]) -> Iterator[dict[str, str]]:
    for rows in sizes:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            script = SHARED / "bench" / "spend.py"
            subprocess.run([sys.executable, script, folder, f"--rows={rows}"], check=True)
            files = {name: folder / f"{name}.csv" for name in ("labels", "categories")}
            in_python = seconds(partial(classify, folder / "spend", **files))
            yield {"Log": f"{rows:,} rows"} | timed(folder) | {"In Python": f"{in_python:.1f}"}
            if rows == 1_000_000:
                stepwise = timed(folder, "--model=softmax-aic", "--features=level1")
                yield {"Log": f"{rows:,} rows, stepwise AIC"} | stepwise | {"In Python": ""}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=ROWS)
    parser.add_argument("--seeds", type=int, default=1, help="for accuracy; 0 skips it")
    args = parser.parse_args()
    if not SHARED.is_dir():
        print(f"Skipped: {SHARED} is absent.")
        return
    print_records(speed(args.rows))
    if args.seeds:
        print_records(accuracy(args.seeds))


if __name__ == "__main__":
    main()
