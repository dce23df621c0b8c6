import csv
import io
import json

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textattr.errors import InputError
from textattr.export import check_table_path, to_csv, to_excel, to_json, write_table

FORMULAS = ["=SUM(A1)", "+ free gift", "-20% off", "@home", "\t=1", " =1", "-1+1", "＝1"]
PLAIN = ["$49 to $120", "<b>", "café 🎉", "NA", "-0.12", "{=A1}", "https://shop.example", "a\nb"]


def read_excel(path):
    return pd.read_excel(path, engine="openpyxl")


def cells(data):
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")))


@pytest.mark.parametrize("dtype", ["str", "object", "category"])
def test_csv_marks_formulas_and_nothing_else(dtype):
    frame = pd.DataFrame({"=text": pd.Series([*FORMULAS, *PLAIN, None], dtype=dtype), "x": -0.12})
    before = frame.copy()
    header, *rows = cells(to_csv(frame))
    assert header == ["'=text", "x"]
    assert [row[0] for row in rows] == [*(f"'{text}" for text in FORMULAS), *PLAIN, ""]
    assert {row[1] for row in rows} == {"-0.12"}
    pd.testing.assert_frame_equal(frame, before)


def test_csv_opens_in_excel_and_pandas():
    frame = pd.DataFrame({"phrase": ["été"], "lift": [-0.125]})
    assert to_csv(frame).startswith(b"\xef\xbb\xbf")
    pd.testing.assert_frame_equal(pd.read_csv(io.BytesIO(to_csv(frame))), frame)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.text("=-+@a1,\"'\r\n é", max_size=6), max_size=5))
def test_csv_keeps_every_text_but_for_the_apostrophe(texts):
    _, *rows = cells(to_csv(pd.DataFrame({"text": pd.Series(texts, dtype="str"), "n": 1})))
    for text, (cell, _) in zip(texts, rows, strict=True):
        assert cell in (text, f"'{text}")
        assert not cell.startswith(("=", "@"))


def test_excel_holds_text_as_text_and_numbers_as_numbers():
    texts = [*FORMULAS, *PLAIN]
    frame = pd.DataFrame({"=text": texts, "lift": [np.nan, np.inf, *[-0.12] * (len(texts) - 2)]})
    sheet = openpyxl.load_workbook(io.BytesIO(to_excel(frame))).active
    assert [cell.value for cell in sheet["A"]] == ["=text", *texts]
    assert {(cell.data_type, cell.hyperlink) for cell in sheet["A"]} == {("s", None)}
    assert [cell.value for cell in sheet["B"][1:4]] == [None, None, -0.12]


def test_any_class_name_can_name_a_sheet():
    frame = pd.DataFrame({"n": [1]})
    names = ["a/b", "A:B", "", "x" * 40, "x" * 41]
    book = openpyxl.load_workbook(io.BytesIO(to_excel(dict.fromkeys(names, frame))))
    assert book.sheetnames == ["a b", "A B 2", "Results", "x" * 31, "x" * 29 + " 2"]


def test_json_is_exact_and_strict():
    frame = pd.DataFrame({"t": ["=é", None], "q": [1.23e-40, np.nan], "n": pd.array([1, None])})
    assert json.loads(to_json(frame)) == [
        {"t": "=é", "q": 1.23e-40, "n": 1},
        {"t": None, "q": None, "n": None},
    ]


@pytest.mark.parametrize(
    ("name", "read"), [("t.csv", pd.read_csv), ("t.XLSX", read_excel), ("t.json", pd.read_json)]
)
def test_the_suffix_picks_the_format(tmp_path, name, read):
    frame = pd.DataFrame({"phrase": ["free shipping"], "lift": [0.25]})
    write_table(frame, tmp_path / name)
    pd.testing.assert_frame_equal(read(tmp_path / name), frame)
    assert [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize(
    ("name", "cause"),
    [("t.pdf", "format"), ("no/t.csv", "no folder"), (".", "plain file"), ("ads.csv", "twice")],
)
def test_bad_paths_are_refused_in_advance(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        check_table_path(tmp_path / name, keep=[tmp_path / "ads.csv", None])


def test_a_replaced_file_keeps_its_permissions(tmp_path):
    path = tmp_path / "t.csv"
    path.touch()
    path.chmod(0o666)
    write_table(pd.DataFrame({"phrase": ["boots"]}), path)
    assert path.stat().st_mode & 0o777 == 0o666


def test_a_failed_export_leaves_the_earlier_file(tmp_path):
    path = tmp_path / "t.xlsx"
    path.write_bytes(b"earlier")
    with pytest.raises(InputError, match="too long for Excel"):
        write_table(pd.DataFrame({"text": ["x" * 40_000]}), path)
    assert path.read_bytes() == b"earlier"
    assert list(tmp_path.iterdir()) == [path]
