"""Time and memory from a file to ads, on synthetic reports. The target is 15 s and 2 GB.

python -m benchmarks.reading [--rows 1000000]
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.responsive import responsive_ads

# Each file is read in a process of its own. VmHWM, unlike getrusage, leaves out the parent's peak.
MEASURE = """
import re, sys, time
from textattr.reading import prepare_ads, read_table
wall, cpu = time.perf_counter(), time.process_time()
ads = prepare_ads(read_table(sys.argv[1]))
wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
peak = int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) * 1024
print(f"{len(ads):,} | {wall:.1f} | {cpu:.1f} | {peak / 1e9:.2f}")
"""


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    rows = parser.parse_args().rows
    print("| Report | Rows | File, MB | Ads | Seconds | CPU seconds | Peak memory, GB |")
    print("|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "report"
        for title, size in write_reports(path, rows):
            result = subprocess.check_output([sys.executable, "-c", MEASURE, path], text=True)
            megabytes = path.stat().st_size / 1e6
            print(f"| {title} | {size:,} | {megabytes:.0f} | {result.strip()} |", flush=True)


if __name__ == "__main__":
    main()
