import re
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textattr.highlight import Highlights, highlight_html, shared_scales
from textattr.importance import Importance

MODEL = Importance(
    [("free", "shipping"), ("fees",), ("<",)],
    np.array([[0.4, -0.4], [-0.1, 0.1], [0.2, -0.2]]),
    ("high", "low"),
    "log-odds",
)


class Parsed(HTMLParser):
    """The text that a browser would show, the tags, and each word's attributes."""

    def __init__(self, html):
        super().__init__()
        self.text, self.tags, self.words, self._open = "", set(), {}, None
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.text += "\n" * (tag == "br")
        self._open = dict(attrs) if tag == "span" else None

    def handle_data(self, data):
        self.text += data
        if self._open:
            self.words[data], self._open = self._open, None

    def colour(self, word):
        *rgb, opacity = re.search(r"rgba\((.*?)\)", self.words[word]["style"])[1].split(",")
        return "blue" if int(rgb[2]) > int(rgb[0]) else "orange", float(opacity)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.text() | st.sampled_from(["<b>", "free shipping", '"><i', "&amp;", "\n", "$4"])))
def test_any_text_shows_as_typed_and_adds_no_markup(parts):
    text = " ".join(parts)
    page = Parsed(highlight_html(MODEL.map(text)))
    assert page.text == text
    assert page.tags <= {"div", "span", "br"}


def test_colour_follows_the_class_and_depth_follows_the_value():
    ad = MODEL.map("Free shipping, no fees")
    both, high, low = (Parsed(highlight_html(ad, index, 0.2)) for index in (None, 0, 1))
    assert both.colour("Free") == high.colour("Free") == ("blue", 0.72)
    assert both.colour("fees") == low.colour("fees") == ("orange", 0.36)
    assert high.colour("fees")[1] == low.colour("Free")[1] == both.colour("no")[1] == 0


def test_hover_gives_the_value_and_the_phrase_behind_it():
    hover = Parsed(highlight_html(MODEL.map("Free shipping"), 0)).words["Free"]["title"]
    assert hover == "+0.200 log-odds towards “high”\n“free shipping” +0.400"


def test_maps_share_a_scale_only_within_a_unit_and_noise_stays_faint():
    ad = MODEL.map("fees")
    maps = [replace(ad, scale=0.3), replace(ad, scale=0.9), replace(ad, unit="bits", scale=0.002)]
    assert shared_scales(maps) == {"log-odds": 0.3, "bits": 0.002}
    assert shared_scales([replace(ad, scale=1e-4)]) == {"log-odds": pytest.approx(0.1)}


def test_the_figure_has_each_run_under_each_class_with_names_as_text():
    ad = MODEL.map("fees")
    page = Parsed(Highlights({"CA": ad, "<u>CA-": ad})._repr_html_())
    assert page.text.startswith("High CTRCAfees<u>CA-feesLow CTRCAfees<u>CA-fees")
    assert "0.2 or more" in page.text
    assert "u" not in page.tags


def test_labels_are_not_called_a_ctr():
    three = Importance([("fees",)], np.array([[-0.1, 0.3, -0.2]]), ("a", "<b>", "c"), "log-odds")
    page = Parsed(Highlights({"DR": three.map("fees"), "R": MODEL.map("x")}, labels=True).html())
    assert all(f"Label “{name}”" in page.text for name in ("a", "<b>", "c", "high"))
    assert "CTR" not in page.text
