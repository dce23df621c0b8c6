import subprocess
import sys

import pandas as pd
import pytest

import textattr
from tests.simulate import COUNTS, EFFECTS, simulate
from textattr.cli import main

ROLES = ["--text", "headline", "--confounder", "brand"]


@pytest.fixture(scope="module")
def frame():
    return simulate(1200, effects=EFFECTS | {"=sum": 0.5, "<b>": 0.0})


@pytest.fixture
def ads(frame, tmp_path):
    frame.to_csv(tmp_path / "ads.csv", index=False)
    return str(tmp_path / "ads.csv")


def test_the_command_the_api_and_the_saved_run_agree(frame, ads, tmp_path, capsys):
    out, saved = tmp_path / "out.csv", tmp_path / "run.textattr"
    options = ["--top", "20", "--seed", "4", "--out", str(out), "--save", str(saved)]
    assert main(["lexicon", ads, *ROLES, *options]) == 0
    assert "The evidence backs" in capsys.readouterr().out
    written = pd.read_csv(out, keep_default_na=False)
    assert written["class"].value_counts().to_dict() == {"high": 20, "low": 20}
    assert written["phrase"][0] == "'= sum"

    run = textattr.train(frame, text="headline", confounders="brand", seed=4, **COUNTS)
    for table in (run.lexicon(20).table, textattr.open_run(saved).lexicon(20).table):
        assert table["phrase"].tolist() == written["phrase"].str.removeprefix("'").tolist()
        for name in ("score", "ads", "lift", "lift_low", "lift_high", "q_value"):
            assert table[name].to_numpy() == pytest.approx(written[name], rel=1e-3, abs=1e-6)


def test_a_confounder_that_is_unique_to_each_ad_is_named_as_the_cause(frame, tmp_path, capsys):
    frame.head(200).assign(brand=range(200)).to_csv(tmp_path / "ads.csv", index=False)
    options = ["--method", "lift", "--out", str(tmp_path / "out.csv")]
    assert main(["lexicon", str(tmp_path / "ads.csv"), *ROLES, *options]) == 0
    assert "told apart from what is held fixed" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        (lambda f: f.head(0), [], "no rows"),
        (lambda f: f.head(9), [], "Too few ads"),
        (lambda f: f, ["--text", "slogan"], "slogan"),
        (lambda f: f.assign(label="high"), ["--label", "label"], "high"),
        (lambda f: f.assign(clicks="many"), [], "many"),
        (lambda f: f, ["--method", "magic"], "magic"),
        (lambda f: f, ["--ngrams", "7"], "n-gram size"),
        (lambda f: f, ["--top", "0"], "1 to 500"),
        (lambda f: f, ["--seed", "x"], "--seed"),
    ],
)
def test_bad_input_exits_2_with_one_line(frame, tmp_path, capsys, change, options, cause):
    change(frame.head(100)).to_csv(tmp_path / "ads.csv", index=False)
    out = tmp_path / "out.csv"
    assert main(["lexicon", str(tmp_path / "ads.csv"), *options, "--out", str(out)]) == 2
    message = capsys.readouterr().err
    assert cause in message and message.count("\n") == 1
    assert not out.exists()


def imported_by(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "textattr", *arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return {line.rpartition("|")[2].strip() for line in log.splitlines()}


def test_help_and_lift_load_only_what_they_need(ads, tmp_path):
    assert not imported_by(["--help"]) & {"torch", "pandas", "numpy", "streamlit"}
    loaded = imported_by(["lexicon", ads, "--method", "lift", "--out", str(tmp_path / "out.csv")])
    assert "pandas" in loaded
    assert not loaded & {"torch", "sklearn", "streamlit", "plotly", "dask"}
