"""Rows to ads: totals, merging, outcomes and the account of every row."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from textattr.cli import main
from textattr.errors import InputError
from textattr.reading import Table, prepare_ads, total_rows

HEAD = "Headline,Clicks,Impr.\n"
THREE = "Pies,1,10\nTotal Comfort Tarts,2,30\nNuts,4,20\n"
BY_DAY = """Day,Headline,Brand,Position,Clicks,Impr.
2025-01-31,Café,Acme,1.0,1,10
2025-02-01,Cafe\u0301,ACME,3.0,2,30
2025-01-31,Café,Bolt,2.5,5,0
2025-02-01,Café,Bolt,2.5,1,4
2025-01-31,Tarts,Bolt,1.5,0,0
2025-01-31,Nuts,Acme,1.5,1,50
2025-01-31,Yams,Bolt,1.5,0,7
2025-01-31, --,Acme,1.5,9,90
,,Total: Account,,19,191
"""
EXPORTS = Path(__file__).parents[3] / "shared" / "exports"


@pytest.mark.parametrize(
    "text",
    [
        HEAD + THREE + "Total,7,60\n",
        HEAD + "Total,7,60\n" + THREE,
        HEAD + ",7,60\n" + THREE,
        HEAD + THREE + ",7,60\n",
        HEAD + THREE + "Gesamt: Konto,9,99\nGesamt: Suche,3,20\n",
    ],
)
def test_total_rows_are_dropped(ads_of, text):
    ads = ads_of(text)
    assert ads.text["Headline"].tolist() == ["Pies", "Total Comfort Tarts", "Nuts"]
    assert list(ads.accounting.dropped) == ["total row"]


@pytest.mark.parametrize("headline", ["Total", "Total: the pie for you", "Cut your total"])
def test_an_ad_that_sounds_like_a_total_stays(ads_of, headline):
    assert len(ads_of(HEAD + THREE + f"{headline},3,25\n")) == 4


def test_a_total_in_any_language_is_known_by_its_sums(ads_of):
    rows = "".join(f"ad {n},{n},{100 + n * n}\n" for n in range(8))
    assert len(ads_of(HEAD + rows + "合計,28,940\n")) == 8
    assert len(ads_of(HEAD + rows + "合計,28,941\n")) == 9


def test_the_keyword_total_is_no_total(table_of):
    table = table_of("advertiser,keyword,spend\nTotal,oil,2\nb,total,1.5\nc,fig,3\nTotal,,6.5\n")
    assert total_rows(table, ["advertiser", "keyword"], ["spend"]).tolist() == [0, 0, 0, 1]


def test_every_row_is_accounted_for(ads_of):
    ads = ads_of(BY_DAY)
    account = ads.accounting
    assert ads.row_ad.tolist() == [0, 0, 1, 1, -1, 2, 3, -1, -1]
    assert ads.outcome.values.tolist() == [[3, 37], [4, 0], [1, 49], [0, 7]]
    assert (account.rows_read, account.used, account.merged, account.capped) == (9, 4, 2, 1)
    assert account.dropped_rows[["Row", "Reason", "Brand"]].to_numpy().tolist() == [
        [6, "no impressions", "Bolt"],
        [9, "no ad text", "Acme"],
        [10, "total row", "Total: Account"],
    ]
    assert (account.clicks, account.impressions, account.file_totals) == (10, 101, (19, 191))
    for said in ("above impressions for 1 ad", "own total is 19 clicks", "more than one month"):
        assert said in " ".join(ads.notes)


def test_days_stay_apart_when_they_are_a_confounder(ads_of):
    assert len(ads_of(BY_DAY, confounders=("Brand", "Month"))) == 5


def test_an_amount_is_averaged_over_days_but_otherwise_tells_ads_apart(ads_of):
    ads = ads_of(BY_DAY, confounders=("Brand", "Position"))
    assert ads.confounders["Position"].tolist() == [2.5, 2.5, 1.5, 1.5]
    assert len(ads_of("Headline,Price,CTR\na,1,2%\na,2,3%\n", confounders=("Price",))) == 2


def test_empty_clicks_are_zero_only_where_the_file_never_writes_zero(ads_of):
    assert ads_of(HEAD + "a,,10\nb,2,30\n").outcome.values[:, 0].tolist() == [0, 2]
    assert ads_of(HEAD + "a,,10\nb,2,30\nc,0,9\n").accounting.dropped == {"clicks unknown": 1}


def test_a_rate_column_that_disagrees_with_the_counts_is_reported(ads_of):
    head = "Headline,Clicks,Impr.,CTR\n"
    assert not ads_of(head + "a,1,10,10%\nb,2,40,5%\n").notes
    assert "does not agree" in ads_of(head + "a,1,10,30%\nb,2,40,1%\n").notes[0]


def test_an_asset_report_keeps_its_text_assets(ads_of):
    ads = ads_of(
        "Asset,Asset type,Clicks,Impr.\nPies,Headline,1,9\nHot pies daily.,Description,2,9\n"
        "banner,Marketing image,3,9\n555-0100,Call,1,9\nOur story,YouTube video,1,9\n"
    )
    assert ads.text["Asset"].tolist() == ["Pies", "Hot pies daily."]
    assert ads.accounting.dropped == {"not a text asset": 3}


def test_a_responsive_ad_is_called_a_pool(ads_of):
    ads = ads_of("Headline 1,Headline 4,Headline 5,Clicks,Impr.\na,b, --,1,9\n")
    assert ads.roles.text == ("Headline 1", "Headline 4")
    assert "pool of assets" in ads.notes[0]


@pytest.mark.parametrize(
    ("labels", "positive", "classes"),
    [
        ("low high High", None, ("high", "low")),
        ("0 1 1.0", None, ("1", "0")),
        ("blue red RED", "Red", ("red", "blue")),
    ],
)
def test_the_good_label_comes_first(ads_of, labels, positive, classes):
    rows = zip("aab", labels.split(), strict=True)
    ads = ads_of([["Headline", "Label"], *rows, ["c", ""]], positive=positive)
    assert (ads.outcome.classes, ads.roles.positive) == (classes, classes[0])
    assert ads.outcome.values.tolist() == [[0.5, 0.5], [1, 0]]
    assert ads.accounting.dropped == {"no label": 1}


@pytest.mark.parametrize(
    ("text", "roles", "cause"),
    [
        ("Headline,Label\na,high\nb,High\n", {}, "only one class"),
        ("Headline,Label\na,x\nb,y\n", {"positive": "z"}, 'no label "z"'),
        (HEAD + "a,0,10\nb,0,20\n", {}, "one class only"),
        (HEAD + "a,0,0\n", {}, "no impressions: 1"),
        (HEAD + "a,10,1\nb,20,2\nc,30,2\n", {}, "swapped"),
    ],
)
def test_an_outcome_that_teaches_nothing_is_refused(ads_of, text, roles, cause):
    with pytest.raises(InputError, match=cause):
        ads_of(text, **roles)


def test_a_month_that_is_lost_to_unreadable_dates_is_named(ads_of):
    def report(spelling):
        days = pd.date_range("2025-11-15", periods=40).strftime(spelling)
        rows = (f"{day},Pie {n},{'AB'[n % 2]},{n},100\n" for n, day in enumerate(days))
        return ads_of("Day,Headline,Brand,Clicks,Impr.\n" + "".join(rows))

    assert list(report("%Y-%m-%d").confounders) == ["Brand", "Month"]
    ads = report("%b %d")
    assert list(ads.confounders) == ["Brand"]
    assert any("month is not held fixed" in note and "Nov 15" in note for note in ads.notes)


@pytest.mark.parametrize("count", [0, 1, 4, 900])
def test_text_is_picked_alike_for_few_ads_and_many(count):
    frames = [pd.DataFrame({"Headline": [f"é {part} {n}" for n in range(1000)]}) for part in "ab"]
    whole = pd.concat(frames, ignore_index=True).assign(Description=["", "x"] * 1000)
    ads = prepare_ads(Table.from_frame(whole.assign(Clicks=[1, 2] * 1000, Impressions=9)))
    rows = np.random.default_rng(count).integers(2000, size=count)
    pd.testing.assert_frame_equal(ads.text_at(rows), whole.iloc[rows].reset_index(drop=True))


def test_take_keeps_everything_in_step(ads_of):
    some = ads_of(BY_DAY).take(np.array([2, 0]))
    assert some.text["Headline"].to_dict() == {0: "Nuts", 1: "Café"}
    assert some.outcome.trials.tolist() == [50, 40]
    assert some.confounders["Brand"].cat.categories.tolist() == ["Acme"]
    assert some.row_ad.tolist() == [1, 1, -1, -1, -1, 0, -1, -1, -1]


def test_the_fingerprint_follows_the_content(ads_of):
    text = HEAD + "ab,1,10\nc,2,30\n"
    same = ads_of("Report\n" + text.replace(",", ";") + "d;0;0\n")
    changed = [text.replace("30", "31"), HEAD + "a,1,10\nbc,2,30\n", text.replace("ab", "ax")]
    assert ads_of(text).fingerprint == same.fingerprint
    assert len({ads_of(content).fingerprint for content in [text, *changed]}) == 4


def test_inspect(tmp_path, capsys):
    path = tmp_path / "report.csv"
    path.write_text(BY_DAY, encoding="utf-8")
    assert main(["inspect", str(path), "--no-confounders", "--json"]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert (facts["ads"], facts["clicks"], facts["confounders"]) == (3, 10, [])
    assert facts["dropped"] == {"total row": 1, "no ad text": 1, "no impressions": 1}
    assert main(["inspect", str(path), "--numeric", "position"]) == 0
    assert "Brand, Position (amount)" in capsys.readouterr().out
    assert main(["inspect", str(tmp_path / "absent.csv")]) == 2
    assert capsys.readouterr().err.count("\n") == 1


@pytest.mark.skipif(not EXPORTS.exists(), reason="../shared/exports is absent")
def test_the_reference_exports(capsys):
    for name, expected in json.loads((EXPORTS / "expected.json").read_text()).items():
        status = main(["inspect", str(EXPORTS / name), "--json"])
        printed = capsys.readouterr()
        if "refused" in expected:
            assert status == 2
            assert "Add these columns" in printed.err
        else:
            del expected["what"]
            assert {key: json.loads(printed.out)[key] for key in expected} == expected, name


@pytest.mark.parametrize(
    ("end", "count"),
    [
        ("Total,60,600\nAverage,20,200", 3),
        ("Mittelwert,20,200\nSumme,60,600\nMax,30,300", 3),
        ("Max,5,80", 4),
    ],
)
def test_an_average_beside_the_total_is_no_ad(ads_of, end, count):
    assert (
        len(ads_of(f"Headline,Clicks,Impressions\na,10,300\nb,20,200\nc,30,100\n{end}\n")) == count
    )
