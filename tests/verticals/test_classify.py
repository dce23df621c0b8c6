from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sample_data.verticals.generate import generate
from textattr.cli import main
from textattr.errors import InputError
from textattr.verticals import classify, keyword_categories, sample_files, study_grid
from textattr.verticals.models import MODELS

COMPANIES = Path(__file__).resolve().parents[3] / "shared" / "data"


def decided(result, truth, column="vertical"):
    """The model's rows, with whether each is right."""
    rows = result.table.query("source == 'model'").set_index("advertiser")
    return rows.assign(right=rows["vertical"] == truth.loc[rows.index, column])


def with_rows(spend, *rows):
    return pd.concat([spend, pd.DataFrame(rows, columns=spend.columns)], ignore_index=True)


def test_the_sample_is_classified_well_and_as_surely_as_stated(result, truth, sample):
    rows = decided(result, truth)
    assert set(result.table["advertiser"]) == set(truth.index)
    assert rows["right"].mean() > 0.8
    assert rows["confidence"].mean() == pytest.approx(rows["right"].mean(), abs=0.06)
    own = result.table.merge(sample[1], on="advertiser")
    assert (own["vertical_x"] == own["vertical_y"]).all() and (own["source"] == "label").all()
    assert result.candidates.query("chosen")["choice_error"].item() == min(
        result.candidates["choice_error"]
    )


def test_planted_wrong_labels_lead_the_suspects(result, truth):
    assert truth.loc[result.suspects["advertiser"][:15], "mislabelled"].sum() >= 6


def test_the_keywords_behind_a_vertical_are_its_own(result, sample):
    topics = result.keywords.query("vertical == 'Finance'")[:10].merge(sample[2])["level_1"]
    assert topics.isin(["Lending", "Insurance"]).sum() >= 9


def test_a_cutoff_trades_coverage_for_precision(result, truth):
    strict = result.with_cutoff(precision=0.93)
    tested = strict.cross_validation
    assert tested.right[tested.rows["confidence"] >= strict.cutoff].mean() >= 0.93
    assert decided(strict, truth)["right"].mean() > max(0.9, decided(result, truth)["right"].mean())
    left = strict.table.query("vertical == 'Unclassified'")
    assert len(left) and (left["confidence"] < strict.cutoff).all()
    assert result.with_cutoff(precision=0.5).cutoff == 0


def test_random_labels_earn_no_confidence(sample):
    spend, labels, _ = sample
    noise = labels.assign(vertical=np.random.default_rng(0).permutation(labels["vertical"]))
    result = classify(spend, noise)
    assert result.cross_validation.error > 0.75
    assert result.table.query("source == 'model'")["confidence"].mean() < 0.25
    with pytest.raises(InputError, match="No cut-off reaches"):
        result.with_cutoff(precision=0.9)


def test_confidence_holds_for_advertisers_far_smaller_than_the_labelled(sample, truth):
    spend, labels, categories = sample
    small = spend[spend["advertiser"].isin(labels["advertiser"]) | ~spend.duplicated("advertiser")]
    rows = decided(classify(small, labels, categories, model="svm"), truth)
    assert rows["right"].mean() < 0.7
    assert rows["confidence"].mean() == pytest.approx(rows["right"].mean(), abs=0.07)


def test_a_finer_level_stays_under_a_known_parent(sample, truth):
    spend, labels, categories = sample
    partly = labels.assign(level_2=labels["level_2"].where(labels.index % 4 > 0))
    result = classify(spend, partly, categories, level=2, model="svm")
    paths = truth.assign(path=truth["vertical"] + " > " + truth["level_2"])
    assert decided(result, paths, "path")["right"].mean() > 0.7
    known = partly[partly["level_2"].isna()]
    parents = result.verticals_of(known["advertiser"]).str.split(" > ").str[0]
    assert (parents == known["vertical"]).all()


def test_awkward_advertisers_each_get_a_row_and_a_reason(shops):
    spend, labels = shops
    spend = with_rows(
        spend,
        *[("idle", "boots", 0), ("refunded", "boots", 5), ("refunded", "boots", -9)],
        *[("stranger", "zzz", 4), ("torn", "mortgage", 3), ("alone", "flights", 2)],
    )
    more = [("torn", "Retail"), ("TORN", "Finance"), ("alone", "Travel"), ("gone", "Retail")]
    rows = [*labels.items(), *more, ("r1", " retail. ")]
    result = classify(spend, pd.DataFrame(rows, columns=["Advertiser", "Industry"]))
    table = result.table.set_index("advertiser")
    assert set(table.index) == set(spend["advertiser"])
    assert table.loc[["R0", "F0", "torn", "alone", "R1"], "vertical"].tolist() == [
        *("Retail", "Finance", "Finance", "Travel", "Retail")
    ]
    guesses = table.loc[["idle", "refunded", "stranger"]]
    assert (guesses["vertical"] == "Retail").all() and guesses["note"].str.contains("common").all()
    assert guesses["confidence"].tolist() == pytest.approx([12 / 21] * 3, abs=1e-4)
    assert table.loc["torn", "note"] == "Conflicting labels: Retail and Finance."
    for name in ("idle", "stranger", "torn", "Travel", "gone"):
        assert f'"{name}"' in " ".join(result.notes)


