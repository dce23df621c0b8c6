import os
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score
from streamlit.testing.v1 import AppTest

from textattr import embeddings
from textattr.embeddings import DEFAULT_MODEL, embed
from textattr.errors import InputError
from textattr.plots.themes import themes_figure
from textattr.progress import SILENT
from textattr.themes import MOST_PHRASES, OTHER, find_themes, group_by_meaning


@pytest.fixture(scope="module")
def model_folder():
    try:
        return embeddings._find(DEFAULT_MODEL, SILENT)
    except InputError as error:
        pytest.skip(str(error))


def lexicon(phrases, name="high"):
    scores = np.linspace(1, 0.1, len(phrases))
    return pd.DataFrame({"class": name, "phrase": phrases, "score": scores})


def planted(labels, noise=0.08):
    """Unit vectors scattered around one axis for each label."""
    vectors = np.eye(64)[labels] + np.random.default_rng(0).normal(0, noise, (len(labels), 64))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@pytest.mark.parametrize("count", [2, 5, 9])
def test_the_number_of_themes_comes_from_the_data(count):
    labels = np.arange(45) % count
    table = lexicon([f"{label}-{i}" for i, label in enumerate(labels)])
    themes = group_by_meaning(table, planted(labels))
    assert adjusted_rand_score(themes.phrases["phrase"].str[0], themes.phrases["theme"]) == 1
    assert themes.summary["theme"].tolist() == list(range(1, count + 1))
    assert themes.summary["score"].is_monotonic_decreasing


def test_a_theme_is_named_by_its_most_central_phrases():
    angles = np.array([-0.3, 0.0, 0.05, 0.3, 2.0, 2.1])
    vectors = np.column_stack([np.cos(angles), np.sin(angles)])
    themes = group_by_meaning(lexicon(list("abcdef")), vectors)
    assert themes.summary["name"].tolist() == ["b · c", "e · f"]


def test_unrelated_phrases_make_no_theme():
    labels = [0, 0, 0, 1, 1, 1, 2, 3, 4]
    themes = group_by_meaning(lexicon(list("abcdefxyz")), planted(labels, noise=0.01)).phrases
    assert set(themes.loc[themes["name"] == OTHER, "phrase"]) == set("xyz")
    assert themes["name"].iloc[-1] == OTHER


def test_classes_are_grouped_apart():
    table = pd.concat([lexicon(list("abcd")), lexicon(list("efgh"), "low")])
    summary = group_by_meaning(table, planted([0, 0, 1, 1] * 2)).summary
    assert summary["class"].tolist() == ["high", "high", "low", "low"]
    assert summary["name"].tolist() == ["a · b", "c · d", "e · f", "g · h"]


@pytest.mark.parametrize("count", [1, 2, 3, 4])
@pytest.mark.parametrize("noise", [0, 1])
def test_a_handful_of_phrases(count, noise):
    themes = group_by_meaning(lexicon(list("abcd")[:count]), planted([0] * count, noise))
    assert len(themes.phrases) == count
    assert np.isfinite(themes.phrases[["x", "y", "centrality"]]).all(axis=None)
    assert themes_figure(themes, "high").data


def test_an_empty_or_huge_lexicon_needs_no_model(tmp_path):
    themes = find_themes(lexicon([]), tmp_path)
    assert themes.summary.empty
    assert not themes_figure(themes, "high").data
    with pytest.raises(InputError, match="shorter lexicon"):
        find_themes(lexicon(["a"] * (MOST_PHRASES + 1)), tmp_path)


def test_the_figure_shows_each_phrase_as_text_in_a_place_of_its_own():
    phrases = ["<b>sale</b>", "$49 to $120", *(f"phrase {i}" for i in range(28))]
    figure = themes_figure(group_by_meaning(lexicon(phrases), planted(np.arange(30) % 6)), "high")
    texts = [trace for trace in figure.data if trace.type == "scatter"]
    labels = [label for trace in texts for label in trace.text]
    assert {"&lt;b&gt;sale&lt;/b&gt;", "&#36;49 to &#36;120", *phrases[2:]} <= set(labels)
    assert len({place for t in texts for place in zip(t.x, t.y, strict=True)}) == len(labels)


