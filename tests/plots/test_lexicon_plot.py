import numpy as np
import pandas as pd

from textattr.effects import grades
from textattr.plots.lexicon import forest_figure, lift_span
from textattr.plots.style import HIGH, LOW, NEUTRAL

ROWS = pd.DataFrame(
    {
        "phrase": ["free shipping", "<b>$4 to $5", "acme", "fees"],
        "score": [0.3, 0.2, 0.1, 0.05],
        "ads": [431, 12, 90, 50],
        "raw_lift": [0.2, 0.1, 40.0, -0.1],
        "lift": [0.12, 0.03, np.nan, -0.2],
        "lift_low": [0.07, -0.1, np.nan, -0.3],
        "lift_high": [0.17, 0.2, np.nan, -0.1],
        "evidence": [grades.STRONG, grades.UNCLEAR, grades.TIED_TO_CONFOUNDER, grades.LIKELY],
        "tied_with": "",
    }
)


def trace(figure, name):
    return next(figure.select_traces({"name": name}))


def test_weak_rows_are_marked_and_not_hidden():
    figure = forest_figure(ROWS)
    lifts = trace(figure, "Lift")
    np.testing.assert_array_equal(lifts.x, ROWS["lift"])
    assert lifts.marker.symbol == ("circle", "circle-open", "circle-open", "circle")
    assert lifts.marker.color == (HIGH, NEUTRAL, NEUTRAL, LOW)
    assert sorted(y for each in figure.select_traces({"mode": "text"}) for y in each.y) == [
        *range(4)
    ]


def test_each_range_is_drawn_on_its_own_row():
    lines = forest_figure(ROWS).select_traces({"mode": "lines"})
    drawn = {t.y[at]: t.x[at : at + 2] for t in lines for at in range(0, len(t.x), 3)}
    np.testing.assert_array_equal([drawn[y] for y in range(4)], ROWS[["lift_low", "lift_high"]])


def test_a_wild_raw_difference_is_an_arrow_on_the_edge_with_its_value_on_hover():
    low, high = lift_span(ROWS)
    assert low < -0.2 < 0.12 < high < 2
    raw = trace(forest_figure(ROWS), "Raw")
    assert (raw.x[2], raw.marker.symbol[2]) == (high, "triangle-right")
    assert "+4000.0%" in raw.hovertext[2]
    assert "nan" not in raw.hovertext[2]


def test_a_phrase_is_never_markup_or_latex():
    drawn = str(forest_figure(ROWS).to_dict()["data"])
    assert "&lt;b&gt;&#36;4 to &#36;5" in drawn
    assert "$" not in drawn


def test_rows_without_any_lift_still_get_an_axis():
    low, high = lift_span(ROWS.iloc[[2]].assign(raw_lift=np.nan))
    assert low < 0 < high
