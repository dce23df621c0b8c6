"""Bytes to a table: formats, encodings, layouts and several files."""

import gzip
import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from textattr.errors import InputError
from textattr.reading import Roles, Table, Upload, find_column, prepare_ads, read_table

HEADER = ["Headline", "Campaign", "Clicks", "Impressions"]
ROWS = [
    ["Crème brûlée kits, 2 for €9", "Bake", "12", "1500"],
    ['The "easy" way; no mess', "Bake", "0", "40"],
    ["NA", "Roast", "7", "900"],
    ["Two\nlines – it’s fine®", "Roast", "31", "2100"],
]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def saved(book):
    book.save(data := io.BytesIO())
    return data.getvalue()


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def cells(table):
    return [list(table.frame.columns), *table.frame.to_numpy().tolist()]


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
)
def test_encodings_and_delimiters(table_of, spell, encoding, delimiter):
    rows = [["Ad report"], ["May 1, 2025 - May 31, 2025"], [], HEADER, *ROWS]
    assert cells(table_of(spell(rows, delimiter, encoding))) == [HEADER, *ROWS]


@pytest.mark.parametrize("cell", ["送料無料", "Site®", "€49 – “best”™", "🥾", "मुफ़्त"])
def test_a_tiny_utf8_file_is_never_taken_for_another_encoding(table_of, cell):
    assert cells(table_of(f"headline,clicks\n{cell},1\n".encode()))[1] == [cell, "1"]


@pytest.mark.parametrize(
    ("cell", "encoding"), [("送料無料のブーツ", "cp932"), ("免费送货的靴子", "gbk")]
)
def test_what_japanese_and_chinese_excel_saves(table_of, cell, encoding):
    data = ("headline,clicks\n" + f"{cell},1\n" * 30).encode(encoding)
    assert cells(table_of(data))[1] == [cell, "1"]


@pytest.mark.parametrize("pack", ["gzip", "zip", "xlsx", "parquet", "zipped xlsx"])
def test_formats_are_told_by_content(table_of, spell, pack):
    text, book = spell([HEADER, *ROWS]), saved(workbook(Ads=[["Title"], [], HEADER, *ROWS]))
    data = {
        "gzip": gzip.compress(text),
        "zip": zipped({"a/report.csv": text, "__MACOSX/._report.csv": b"\0", "readme.txt": b"Hi"}),
        "xlsx": book,
        "parquet": pd.DataFrame(ROWS, columns=HEADER, index=[5, 3, 9, 1]).to_parquet(),
        "zipped xlsx": zipped({"report.xlsx": book}),
    }[pack]
    assert cells(table_of(data)) == [HEADER, *ROWS]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_rows_that_are_not_data_are_removed_and_listed(table_of, spell, ending):
    rows = [["Report"], HEADER, ROWS[0], [], HEADER, ["", "", "", ""], ROWS[2], [], ["© Platform"]]
    table = table_of(spell(rows, lineterminator=ending))
    assert cells(table) == [HEADER, ROWS[0], ROWS[2]]
    assert table.row_numbers.tolist() == [3, 7]
    assert table.removed[["Row", "Reason"]].to_numpy().tolist() == [
        [1, "above the header"],
        [4, "empty row"],
        [5, "repeated header"],
        [6, "empty row"],
        [8, "empty row"],
        [9, "footer"],
    ]


def test_one_row_among_many_titles(table_of):
    titles = [[f"Setting {number}: on"] for number in range(9)]
    assert cells(table_of([*titles, [], HEADER, ROWS[0], [], ["© Us"]])) == [HEADER, ROWS[0]]


@pytest.mark.parametrize("title", ["", "Stock list\n", "Stock\nMade on,Monday\n\n", "sep=,\n"])
def test_a_header_of_unknown_names(table_of, title):
    table = table_of(f"{title}item,shelf,left,sold\nfig,A,3,1\nnut,B,4,2\nyam,B,9,0\n")
    assert list(table.frame.columns) == ["item", "shelf", "left", "sold"]
    assert table.frame["item"].tolist() == ["fig", "nut", "yam"]


def test_short_and_padded_rows_keep_their_order(table_of):
    table = table_of("headline,brand,label\na,x\nb,y,high\n\nc,z,low,,\nd,x,low\ne\n")
    assert table.frame["headline"].tolist() == list("abcde")
    assert table.frame["label"].tolist() == ["", "high", "low", "low", ""]


