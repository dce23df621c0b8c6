"""Charts of a study: measures with intervals, two lexicons, their overlap, the learning curve."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go

from textattr.evaluation import verdict
from textattr.methods.registry import lookup
from textattr.plots.style import HIGH, LOW, NEUTRAL, SEQUENTIAL, colour, plain, styled, translucent

# I is a few hundredths of a nat, so it is shown times this, much as the paper does.
SCALES = {"log_odds": 1, "informativeness": 100, "directed_informativeness": 100}
TITLES = {
    "informativeness": "Informativeness (I × 100)",
    "log_odds": "Log-odds",
    "directed_informativeness": "Directed informativeness (I′ × 100)",
}
_STANDINGS = {
    verdict.BEST: (HIGH, "star"),
    verdict.TIED: (HIGH, "circle"),
    verdict.BEHIND: (NEUTRAL, "circle"),
    verdict.UNPROVEN: (NEUTRAL, "circle-open"),
    verdict.BRANDED: (LOW, "diamond"),
}
_MOST_LABELS = 14
# As shares of the chart's width and height.
_LETTER_WIDTH, _LABEL_HEIGHT = 0.018, 0.06


def labels(methods: Sequence[str] | pd.Series | pd.Index) -> list[str]:
    return [lookup(name).label for name in methods]


def standings_figure(standings: pd.DataFrame) -> go.Figure:
    """Each method's I with its interval, best on top, and its brand share beside it."""
    figure = go.Figure()
    for standing, (shade, symbol) in _STANDINGS.items():
        rows = standings[standings["standing"] == standing]
        if len(rows):
            marker = {"color": shade, "symbol": symbol, "size": 14 if symbol == "star" else 9}
            figure.add_trace(_dots(rows, "informativeness", standing, marker))
    shares = standings["brand_share"]
    figure.add_bar(
        x=shares.tolist(),
        y=labels(standings["method"]),
        orientation="h",
        xaxis="x2",
        marker_color=[LOW if share > verdict.MOST_BRAND_SHARE else NEUTRAL for share in shares],
        width=0.55,
        texttemplate="%{x:.0%}",
        textposition="outside",
        cliponaxis=False,
        hoverinfo="skip",
        showlegend=False,
    )
    figure.update_layout(
        xaxis={"domain": [0, 0.7], "title": f"{TITLES['informativeness']}: more is better"},
        xaxis2={
            "domain": [0.76, 1],
            "range": [0, 1.15],
            "showticklabels": False,
            "title": "Brand words: fewer is better",
        },
    )
    # The page's answer names methods by their letters, which are first spelt out here.
    entries = [lookup(name) for name in standings["method"]]
    names = [f"{entry.title}  <b>{entry.label}</b>" for entry in entries]
    figure.update_yaxes(tickmode="array", tickvals=labels(standings["method"]), ticktext=names)
    return _by_method(figure, standings["method"], 24)


def measure_figure(table: pd.DataFrame, measure: str) -> go.Figure:
    """One measure with its interval, for each method and class of one n-gram range."""
    figure, classes = go.Figure(), table.groupby("class", sort=False)
    for index, (name, rows) in enumerate(classes):
        dots = _dots(rows, measure, plain(name), {"color": colour(index), "size": 8})
        figure.add_trace(dots.update(offsetgroup=str(index), orientation="h"))
    figure.update_layout(scattermode="group", scattergap=0.45, xaxis_title=TITLES[measure])
    return _by_method(figure, table["method"], 12 + 9 * len(classes))


def ablation_figure(ablations: pd.DataFrame, measure: str) -> go.Figure:
    """What the control of confounders changes in one measure, with the interval."""
    change = {f"{measure}_change{end}": f"{measure}{end}" for end in ("", "_low", "_high")}
    rows = ablations.rename(columns=change)
    names = [
        f"{lookup(a).label} less {lookup(b).label}" for a, b in rows[["method", "ablation"]].values
    ]
    dots = _dots(rows, measure, "", {"color": HIGH, "size": 9}).update(y=names)
    figure = go.Figure(
        dots, {"xaxis_title": f"Change in {TITLES[measure][0].lower()}{TITLES[measure][1:]}"}
    )
    figure.update_xaxes(rangemode="tozero", zeroline=True)
    return styled(figure.update_yaxes(range=[len(rows) - 0.5, -0.5]), 100 + 40 * len(rows))


def scatter_figure(phrases: pd.DataFrame, first: str, second: str) -> go.Figure:
    """The two methods' scores for the rows of `Study.side_by_side`. Brand words are labelled."""
    figure = go.Figure()
    named = _labelled(phrases)
    for branded, name, shade in ((False, "Other phrases", HIGH), (True, "Brand words", LOW)):
        rows = phrases[phrases["brand_word"] == branded]
        figure.add_scatter(
            x=rows["score_first"].tolist(),
            y=rows["score_second"].tolist(),
            name=name,
            mode="markers+text",
            text=[plain(text) if row in named else "" for row, text in rows["phrase"].items()],
            textposition="top center",
            cliponaxis=False,
            hovertext=[plain(text) for text in rows["phrase"]],
            hovertemplate="%{hovertext}<br>%{x:.3g} and %{y:.3g}<extra></extra>",
            marker={"color": translucent(shade, 0.75), "size": 8, "symbol": 2 * branded},
        )
    figure.update_xaxes(
        title=f"Score from {lookup(first).label}", zeroline=True, rangemode="tozero"
    )
    figure.update_yaxes(title=f"Score from {lookup(second).label}", rangemode="tozero")
    return styled(figure, 440).update_layout(showlegend=True)


