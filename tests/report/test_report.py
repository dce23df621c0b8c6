from dataclasses import replace
from html.parser import HTMLParser

import pandas as pd
import pytest

import textattr
from tests.simulate import EFFECTS, simulate
from textattr.cli import main
from textattr.effects.grades import CAVEAT
from textattr.report import report_html
from textattr.runs import RunStore
from textattr.wording import percent


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data


def train(frame, **options):
    return textattr.train(frame, **{"method": "lift", "ngrams": "1-2", "depth": 15, **options})


@pytest.fixture(scope="module")
def run():
    return train(simulate(800))


def test_the_report_has_the_lexicons_own_numbers_and_the_context(run):
    text = Page(report_html(run)).text
    for row in run.lexicon(3).table.itertuples():
        assert row.phrase in EFFECTS
        interval = f"{percent(row.lift_low)} to {percent(row.lift_high)}"
        assert f"{row.phrase}\n{percent(row.lift)}\n{interval}" in text
    for part in (
        CAVEAT,
        "10 more characters",
        "brand (20 values)",
        run.ads.fingerprint,
        "Leans to",
    ):
        assert part in text
    assert "Synthetic" not in text
    assert "Synthetic data" in report_html(replace(run, ads=replace(run.ads, synthetic=True)))


def test_dots_lie_on_the_side_of_zero_that_their_lift_has(run):
    elements = Page(report_html(run, top=3)).elements
    zero = next(float(a["x1"][:-1]) for _, a in elements if a.get("class") == "zero")
    dots = [float(a["cx"][:-1]) - zero for tag, a in elements if tag == "circle"][:6]
    lifts = run.lexicon(3).table["lift"]
    assert [dot / dots[0] for dot in dots] == pytest.approx((lifts / lifts[0]).tolist(), abs=0.02)


def test_users_text_stays_text_and_nothing_is_fetched():
    markup = '<img src="x"> <script>$49</script> {{ 7 }}'
    frame = (
        simulate(300)
        .rename(columns={"brand": markup})
        .assign(headline=lambda f: f["headline"] + f" {markup}")
    )
    frame["label"] = frame["label"].map({"high": "<a href=y>", "low": "</style>"})
    run = train(frame, confounders=markup, label="label", positive="<a href=y>")
    page = Page(report_html(replace(run, ads=replace(run.ads, name=markup)), title=markup))
    assert page.text.count(markup) >= 6
    assert "<a href=y>" in page.text
    assert not {tag for tag, _ in page.elements} & {"img", "script", "a", "link", "iframe"}
    assert not any({"src", "href"} & set(attributes) for _, attributes in page.elements)


def test_its_size_does_not_grow_with_the_ads(run):
    assert len(report_html(train(simulate(6_000)))) < 1.2 * len(report_html(run)) < 100_000


def test_it_leads_with_what_the_reader_must_know():
    frame = simulate(300, effects={})
    assert "cannot tell yet" in report_html(train(frame))
    assert "Nothing was held fixed" in report_html(train(frame, confounders=[]))
    assert "without holding the brand fixed" in report_html(train(frame, method="log-odds"))


def test_each_of_several_classes_has_a_section():
    frame = simulate(300).assign(third=lambda f: pd.qcut(f["ctr"], 3, ["end", "mid", "top"]))
    text = Page(report_html(train(frame, label="third", positive="top"), top=99)).text
    assert all(f"with the label “{name}”" in text for name in ("end", "mid", "top"))
    assert "nan" not in text.split()


def test_the_command_writes_the_same_page(run, tmp_path):
    store = RunStore(tmp_path)
    saved = str(store.folder / f"{store.save(run)}.textattr")
    assert main(["report", saved, "--top", "4", "--out", str(tmp_path / "r.html")]) == 0
    assert (tmp_path / "r.html").read_text(encoding="utf-8") == report_html(run, top=4)
    assert main(["report", saved, "--out", str(tmp_path / "r.pdf")]) == 2
