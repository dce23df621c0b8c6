"""The study's models against independent references."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import sparse
from scipy.special import softmax
from sklearn.decomposition import PCA
from sklearn.metrics import confusion_matrix, precision_score, recall_score
from sklearn.naive_bayes import MultinomialNB

from textattr.errors import InputError
from textattr.verticals import classify
from textattr.verticals.calibration import fit_confidence, fit_scaling
from textattr.verticals.choice import recipe_for
from textattr.verticals.classifying import Inputs, Settings
from textattr.verticals.explain import contributions
from textattr.verticals.models import MODELS, principal_axes
from textattr.verticals.stepwise import stepwise_aic


def trainer_for(sample, **settings):
    inputs = Inputs(*sample)
    return inputs.trainer(inputs.space(None, 0), Settings(**settings))[0]


def draw(chances, rng):
    return (rng.random((len(chances), 1)) > chances.cumsum(axis=1)).sum(axis=1)


@pytest.mark.parametrize("features", ["keywords", "level1+level2", "keywords+level2"])
def test_naive_bayes_decides_as_scikit_learn_does(sample, features):
    spend, labels, categories = sample
    label = labels.set_index("advertiser")["vertical"]
    log = spend.merge(categories, how="left").join(label, on="advertiser")
    by_vertical = log.groupby(["vertical", "keyword"])["spend"].sum().sort_values(ascending=False)
    top = by_vertical.groupby("vertical").head(40).index.unique("keyword")
    log["keywords"] = log["keyword"].where(log["keyword"].isin(top))
    log["share"] = log["spend"] / log.groupby("advertiser")["spend"].transform("sum")
    x = pd.concat(
        [
            log.pivot_table("share", "advertiser", kind.replace("level", "level_"), "sum")
            for kind in features.split("+")
        ],
        axis=1,
    )
    x = x.reindex(log["advertiser"].unique()).fillna(0)
    training, others = x.loc[label.index].to_numpy(), x.drop(label.index)
    reference = MultinomialNB(alpha=training[training > 0].min()).fit(training, label)

    table = classify(*sample, model="naive-bayes", features=features, top_keywords=40).table
    ours = table.set_index("advertiser").loc[others.index, "vertical"]
    assert ours.tolist() == reference.predict(others.to_numpy()).tolist()
    fit = MODELS["naive-bayes"].fit(sparse.csr_array(training), pd.factorize(label, True)[0], None)
    np.testing.assert_allclose(fit.weights.T, reference.feature_log_prob_, rtol=1e-10)


@pytest.mark.parametrize("seed", range(3))
def test_stepwise_finds_what_refitting_with_statsmodels_finds(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(400, 7)) + rng.normal(size=(400, 1))
    y = draw(softmax(x[:, :4] @ (rng.normal(size=(4, 3)) * [[1], [0.6], [0.2], [0.1]]), 1), rng)

    def fit(columns):
        return sm.MNLogit(y, np.column_stack([np.ones(len(y)), x[:, sorted(columns)]])).fit(disp=0)

    kept = set(range(7))
    while (
        fit(step := min((kept ^ {c} for c in range(7)), key=lambda s: fit(s).aic)).aic
        < fit(kept).aic
    ):
        kept = step
    ours = stepwise_aic(x, y)
    assert ours.columns == sorted(kept) and len(kept) < 7
    assert ours.aic == pytest.approx(fit(kept).aic, abs=1e-3)
    chances = softmax(x @ ours.weights + ours.intercept, axis=1)
    np.testing.assert_allclose(chances, fit(kept).predict(), atol=1e-3)


def test_stepwise_takes_shares_that_add_up_to_one_and_separable_classes():
    x = np.random.default_rng(0).dirichlet([1, 1, 1], 90)
    ours = stepwise_aic(x, x.argmax(axis=1))
    assert len(ours.columns) == 2
    assert ((x @ ours.weights + ours.intercept).argmax(axis=1) == x.argmax(axis=1)).all()


def test_stepwise_refuses_too_many_features(sample):
    with pytest.raises(InputError, match="at most 142 features"):
        classify(*sample, model="softmax-aic", features="keywords")


@pytest.mark.parametrize(("columns", "components"), [(30, 4), (30, 0.5), (1600, 3), (1600, 0.6)])
def test_principal_axes_match_a_dense_decomposition(columns, components):
    x = sparse.random_array((90, columns), density=0.1, rng=0, format="csr")
    reference = PCA(components, svd_solver="full").fit(x.toarray()).components_
    axes, _ = principal_axes(x, components)
    np.testing.assert_allclose(np.abs(reference @ axes), np.eye(len(reference)), atol=1e-6)


def test_top_keywords_come_from_training_rows_only(sample):
    trainer = trainer_for(sample, top_keywords=5, keyword_level=2)
    model = trainer.fit(recipe_for(trainer.space, "naive-bayes", "keywords"), fold=0)
    spend, labels, _ = sample
    names = trainer.space.spend.advertisers
    training = names[names.isin(labels["advertiser"])][trainer.folds != 0]
    log = spend[spend["advertiser"].isin(training)].merge(labels)
    totals = log.groupby(["level_2", "keyword"])["spend"].sum().sort_values(ascending=False)
    expected = totals.groupby("level_2").head(5).index.unique("keyword")
    assert set(trainer.space.spend.keywords[model.columns["keywords"]]) == set(expected)


@pytest.mark.parametrize("model", MODELS)
def test_keyword_contributions_add_up_to_the_score(sample, model):
    trainer = trainer_for(sample)
    fitted = trainer.fit(recipe_for(trainer.space, model))
    parts = trainer.amounts.copy()
    parts.data = contributions(fitted, trainer.amounts, trainer.y)
    scores = fitted.design(trainer.amounts) @ fitted.linear.weights
    expected = scores[np.arange(len(scores)), trainer.y] - scores.mean(axis=1)
    np.testing.assert_allclose(parts.sum(axis=1), expected, atol=1e-8)


def test_calibration_recovers_distorted_probabilities():
    rng = np.random.default_rng(0)
    logits = 2 * rng.normal(size=(6000, 4))
    real = softmax(logits, axis=1)
    y, scores = draw(real, rng), logits / 5 + [0.3, 0, 0, -0.2]
    chances = fit_scaling(scores, y, offsets=True)(scores)
    assert np.abs(chances - real).mean() < 0.01
    too_sure, sizes = softmax(3 * logits, axis=1), np.full(len(y), 10)
    stated = fit_confidence(too_sure, sizes, y)(too_sure, sizes)
    assert np.abs(stated - real.max(axis=1)).mean() < 0.04


def test_hold_out_tables_match_scikit_learn(result):
    held = result.hold_out
    pair = held.rows["label"], held.rows["predicted"]
    assert len(held.rows) == pytest.approx(0.2 * len(result.cross_validation.rows), abs=1)
    np.testing.assert_array_equal(held.confusion, confusion_matrix(*pair))
    np.testing.assert_allclose(held.by_vertical["precision"], precision_score(*pair, average=None))
    np.testing.assert_allclose(held.by_vertical["recall"], recall_score(*pair, average=None))
