import io
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import textattr
from tests.simulate import simulate
from textattr.errors import InputError
from textattr.methods.registry import METHODS
from textattr.report import report_html
from textattr.runs import RunStore, archive, open_run, save_run, score_drafts, scoring

VERSION_1 = Path(__file__).with_name("synthetic_version_1.textattr")


@pytest.fixture(scope="module")
def saved(run, tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "run.textattr"
    save_run(run, path)
    return path.read_bytes()


def repacked(data, member, change, method=zipfile.ZIP_STORED):
    """The file with `change` applied to one member. None takes the member out."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(buffer, "w", method) as new:
        for name in old.namelist():
            content = change(old.read(name)) if name == member else old.read(name)
            if content is not None:
                new.writestr(name, content)
    return buffer.getvalue()


def with_field(data, path, value):
    def change(text):
        section = manifest = json.loads(text)
        *parents, last = path.split(".")
        for name in parents:
            section = section[name]
        section[last] = value
        return json.dumps(manifest)

    return repacked(data, "manifest.json", change)


def with_table(data, member, change):
    def rewrite(content):
        return change(pd.read_parquet(io.BytesIO(content))).to_parquet(index=False)

    return repacked(data, member, rewrite)


def assert_same(opened, run):
    assert opened.settings == run.settings
    assert opened.details == run.details
    assert opened.ads.notes == run.ads.notes
    assert opened.ranked.unit == run.ranked.unit
    pd.testing.assert_frame_equal(opened.ads.text, run.ads.text)
    pd.testing.assert_frame_equal(opened.ranked.table, run.ranked.table)
    pd.testing.assert_frame_equal(opened.losses, run.losses, check_column_type=False)
    # Taking every ad gives a copy that works its fingerprint out afresh.
    assert opened.ads.take(slice(None)).fingerprint == run.ads.fingerprint == opened.ads.fingerprint
    text = run.ads.text.iloc[1].tolist()
    assert opened.importance.map(text) == run.importance.map(text)
    assert opened.weights.keys() == run.weights.keys()
    for name, array in run.weights.items():
        np.testing.assert_array_equal(opened.weights[name], array, strict=True)


def test_a_run_comes_back_as_it_was(run, saved):
    opened = open_run(saved)
    assert_same(opened, run)
    pd.testing.assert_frame_equal(opened.ads.confounders, run.ads.confounders)
    pd.testing.assert_frame_equal(opened.traits(), run.traits())
    assert opened.rows_with("free shipping").tolist() == run.rows_with("free shipping").tolist()


@pytest.mark.parametrize("method", METHODS)
def test_every_method_can_be_saved(method, tmp_path):
    run = textattr.train(simulate(200), method, ngrams=1, depth=5)
    store = RunStore(tmp_path)
    assert_same(store.open(store.save(run)), run)


@pytest.mark.parametrize("roles", [{"ctr": "ctr"}, {"label": "third", "positive": "top"}])
def test_rates_and_labels_without_confounders_can_be_saved(roles, tmp_path):
    frame = simulate(200).assign(third=lambda f: pd.qcut(f["ctr"], 3, ["end", "mid", "top"]))
    run = textattr.train(frame[["headline", "ctr", "third"]], "lift", confounders=[], **roles)
    save_run(run, tmp_path / "run")
    assert_same(open_run(tmp_path / "run"), run)


@pytest.mark.parametrize("positive", ["top", None])
@pytest.mark.parametrize("older", [False, True])
def test_a_saved_run_ranks_drafts_only_if_its_good_label_was_known(positive, older, tmp_path):
    frame = simulate(200).assign(half=lambda f: pd.qcut(f["ctr"], 2, ["end", "top"]))
    run = textattr.train(frame, "lift", label="half", positive=positive, depth=5)
    save_run(run, tmp_path / "run")
    data = (tmp_path / "run").read_bytes()
    if older:
        data = repacked(data, "manifest.json", lambda text: text.replace(b"good_known", b"other"))
    opened = open_run(data)
    assert opened.ads.roles.positive == positive
    if positive:
        pd.testing.assert_frame_equal(score_drafts(opened, "sale"), score_drafts(run, "sale"))
    else:
        with pytest.raises(InputError, match="--positive"):
            score_drafts(opened, "sale")


def test_a_stored_draft_model_scores_as_one_fitted_from_the_stored_ads(run, saved):
    stored, refitted = open_run(saved), open_run(with_field(saved, "drafts.recipe", 99))
    assert stored in scoring.FITTED
    assert refitted not in scoring.FITTED
    drafts = ["free shipping w1", "click here unheard-of"]
    for opened in (stored, refitted):
        pd.testing.assert_frame_equal(score_drafts(opened, drafts), score_drafts(run, drafts))


def test_version_1_opens_as_it_did_when_it_was_written():
    run = open_run(VERSION_1)
    assert (run.settings.method, run.settings.ngrams, run.settings.seed) == ("dr", (1, 2), 3)
    assert (len(run.ads), run.ads.synthetic) == (600, True)
    assert run.weights
    assert len(run.losses)
    best = run.lexicon(1).table.iloc[0]
    assert (best["phrase"], best["lift"]) == ("free shipping", pytest.approx(0.3323, abs=1e-4))
    assert run.importance.map(best["phrase"]).spans[0].values[0] > 0
    drafts = ["Free shipping on 2 cozy sweaters!", "Click here for unheard-of trousers"]
    assert score_drafts(run, drafts)["score"].tolist() == pytest.approx([0.1200, -0.3300], abs=1e-4)
    assert best["phrase"] in report_html(run)


def test_the_file_holds_only_json_parquet_and_safetensors(saved):
    names = zipfile.ZipFile(io.BytesIO(saved)).namelist()
    assert {Path(name).suffix for name in names} == {".json", ".parquet", ".safetensors"}
    documented = (Path(__file__).parents[2] / "docs" / "run-format.md").read_text()
    assert all(f"`{name}`" in documented for name in names)


def test_opening_saving_and_scoring_need_no_torch(tmp_path):
    code = (
        "import sys; from textattr.runs import *; run = open_run(sys.argv[1]);"
        "save_run(run, sys.argv[2]); score_drafts(run, 'a'); sys.exit('torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, VERSION_1, tmp_path / "copy"], check=True)


def test_fields_and_packing_that_a_later_writer_may_add_are_fine(run, saved):
    later = with_field(with_field(saved, "settings.new", 1), "drafts.accuracy.new", [])
    assert_same(open_run(repacked(later, "", None, zipfile.ZIP_DEFLATED)), run)


@pytest.mark.parametrize(
    ("path", "value", "cause"),
    [
        ("version", 2, "newer textattr.*Upgrade"),
        ("format", "other", "not a saved run"),
        ("settings.method", "future", "does not know.*future"),
        ("settings.seed", "7", "settings.seed"),
        ("data.ads", 399, "400 ads where its manifest says 399"),
        ("data.text", ["a", "b", "c"], "no column text_2"),
        ("data.text", ["a", "a"], "no valid 'data'"),
        ("data.outcome.classes", ["up", "down"], "lists a class"),
    ],
)
def test_a_manifest_that_does_not_fit_is_named(saved, path, value, cause):
    with pytest.raises(InputError, match=cause):
        open_run(with_field(saved, path, value))


@pytest.mark.parametrize(
    ("member", "change", "cause"),
    [
        ("ads.parquet", lambda f: f.assign(outcome_0=-1.0), "no valid result"),
        ("importance.parquet", lambda f: f.assign(class_0=np.float32("nan")), "importance"),
        ("lexicon.parquet", lambda f: f.drop(columns="lift"), "no column lift"),
        ("lexicon.parquet", lambda f: f.assign(rank="first"), "no column rank"),
        ("draft_terms.parquet", lambda f: f[::-1], "draft model"),
        ("draft_terms.parquet", lambda f: f.assign(variance=-1.0), "draft model"),
    ],
)
def test_a_table_that_does_not_fit_is_named(saved, member, change, cause):
    with pytest.raises(InputError, match=cause):
        open_run(with_table(saved, member, change))


@pytest.mark.parametrize("content", [None, b"", b"\x80\x04N."])
def test_any_member_that_is_missing_or_of_another_format_is_refused(saved, content):
    for member in zipfile.ZipFile(io.BytesIO(saved)).namelist():
        with pytest.raises(InputError, match="damaged"):
            open_run(repacked(saved, member, lambda _, content=content: content))


@settings(derandomize=True, max_examples=80, deadline=None)
@given(st.floats(0, 1), st.integers(0, 7), st.booleans())
def test_a_cut_or_a_flipped_bit_never_gives_another_run(run, saved, where, bit, cut):
    data, place = bytearray(saved), int(where * (len(saved) - 1))
    data[place] ^= 1 << bit
    try:
        opened = open_run(bytes(data[:place] if cut else data))
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert not cut
        assert_same(opened, run)


def test_what_unpacks_too_far_is_refused(saved, monkeypatch):
    monkeypatch.setattr(archive, "ALWAYS_ALLOWED", 0)
    open_run(saved)
    zeros = repacked(saved, "weights.safetensors", lambda _: bytes(10**8), zipfile.ZIP_DEFLATED)
    # One text of 10,000 letters, which a small table repeats to 5 GB.
    repeated, sink = pa.DictionaryArray.from_arrays([0] * 500_000, ["x" * 10_000]), io.BytesIO()
    pq.write_table(pa.table({"text_0": repeated}), sink, store_schema=False)
    for data in (zeros, repacked(saved, "ads.parquet", lambda _: sink.getvalue())):
        with pytest.raises(InputError, match="unpacks to far more"):
            open_run(data)


def test_a_path_that_is_no_run_is_named(tmp_path):
    (tmp_path / "ads.csv").write_text("headline\nboots\n")
    with pytest.raises(InputError, match=r"ads\.csv is damaged or is not a saved run"):
        open_run(tmp_path / "ads.csv")
    with pytest.raises(InputError, match="no saved run at"):
        open_run(tmp_path / "absent")
