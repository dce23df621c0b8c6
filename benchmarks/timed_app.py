"""`textattr`, printing how long the server takes over each click, and whether torch is loaded."""

import sys
import time

from streamlit.runtime.scriptrunner import ScriptRunner

from textattr.cli import main

MARK = "timed:"
_run_script = ScriptRunner._run_script


def _timed(runner: ScriptRunner, rerun_data: object) -> None:
    start = time.perf_counter()
    _run_script(runner, rerun_data)
    print(MARK, time.perf_counter() - start, "torch" in sys.modules, flush=True)


if __name__ == "__main__":
    ScriptRunner._run_script = _timed
    main()
