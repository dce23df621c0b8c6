"""Section 4.3: what each method gains from its control of the confounders."""

import pandas as pd

from textattr.evaluation.results import Results
from textattr.evaluation.uncertainty import ALPHA, Estimate
from textattr.methods.registry import lookup

HELPS, HURTS, UNCLEAR = "The control helps", "The control hurts", "The data cannot tell"


def ablation_table(results: Results) -> pd.DataFrame:
    """A row for each method whose ablation was trained too: the method less the ablation, on the
    same splits, averaged over classes and n-gram sizes as in the paper."""
    rows = []
    for ablation in results.methods:
        method = lookup(ablation).ablates
        if method not in results.methods:
            continue
        gain = results.estimate(results.scores(method), results.scores(ablation))
        odds = results.estimate(*(results.scores(name, "log_odds") for name in (method, ablation)))
        shared = results.scores(method).keys() & results.scores(ablation).keys()
        if shared:
            rows.append(
                {
                    "method": method,
                    "ablation": ablation,
                    "seeds": len({split for _, split in shared}),
                    **gain.columns("informativeness_change"),
                    "informativeness_p_value": gain.p_value,
                    **odds.columns("log_odds_change"),
                    "log_odds_p_value": odds.p_value,
                    "brand_share": results.brand_share(method),
                    "ablation_brand_share": results.brand_share(ablation),
                    "finding": _finding(gain),
                }
            )
    return pd.DataFrame(rows)


def describe_ablation(row: pd.Series) -> str:
    """One row of `ablation_table` as a sentence."""
    method, ablation = (lookup(row[name]).label for name in ("method", "ablation"))
    p_value = row["informativeness_p_value"]
    evidence = "p < 0.001" if p_value < 0.001 else f"p = {p_value:.2g}"
    lead = {
        HELPS: f"Holding the confounders fixed helps: {method} is more informative than {ablation}",
        HURTS: f"Holding the confounders fixed hurts: {method} is less informative than {ablation}",
        UNCLEAR: f"The data cannot tell whether {method} is more informative than {ablation}",
    }[row["finding"]]
    return (
        f"{lead} ({evidence}); brand words are {row['brand_share']:.0%} of its lexicons, "
        f"against {row['ablation_brand_share']:.0%}."
    )


def _finding(gain: Estimate) -> str:
    return UNCLEAR if gain.p_value >= ALPHA else HELPS if gain.value > 0 else HURTS
