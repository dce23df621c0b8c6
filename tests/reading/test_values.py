"""Numbers, rates and dates."""

import numpy as np
import pandas as pd
import pytest

from textattr.errors import InputError
from textattr.reading import Ambiguous, parse_dates, parse_numbers


def column(*cells):
    return pd.Series(cells, name="x", dtype="str")


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["2,206", "1,204,511"], [2206, 1204511]),
        (["2.206", "1.204.511"], [2206, 1204511]),
        (["2.206", "0.5"], [2.206, 0.5]),
        (["2,206", "0,125"], [2.206, 0.125]),
        (["2 206", "1\u00a0204\u202f511,5"], [2206, 1204511.5]),
        (["2'206.5", "12,04,511"], [2206.5, 1204511]),
        (["8.79%", "1,200.00%"], [0.0879, 12]),
        (["8,790%", "10 %"], [0.0879, 0.1]),
        (["$1,234.50", "-$3", "USD 4"], [1234.5, -3, 4]),
        (["1.234,50 €", "−3 €"], [1234.5, -3]),
        (["2.5E+03", "１２", "+4"], [2500, 12, 4]),
        (["", " --", "n/a", "3"], [np.nan, np.nan, np.nan, 3]),
    ],
)
def test_spellings_of_numbers(cells, values):
    np.testing.assert_allclose(parse_numbers(column(*cells)), values)


@pytest.mark.parametrize("cells", [["2.206", "87"], ["2,206", "87"], ["1.000", "87"]])
def test_counts_have_thousands_where_amounts_are_ambiguous(cells):
    assert parse_numbers(column(*cells), whole=True)[0] >= 1000
    with pytest.raises(Ambiguous, match="--decimal") as raised:
        parse_numbers(column(*cells))
    assert raised.value.option == "decimal"
    first = {parse_numbers(column(*cells), choice)[0] for choice in raised.value.choices}
    assert max(first) == pytest.approx(1000 * min(first))


def test_another_column_settles_the_decimal_mark(table_of):
    assert table_of("a;spend;cpc\nx;1.234;0,5\ny;7;1,25\n").numbers("spend")[0] == 1234
    assert table_of("a;spend;cpc\nx;1.234;0.5\ny;7;1.25\n").numbers("spend")[0] == 1.234


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("many", '"many" in row 4 of report.csv, which is not a number'),
        ("1.2K", "not a number"),
        ("1e999", "not a number"),
        ("1 2", "not a number"),
        ("-5", "cannot be a count"),
        ("25.09", "not a whole number"),
    ],
)
def test_a_bad_count_is_named(ads_of, cell, cause):
    with pytest.raises(InputError, match=cause):
        ads_of(f"Report\nHeadline,Clicks,Impr.\na,1,10\nb,2,{cell}\n")


def test_mixed_decimal_marks_are_refused():
    with pytest.raises(InputError, match='"2,5"'):
        parse_numbers(column("1.5", "2,5", "3.5"))


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("CTR", ["0.025", "0.004"]),
        ("CTR", ["2.5%", "0.4%"]),
        ("CTR", ["2,500", "0,400"]),
        ("CTR", ["2.5", "0.4"]),
        ("Average of CTR", ["0,025", "0,004"]),
    ],
)
def test_a_rate_is_a_fraction_or_a_percentage(ads_of, name, cells):
    ads = ads_of([["Headline", name], *zip("ab", cells, strict=True)])
    assert ads.outcome.kind == "ctr"
    np.testing.assert_allclose(ads.outcome.shares[:, 0], [0.025, 0.004])


@pytest.mark.parametrize("name", ["CTR (%)", "CTR (link click-through rate)"])
def test_the_name_of_a_rate_can_give_its_unit(ads_of, name):
    assert ads_of([["Headline", name], ["a", 0.1], ["b", 0.2]]).outcome.shares[0, 0] == 0.001


