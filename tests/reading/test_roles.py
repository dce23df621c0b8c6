"""Which columns are suggested."""

import pytest

from textattr.errors import InputError
from textattr.reading import Roles, prepare_ads, suggest_roles


def report(ads=24, **columns):
    """Rows in which each further column is a function of the ad's number."""
    header = ["Headline", "Clicks", "Impressions", *(name.replace("_", " ") for name in columns)]
    rows = [[f"ad {n}", n % 5, 100, *(f(n) for f in columns.values())] for n in range(ads)]
    return [header, *rows]


# Text columns start with +, and the two counts with 1 and 2.
@pytest.mark.parametrize(
    "header",
    [
        "+Headline 1|Headline 1 position|+Headline 15|+Description 4|Path 1|Interactions"
        "|1Clicks|Impr. (Top) %|2Impr.",
        "+Headline 1|+Description|+Description 2|+Long headline|Ad|1Interactions|2Impr.",
        "Ad name|+Title|+Body|Clicks (all)|1Link clicks|Reach|2Impressions|CTR (all)",
        "+Headline (ad settings)|1Clicks (all)|2Impressions",
        "+AdTitle|+TitlePart1|+AdDescription2|1Clicks|2Impressions",
        "+Ad Introduction Text|+Ad Headline|Opens|Clicks to Landing Page|1Clicks|2Impressions",
        "Title|+Subject|Recipients|2Successful Deliveries|Total Opens|1Unique Opens|Unique Clicks",
        "+ad_group_ad.ad.expanded_text_ad.headline_part1|ad_group_ad.ad.name|metrics.invalid_clicks"
        "|1metrics.clicks|2metrics.impressions",
        "+ad_group_ad_ad_expanded_text_ad_description2|1metrics_clicks|2metrics_impressions",
        "+ANZEIGENTITEL 1|+textzeile_1|1Summe von Klicks|2Impressionen",
        "+Titre 1|Position du titre 1|1Clics|2Impr.",
        "+Titulo 1|+Descripción 1|Clics (todos)|1Clics en el enlace|2Impresiones",
        "+Row Labels|Clicks %|1Sum of Clicks|2Sum of Impr.",
    ],
)
def test_the_names_that_platforms_use(table_of, header):
    marked = header.split("|")
    names = [name.lstrip("+12") for name in marked]
    row = ["5" if name[0] in "12" else f"words {place}" for place, name in enumerate(marked)]
    roles = suggest_roles(table_of([names, row]))
    assert roles.text == tuple(name[1:] for name in marked if name[0] == "+")
    assert {f"1{roles.clicks}", f"2{roles.impressions}"} == {n for n in marked if n[0] in "12"}


def test_counts_come_before_a_rate_and_a_label(table_of):
    table = table_of(report(ctr=lambda n: n % 5 / 100, label=lambda n: ["low", "high"][n % 2]))
    assert suggest_roles(table).outcome_columns == ("Clicks", "Impressions")
    assert suggest_roles(table, Roles(label="LABEL")).outcome_columns == ("label",)


def test_a_suggestion_handed_back_changes_nothing(table_of):
    table = table_of(report(Campaign=lambda n: n % 3, Ad_group=lambda n: n, Account=lambda n: "A"))
    roles = suggest_roles(table)
    assert suggest_roles(table, roles) == roles
    assert prepare_ads(table, roles).notes == prepare_ads(table).notes != ()


def test_what_the_text_affects_is_never_suggested(ads_of):
    affected = dict.fromkeys(["Cost", "Avg_CPC", "Ad_strength", "Labels"], lambda n: n % 3)
    rows = report(Brand=lambda n: n % 2, Ad_group=lambda n: n % 6, **affected)
    assert ads_of(rows).roles.confounders == ("Brand", "Ad group")
    assert "depends on the wording" in " ".join(ads_of(rows, confounders=("Cost",)).notes)


def test_constant_and_nearly_unique_columns_are_left_out_and_named(ads_of):
    rows = report(Account=lambda n: "A", Campaign=lambda n: n % 2, Ad_group=lambda n: min(n, 22))
    for ads in (ads_of(rows), ads_of(rows, confounders=("Account", "Ad group"))):
        assert any("Account" in note and "same for every ad" in note for note in ads.notes)
        assert any("Ad group" in note and "nearly unique" in note for note in ads.notes)
    assert ads_of(rows).roles.confounders == ("Campaign",)


