"""Every way of giving a log adds up to the same totals."""

import zipfile

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.cluster_fixture import cluster  # noqa: F401
from textattr.errors import Cancelled, InputError
from textattr.progress import Progress
from textattr.reading import Upload
from textattr.verticals import Reading, classify, pieces
from textattr.verticals.log import SpendLog


def totals(source, days=None, **reading):
    spend = SpendLog(source, Reading(**reading)).spend(days)
    cells = spend.amounts.tocoo()
    names = zip(spend.advertisers[cells.row], spend.keywords[cells.col], strict=True)
    return dict(zip(names, cells.data, strict=True))


def expected(log):
    sums = log.groupby(["advertiser", "keyword"])["spend"].sum().round(6)
    return sums[sums > 0].to_dict()


def upload(text, name="spend.csv"):
    return Upload(name, text.encode())


@pytest.fixture
def log(sample):
    return sample[0].iloc[::6]


@pytest.fixture
def small_pieces(monkeypatch):
    monkeypatch.setattr(pieces, "BLOCK_BYTES", 20_000)
    monkeypatch.setattr(pieces, "BLOCK_ROWS", 700)


def write_parts(log, folder, count):
    for part in range(count):
        log.iloc[part::count].to_csv(folder / f"part-{part}.csv", index=False)


@pytest.mark.parametrize("form", ["frame", "csv", "parquet", "parts", "partitions", "german"])
def test_a_log_in_pieces_equals_a_plain_sum(log, tmp_path, small_pieces, form):
    source = tmp_path / "log.csv"
    if form == "frame":
        source = log
    elif form == "csv":
        log.assign(comment='two\nlines, "quoted"').to_csv(source, index=False)
    elif form == "parquet":
        source = tmp_path / "log.parquet"
        log.assign(date=pd.to_datetime(log["date"])).to_parquet(source, row_group_size=900)
    elif form == "parts":
        write_parts(log, source := tmp_path, 3)
        log[:0].to_csv(tmp_path / "empty.csv", index=False)
        (tmp_path / "_SUCCESS").touch()
    elif form == "partitions":
        log.to_parquet(source := tmp_path / "log", partition_cols=["date"])
    else:
        german = log.assign(date=pd.to_datetime(log["date"]).dt.strftime("%d/%m/%Y"))
        header = ["Konto", "Tag", "Suchbegriff", "Kosten"]
        body = german.to_csv(sep="\t", decimal=",", index=False, header=header)
        source.write_text(f"Keywordbericht\n\n{body}Gesamt\t\t\t999999,00\n", encoding="utf-16")
    assert len(pieces.cut(source, ())) > 2
    assert totals(source) == expected(log)
    assert totals(source, days=7) == expected(log[log["date"] >= "2026-03-24"])


def test_an_error_in_a_late_piece_names_its_row_in_the_file(log, tmp_path, small_pieces):
    broken = log.astype(str).reset_index(drop=True)
    broken.loc[1800, "spend"] = "lots"
    broken.to_csv(tmp_path / "log.csv", index=False)
    with pytest.raises(InputError, match=r'"lots" in row 1,802 of log.csv'):
        totals(tmp_path / "log.csv")


@pytest.mark.parametrize("zipped", [False, True])
def test_one_keyword_report_an_advertiser(tmp_path, zipped):
    head = "Search keyword report\nAll time\nKeyword status,Keyword,Match type,Clicks,Cost\n"
    reports = {
        "Acme": 'Enabled,[red shoes],Exact,3,"1,200.50"\nEnabled,"""Red  Shoes""",Phrase,1,4.50\n'
        'Paused,+c++ +books,Broad,0,2.00\nTotal: Account,,,4,"1,207.00"\n',
        "Bolt": "Enabled,total,Broad,1,3.25\nEnabled,loans,Broad,1,1.00\n",
    }
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for name, rows in reports.items():
            archive.writestr(f"reports/{name}.csv", head + rows)
    files = [upload(head + rows, f"{name}.csv") for name, rows in reports.items()]
    assert totals(tmp_path / "all.zip" if zipped else files) == {
        ("Acme", "red shoes"): 1205.0,
        ("Acme", "c++ books"): 2.0,
        ("Bolt", "total"): 3.25,
        ("Bolt", "loans"): 1.0,
    }
    with_idle = SpendLog([*files, upload(head, "Idle.csv")], Reading()).spend()
    assert list(with_idle.advertisers) == ["Acme", "Bolt", "Idle"]