def test_an_open_unit_is_asked_for(ads_of):
    text = "Headline,CTR\na,0.5\nb,0.8\n"
    with pytest.raises(Ambiguous, match="--ctr-unit") as raised:
        ads_of(text)
    assert raised.value.option == "ctr_unit"
    assert ads_of(text, ctr_unit="percent").outcome.shares[0, 0] == 0.005
    assert ads_of(text, ctr_unit="fraction").outcome.shares[0, 0] == 0.5


@pytest.mark.parametrize("scale", [1, 100])
def test_a_low_rate_with_impressions_gives_the_true_clicks(ads_of, scale):
    counts = [(1, 1913), (2, 1777), (1, 853), (3, 1502), (2, 1234), (4, 1999)]
    rows = [[f"ad {shown}", round(scale * clicks / shown, 6), shown] for clicks, shown in counts]
    ads = ads_of([["Headline", "CTR", "Impressions"], *rows])
    assert ads.outcome.kind == "counts"
    assert ads.outcome.values[:, 0].tolist() == [clicks for clicks, _ in counts]


@pytest.mark.parametrize(
    "cell",
    [
        "2025-12-23",
        "2025-12-23T18:30:00Z",
        "20251223",
        "23.12.2025",
        "23/12/25",
        "12/23/2025 6:30 PM",
        "Dec 23, 2025 06:30 pm",
        "Tuesday, December 23rd, 2025",
        "23. Dezember 2025",
        "mardi 23 décembre 2025",
        "23 de diciembre de 2025",
        "2025-12-23 - 2025-12-29",
        "46014",
    ],
)
def test_spellings_of_dates(cell):
    assert parse_dates(column(cell, "")).astype(str).tolist() == ["2025-12-23", "NaT"]


@pytest.mark.parametrize("cell", ["Dec 2025", "2025 December", "Dec-25", "12/2025", "2025-12"])
def test_a_month_alone_is_its_first_day(cell):
    assert str(parse_dates(column(cell))[0]) == "2025-12-01"


@pytest.mark.parametrize("cell", ["23-Dec", "23. Dezember", "Dec 5", "Dec 23, 202"])
def test_a_day_is_not_taken_for_the_year(cell):
    with pytest.raises(InputError, match="not a date"):
        parse_dates(column(cell))


@pytest.mark.parametrize("spelling", ["%b %d", "%m/%d", "%a, %b %d"])
@pytest.mark.parametrize(("days", "step"), [(2, "D"), (30, "D"), (365, "D"), (6, "W")])
def test_a_run_of_days_is_not_taken_for_years(spelling, days, step):
    cells = pd.date_range("2025-11-10", periods=days, freq=step).strftime(spelling)
    with pytest.raises(InputError, match="day without its year"):
        parse_dates(column(*cells))


@pytest.mark.parametrize("spelling", ["%b-%y", "%m/%y", "%B %y"])
@pytest.mark.parametrize(("count", "step"), [(2, "MS"), (13, "MS"), (120, "MS"), (8, "QS")])
def test_a_run_of_months_may_have_short_years(spelling, count, step):
    months = pd.date_range("2016-10-01", periods=count, freq=step)
    assert (parse_dates(column(*months.strftime(spelling))) == months).all()


def test_day_or_month_first_is_never_guessed():
    assert str(parse_dates(column("01/02/2025", "13/02/2025"))[0]) == "2025-02-01"
    assert str(parse_dates(column("01/02/2025"), "month-first")[0]) == "2025-01-02"
    with pytest.raises(Ambiguous, match="--date-order"):
        parse_dates(column("01/02/2025"))
    with pytest.raises(InputError, match='"soon"'):
        parse_dates(column("2025-01-02", "soon"))


def test_a_rate_that_becomes_clicks_is_asked_about_where_both_units_fit(ads_of):
    rows = [["Headline", "CTR", "Impressions"], ["a", 0.17, 12_050], ["b", 0.21, 48_200]]
    with pytest.raises(Ambiguous, match="--ctr-unit"):
        ads_of(rows)
    # As a percentage, this one would be a twentieth of a click.
    ads = ads_of([*rows, ["c", 0.2, 25]])
    assert ads.outcome.values[2, 0] == 5
    assert any("read as a fraction" in note for note in ads.notes)
