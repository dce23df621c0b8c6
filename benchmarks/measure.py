"""Timing a Python process of its own, and printing what was measured."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

# VmHWM is the child's own peak, where getrusage would count the parent's too.
_WRAPPER = """
import atexit, runpy, sys
atexit.register(lambda: print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]))
sys.argv.pop(0)
runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
"""


@dataclass(frozen=True)
class Measured:
    seconds: float
    gigabytes: float
    output: str

    def cells(self) -> dict[str, str]:
        return {"Seconds": f"{self.seconds:.1f}", "Peak GB": f"{self.gigabytes:.2f}"}


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def run_module(module: str, *arguments: object, repeats: int = 1) -> Measured:
    """The wall time and peak memory of `python -m module`: the median run of `repeats`."""
    command, runs = [sys.executable, "-c", _WRAPPER, module, *map(str, arguments)], []
    for _ in range(repeats):
        start = time.perf_counter()
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        taken = time.perf_counter() - start
        if done.returncode:
            raise RuntimeError(f"{module} {arguments} failed:\n{done.stderr}")
        output, _, peak = done.stdout.rstrip().rpartition("\n")
        runs.append(Measured(taken, int(peak) * 1024 / 1e9, output))
    return sorted(runs, key=lambda run: run.seconds)[repeats // 2]


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown, a row at a time."""
    print("\n| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|")
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)


def print_records(records: Iterator[Mapping[str, object]]) -> None:
    """A table whose header is the keys of the first record."""
    first = next(records)
    print_table(list(first), (list(record.values()) for record in chain([first], records)))
