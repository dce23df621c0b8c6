"""Whole studies on ads with known effects."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tests.cluster_fixture import cluster  # noqa: F401
from tests.evaluation.simulated import BAD, GOOD, ads_of, corpus_of, simulate
from textattr.cli import main
from textattr.corpus import corpus as corpus_module
from textattr.errors import Cancelled, InputError
from textattr.evaluation.grid import run_study
from textattr.evaluation.plan import Plan
from textattr.evaluation.segments import run_segments, segment_values
from textattr.evaluation.verdict import BEST, TIED, _sentence, judge
from textattr.methods import regression
from textattr.methods.registry import METHODS
from textattr.plots import compare as plots
from textattr.progress import Progress
from textattr.reading import Table

QUICK = Plan(("rr", "r", "mi"), 1, seeds=2, top=5)


@pytest.fixture(scope="module")
def frame():
    return simulate()


@pytest.fixture(scope="module")
def corpus(frame):
    return corpus_of(frame)


@pytest.fixture(scope="module")
def study(corpus):
    return run_study(corpus, QUICK)


def test_an_unfinished_study_ranks_methods_on_the_trials_that_all_have(study):
    def verdict(keep):
        done = {trial: result for trial, result in study.results.done.items() if keep(trial)}
        return judge(replace(study.results, done=done)).standings["informativeness"]

    ahead = verdict(lambda trial: trial.split == 0 or trial.method == "rr")
    assert ahead.tolist() == verdict(lambda trial: trial.split == 0).tolist()


def test_the_verdict_trusts_the_method_that_holds_brands_fixed(study):
    assert study.verdict.best == "rr"
    assert study.verdict.sentence.startswith("Trust RR here")
    assert "avoid" in study.verdict.sentence
    assert set(study.lexicon("rr")["phrase"]) == {*GOOD, *BAD}
    by_method = study.table.groupby("method")[["brand_share", "stability", "log_odds"]].mean()
    assert by_method.loc["rr", ["brand_share", "stability"]].tolist() == [0, 1]
    assert by_method.loc["r", "brand_share"] > 0.5
    assert by_method.loc["r", "log_odds"] > by_method.loc["rr", "log_odds"]


def test_of_tied_methods_one_that_holds_brands_fixed_is_advised():
    sentence = _sentence(pd.Series({"mi": BEST, "lift": TIED}), "mi", ["lift"], controlled=True)
    assert sentence.startswith("Lift is the best bet") and "ignores" not in sentence


def test_the_table_holds_each_measure_inside_its_interval(study):
    table = study.table
    assert len(table) == 3 * 2
    product = table["log_odds"] * table["informativeness"]
    assert table["directed_informativeness"].to_numpy() == pytest.approx(product.to_numpy())
    for name in ("log_odds", "informativeness", "directed_informativeness"):
        assert table[name].between(table[f"{name}_low"], table[f"{name}_high"], "neither").all()


def test_a_lexicon_of_brand_names_is_not_crowned_even_if_it_predicts(corpus):
    verdict = run_study(corpus, Plan(("r",), 1, seeds=1, top=15)).verdict
    assert verdict.standings["informativeness_low"].item() > 0
    assert verdict.best is None and verdict.sentence.startswith("Trust none")


@pytest.mark.parametrize("seed", range(3))
def test_where_no_word_matters_the_data_cannot_tell(seed):
    corpus = corpus_of(simulate(800, seed, effect=0))
    study = run_study(corpus, Plan(("rr", "lift", "mi"), 1, seeds=2, top=20, curve=True))
    assert study.verdict.best is None
    assert study.verdict.sentence.startswith("The data cannot tell")
    assert study.curve.advice.startswith("The data cannot tell")


def test_equal_methods_are_not_told_apart(corpus):
    verdict = run_study(corpus, replace(QUICK, methods=("rr", "rc"))).verdict
    assert "cannot tell it apart" in verdict.sentence


def test_ablations_find_that_the_control_helps(corpus):
    study = run_study(corpus, Plan(("dr", "dr-", "ca", "ca-", "rr"), 1, seeds=1, top=5))
    table = study.ablations
    assert table["method"].tolist() == ["dr", "ca"]
    assert (table["informativeness_change_low"] > 0).all()
    assert (table["informativeness_p_value"] < 0.05).all()
    assert (table["log_odds_change"] < 0).all()
    assert study.verdict.sentence.startswith("Trust DR, the default")
    assert "helps: CA is more informative than CA-" in study.findings[2]
    dots = plots.ablation_figure(table, "informativeness").data[0]
    assert dots.x == pytest.approx(100 * table["informativeness_change"])


def test_the_curve_levels_off_once_every_effect_is_found():
    plan = Plan(("rr",), 1, seeds=2, top=5, curve=True)
    curve = run_study(corpus_of(simulate(2_400)), plan).curve
    assert curve.table["training_ads"].to_numpy() == pytest.approx([225, 450, 900, 1_800], abs=5)
    assert curve.advice.startswith("More ads would add little")
    assert len(plots.curve_figure(curve.table).data[1].x) == 4


def test_the_curve_climbs_while_many_effects_are_unfound():
    rng = np.random.default_rng(0)
    words = rng.integers(400, size=(3_000, 8))
    high = rng.logistic(size=3_000) < np.resize([0.7, -0.7], 400)[words].sum(axis=1)
    texts = [" ".join(f"w{word}" for word in row) for row in words]
    frame = pd.DataFrame({"headline": texts, "label": high.astype(int)})
    corpus = corpus_of(frame, confounders=(), label="label")
    study = run_study(corpus, Plan(("mi",), 1, seeds=8, top=170, curve=True))
    assert study.curve.table["informativeness"].is_monotonic_increasing
    assert study.curve.advice.startswith("More ads would probably help")
    assert "no confounder chosen" in study.verdict.sentence


def test_side_by_side_agrees_with_the_lexicons_and_the_overlap(study):
    table = study.side_by_side("rr", "mi")
    first, second = (set(study.lexicon(name)["phrase"]) for name in ("rr", "mi"))
    assert set(table["phrase"]) == first | second
    assert set(table.loc[table["listed_by"] == "second only", "phrase"]) == second - first
    assert study.overlap().loc["rr", "mi"] == len(first & second) / 10
    moved = table.dropna()
    assert len(moved) and (moved["rank_change"] == moved["rank_first"] - moved["rank_second"]).all()
    brands = plots.scatter_figure(study.side_by_side("rr", "r"), "rr", "r").data[1]
    assert any(label.startswith("name") for label in brands.text)


def test_maps_differ_most_on_the_names_of_extreme_brands(study):
    ads = study.disagreements(["rr", "r"])
    assert ads["phrase"].is_unique and ads["difference"].is_monotonic_decreasing
    phrase, text = ads.loc[0, ["phrase", "text"]]
    assert phrase in {"name0", "name1", "name18", "name19"} and phrase in text.split()
    controlled, blind = (
        study.importance(name).map(phrase).spans[0].values[0] for name in ("rr", "r")
    )
    assert abs(blind) > 5 * abs(controlled)
    assert study.disagreements(["r"]).empty


def test_three_classes_and_both_ngram_ranges_tokenise_nothing_again(frame, monkeypatch):
    label = pd.qcut(frame["clicks"] / frame["impressions"], 3, ["poor", "fair", "<b>top"])
    corpus = corpus_of(frame.assign(label=label), (1, 2), label="label")
    monkeypatch.delattr(corpus_module, "tokenize_ads")
    study = run_study(corpus, Plan(("rr",), "1-2", seeds=1, top=5))
    assert study.table["ngrams"].tolist() == ["1"] * 3 + ["1-2"] * 3
    assert (study.table.query("`class` != 'fair'")["informativeness_low"] > 0).all()
    assert "<b>top" not in study._repr_html_()


def test_results_fill_in_and_a_failing_method_loses_no_others(corpus, study, monkeypatch):
    monkeypatch.setattr(regression, "fit", lambda *_, **__: 1 / 0)
    seen = []
    result = run_study(corpus, QUICK, on_result=seen.append)
    assert result.failures == ["R failed: ZeroDivisionError: division by zero"]
    assert [each.finished for each in seen] == [False] * (len(QUICK.trials) - 1) + [True]
    assert all(each.tables()["findings"].size for each in seen)
    expected = study.table.query("method != 'r'").reset_index(drop=True)
    pd.testing.assert_frame_equal(result.table, expected)
    with pytest.raises(InputError, match="No method finished"):
        run_study(corpus, replace(QUICK, methods=("r",)))


def test_cancel_stops_the_study_and_leaves_what_had_finished(corpus):
    seen = []

    def listener(update):
        if seen:
            raise Cancelled

    with pytest.raises(Cancelled):
        run_study(corpus, QUICK, progress=Progress(listener), on_result=seen.append)
    assert len(seen) == 1 and len(seen[0].table) == 2 and not seen[0].finished


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda frame: frame[:150], "Too few ads to compare methods: 150"),
        (
            lambda frame: frame.assign(brand=[f"b{n}" for n in frame.index]),
            "share their confounders",
        ),
        (
            lambda frame: frame.assign(
                headline=np.resize(["buy now", "red shoes", "on sale"], len(frame)),
                brand=[f"b{n // 15}" for n in frame.index],
            ),
            "copies of a few texts",
        ),
    ],
)
def test_data_too_small_to_split_is_refused(frame, change, message):
    with pytest.raises(InputError, match=message):
        run_study(corpus_of(change(frame)), QUICK)


def test_segments_are_studies_of_their_own_ads(frame):
    values = frame["market"].mask(frame.index < 50, "")
    plan = replace(QUICK, methods=("rr",), seeds=1)
    segments = run_segments(ads_of(frame), values, plan)
    alone = run_study(corpus_of(frame[values == "odd"]), plan)
    pd.testing.assert_frame_equal(segments.studies["odd"].table, alone.table)
    assert segments.summary["ads"].sum() == len(frame)
    assert segments.skipped["(missing)"].startswith("Too few ads")
    assert set(segments.tables()["lexicons"]["segment"]) == {"odd", "even"}
    with pytest.raises(InputError, match="No segment has"):
        run_segments(ads_of(frame), frame["brand"], plan)


def test_a_column_that_varies_within_an_ad_is_no_segment(frame):
    rows = pd.concat([frame.assign(device=name) for name in ("phone", "tablet")], ignore_index=True)
    ads, table = ads_of(rows), Table.from_frame(rows)
    assert segment_values(ads, table, "market").tolist() == frame["market"].tolist()
    with pytest.raises(InputError, match="Make that column a confounder"):
        segment_values(ads, table, "device")


def test_a_cluster_gives_the_local_result_though_a_worker_is_killed(corpus, study, cluster):  # noqa: F811
    def kill_one(partial):
        if len(partial.results.done) == 1:
            cluster.kill_worker()

    remote = run_study(corpus, QUICK, scheduler=cluster.address, on_result=kill_one)
    assert len(cluster.workers) == 1 and not remote.failures
    for name, table in study.tables().items():
        pd.testing.assert_frame_equal(remote.tables()[name], table)


@pytest.fixture
def command(frame, tmp_path):
    frame.to_csv(tmp_path / "ads.csv", index=False)
    fixed = ["compare", str(tmp_path / "ads.csv"), "--confounder=brand", "--ngrams=1", "--top=5"]
    return lambda out, *options: main([*fixed, f"--out={tmp_path / out}", *options])


def test_the_command_gives_the_librarys_result(command, study, tmp_path, capsys):
    assert command("out.csv", "--methods=rr, R,mi", "--seeds=2") == 0
    written = pd.read_csv(tmp_path / "out.csv", dtype={"ngrams": str})
    pd.testing.assert_frame_equal(written, study.table, check_dtype=False)
    assert study.verdict.sentence in capsys.readouterr().out


def test_the_command_pairs_and_segments_into_a_workbook(command, tmp_path):
    options = ["--methods=rr", "--seeds=1", "--segment=Market", "--pair-high=70", "--pair-low=30"]
    assert command("out.xlsx", *options) == 0
    book = pd.read_excel(tmp_path / "out.xlsx", sheet_name=None, engine="openpyxl")
    assert set(book["measures"]["segment"]) == {"odd", "even"}
    assert book["segments"]["ads"].sum() == pytest.approx(0.6 * 1_500, rel=0.05)


@pytest.mark.parametrize(
    "option", ["--methods=svm", "--seeds=0", "--ngrams=9", "--segment=town", "--pair-low=99"]
)
def test_a_bad_option_exits_2_with_one_line(command, option, capsys):
    assert command("out.csv", option) == 2
    assert capsys.readouterr().err.count("\n") == 1


def test_a_plan_has_every_method_by_default():
    assert Plan().methods == tuple(METHODS)
    assert (Plan().sizes, Plan(ngrams="2-3").sizes) == (((1, 1), (1, 4)), ((2, 3),))