def test_the_finest_experiment_stands_for_its_test_and_month(ads_of):
    rows = report(
        test=lambda n: n // 6, experiment=lambda n: n // 3, date=lambda n: f"2025-0{n // 12 + 1}-05"
    )
    assert ads_of(rows).roles.confounders == ("experiment",)


def test_ad_groups_of_one_name_in_two_campaigns_are_two_groups(ads_of):
    ads = ads_of(
        report(Campaign=lambda n: "AB"[n % 2], Ad_group=lambda n: "Ad group 1"[: 9 + n % 3])
    )
    assert ads.confounders["Ad group"].nunique() == 4
    assert ads.confounders["Ad group"][1] == "B › Ad group 1"


def test_ids_that_a_spreadsheet_rounded_are_pointed_out(ads_of):
    ads = ads_of(report(Campaign_ID=lambda n: f"1.2{n % 2}E+17"))
    assert "rounded the IDs" in ads.notes[0]


def test_host_month_and_the_papers_brand_are_derived(ads_of):
    urls = ["https://www.Pies.example/a?b=1", "pies.example/c", '["http://nuts.example:80"]', ""]
    rows = report(
        Customer_ID=lambda n: 7 + n // 12,
        Final_URL=lambda n: urls[n % 4],
        Date=lambda n: f"2025-0{n % 3 + 1}-20",
    )
    found = ads_of(rows).confounders
    assert list(found) == ["Customer ID", "Landing host", "Month"]
    assert found["Landing host"][:4].tolist() == [
        *["pies.example"] * 2,
        "nuts.example",
        "(missing)",
    ]
    assert found["Month"][:2].tolist() == ["2025-01", "2025-02"]
    brand = ads_of(rows, confounders=("Account + landing host",)).confounders.iloc[:, 0]
    assert (brand[0], brand[14]) == ("7 pies.example", "8 nuts.example")


def test_ids_are_categories_and_amounts_are_numbers(ads_of):
    rows = report(
        StoreID=lambda n: 120210000000000000 + n,
        Region=lambda n: n % 3,
        Price=lambda n: 10 + n % 3,
        Weight=lambda n: n % 3 / 4 if n else "",
    )
    names = ("StoreID", "Region", "Price", "Weight")
    ads = ads_of(rows, confounders=names)
    assert ads.confounders.dtypes.astype(str).tolist() == ["category"] * 2 + ["float64"] * 2
    assert ads.confounders["StoreID"].nunique() == 24
    assert ads.confounders["Weight"].isna().tolist() == [True] + [False] * 23
    assert ads_of(rows, confounders=names, numeric=("region",)).roles.numeric == ("Region",)


@pytest.mark.parametrize(
    ("content", "roles", "cause"),
    [
        ("Ad name,Impressions\nx_1,5\n", {}, "Add these columns.*Headline.*Clicks"),
        ("Headline,Clicks,Impr.\n,1,5\n", {}, '"Headline" of report.csv is empty'),
        (report(), {"text": ("Titel",)}, 'no column "Titel"'),
        (report(), {"label": "Headline", "text": ("Headline",)}, "two roles"),
        (report(), {"label": "Clicks", "ctr": "Impressions"}, "More than one outcome"),
    ],
)
def test_roles_that_cannot_work_are_refused(ads_of, content, roles, cause):
    with pytest.raises(InputError, match=cause):
        ads_of(content, **roles)


def test_a_column_called_ad_is_the_headline_before_description_lines(ads_of):
    header = ["Ad", "Description line 1", "Clicks", "Impressions"]
    rows = [["Red boots", "Shop now", 3, 50], ["Blue boots", "Shop now", 4, 50]]
    assert ads_of([header, *rows]).roles.text == ("Ad", "Description line 1")
    assert ads_of([["Ad", "Headline", *header[2:]], *rows]).roles.text == ("Headline",)


def test_clicks_in_another_role_are_not_called_missing(ads_of):
    with pytest.raises(InputError, match="another role"):
        ads_of("Headline,Clicks,Impressions\na,1,9\nb,2,9\n", confounders=("Clicks",))
