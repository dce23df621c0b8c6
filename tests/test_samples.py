import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

from benchmarks.responsive import TEXT_COLUMNS, responsive_ads
from sample_data.generate import KEYS, generate
from textattr import samples
from textattr.errors import InputError
from textattr.samples import SAMPLES, load_sample
from textattr.text.tokens import BREAK, tokenize, tokenize_ads

each_sample = pytest.mark.parametrize("key", SAMPLES)


def read(key):
    """The ads, the truth, and which ads hold each of its phrases by the product's own tokens."""
    ads, truth = pd.read_csv(SAMPLES[key].path), pd.read_csv(SAMPLES[key].truth_path, index_col=0)
    stream = tokenize_ads(ads[["headline", "description"]])
    texts = [
        " ".join(["", *("|" if i == BREAK else stream.words[i] for i in ad)])
        for ad in np.split(stream.ids, stream.starts[1:-1])
    ]
    holds = pd.DataFrame({word: [f" {word} " in text for text in texts] for word in truth.index})
    return ads, truth, holds


def effects(ads, holds, within=None):
    """A weighted regression of the log of the CTR on the phrases."""
    design = holds if within is None else holds.join(pd.get_dummies(ads[within]))
    seen = ads["clicks"] >= 10
    log_ctr = np.log(ads["clicks"][seen] / ads["impressions"][seen])
    weights = 1 / (1 / ads["clicks"][seen] + 0.015)
    fit = LinearRegression().fit(design[seen].astype(float), log_ctr, weights)
    return pd.Series(fit.coef_, design.columns)[holds.columns]


def test_the_generator_makes_every_sample():
    assert set(KEYS) == set(SAMPLES)


@each_sample
def test_the_files_are_what_the_generator_writes(key):
    sample = SAMPLES[key]
    for table, path in zip(generate(key), (sample.path, sample.truth_path), strict=True):
        pd.testing.assert_frame_equal(table, pd.read_csv(path), check_dtype=False)
        assert "synthetic" in path.name
        assert path.stat().st_size < 1_000_000


@each_sample
def test_a_sample_loads_with_nothing_to_configure(key):
    ads = load_sample(key)
    assert ads.synthetic and "synthetic" in ads.name
    assert ads.roles.text == ("headline", "description")
    assert "ad_group" in ads.roles.confounders
    assert (ads.roles.clicks, ads.roles.impressions) == ("clicks", "impressions")
    assert len(ads) == ads.accounting.rows_read


def test_an_unknown_sample_is_refused():
    with pytest.raises(InputError, match="apparel"):
        load_sample("shoes")


@each_sample
def test_the_truth_describes_the_ads(key):
    ads, truth, holds = read(key)
    assert holds.sum().tolist() == truth["ads"].tolist()
    assert ads[SAMPLES[key].segment].value_counts().min() > 1000
    assert ads["landing_url"].str.match(r"https://\w+\.example/").all()

    wording = truth[truth["kind"] != "brand"]
    errors = effects(ads, holds[wording.index], within="ad_group") - wording["effect"]
    assert errors.abs().mean() < 0.02
    assert errors.abs().max() < 0.1


@each_sample
def test_decoys_seem_to_work_until_the_brand_is_held_fixed(key):
    ads, truth, holds = read(key)
    holds, decoys = holds.loc[:, truth["kind"] != "brand"], truth.index[truth["kind"] == "decoy"]
    assert effects(ads, holds)[decoys].abs().mean() > 0.15
    assert effects(ads, holds, within="brand")[decoys].abs().mean() < 0.03


@each_sample
def test_the_example_holds_a_brand_and_wording_of_both_signs(key):
    truth = pd.read_csv(SAMPLES[key].truth_path)
    text = " ".join(["", *(token.text for token in tokenize(SAMPLES[key].example)), ""])
    held = truth[[f" {word} " in text for word in truth["word"]]]
    assert "brand" in set(held["kind"])
    assert held["lift"].min() < 0 < held["lift"].max()


def test_real_estate_tells_the_story_of_figure_3():
    ads, truth, holds = read("real_estate")
    holds = holds[[*truth.index[truth["kind"] == "style"], "larkhollow", "dunmarrow"]]
    naive, controlled = effects(ads, holds), effects(ads, holds, within="brand")
    assert (naive.idxmax(), naive.idxmin()) == ("larkhollow", "dunmarrow")
    assert controlled[["larkhollow", "dunmarrow"]].abs().max() < 0.05
    assert controlled["spacious"] > 0.15


def test_an_installed_package_holds_its_own_dashboard(tmp_path, monkeypatch):
    monkeypatch.setattr(samples, "__file__", str(tmp_path / "textattr/samples.py"))
    assert samples.dashboard_root() == tmp_path
    (tmp_path / "textattr/_dashboard").mkdir(parents=True)
    assert samples.dashboard_root() == tmp_path / "textattr/_dashboard"


def test_responsive_ads_for_benchmarks():
    ads = responsive_ads(200)
    assert ads[TEXT_COLUMNS].shape == (200, 19)
    assert (ads[TEXT_COLUMNS].map(len) > 0).all(axis=None)
    assert (ads["Clicks"] <= ads["Impressions"]).all()
    assert (ads.groupby("Ad group")["Brand"].nunique() == 1).all()
