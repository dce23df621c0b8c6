"""The fit against pyfixest, an independent implementation."""

import numpy as np
import pandas as pd
import pyfixest
import pytest
from scipy import sparse

from textattr.corpus import Confounders
from textattr.effects import absorb
from textattr.effects.absorb import Controls
from textattr.effects.inference import Noise, estimate
from textattr.effects.poisson import Counts, fit_poisson

WORDS = ["x0", "x1", "x2"]


@pytest.fixture(scope="module")
def data():
    rng, ads = np.random.default_rng(0), 3000
    frame = pd.DataFrame(rng.random((ads, 3)) < [0.1, 0.3, 0.5], columns=WORDS, dtype=float)
    frame = frame.assign(
        brand=rng.integers(150, size=ads),
        month=rng.integers(12, size=ads),
        bid=rng.normal(size=ads),
        shown=rng.integers(200, 5000, ads),
        weight=rng.uniform(0.2, 1, ads),
    )
    rate = frame[WORDS] @ [0.3, -0.2, 0] + np.sin(frame.brand) + frame.month / 20 + frame.bid / 5
    frame["clicks"] = rng.poisson(frame.shown * 0.03 * np.exp(rate + rng.normal(0, 0.2, ads)))
    return frame.assign(log_shown=np.log(frame.shown))


def ours(data, columns, factors):
    controls = Controls.of(Confounders(len(data), {f: data[f].to_numpy() for f in factors}, {}))
    counts = Counts(*(data[name].to_numpy(float) for name in ("clicks", "shown", "weight")))
    design = sparse.csr_array(data[columns].to_numpy())
    return fit_poisson(counts, controls, design, ridge=0, tolerance=1e-14), design


def theirs(data, columns, factors):
    return pyfixest.fepois(
        f"clicks ~ {' + '.join(columns)} | {' + '.join(factors)}",
        data,
        offset="log_shown",
        weights="weight",
        vcov={"CRV1": "brand"},
        iwls_tol=1e-12,
    )


@pytest.mark.parametrize("factors", [["brand"], ["brand", "month"]])
def test_the_unpenalised_fit_matches_pyfixest(data, factors):
    columns = [*WORDS, "bid"]
    expected = theirs(data, columns, factors).coef().to_numpy()
    assert ours(data, columns, factors)[0].effects == pytest.approx(expected, abs=1e-6)


def test_errors_are_a_little_wider_than_pyfixests_clustered_ones(data):
    fit, design = ours(data, WORDS, ["brand"])
    found = estimate(fit, design, Noise(data.brand.to_numpy(), np.ones(len(data)), 1), np.arange(3))
    reference = theirs(data, WORDS, ["brand"])
    assert found.effect == pytest.approx(reference.coef().to_numpy(), abs=1e-5)
    ratio = found.error / reference.se().to_numpy()
    assert (ratio > 1).all() and (ratio < 1.2).all()


def test_a_column_outside_the_fit_gets_the_estimate_of_a_refit(data):
    fit, _ = ours(data, WORDS[:2], ["brand", "month"])
    noise = Noise(np.arange(len(data)), np.ones(len(data)), 1)
    found = estimate(fit, sparse.csr_array(data[["x2"]].to_numpy()), noise, np.array([-1]))
    expected = theirs(data, WORDS, ["brand", "month"]).coef()["x2"]
    assert found.effect[0] == pytest.approx(expected, abs=1e-4)


def test_a_column_with_its_parts_gets_the_sum_of_their_coefficients(data):
    data = data.assign(both=data.x1 * data.x2, alone=data.x1 * (1 - data.x2))
    noise = Noise(data.brand.to_numpy(), np.ones(len(data)), 1)
    fit, design = ours(data, ["x1", "both"], ["brand"])
    summed = estimate(fit, design[:, [1]], noise, np.array([1]), np.array([[True], [False]]))
    fit, design = ours(data, ["alone", "both"], ["brand"])
    direct = estimate(fit, design[:, [1]], noise, np.array([1]))
    assert summed.effect[0] == pytest.approx(fit.effects[1], abs=1e-5)
    assert summed.error == pytest.approx(direct.error, rel=1e-3)


def test_too_many_crossed_levels_are_absorbed_as_combinations(data, monkeypatch):
    monkeypatch.setattr(absorb, "MOST_CROSSED_LEVELS", 5)
    cells = data.assign(cell=data.brand * 12 + data.month)
    expected = ours(cells, WORDS, ["cell"])[0].effects
    assert ours(data, WORDS, ["brand", "month"])[0].effects == pytest.approx(expected)