def test_what_is_left_out_is_reported_and_nobody_vanishes():
    rows = "A,x,0.1 A,x,0.2 A,x,-0.3 B,y,-5 C,,4 ,y,1 D,y, E,y,3 e,y,1"
    text = "\n".join(["advertiser,keyword,spend", *rows.split()])
    spend = SpendLog(upload(text), Reading()).spend()
    assert list(spend.advertisers) == list("ABCDE")
    assert spend.amounts.sum(axis=1).tolist() == [0, 0, 0, 0, 4]
    for cause in ("no advertiser: 1", "no keyword: 1", "no amount: 1", "refunds", "letter case"):
        assert cause in " ".join(spend.notes)


@pytest.mark.parametrize(
    ("text", "days", "message"),
    [
        ("advertiser,keyword,spend\nA,x,1\n", 7, "no dates"),
        ("advertiser,keyword,spend,date\nA,x,1,01/02/2026\n", 7, "--date-order"),
        ("advertiser,keyword,spend\nA,x,0\n", None, "No advertiser has any spend"),
        ("advertiser,keyword,clicks\nA,x,1\n", None, "--spend-column"),
        ("keyword,spend\nx,1\n", None, "--advertiser-column"),
        ("advertiser,keyword,spend\n", None, "no rows"),
    ],
)
def test_unusable_logs(text, days, message):
    with pytest.raises(InputError, match=message):
        totals(upload(text), days)


def test_columns_can_be_named():
    columns = {"advertiser": "who", "keyword": "what", "spend": "paid"}
    assert totals(upload("who;what;paid\nA;x;1,5\n"), columns=columns) == {("A", "x"): 1.5}


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.tuples(st.sampled_from("AB"), st.sampled_from("xyz"), st.integers(-300, 900))),
    st.integers(1, 3),
)
def test_totals_do_not_depend_on_how_rows_are_split(rows, count):
    log = pd.DataFrame([("C", "x", 1), *rows], columns=["advertiser", "keyword", "spend"])
    log["spend"] /= 100
    files = [upload(log[n::count].to_csv(index=False), f"{n}.csv") for n in range(count)]
    assert totals(files) == expected(log)


def test_reading_can_be_cancelled(log, small_pieces):
    def cancel(update):
        if update.fraction:
            raise Cancelled

    with pytest.raises(Cancelled):
        SpendLog(log, Reading()).spend(progress=Progress(cancel))


@pytest.mark.parametrize("kill", [False, True])
def test_a_cluster_gives_the_local_result(sample, tmp_path, cluster, kill):  # noqa: F811
    spend, labels, _ = sample
    write_parts(spend, tmp_path, 24)
    cluster.ensure_workers()

    def kill_midway(update):
        if kill and update.fraction > 0 and len(cluster.workers) == 2:
            assert update.message == "Reading the spend log"
            cluster.kill_worker()

    options = {"model": "naive-bayes", "days": None if kill else 15}
    remote = classify(
        tmp_path, labels, scheduler=cluster.address, progress=Progress(kill_midway), **options
    )
    assert len(cluster.workers) == 2 - kill
    local = classify(spend, labels, **options)
    pd.testing.assert_frame_equal(remote.table, local.table, check_exact=True)


def test_a_workers_error_reaches_the_user(cluster):  # noqa: F811
    log = SpendLog(upload("advertiser,keyword,clicks\nA,x,1\n"), Reading(), cluster.address)
    with pytest.raises(InputError, match="--spend-column") as raised:
        log.spend()
    assert raised.value.role == "spend"
