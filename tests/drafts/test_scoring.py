import numpy as np
import pandas as pd
import pytest
from scipy import stats

import textattr
from tests.simulate import GOOD, simulate
from textattr.cli import main
from textattr.drafts import impressions_needed, table
from textattr.drafts.limits import count_characters, likely_platform, platforms
from textattr.errors import InputError
from textattr.runs import RunStore, draft_edits, open_run, save_run, score_drafts

PLAIN = "w1 w2 w3 w4 w5 w6"
DRAFTS = [f"{PLAIN} Click Here", f"{PLAIN} FREE SHIPPING", PLAIN]


def test_drafts_keep_their_order_index_and_other_columns(run):
    drafts = pd.DataFrame(
        {"Headline": [*DRAFTS, None, PLAIN], "score": range(5)}, index=[9, 9, 3, 1, 0]
    )
    scored = score_drafts(run, drafts)
    assert scored.index.tolist() == [9, 9, 3, 1, 0]
    assert scored["score (given)"].tolist() == list(range(5))
    assert score_drafts(run, scored).columns.is_unique
    assert scored["rank"].tolist() == [4, 1, 2, pd.NA, 2]
    assert scored["drop"].tolist() == ["click here", "", "", "", ""]
    assert scored["note"].tolist() == ["", "", "", table.NO_TEXT, ""]


def test_a_score_depends_on_its_own_text_alone(run, monkeypatch):
    together = score_drafts(run, DRAFTS)["score"].tolist()
    assert [score_drafts(run, draft)["score"][0] for draft in DRAFTS] == together
    assert score_drafts(run, DRAFTS, baseline="new words")["score"].tolist() == together
    monkeypatch.setattr(table, "_DRAFTS_A_BLOCK", 2)
    assert score_drafts(run, iter(DRAFTS))["score"].tolist() == together


def test_columns_are_lines_which_no_phrase_crosses(run):
    parts = pd.DataFrame({"a": [f"{PLAIN} free"], "b": ["shipping"]})
    split = score_drafts(run, parts, text=["a", "b"])["score"][0]
    lines, whole = score_drafts(run, [f"{PLAIN} free\nshipping", f"{PLAIN} free shipping"])["score"]
    assert split == lines < whole - 0.1


def test_the_baseline_has_no_lift_over_itself(run):
    row = score_drafts(run, PLAIN, baseline=PLAIN).iloc[0]
    assert [row["lift"], row["lift_low"], row["lift_high"]] == pytest.approx([0, 0, 0], abs=1e-6)
    assert row["test_low"] < -0.2


def test_repeating_a_good_phrase_earns_no_more(run):
    once, stuffed = score_drafts(run, [DRAFTS[1], PLAIN + " free shipping" * 50])["score"]
    assert stuffed == pytest.approx(once, abs=0.05)


def test_wording_far_from_the_data_is_flagged(run):
    scored = score_drafts(run, [f"{PLAIN} Zebra", "Zèbre 🦓 w1", "w1"])
    assert scored["unseen_words"].tolist() == ["zebra", "zèbre; 🦓", ""]
    assert scored["note"].tolist() == ["", table.MOSTLY_NEW, table.UNLIKE]


@pytest.mark.parametrize(
    ("drafts", "options", "cause"),
    [
        ([], {}, "no drafts"),
        ("x" * 10_001, {}, "limit is 10,000"),
        ("x", {"platform": "radio"}, "no platform"),
        (pd.DataFrame({"a": ["x"], "b": ["y"]}), {}, "no column recognised"),
        (pd.DataFrame({"headline": ["x"]}), {"text": "hedline"}, "Did you mean"),
    ],
)
def test_bad_drafts_are_refused(run, drafts, options, cause):
    with pytest.raises(InputError, match=cause):
        score_drafts(run, drafts, **options)


def test_edits_drop_what_harms_and_add_what_is_proven(run):
    edits = draft_edits(run, f"{PLAIN} Official quality. Click here")
    assert [edit.phrase for edit in edits if edit.action == "drop"] == ["click here", "quality"]
    added = [edit for edit in edits if edit.action == "add"]
    assert {edit.phrase for edit in added} == set(GOOD) - {"official"}
    assert all(edit.phrase in edit.example for edit in added)
    listed = run.lexicon(10).table.set_index("phrase")
    assert all(edit.lift == pytest.approx(listed["lift"][edit.phrase]) for edit in edits)
    assert draft_edits(run, "nothing like them") == []


def test_another_brands_name_is_never_suggested():
    frame = simulate(1_000, brands=5, effects={"simple": 0.3})
    frame["clicks"] *= 1 + frame["headline"].str.contains("name3")
    run = textattr.train(frame, "lift", ngrams=1, confounders="brand", depth=5)
    assert "name3" in run.lexicon(5).findings["phrase"].tolist()
    assert [edit.phrase for edit in draft_edits(run, PLAIN)] == ["simple"]


def test_a_lone_article_is_never_suggested():
    frame = simulate(1_000, effects={"simple": 0.3, "a": 0.3})
    run = textattr.train(frame, "lift", ngrams=1, confounders="brand", depth=5)
    assert "a" in run.lexicon(5).findings["phrase"].tolist()
    assert [edit.phrase for edit in draft_edits(run, PLAIN)] == ["simple"]