@pytest.mark.parametrize("text", ["headline,label\na,1,\nb,0,\n", "headline,label,\na,1\nb,0\n"])
def test_a_trailing_delimiter_on_the_rows_or_the_header_alone(table_of, text):
    assert cells(table_of(text)) == [["headline", "label"], ["a", "1"], ["b", "0"]]


def test_a_space_after_each_separator(table_of):
    table = table_of('brand, headline, clicks\nx, "Say ""hi""", 1\ny, "Hot, fresh", 2\n')
    assert table.frame["headline"].tolist() == ['Say "hi"', "Hot, fresh"]


@pytest.mark.parametrize("name", ["headline", "My wording"])
@pytest.mark.parametrize(
    "drafts",
    [
        ["Hot, fresh, fast", "Plain", '"Best" pies; ever', "Plain", "Total", "A | B"],
        ["Hot, fresh", "Warm, soft", "Cold, crisp"],
        ["Save $1,000", "Only $2,500"],
        ["Alone"],
    ],
)
def test_one_column_of_drafts_is_kept_as_typed(table_of, name, drafts):
    assert cells(table_of("\n".join([name, *drafts]))) == [[name], *([text] for text in drafts)]


def test_one_quoted_column_below_a_title(table_of):
    table = table_of([["Drafts"], [], ["Idea"], ["Hot, fresh"], ['Two\n"lines"']], expect=["idea"])
    assert cells(table) == [["Idea"], ["Hot, fresh"], ['Two\n"lines"']]


def test_a_repeated_name_is_numbered(table_of):
    table = table_of("Headline,Clicks,Clicks,\na,1,2,\n")
    assert cells(table) == [["Headline", "Clicks", "Clicks (2)"], ["a", "1", "2"]]
    assert "Two columns" in table.notes[0]


def test_the_sheet_with_the_report_is_found_and_another_can_be_chosen(table_of):
    data = saved(workbook(Blank=[], Notes=[["a", "b"], ["c", 1]], Report=[HEADER, *ROWS]))
    table = table_of(data)
    assert (table.sheet, table.sheets) == ("Report", ("Blank", "Notes", "Report"))
    assert cells(table_of(data, sheet="notes")) == [["a", "b"], ["c", "1"]]
    with pytest.raises(InputError, match=r'no sheet "Q3".*"Report"'):
        table_of(data, sheet="Q3")


def test_a_sheet_with_a_margin_merged_labels_and_an_error_cell(table_of):
    rows = [[], [], [None, *HEADER], [None, "a", "Bake", 1, 10], [None, "b", None, "#N/A", 20]]
    book = workbook(Ads=rows)
    book["Ads"].merge_cells("C4:C5")
    table = table_of(saved(book))
    assert cells(table) == [HEADER, ["a", "Bake", "1", "10"], ["b", "Bake", "#N/A", "20"]]
    assert table.row_numbers.tolist() == [4, 5]


def test_a_pivot_table(ads_of):
    ads = ads_of(
        "Campaign,Headline,Sum of Clicks,Sum of Impr.\nBake,Pies,1,10\n,Tarts,2,30\n"
        "Bake Total,,3,40\nRoast,Nuts,3,20\n,Yams,4,50\nRoast Total,,7,70\nGrand Total,,10,110\n"
    )
    assert ads.confounders["Campaign"].tolist() == ["Bake", "Bake", "Roast", "Roast"]
    assert ads.accounting.dropped == {"total row": 3}
    assert ads.accounting.file_totals == (10, 110)


def test_lists_of_assets_from_an_api_become_columns(ads_of):
    field = "ad_group_ad.ad.responsive_search_ad.headlines"
    ads = ads_of(
        [
            [field, "campaign.name", "metrics.clicks", "metrics.impressions"],
            ['[{"text":"Caf\\u00e9","pinnedField":"HEADLINE_1"},{"text":"Go"}]', "c", 1, 9],
            ['[text: "It\\\'s hot"\nasset_performance_label: GOOD\n]', "c", 2, 9],
            ["['One, two', 'Three']", "c", 3, 9],
        ]
    )
    assert ads.roles.text == (f"{field} 1", f"{field} 2")
    assert ads.text.to_numpy().tolist() == [["Café", "Go"], ["It's hot", ""], ["One, two", "Three"]]


