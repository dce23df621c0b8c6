"""Input past a limit is refused, in a process whose memory and CPU time are capped."""

import gzip
import subprocess
import sys
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from textattr.errors import InputError
from textattr.reading import limits

ROOT = Path(__file__).parents[2]
CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
from textattr.errors import InputError
from textattr.reading import prepare_ads, read_table
for path in sys.argv[1:]:
    try:
        print(len(prepare_ads(read_table(path))))
    except InputError as error:
        print(error)
"""
# In a thread, because in the main one Arrow starts a lasting helper that listens for Ctrl-C.
LEFT_BEHIND = """
import sys, time, psutil
from concurrent.futures import ThreadPoolExecutor
from textattr.reading import read_table
before = psutil.Process().num_threads()
with ThreadPoolExecutor(1) as pool:
    print(pool.submit(read_table, sys.argv[1]).exception())
while psutil.Process().num_threads() > before and time.process_time() < 10:
    pass  # A joined thread takes a moment to leave the system's count.
print(psutil.Process().num_threads() - before)
"""
HEAD = b"Headline,Clicks,Impressions\n"


def write_oversized(folder):
    """Writes the files, and returns what the refusal of each must say."""
    with (folder / "huge.csv").open("wb") as file:
        file.truncate(limits.MAX_BYTES + 1)  # sparse, so it takes no room
    (folder / "bomb.gz").write_bytes(gzip.compress(bytes(10**7)) * 500)
    with zipfile.ZipFile(folder / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("report.csv", bytes(6 * 10**7))
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "Headline", "stray"
    book.save(folder / "corner.xlsx")
    pd.DataFrame({"a": [True] * (limits.MAX_ROWS + 1)}).to_parquet(folder / "long.parquet")
    (folder / "long.csv").write_bytes(HEAD + b"a,1,2\n" * (limits.MAX_ROWS + 1_000))
    (folder / "wide.csv").write_bytes(b"name," * 50_000 + HEAD + b"a,1,2\n")
    (folder / "hollow.csv").write_bytes(b"name," * 900 + HEAD + b"\n" * 400_000)
    (folder / "essay.csv").write_bytes(HEAD + b"word " * 50_000 + b",1,2\n")
    (folder / "tome.csv").write_bytes(HEAD + b"a,1,2\n" + b"word " * 2_000_000 + b",1,2\n")
    return {
        "huge.csv": "limit of 4 GB",
        "bomb.gz": "400 times its size",
        "bomb.zip": "400 times its size",
        "corner.xlsx": "50,000,000 cells",
        "long.parquet": "10,000,000 rows",
        "long.csv": "10,000,000 rows",
        "wide.csv": "1,000 columns",
        "hollow.csv": "shorter than its header",
        "essay.csv": "limit is 10,000",
        "tome.csv": "over 4 MB",
    }


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are set as Linux sets them")
def test_oversized_input_is_refused_under_a_cap(tmp_path):
    causes = write_oversized(tmp_path)
    command = [sys.executable, "-c", CAPPED, *(str(tmp_path / name) for name in causes)]
    done = subprocess.run(command, capture_output=True, text=True, cwd=ROOT)
    assert done.returncode == 0, done.stderr
    for cause, message in zip(causes.values(), done.stdout.splitlines(), strict=True):
        assert cause in message


def test_a_refusal_midway_leaves_no_thread_that_could_hang_the_exit(tmp_path):
    (tmp_path / "tome.csv").write_bytes(HEAD + b"a,1,2\n" + b"word " * 2_000_000 + b",1,2\n")
    command = [sys.executable, "-c", LEFT_BEHIND, tmp_path / "tome.csv"]
    message, left = subprocess.check_output(command, text=True, cwd=ROOT).splitlines()
    assert "over 4 MB" in message
    assert left == "0"


def test_the_row_limit_counts_rows_and_not_lines(table_of, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 300)
    row = b'"one\ntwo\nthree",1,2\n'
    assert len(table_of(HEAD + row * 300).frame) == 300
    with pytest.raises(InputError, match="300 rows"):
        table_of(HEAD + row * 301)
