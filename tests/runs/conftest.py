from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import textattr
from tests.simulate import simulate


@pytest.fixture(scope="session")
def run():
    """With a second text column, an amount, awkward names and text, and odd weights."""
    frame = simulate(400)
    frame["Beschreibung ®"] = np.resize(["", "=1+1 café 🎉", "NA", "two\nlines"], len(frame))
    frame["bid"] = np.resize([0.5, 1.25, np.nan, 2.5, 3.75], len(frame))
    roles = {"text": ["headline", "Beschreibung ®"], "confounders": "brand", "numeric": "bid"}
    return replace(
        textattr.train(frame, "lift", ngrams="1-2", seed=7, depth=30, **roles),
        losses=pd.DataFrame({"step": [1, 2], "outcome": [0.7, np.nan]}),
        details={"steps": np.int64(2), "penalty": 0.5, "device": "cpu"},
        weights={"w": np.arange(6, dtype=np.float32).reshape(2, 3).T, "b": np.array(1.5)},
    )