def test_the_model_groups_ad_phrases_by_meaning(model_folder):
    groups = [
        ["free shipping", "fast shipping", "next day delivery", "free delivery"],
        ["50% off", "half price", "30% discount"],
        ["cotton", "wool", "linen", "silk"],
    ]
    phrases = find_themes(lexicon([phrase for group in groups for phrase in group])).phrases
    assert {frozenset(own) for _, own in phrases.groupby("theme")["phrase"]} == set(
        map(frozenset, groups)
    )


def test_an_embedding_is_the_mean_token_vector_whatever_the_batch(model_folder):
    from transformers import pipeline

    texts = ["a much longer text, which pads the other ones", "sale", ""]
    extract = pipeline("feature-extraction", str(model_folder), device="cpu")
    means = np.array([np.mean(extract(text)[0], axis=0) for text in texts])
    expected = means / np.linalg.norm(means, axis=1, keepdims=True)
    np.testing.assert_allclose(embed(texts, model_folder), expected, atol=1e-5)
    assert embed([], model_folder).shape == (0, 384)


@pytest.mark.parametrize("damage", ["model.safetensors", "tokenizer.json"])
def test_a_damaged_copy_is_refused(model_folder, tmp_path, damage):
    for file in ("config.json", "model.safetensors"):
        if file == damage:
            (tmp_path / file).write_text("cut short")
        else:
            (tmp_path / file).symlink_to(model_folder / file)
    with pytest.raises(InputError, match="whole copy"):
        embed(["sale"], tmp_path)


def test_a_folder_without_safetensors_is_refused(tmp_path):
    (tmp_path / "config.json").write_text("{}")
    (tmp_path / "pytorch_model.bin").write_text("a pickle")
    for folder in (tmp_path, tmp_path / "absent"):
        with pytest.raises(InputError, match="no language model"):
            embed(["sale"], folder)


def test_an_unreachable_hub_gives_a_plain_message_before_torch_is_loaded(tmp_path):
    code = (
        "import sys\nfrom textattr.embeddings import embed, InputError\n"
        "try: embed(['sale'])\nexcept InputError as error: print(error, 'torch' in sys.modules)"
    )
    with socket.socket() as closed:  # Bound but not listening, so it refuses every connection.
        closed.bind(("127.0.0.1", 0))
        hub = {
            "HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}",
            "HF_HOME": str(tmp_path),
            "HF_HUB_CACHE": str(tmp_path),
            "no_proxy": "127.0.0.1",
        }
        output = subprocess.check_output(
            [sys.executable, "-c", code], cwd=Path(__file__).parents[1], env=os.environ | hub
        )
    assert b"could not be downloaded" in output
    assert output.strip().endswith(b"False")


def panel(q_values):
    def script(table):
        from textattr.ui.themes import themes_panel

        themes_panel(table)

    table = lexicon(["free shipping", "free delivery", "cotton", "wool"])
    table = table.assign(q_value=q_values, evidence="")
    return AppTest.from_function(script, args=(table,), default_timeout=60).run()


def find(app):
    """Click the panel's button, and return the job that it started once that has ended."""
    app.button[0].click().run()
    (job,) = app.session_state["workspace"].jobs.values()
    job.wait()
    assert not app.run().exception
    return job


def test_the_panel_draws_the_phrases_that_the_evidence_backs(model_folder):
    app = panel([0.01, 0.01, 0.05, 0.9])
    themes, _ = find(app).result
    assert set(themes.phrases["phrase"]) == {"free shipping", "free delivery", "cotton"}
    assert len(app.get("plotly_chart")) == 1


def test_the_panel_groups_unproven_phrases_only_when_asked():
    app = panel(0.9)
    assert not app.button
    assert app.toggle[0].set_value(True).run().button


def test_the_panel_says_when_the_model_cannot_be_had(tmp_path):
    app = panel(0.01)
    app.text_input[0].set_value(str(tmp_path)).run()
    find(app)
    assert "no language model" in app.error[0].value
    assert not app.button[0].disabled
