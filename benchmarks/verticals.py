"""Accuracy, speed and memory of `textattr verticals`.

`--large` adds logs of 10,000,000 and 50,000,000 rows, which need 2.5 GB of disk and some minutes.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measure import print_records, run_module
from benchmarks.reference import SHARED
from textattr.verticals import Evaluation, classify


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


def timed(folder: Path, spend: str, *options: str) -> dict[str, str]:
    """One whole command, start-up included."""
    files = [f"--{name}={folder / name}.csv" for name in ("labels", "categories", "out")]
    return run_module("textattr", "verticals", folder / spend, *options, *files).cells()


def join_parts(folder: Path) -> None:
    with (folder / "spend.csv").open("wb") as whole:
        for number, part in enumerate(sorted((folder / "spend").iterdir())):
            data = part.read_bytes()
            whole.write(data.partition(b"\n")[2] if number else data)
            part.unlink()


def speed(sizes: list[int]) -> Iterator[dict[str, str]]:
    for rows in sizes:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            script = SHARED / "bench" / "spend.py"
            subprocess.run([sys.executable, script, folder, f"--rows={rows}"], check=True)
            yield {"Log": f"{rows:,} rows"} | timed(folder, "spend")
            if rows == 1_000_000:
                options = ("--model=softmax-aic", "--features=level1")
                yield {"Log": f"{rows:,} rows, stepwise AIC"} | timed(folder, "spend", *options)
            elif rows == max(sizes):
                join_parts(folder)
                yield {"Log": f"{rows:,} rows in one file"} | timed(folder, "spend.csv")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true")
    parser.add_argument("--seeds", type=int, default=1, help="for accuracy; 0 skips it")
    args = parser.parse_args()
    if not SHARED.is_dir():
        print(f"Skipped: {SHARED} is absent.")
        return
    print_records(speed([1_000_000, 10_000_000, 50_000_000] if args.large else [1_000_000]))
    if args.seeds:
        print_records(accuracy(args.seeds))


if __name__ == "__main__":
    main()
