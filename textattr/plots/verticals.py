"""Charts of a classification of advertisers."""

import re

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from textattr.plots.style import HIGH, LOW, NEUTRAL, SEQUENTIAL, plain, styled, translucent
from textattr.verticals.evaluation import FEWEST_MEASURED, Evaluation
from textattr.verticals.models import MODELS

_SHARE = {"tickformat": ".0%"}
_CURVE_POINTS = 200


def confusion_figure(test: Evaluation) -> go.Figure:
    """The study's Tables 1 and 2. A cell's colour is its share of the row."""
    counts, margins = test.confusion, test.by_vertical
    names = [plain(name) for name in counts.index]
    shares = counts.div(margins["labelled"].clip(lower=1), axis=0).to_numpy()
    texts = np.where(counts > 0, counts.astype(str), "")

    def shown(column: str) -> list[str]:
        return ["–" if np.isnan(value) else f"<b>{value:.0%}</b>" for value in margins[column]]

    figure = go.Figure(
        go.Heatmap(
            z=np.pad(shares, (0, 1)),
            text=np.vstack([np.column_stack([texts, shown("recall")]), [*shown("precision"), ""]]),
            x=[*names, "<b>Recall</b>"],
            y=[*names, "<b>Precision</b>"],
            texttemplate="%{text}",
            hovertemplate="%{y} → %{x}: %{text}<extra></extra>",
            colorscale=SEQUENTIAL,
            zmin=0,
            zmax=1.4,  # Short of full colour, so that the page's text colour stays readable.
            showscale=False,
            xgap=2,
            ygap=2,
        )
    )
    figure.update_xaxes(title="The model's vertical", side="top", type="category", showgrid=False)
    figure.update_yaxes(title="Your label", autorange="reversed", type="category", showgrid=False)
    return styled(figure, 150 + 30 * len(names))


def coverage_figure(test: Evaluation, cutoff: float = 0.0) -> go.Figure:
    """Precision against the share of advertisers classified, with the chosen cut-off marked."""
    curve = test.coverage
    chosen = curve[curve["cutoff"] >= cutoff].tail(1)
    curve = curve[curve["advertisers"] >= min(FEWEST_MEASURED, len(test.rows))]
    curve = curve.iloc[:: -max(1, len(curve) // _CURVE_POINTS)]
    hover = "Cut-off %{customdata:.0%}: %{x:.0%} classified, %{y:.0%} right<extra></extra>"
    figure = go.Figure()
    for points, name, mode, colour in (
        (curve, "Every cut-off", "lines", HIGH),
        (chosen, "Your cut-off", "markers", LOW),
    ):
        figure.add_scatter(
            x=points["coverage"],
            y=points["precision"],
            customdata=points["cutoff"],
            name=name,
            mode=mode,
            line_color=colour,
            marker_size=12,
            hovertemplate=hover,
        )
    figure.update_xaxes(_SHARE, title="Coverage: advertisers that get a vertical", range=[0, 1.03])
    figure.update_yaxes(_SHARE, title="Precision: right among those")
    return styled(figure, 340)


def reliability_figure(test: Evaluation) -> go.Figure:
    """Real precision against stated confidence. Honest confidence lies on the diagonal."""
    groups = test.reliability
    low = float(groups[["confidence", "precision"]].min().min()) - 0.05
    figure = go.Figure()
    figure.add_scatter(
        x=[low, 1],
        y=[low, 1],
        name="Exactly as stated",
        mode="lines",
        line={"color": NEUTRAL, "dash": "dot"},
        hoverinfo="skip",
    )
    figure.add_scatter(
        x=groups["confidence"],
        y=groups["precision"],
        customdata=groups["advertisers"],
        name="A group of advertisers",
        mode="markers",
        marker={"size": 11, "color": HIGH},
        hovertemplate="%{customdata} advertisers: %{x:.0%} stated, %{y:.0%} right<extra></extra>",
    )
    figure.update_xaxes(_SHARE, title="Stated confidence").update_yaxes(
        _SHARE, title="Really right"
    )
    return styled(figure, 340)


def keywords_figure(keywords: pd.DataFrame) -> go.Figure:
    """One vertical's rows of `Classification.keywords`."""
    figure = go.Figure(
        go.Bar(
            x=keywords["weight"],
            y=[plain(keyword) for keyword in keywords["keyword"]],
            customdata=keywords["advertisers"],
            orientation="h",
            marker_color=HIGH,
            hovertemplate="%{y}: %{x:.1%}, from %{customdata} advertisers<extra></extra>",
        )
    )
    figure.update_xaxes(title="Share of the evidence for this vertical", tickformat=".1%")
    figure.update_yaxes(autorange="reversed", type="category")
    return styled(figure, 100 + 22 * len(keywords))


def grid_figure(grid: pd.DataFrame) -> go.Figure:
    """The study's Table 3, from `study_grid`."""
    columns = list(dict.fromkeys(zip(grid["model"], grid["days"], strict=True)))
    columns.sort(key=lambda column: list(MODELS).index(column[0]))
    errors = grid.pivot(index="features", columns=["model", "days"], values="error")
    errors = errors.loc[grid["features"].unique(), columns]
    figure = go.Figure(
        go.Heatmap(
            z=errors.to_numpy(),
            text=errors.map(lambda error: "" if np.isnan(error) else f"{error:.0%}").to_numpy(),
            x=[f"{MODELS[model].title}<br>{days} days" for model, days in columns],
            y=[_in_words(features) for features in errors.index],
            texttemplate="%{text}",
            hovertemplate="%{y}<br>%{x}<br>Error %{z:.1%}<extra></extra>",
            colorscale=[(0, translucent(LOW, 0.03)), (1, translucent(LOW, 0.7))],
            showscale=False,
            xgap=2,
            ygap=2,
        )
    )
    figure.update_xaxes(side="top", type="category", showgrid=False)
    figure.update_yaxes(autorange="reversed", type="category", showgrid=False)
    return styled(figure, 100 + 26 * len(errors))


def _in_words(features: str) -> str:
    """100L2+level1 is "Top 100 keywords (L2) + categories 1"."""
    text = re.sub(r"(\d+)L(\d)", r"top \1 keywords (L\2)", features)
    text = re.sub(r"level(\d)", r"categories \1", text.replace("level1+level2", "level1 and 2"))
    return text[0].upper() + text[1:].replace("+", " + ")