def test_order_case_and_match_marks_change_nothing(shops):
    spend, labels = shops
    messy = spend[::-1].assign(keyword="[" + spend["keyword"].str.upper() + "]")
    again = classify(messy, {name.lower(): label for name, label in reversed(labels.items())})
    pd.testing.assert_frame_equal(again.table, classify(spend, labels).table)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"labels": {"R1": "Retail", "R2": "Retail"}}, "at least two verticals"),
        ({"labels": {"x": "Retail", "y": "Finance"}}, "No labelled advertiser is in"),
        ({"categories": pd.DataFrame({"keyword": ["q"], "category": ["c"]})}, "No keyword"),
        ({"level": 2}, "no level 2"),
        ({"model": "forest"}, "Unknown model"),
        ({"features": "colour"}, "Unknown features"),
        ({"components": 5}, "softmax"),
        ({"model": "softmax-pca", "components": 2.5}, "whole number"),
        ({"days": 0}, "1 or more"),
        ({"precision": 90}, "not a share"),
    ],
)
def test_refusals(shops, options, message):
    with pytest.raises(InputError, match=message):
        classify(**{"spend": shops[0], "labels": shops[1], **options})


@pytest.mark.filterwarnings("error")
@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(
    st.lists(
        st.tuples(st.sampled_from("ABCDEF"), st.sampled_from(["x", "y", "x z"]), st.integers(-2, 9))
    ),
    st.dictionaries(st.sampled_from("ABCDEF"), st.sampled_from("uvw")),
    st.sampled_from(["auto", *MODELS]),
)
def test_any_tiny_log_gets_a_full_answer(rows, labels, model):
    spend = pd.DataFrame([("P", "x", 1), ("Q", "x", 2), *rows])
    spend.columns = ["advertiser", "keyword", "spend"]
    result = classify(spend, {"P": "u", "Q": "v", **labels}, model=model)
    assert sorted(result.table["advertiser"]) == sorted(set(spend["advertiser"]))
    assert result.table["confidence"].between(0, 1).all()
    assert result.table["vertical"].isin(list("uvw")).all()
    assert result.sheets()["Coverage"]["coverage"].iloc[-1] == 1


def test_derived_categories_follow_the_real_ones(sample):
    spend, labels, _ = sample
    derived = keyword_categories(spend)
    assert (derived.groupby("level2")["level1"].nunique() == 1).all()
    both = derived.merge(sample[2])
    assert pd.crosstab(both["level2"], both["level_1"]).max(axis=1).sum() / len(both) > 0.8
    reused = classify(spend, labels, derived, model="naive-bayes")
    direct = classify(spend, labels, model="naive-bayes", features="level1+level2")
    assert reused.table["vertical"].equals(direct.table["vertical"])
    assert reused.cross_validation.error < 0.3


def test_the_grid_agrees_with_single_runs(sample):
    spend, labels, categories = sample
    labels = labels[["advertiser", "vertical"]]
    grid = study_grid(spend, labels, categories, windows=[3, 30], models=["naive-bayes"])
    errors = grid.set_index(["features", "days"])["error"]
    assert len(errors) == 2 * 9
    single = classify(spend, labels, model="naive-bayes", top_keywords=100, days=3)
    assert errors["100L1", 3] == pytest.approx(single.cross_validation.error)
    assert errors["level1", 30] < errors["level1", 3]


def test_names_stay_text_in_a_notebook(shops):
    spend, labels = shops
    result = classify(with_rows(spend, ("<b>x</b>", "zzz", 1)), labels)
    assert "&lt;b&gt;x" in result._repr_html_() and "<b>" not in result._repr_html_()


def test_the_sample_is_what_its_generator_writes(sample):
    assert generate()["spend"]["spend"].tolist() == sample[0]["spend"].tolist()


def test_the_command_gives_the_librarys_result(result, tmp_path, capsys):
    spend, labels, categories = map(str, sample_files())
    command = ["verticals", spend, "--labels", labels, "--categories", categories]
    assert main([*command, f"--out={tmp_path}/v.csv", f"--report={tmp_path}/r.xlsx"]) == 0
    columns = ["advertiser", "vertical", "confidence"]
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "v.csv")[columns], result.table[columns])
    assert len(pd.read_excel(tmp_path / "r.xlsx", "Doubtful labels", engine="openpyxl")) == len(
        result.suspects
    )
    assert "five-fold" in capsys.readouterr().out


def test_the_command_keeps_its_inputs_safe(shops, tmp_path, capsys):
    shops[0].to_csv(tmp_path / "spend.csv", index=False)
    labels = pd.Series(shops[1], name="vertical").rename_axis("advertiser")
    labels.to_csv(tmp_path / "labels.csv")
    command = ["verticals", str(tmp_path), f"--labels={tmp_path}/labels.csv"]
    assert main([*command, f"--out={tmp_path}/spend.csv"]) == 2
    assert capsys.readouterr().err.count("\n") == 1
    assert len(classify(tmp_path, tmp_path / "labels.csv").table) == 22


@pytest.mark.skipif(not COMPANIES.is_dir(), reason="../shared is absent")
def test_real_companies():
    result = classify(COMPANIES / "companies_spend.csv", COMPANIES / "companies_labels.csv")
    assert result.cross_validation.error <= 0.24
    assert result.cross_validation.calibration_error < 0.05
    assert 0.43 < result.candidates.query("model == 'naive-bayes'")["error"].item() < 0.47
