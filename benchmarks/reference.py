"""The reference material beside the checkout: planted ads, their judge, and real headlines."""

import runpy
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

SHARED = Path(__file__).resolve().parents[2] / "shared"


@cache
def _script(name: str) -> dict[str, Any]:
    return runpy.run_path(str(SHARED / "bench" / name))


def planted(
    ads: int, seed: int, effects: bool = True, phrases: bool = False
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Synthetic ads in made-up words, and the true effect of each word."""
    return _script("planted.py")["generate"](ads, seed, effects, phrases)


def judge(lexicon: pd.DataFrame, truth: pd.DataFrame, top: int = 50) -> dict[str, float]:
    return _script("judge.py")["judge"](lexicon, truth, top)


def matches(phrase: str, entry: str) -> bool:
    return _script("judge.py")["matches"](phrase, entry)
