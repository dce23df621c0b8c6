"""A run's results in plain words."""

import math

import pandas as pd

from textattr.effects.grades import LIKELY, STRONG
from textattr.lexicon import DEFAULT_TOP
from textattr.reading import Outcome
from textattr.runs import Run


def percent(value: float, signed: bool = True) -> str:
    """0.123 is "+12%", 0.034 is "+3.4%", and NaN is a dash."""
    if not math.isfinite(value):
        return "–"
    digits = 1 if abs(value) < 0.0995 else 0
    return f"{value:{'+' * signed},.{digits}%}".replace("-", "−")


def headline(run: Run, top: int = DEFAULT_TOP) -> str:
    """The answer: how many of the listed phrases the evidence backs, and the surest each way."""
    lexicon, outcome = run.ranked.top(top), run.ads.outcome
    found = lexicon.findings
    if found.empty:
        return (
            "Your data cannot tell yet: none of the listed phrases does better or worse than luck "
            "could explain. Treat them as ideas to test, and not as findings."
        )
    # A phrase that is tied to another does not earn its lift alone, so it cannot lead.
    own = found[found["evidence"].isin([STRONG, LIKELY])]
    surest = own.loc[own[["lift_low", "lift_high"]].abs().min(axis=1).sort_values().index]
    leaders = [surest[surest["class"] == name].tail(1) for name in lexicon.classes]
    claims = [_claim(rows.iloc[0], outcome) for rows in leaders if len(rows)][:3]
    among = "comparable ads" if len(run.ads.confounders.columns) else "all ads"
    count = f"The evidence backs {len(found):,} of the {len(lexicon.table):,} listed phrases."
    return f"Among {among}, {', and '.join(claims)}. {count}" if claims else count


def _claim(row: pd.Series, outcome: Outcome) -> str:
    subject = "CTR"
    if outcome.kind == "label":
        label = outcome.classes[0] if len(outcome.classes) == 2 else row["class"]
        subject = f"the chance of “{label}”"
    size, *ends = (percent(abs(row[name]), False) for name in ("lift", "lift_low", "lift_high"))
    low, high = ends if row["lift"] > 0 else ends[::-1]
    verb = "lifts" if row["lift"] > 0 else "lowers"
    return (
        f"“{row['phrase']}” {verb} {subject} by {size} "
        f"(95% range: {low} to {high}, from {row['ads']:,} ads)"
    )
