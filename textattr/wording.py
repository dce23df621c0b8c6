"""A run's results in plain words."""

import math

import pandas as pd

from textattr.effects.grades import LIKELY, STRONG
from textattr.lexicon import DEFAULT_TOP
from textattr.methods.registry import lookup
from textattr.reading import Ads, Outcome
from textattr.runs import Run

_MOST_NAMED = 7


def percent(value: float, signed: bool = True) -> str:
    """0.123 is "+12%", 0.034 is "+3.4%", and NaN is a dash."""
    if not math.isfinite(value):
        return "–"
    digits = 1 if abs(value) < 0.0995 else 0
    return f"{value:{'+' * signed},.{digits}%}".replace("-", "−")


def fixed_note(method: str, ads: Ads) -> str:
    """Whether this method holds anything fixed on these ads, to stand beside its name."""
    fixed = lookup(method).controls_confounders and len(ads.confounders.columns)
    return "confounders held fixed" if fixed else "nothing held fixed"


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
    fixed = len(run.ads.confounders.columns) > 0
    claims = [_claim(rows.iloc[0], outcome, fixed) for rows in leaders if len(rows)][:3]
    opening = "Among comparable ads" if fixed else "With nothing held fixed"
    count = f"The evidence backs {len(found):,} of the {len(lexicon.table):,} listed phrases."
    return f"{opening}, {', and '.join(claims)}. {count}" if claims else count


def backed_sentence(rows: pd.DataFrame) -> str:
    """Which of some traits or typed phrases the evidence backs, each with its lift."""
    backed = rows[rows["evidence"].isin([STRONG, LIKELY])]
    if backed.empty:
        return "Your data cannot tell yet whether any of these has an effect of its own."
    named = [f"“{row.phrase}” ({percent(row.lift)})" for row in backed[:_MOST_NAMED].itertuples()]
    more = f" and {len(backed) - len(named):,} more" * (len(backed) > len(named))
    return f"The evidence backs {', '.join(named)}{more}."


def _claim(row: pd.Series, outcome: Outcome, fixed: bool) -> str:
    subject = "CTR"
    if outcome.kind == "label":
        label = outcome.classes[0] if len(outcome.classes) == 2 else row["class"]
        subject = f"the chance of “{label}”"
    size, *ends = (percent(abs(row[name]), False) for name in ("lift", "lift_low", "lift_high"))
    low, high = ends if row["lift"] > 0 else ends[::-1]
    verb, change = ("lifts", "rise") if row["lift"] > 0 else ("lowers", "fall")
    # With nothing held fixed, the phrase may be no more than the mark of a brand.
    does = f"{verb} {subject} by" if fixed else f"goes with a {change} in {subject} of"
    return f"“{row['phrase']}” {does} {size} (95% range: {low} to {high}, from {row['ads']:,} ads)"
