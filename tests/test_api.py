import io

import numpy as np
import pytest

import textattr
from tests.simulate import simulate
from textattr.notebook import notebook_html

FRAME = simulate(100)


@pytest.mark.parametrize(
    "data", [None, FRAME["headline"], FRAME.to_dict(), [FRAME, FRAME], io.BytesIO(b"a,b")]
)
def test_what_is_not_a_table_or_a_file_is_refused(data):
    with pytest.raises(textattr.InputError, match="Give one DataFrame"):
        textattr.load(data)


def test_files_can_come_from_a_glob(tmp_path):
    FRAME[:40].to_csv(tmp_path / "a.csv", index=False)
    FRAME[40:].to_csv(tmp_path / "b.csv", index=False)
    assert len(textattr.load(tmp_path.glob("*.csv"))) == 100


@pytest.mark.parametrize(
    ("options", "cause"), [({"confounder": "brand"}, "confounders"), ({"seed": None}, "seed")]
)
def test_a_bad_option_is_named(options, cause):
    with pytest.raises(textattr.InputError, match=cause):
        textattr.train(FRAME, "mi", **options)


def test_a_numpy_seed_and_a_capitalised_method_can_be_saved(tmp_path):
    textattr.save_run(textattr.train(FRAME, "MI", seed=np.int64(3), depth=5), tmp_path / "run")
    settings = textattr.open_run(tmp_path / "run").settings
    assert (settings.method, settings.seed) == ("mi", 3)


def test_ads_show_as_one_line_and_a_run_as_its_best_phrases():
    ads = textattr.load(FRAME.rename(columns={"brand": "<b>"}), confounders="<b>")
    assert repr(ads) == '<100 ads from data. Text: "headline". Confounders: "<b>".>'
    run = textattr.train(ads, "mi")
    assert repr(run) == f"<MI on {repr(ads)[1:]}"
    html = run._repr_html_()
    assert f"<td>{run.lexicon().table['phrase'][0]}</td>" in html
    assert html.count("<tr>") == 20 and "<b>" not in html


def test_notebook_notes_stay_text_and_prices_are_not_typeset():
    html = notebook_html("<table></table>", ["<b> $49 to $120"])
    assert "&lt;b&gt; $49 to $120</p><table>" in html and "mathjax_ignore" in html
