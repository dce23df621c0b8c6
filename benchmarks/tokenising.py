"""How fast ads are tokenised, beside sacremoses called row by row, in CPU seconds.

    python -m benchmarks.tokenising [--ads 70000 1000000]

sacremoses is imported before either side is timed.
"""

import argparse
import time
from pathlib import Path

import pandas as pd
from sacremoses import MosesTokenizer

from benchmarks.responsive import TEXT_COLUMNS, responsive_ads
from textattr.text.tokens import BREAK, tokenize_ads

UPWORTHY = Path(__file__).parents[2] / "shared/data/upworthy_headlines.csv"
# Row by row takes many minutes on a large corpus. Its time is linear, so it is scaled up from this.
MOSES_CELLS = 20_000


def row(name: str, frame: pd.DataFrame) -> str:
    start = time.process_time()
    stream = tokenize_ads(frame)
    ours = time.process_time() - start

    cells = frame.head(MOSES_CELLS // frame.shape[1]).to_numpy().ravel()
    moses = MosesTokenizer(lang="en")
    start = time.process_time()
    for cell in cells:
        moses.tokenize(cell, escape=False)
    theirs = (time.process_time() - start) * frame.size / len(cells)
    scaled = " (scaled up)" if len(cells) < frame.size else ""
    return (
        f"| {name} | {len(frame):,} | {(stream.ids != BREAK).sum():,} | {ours:.2f} s "
        f"| {theirs:.1f} s{scaled} | {theirs / ours:.0f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the tokeniser.")
    parser.add_argument("--ads", type=int, nargs="+", default=[70_000, 1_000_000])
    args = parser.parse_args()
    print(
        "| Text | Ads | Tokens | textattr | Row by row | Times as fast |\n|---|---|---|---|---|---|"
    )
    if UPWORTHY.exists():
        print(row("Upworthy headlines", pd.read_csv(UPWORTHY)[["headline"]]))
    for size in args.ads:
        ads = responsive_ads(size)
        print(row("Synthetic, one description", ads[TEXT_COLUMNS[-1:]]))
        print(row("Synthetic, responsive (19 texts)", ads[TEXT_COLUMNS]))
    if not UPWORTHY.exists():
        print("\nSkipped the real headlines: ../shared is absent.")


if __name__ == "__main__":
    main()