def test_characters_are_counted_as_the_platform_counts_them(run):
    cells = pd.Series(["{KeyWord:Red Boots} now", "送料無料", "cafe\u0301"])
    assert count_characters(cells).tolist() == [13, 4, 4]
    assert count_characters(cells, platforms()["google"]).tolist() == [13, 8, 4]
    drafts = pd.DataFrame({"Headline 1": ["x" * 30, "x" * 33], "Description": ["y" * 90, "y" * 91]})
    assert score_drafts(run, drafts, platform="google")["over_limit"].tolist() == [0, 4]
    assert likely_platform(drafts.head(1)) == "google"
    assert likely_platform(drafts[["Headline 1"]] * 4) is None


@pytest.mark.parametrize(("rate", "lift"), [(0.02, 0.1), (0.3, -0.2)])
def test_a_test_of_the_planned_size_finds_the_lift_four_times_in_five(rate, lift):
    each, random = impressions_needed(rate, lift), np.random.default_rng(0)
    first, second = (random.binomial(each, p, 40_000) / each for p in (rate, rate * (1 + lift)))
    pooled = (first + second) / 2
    z = (first - second) / np.sqrt(2 * pooled * (1 - pooled) / each)
    assert np.mean(np.abs(z) > stats.norm.ppf(0.975)) == pytest.approx(0.8, abs=0.01)
    with pytest.raises(InputError, match="two different CTRs"):
        impressions_needed(rate, 0)


@pytest.fixture(scope="module")
def saved(run, tmp_path_factory):
    path = tmp_path_factory.mktemp("score") / "run.textattr"
    save_run(run, path)
    return path


def score(saved, folder, content, *options):
    (folder / "drafts.csv").write_text(content, encoding="utf-8")
    paths = [saved, folder / "drafts.csv", "--out", folder / "out.csv"]
    assert main(["score", *map(str, paths), *options]) == 0
    return pd.read_csv(folder / "out.csv", dtype={"id": str}, keep_default_na=False)


def test_the_command_keeps_every_draft_as_typed(run, saved, tmp_path, capsys):
    texts = [*DRAFTS, "Total savings", "NA", "=SUM(A1)", PLAIN, 'a "b", c']
    ids = [f"00{n}" for n in range(len(texts))]
    content = pd.DataFrame({"id": ids, "My words": texts}).to_csv(index=False, sep=";")
    scored = score(saved, tmp_path, content, "--text", "my words")
    assert scored["id"].tolist() == ids
    assert scored["My words"].tolist() == [text.replace("=", "'=") for text in texts]
    assert scored["score"].tolist() == pytest.approx(score_drafts(run, texts)["score"].tolist())
    assert "picked the better ad" in capsys.readouterr().out


@pytest.mark.parametrize("header", ["headline", "Draft", "anything"])
def test_the_command_takes_a_plain_list_without_being_told_the_column(saved, tmp_path, header):
    texts = ["Click here, w1", "Free shipping; w1", "w1"]
    assert score(saved, tmp_path, "\n".join([header, *texts]))["rank"].tolist() == [3, 1, 2]


def test_the_command_fits_a_run_that_was_saved_without_a_draft_model(saved, tmp_path):
    store = RunStore(tmp_path)
    store.save(textattr.train(open_run(saved).ads, "log-odds", depth=5))
    (plain,) = store.folder.iterdir()
    content = "\n".join(["headline", *DRAFTS])
    pd.testing.assert_frame_equal(score(plain, tmp_path, content), score(saved, tmp_path, content))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("RUN drafts.csv --out drafts.csv", "overwritten"),
        ("drafts.csv drafts.csv --out out.csv", "not a saved run"),
        ("RUN absent.csv --out out.csv", "no file"),
        ("RUN drafts.csv --text nope --out out.csv", "no column"),
    ],
)
def test_the_command_names_bad_input(saved, tmp_path, monkeypatch, capsys, arguments, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "drafts.csv").write_text("headline\nboots\n")
    assert main(["score", *(str(saved) if a == "RUN" else a for a in arguments.split())]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert [path.read_text() for path in tmp_path.iterdir()] == ["headline\nboots\n"]


def test_a_first_draft_is_not_lost_as_the_header(saved, tmp_path, capsys):
    (tmp_path / "list.txt").write_text("Free shipping now\nClick here\n")
    paths = [saved, tmp_path / "list.txt", "--out", tmp_path / "out.csv"]
    assert main(["score", *map(str, paths)]) == 2
    assert "may be a draft" in capsys.readouterr().err
    assert len(score(saved, tmp_path, "New ideas\nClick here\n", "--text", "New ideas")) == 1


def test_a_row_that_is_not_scored_is_named(saved, tmp_path, capsys):
    score(saved, tmp_path, "headline,owner\nboots,a\nshoes,b\n\nA late idea,\n")
    assert "Row 5 was not scored (footer): A late idea" in capsys.readouterr().out


def test_drafts_are_not_ranked_by_a_label_that_may_be_the_bad_one():
    frame = simulate(300).replace({"label": {"high": "B", "low": "A"}})
    with pytest.raises(InputError, match="--positive"):
        score_drafts(textattr.train(frame, "log-odds", label="label", depth=5), "boots")