def overlap_figure(overlap: pd.DataFrame) -> go.Figure:
    names = labels(overlap.index)
    cells = go.Heatmap(
        z=overlap.to_numpy().tolist(),
        x=names,
        y=names,
        zmin=0,
        zmax=1.7,  # pale enough for the text to read
        colorscale=SEQUENTIAL,
        showscale=False,
        xgap=2,
        ygap=2,
        hovertemplate="%{y} and %{x} share %{z:.0%} of their phrases<extra></extra>",
    )
    # Text as a trace of its own takes the page's colour, which a heat map's labels do not.
    shares = go.Scatter(
        x=names * len(names),
        y=[name for name in names for _ in names],
        text=[f"{share:.0%}" if share >= 0 else "–" for share in overlap.to_numpy().ravel()],
        mode="text",
        hoverinfo="skip",
    )
    figure = go.Figure([cells, shares])
    figure.update_xaxes(side="top", showgrid=False, range=[-0.5, len(names) - 0.5])
    figure.update_yaxes(showgrid=False, range=[len(names) - 0.5, -0.5])
    return styled(figure, 60 + 32 * len(names))


def curve_figure(curve: pd.DataFrame) -> go.Figure:
    """I against the number of training ads, with a band for its interval."""
    figure = go.Figure()
    for index, (method, rows) in enumerate(curve.groupby("method", sort=False)):
        ads = rows["training_ads"].tolist()
        value, low, high = _scaled(rows, "informativeness")
        figure.add_scatter(
            x=ads + ads[::-1],
            y=high + low[::-1],
            mode="none",
            fill="toself",
            fillcolor=translucent(colour(index), 0.13),
            hoverinfo="skip",
            showlegend=False,
        )
        figure.add_scatter(
            x=ads,
            y=value,
            name=lookup(str(method)).label,
            mode="lines+markers",
            line_color=colour(index),
            hovertemplate="%{y:.2f} from %{x:,} ads",
        )
    ticks = curve["training_ads"].unique().tolist()
    figure.update_xaxes(title="Ads trained on", tickvals=ticks, tickformat=",", rangemode="tozero")
    figure.update_yaxes(title=TITLES["informativeness"], rangemode="tozero")
    return styled(figure, 360).update_layout(showlegend=True)


def _scaled(rows: pd.DataFrame, measure: str) -> list[list[float]]:
    return [(rows[measure + end] * SCALES[measure]).tolist() for end in ("", "_low", "_high")]


def _dots(rows: pd.DataFrame, measure: str, name: str, marker: dict) -> go.Scatter:
    value, low, high = _scaled(rows, measure)
    margins = [top - middle for top, middle in zip(high, value, strict=True)]
    return go.Scatter(
        x=value,
        y=labels(rows["method"]),
        name=name,
        mode="markers",
        marker=marker,
        error_x={"array": margins, "color": marker["color"], "width": 0, "thickness": 2},
        customdata=list(zip(low, high, strict=True)),
        hovertemplate="%{y}: %{x:.2f} (95%: %{customdata[0]:.2f} to %{customdata[1]:.2f})"
        "<extra></extra>",
    )


def _by_method(figure: go.Figure, methods: pd.Series, row_height: int) -> go.Figure:
    order = labels(methods.unique())
    figure.update_yaxes(categoryarray=order, range=[len(order) - 0.5, -0.5], dtick=1)
    figure.update_layout(xaxis={"rangemode": "tozero", "zeroline": True}, showlegend=True)
    return styled(figure, 100 + row_height * len(order))


def _labelled(phrases: pd.DataFrame) -> set[int]:
    """The rows to label: brand words first, the farthest out first, where there is room."""
    scores = phrases[["score_first", "score_second"]]
    places = scores / (scores.max().clip(lower=0) - scores.min().clip(upper=0) + 1e-12)
    order = places.assign(brand=phrases["brand_word"], far=places.abs().sum(axis=1))
    order["half"] = phrases["phrase"].str.len() * _LETTER_WIDTH / 2
    across, up = places.to_numpy().T
    kept: dict[int, tuple[float, float, float]] = {}
    for row, x, y, *_, half in order.sort_values(["brand", "far"], ascending=False).itertuples():
        covers = (
            (abs(across - x) < half) & (abs(up - y - 0.6 * _LABEL_HEIGHT) < _LABEL_HEIGHT / 2.5)
        ).any()
        if (
            len(kept) < _MOST_LABELS
            and not covers
            and all(
                abs(x - a) > half + other or abs(y - b) > _LABEL_HEIGHT
                for a, b, other in kept.values()
            )
        ):
            kept[row] = x, y, half
    return set(kept)