def test_numbers_of_a_frame_keep_their_exact_values():
    values = np.array([2.206, 0.1 + 0.2, 1e-9, 123456789012.125, -1.5, np.nan, 1e22])
    frame = pd.DataFrame({"x": values, "mixed": [*values[:6], "7"], "id": 120210000000000001})
    table = Table.from_frame(frame)
    np.testing.assert_array_equal(table.numbers("x"), values)
    np.testing.assert_array_equal(table.numbers("mixed"), [*values[:6], 7])
    assert table.frame["id"][0] == "120210000000000001"


def test_other_types_of_a_frame_read_as_they_print():
    months = pd.period_range("2025-01", periods=2, freq="M")
    frame = pd.DataFrame({0: [True, False], 1: months, 2: [12345678901234.0, np.nan]})
    assert cells(Table.from_frame(frame)) == [
        ["0", "1", "2"],
        ["True", "2025-01", "12345678901234"],
        ["False", "2025-02", ""],
    ]


def test_several_files_are_aligned_and_named():
    first = Upload("acme.csv", b'Headline 1,Clicks,Impr.\nPies,1,"1,200"\nTarts,2,30\n')
    second = Upload("bolt.csv", b"Impressionen;Klicks;Anzeigentitel 1\n2.400;3;Nuts\n50;4;Yams\n")
    ads = prepare_ads(read_table([first, second]))
    assert ads.text["Headline 1"].tolist() == ["Pies", "Tarts", "Nuts", "Yams"]
    assert ads.outcome.trials.tolist() == [1200, 30, 2400, 50]
    assert ads.confounders["File name"].tolist() == ["acme", "acme", "bolt", "bolt"]


def test_files_of_two_periods_are_summed_and_a_copy_is_read_once():
    may = Upload("may.csv", b"Headline,Clicks,Impr.\nPies,1,10\nTarts,2,30\n")
    june = Upload("june.csv", b"Headline,Clicks,Impr.\nPies,3,20\nTarts,1,40\n")
    table = read_table([may, june, Upload("may (1).csv", may.data)])
    assert prepare_ads(table).outcome.trials.tolist() == [30, 70]
    assert len(prepare_ads(table, Roles(confounders=("file name",)))) == 4
    assert "copy of may.csv" in table.notes[0]


def test_a_file_without_clicks_is_not_read_as_no_clicks():
    first = Upload("a.csv", b"Headline,Clicks,Impr.\nPies,1,10\n")
    with pytest.raises(InputError, match=r'b\.csv lacks "Clicks"'):
        prepare_ads(read_table([first, Upload("b.csv", b"Headline,Impr.\nNuts,20\n")]))


def test_columns_are_found_by_name_or_kind(table_of):
    table = table_of("Ad Group,Impr.\na,1\n")
    assert find_column(table, " ad_group") == "Ad Group"
    assert find_column(table, "impressions") == "Impr."
    with pytest.raises(InputError, match='Did you mean "Ad Group"'):
        find_column(table, "ad grup")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b" \n,,\n", "is empty"),
        ("Headline,Clicks\n", "no rows"),
        ("Pies,1,10\nTarts,2,30\n", "no header"),
        ("Headline,Clicks\na,1\nHot, fresh,2\n", "Row 3 .* more cells"),
        ("Headline,Clicks\na,1,\nb,2,\nHot, fresh,3\n", "Row 4 .* more cells"),
        ('Headline,Clicks\na,1\n"open,2\nb,3\n"c",4\n', "Row 3 .* quote"),
        ("Headline,Impressions,Clicks\na,10,1\nb,20,2\nc,3", "middle of a row"),
        ("<html><table></table></html>", "a document"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not a readable table"),
        (gzip.compress(b"Headline,Clicks\n" * 99)[:-12], "damaged"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"PAR1 cut short", "damaged"),
        (zipped({"logo.png": b"x"}), "holds no CSV"),
    ],
    ids=lambda value: value if isinstance(value, str) else "bytes",
)
def test_a_bad_file_is_refused_with_its_cause(table_of, content, cause):
    with pytest.raises(InputError, match=cause):
        table_of(content)
