"""How fast ads are tokenised, beside sacremoses called row by row, in CPU seconds.

    python -m benchmarks.tokenising [--ads 70000 1000000]

sacremoses is imported before either side is timed.
"""

import argparse
import time
from collections.abc import Iterator

import pandas as pd
from sacremoses import MosesTokenizer

from benchmarks import upworthy
from benchmarks.measure import print_records
from benchmarks.responsive import TEXT_COLUMNS, responsive_ads
from textattr.text.tokens import BREAK, tokenize_ads

# Row by row takes many minutes on a large corpus. Its time is linear, so it is scaled up from this.
MOSES_CELLS = 20_000


def row(name: str, frame: pd.DataFrame) -> dict[str, str]:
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
    return {
        "Text": name,
        "Ads": f"{len(frame):,}",
        "Tokens": f"{(stream.ids != BREAK).sum():,}",
        "textattr": f"{ours:.2f} s",
        "Row by row": f"{theirs:.1f} s{scaled}",
        "Times as fast": f"{theirs / ours:.0f}",
    }


def rows(sizes: list[int]) -> Iterator[dict[str, str]]:
    if upworthy.PATH.exists():
        yield row("Upworthy headlines", upworthy.headlines()[["headline"]])
    for size in sizes:
        ads = responsive_ads(size)
        yield row("Synthetic, one description", ads[TEXT_COLUMNS[-1:]])
        yield row("Synthetic, responsive (19 texts)", ads[TEXT_COLUMNS])


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the tokeniser.")
    parser.add_argument("--ads", type=int, nargs="+", default=[70_000, 1_000_000])
    print_records(rows(parser.parse_args().ads))
    if not upworthy.PATH.exists():
        print("\nSkipped the real headlines: ../shared is absent.")


if __name__ == "__main__":
    main()
