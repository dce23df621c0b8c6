"""Whatever the file, the reader gives the right ads or a clear error."""

import gzip
import io
from collections import defaultdict

import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from textattr.errors import InputError

WORDS = ["Total", "NA", "None", "pies,", '"hot"', "a;b", "€5", "50%", "café", "=1", "x\ny", "l’eau"]
texts = st.lists(st.sampled_from(WORDS), max_size=4).map(lambda words: " ".join(["Buy", *words]))
rows = st.tuples(texts, st.sampled_from("AB"), st.integers(1, 9_000), st.integers(10**4, 10**7))
PIECES = [
    *("Headline", "Clicks", "Impr.", "CTR", "Label", "Campaign", "Day", "Final URL", "Total"),
    *("Sum of Clicks", "Asset", "a b c", "1", "0", "2.206", "1,5", "5%", "-1", "1/2/25", " --"),
    *("high", "low", '"', "[{", "é", "\0", ",", ";", "\t", "\n", "\r", ""),
]
cells = st.sampled_from(PIECES)


def quick(examples):
    return settings(max_examples=examples, derandomize=True, deadline=None, database=None)


def ads_or_error(ads_of, content):
    try:
        ads = ads_of(content)
    except InputError as error:
        assert "\n" not in str(error)
        return error
    account = ads.accounting
    assert account.rows_read == len(ads) + account.merged + sum(account.dropped.values())
    assert (ads.outcome.values >= 0).all()
    assert (ads.outcome.trials > 0).all()
    return ads


@quick(80)
@given(
    st.lists(rows, min_size=1, max_size=12),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"]),
    st.sampled_from(["", ",", ".", " ", "\u00a0"]),
    st.permutations(range(4)),
    st.sets(st.sampled_from(["title", "total", "blank total", "gap", "header again", "footer"])),
)
def test_any_spelling_of_a_report_gives_its_ads(
    ads_of, spell, data, delimiter, encoding, thousands, order, extras
):
    data = [("Buy the first one", "A", 1, 7), *data]
    truth = defaultdict(lambda: [0, 0])
    for text, brand, clicks, impressions in data:
        truth[text, brand][0] += clicks
        truth[text, brand][1] += impressions - clicks

    def line(*values):
        spelled = [v if isinstance(v, str) else f"{v:,}".replace(",", thousands) for v in values]
        return [spelled[place] for place in order]

    header = line("Headline", "Brand", "Clicks", "Impr.")
    sums = [sum(row[place] for row in data) for place in (2, 3)]
    lines = [
        *[["Ad report"], ["May 1, 2025"]] * ("title" in extras),
        header,
        *[line("", "", *sums)] * ("blank total" in extras),
        line(*data[0]),
        *[[]] * ("gap" in extras),
        *[header] * ("header again" in extras),
        *(line(*row) for row in data[1:]),
        *[line("Total: Account", " --", *sums)] * ("total" in extras),
        *[[], ["Made by the platform"]] * ("footer" in extras),
    ]
    ads = ads_of(spell(lines, delimiter, encoding), confounders=("Brand",))
    keys = zip(ads.text["Headline"], ads.confounders["Brand"], strict=True)
    assert dict(zip(keys, ads.outcome.values.tolist(), strict=True)) == truth


@quick(200)
@given(
    st.sampled_from(["Headline,Clicks,Impr.,Day", "Headline,CTR,Campaign", "Asset,Label", ""]),
    st.lists(st.lists(cells, min_size=1, max_size=4).map(",".join), max_size=6),
)
def test_a_jumble_never_gives_a_traceback(ads_of, header, lines):
    result = ads_or_error(ads_of, "\n".join([header, *lines]))
    assert getattr(result, "__cause__", None) is None  # text is never refused as merely "damaged"


def _whole_files():
    frame = pd.DataFrame({"Headline": ["Pies", "Tarts"], "Clicks": [1, 2], "Impr.": [10, 30]})
    frame.to_excel(book := io.BytesIO(), index=False)
    text = frame.to_csv(index=False)
    return [
        book.getvalue(),
        frame.to_parquet(),
        gzip.compress(text.encode()),
        text.encode("utf-16"),
    ]


@quick(100)
@given(st.sampled_from(_whole_files()), st.floats(0, 1), st.binary(max_size=4), st.booleans())
def test_a_damaged_file_never_gives_a_traceback(ads_of, whole, share, noise, cut):
    place = int(share * len(whole))
    ads_or_error(ads_of, whole[:place] + noise + (b"" if cut else whole[place + len(noise) :]))
