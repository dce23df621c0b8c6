"""Run the named benchmarks, or all of them, for the figures in docs/benchmarks.md."""

import subprocess
import sys

from benchmarks.reference import SHARED

NAMES = ("quality", "speed", "pages", "compare", "drafts", "verticals", "reading", "tokenising")
_SELF_CONTAINED = ("reading", "tokenising")

for name in sys.argv[1:] or NAMES:
    if name not in NAMES:
        sys.exit(f"There is no benchmark {name!r}. Pick from: {', '.join(NAMES)}.")
    print(f"\n## {name}\n", flush=True)
    if SHARED.is_dir() or name in _SELF_CONTAINED:
        subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
    else:
        print("Skipped: it needs the reference material in ../shared.")
