"""Time and memory of `textattr inspect` on synthetic reports. The target is 15 s and 2 GB.

python -m benchmarks.reading [--rows 1000000]
"""

import argparse
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measure import print_records, run_module
from benchmarks.responsive import responsive_ads


def write_reports(path: Path, rows: int) -> Iterator[tuple[str, int]]:
    """Writes one report after another to `path`, and yields what each is and its rows."""
    responsive = responsive_ads(rows)
    plain = responsive[
        ["Headline 1", "Headline 2", "Description 1", "Brand", "Ad group", "Impressions", "Clicks"]
    ]
    for size in (min(70_000, rows), rows):
        plain.head(size).to_csv(path, index=False)
        yield "CSV, 3 text columns", size
    plain.to_parquet(path)
    yield "Parquet, 3 text columns", rows
    path.write_bytes(by_day(plain).encode("utf-16"))
    yield "Per-day report: UTF-16, titles, 2,206, a total", rows
    responsive.to_csv(path, index=False)
    yield "CSV, responsive ads with 19 text columns", rows


def by_day(ads: pd.DataFrame) -> str:
    place = np.arange(len(ads))
    days = ads.iloc[place // 30].assign(Day=np.datetime64("2025-06-01") + place % 30)
    total = {"Headline 1": "Total: Account"}
    for name in ("Impressions", "Clicks"):
        total[name] = f"{days[name].sum():,}"
        days[name] = days[name].map("{:,}".format)
    table = pd.concat([days.astype("str"), pd.DataFrame([total])])
    return "Ad report\nAll time\n" + table.to_csv(sep="\t", index=False)


def measures(rows: int) -> Iterator[dict[str, str]]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "report"
        for title, size in write_reports(path, rows):
            measured = run_module("textattr", "inspect", path, "--json")
            yield {
                "Report": title,
                "Rows": f"{size:,}",
                "File, MB": f"{path.stat().st_size / 1e6:.0f}",
                "Ads": f"{json.loads(measured.output)['ads']:,}",
            } | measured.cells()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    print_records(measures(parser.parse_args().rows))


if __name__ == "__main__":
    main()
