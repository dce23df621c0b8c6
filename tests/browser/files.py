"""Small made-up reports with a known answer."""

import numpy as np
import pandas as pd

HOSTILE = (
    "<b>bold</b> <img src=x onerror=alert(1)> $49 to $120 **star** :smile: [a](b) "
    "www.a.test -> a@b.test :red[x]"
)
_NOUNS = ["boots", "coats", "hats", "bags", "belts", "socks", "shirts", "scarves"]
_FILLERS = ["new", "warm", "plain", "classic", "soft", "light", "daily", "simple", "fine", "neat"]


def made_up_ads(count=600, good="free shipping", bad="fees apply", effect=0.5, seed=0):
    """`good` and `bad` move the CTR. Brands differ by more, and name themselves in their ads."""
    rng = np.random.default_rng(seed)
    brand, offer = rng.integers(0, 6, count), rng.integers(0, 3, count)
    words = zip(brand, *rng.choice(_FILLERS, (3, count)), rng.choice(_NOUNS, count), strict=True)
    impressions = rng.integers(2_000, 9_000, count)
    rate = 0.01 * (1 + brand) * np.exp(effect * np.array([1, -1, 0])[offer])
    return pd.DataFrame(
        {
            "Headline": ["Brand{} {} {} {} {}".format(*each) for each in words],
            "Description": np.array([good, bad, ""])[offer],
            "Brand": [f"Brand{each}" for each in brand],
            "Impressions": impressions,
            "Clicks": rng.binomial(impressions, rate),
        }
    )


def as_upload(frame, name="ads.csv"):
    """For `App.upload`."""
    content = frame if isinstance(frame, str) else frame.to_csv(index=False)
    return {"name": name, "mimeType": "text/csv", "buffer": content.encode()}
