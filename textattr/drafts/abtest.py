"""How many impressions an A/B test of two drafts needs."""

import math
from statistics import NormalDist

from textattr.errors import InputError

POWER, LEVEL = 0.8, 0.05


def impressions_needed(rate: float, lift: float, power: float = POWER, level: float = LEVEL) -> int:
    """For each of two ads, with CTRs of `rate` and `rate * (1 + lift)`, in a two-sided test."""
    other = rate * (1 + lift)
    if not (0 < rate < 1 and 0 < other < 1) or other == rate:
        raise InputError(
            "A test needs two different CTRs between 0 and 100%. Change the CTR or the lift."
        )
    quantile, pooled = NormalDist().inv_cdf, (rate + other) / 2
    if_same = quantile(1 - level / 2) * math.sqrt(2 * pooled * (1 - pooled))
    if_different = quantile(power) * math.sqrt(rate * (1 - rate) + other * (1 - other))
    return math.ceil(((if_same + if_different) / (other - rate)) ** 2)
