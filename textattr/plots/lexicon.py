"""A lexicon as a chart: each phrase, its score, and its lift beside the raw difference."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from textattr.effects.grades import LIKELY, STRONG
from textattr.plots.style import GRID, HIGH, LOW, NEUTRAL, UNSIGNED_ZERO, plain, styled, translucent

_ROW_HEIGHT, _LONGEST_LABEL = 23, 30
_CLEAR = "rgba(0,0,0,0)"


def forest_figure(
    rows: pd.DataFrame, colour: str | None = None, span: tuple[float, float] | None = None
) -> go.Figure:
    """`rows` are those of one class of a lexicon, or of traits or typed phrases.

    Rows that the evidence does not back are hollow and grey. Without a `colour`, a lift is blue
    and a loss orange. Every mark's `customdata` is its row's position.
    """
    places = list(range(len(rows)))
    backed = rows["evidence"].isin([STRONG, LIKELY]).to_numpy()
    own = np.full(len(rows), colour) if colour else np.where(rows["lift"] < 0, LOW, HIGH)
    shades = np.where(backed, own, NEUTRAL)
    hovers = [_hover(row) for row in rows.to_dict("records")]
    common = {"y": places, "customdata": places, "hovertext": hovers, "hoverinfo": "text"}
    steady = {"unselected": {"marker": {"opacity": 1}}}
    low, high = span or lift_span(rows)

    # The phrases are drawn on clear bars, since the labels of an axis cannot be clicked.
    bar = {"type": "bar", "orientation": "h", "showlegend": False, **common, **steady}
    traces: list[dict[str, Any]] = [
        {**bar, "x": [1] * len(rows), "xaxis": "x2", "width": 1, "marker": {"color": _CLEAR}}
    ]
    for weak in (False, True):
        chosen = np.flatnonzero(backed != weak).tolist()
        labels = [_label(phrase) for phrase in rows["phrase"].iloc[chosen]]
        traces.append(_labels(chosen, labels, weak))
    scored = "score" in rows
    if scored:
        scores = {"x": rows["score"].tolist(), "xaxis": "x3", "width": 0.6}
        fills = [translucent(shade, 0.55) for shade in shades]
        traces.append({**bar, **scores, "marker": {"color": fills}})
    traces += [_intervals(rows[shades == s], np.flatnonzero(shades == s), s) for s in set(shades)]

    dots = {"type": "scatter", "mode": "markers", "cliponaxis": False, **common, **steady}
    raw = rows["raw_lift"]
    # A raw difference that is off the scale sits on its edge, as an arrow.
    symbols = np.select([raw > high, raw < low], ["triangle-right", "triangle-left"], "x-thin")
    marker = {"symbol": symbols.tolist(), "size": 6, "color": NEUTRAL}
    marker |= {"line": {"width": 1.3, "color": NEUTRAL}}
    traces.append({**dots, "name": "Raw", "x": raw.clip(low, high).tolist(), "marker": marker})
    symbols = np.where(backed, "circle", "circle-open")
    marker = {"symbol": symbols.tolist(), "size": 9, "color": shades.tolist()}
    traces.append({**dots, "name": "Lift", "x": rows["lift"].tolist(), "marker": marker})

    figure = styled(go.Figure(traces), 62 + _ROW_HEIGHT * len(rows))
    return figure.update_layout(_layout(len(rows), scored, (low, high)))


def lift_span(rows: pd.DataFrame) -> tuple[float, float]:
    """An axis that holds zero, every lift, and all but the wildest ranges and raw differences."""
    lifts = rows["lift"].dropna().tolist()
    ends = [rows[name].quantile(q) for name in ("lift_low", "lift_high") for q in (0.03, 0.97)]
    ends += rows["raw_lift"].quantile([0.08, 0.92]).tolist()
    values = np.array([-0.02, 0.02, *lifts, *np.clip(ends, -1, 3 * max([0.3, *lifts]))])
    low, high = np.nanmin(values), np.nanmax(values)
    return float(low - 0.06 * (high - low)), float(high + 0.06 * (high - low))


def _labels(places: list[int], labels: list[str], weak: bool) -> dict[str, Any]:
    font = {"size": 13} | ({"color": NEUTRAL, "style": "italic"} if weak else {"weight": 500})
    return {
        "type": "scatter",
        "mode": "text",
        "xaxis": "x2",
        "x": [0] * len(places),
        "y": places,
        "text": labels,
        "textposition": "middle right",
        "textfont": font,
        "hoverinfo": "skip",
    }


def _intervals(rows: pd.DataFrame, places: np.ndarray, shade: str) -> dict[str, Any]:
    gaps = np.full(len(rows), np.nan)
    return {
        "type": "scatter",
        "mode": "lines",
        "x": np.column_stack([rows["lift_low"], rows["lift_high"], gaps]).ravel().tolist(),
        "y": np.repeat(places, 3).tolist(),
        "line": {"color": translucent(shade, 0.75), "width": 2.5},
        "hoverinfo": "skip",
    }


def _layout(count: int, scored: bool, span: tuple[float, float]) -> dict[str, Any]:
    hidden = {"visible": False, "fixedrange": True, "anchor": "y"}
    start = 0.5 if scored else 0.3
    titles = {"Phrase": 0.0, "Score": 0.37} if scored else {}
    titles["● Lift, with its 95% range     × Raw difference"] = start
    heading = {"xref": "paper", "yref": "paper", "y": 1, "yshift": 40, "xanchor": "left"}
    return {
        "showlegend": False,
        "margin": {"t": 48},
        "hovermode": "closest",
        "hoverlabel": {"align": "left"},
        "xaxis": {
            "domain": [start, 1],
            "range": span,
            "side": "top",
            "tickformat": "+.0%" if span[1] - span[0] > 0.08 else "+.1%",
            "labelalias": UNSIGNED_ZERO,
            "nticks": 6,
            "tickangle": 0,
            "showgrid": True,
            "zeroline": True,
        },
        "xaxis2": {**hidden, "domain": [0, 0.36 if scored else start], "range": [0, 1]},
        "xaxis3": {**hidden, "domain": [0.37, 0.47], "rangemode": "tozero"},
        "yaxis": {
            "range": [count - 0.5, -0.5],
            "showticklabels": False,
            "zeroline": False,
            "tickvals": [place + 0.5 for place in range(4, count - 1, 5)],
            "gridcolor": GRID,
        },
        "annotations": [
            {**heading, "text": text, "x": x, "showarrow": False, "font": {"size": 12}}
            for text, x in titles.items()
        ],
    }


def _label(phrase: str) -> str:
    return plain(phrase if len(phrase) <= _LONGEST_LABEL else phrase[: _LONGEST_LABEL - 1] + "…")


def _hover(row: dict[str, Any]) -> str:
    lines = [f"<b>{plain(row['phrase'])}</b>", row["evidence"]]
    if row["tied_with"]:
        lines[1] += f": {plain(row['tied_with'])}"
    if np.isfinite(row["lift"]):
        lift, low, high = (f"{row[name]:+.1%}" for name in ("lift", "lift_low", "lift_high"))
        lines.append(f"Lift {lift} (95% range: {low} to {high})")
    if np.isfinite(row["raw_lift"]):
        lines.append(f"Raw difference {row['raw_lift']:+.1%}")
    lines.append(f"{row['ads']:,} ads" + (f", score {row['score']:.3g}" if "score" in row else ""))
    return "<br>".join(lines)
