"""A class's themes as a board of cards, with themes of similar meaning near each other.

A plain scatter of the embeddings piles the labels on top of each other, so the coordinates only
choose a card's column and its place in it.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from textattr.plots.style import HIGH, LOW, NEUTRAL, plain, styled, translucent
from textattr.themes import OTHER, Themes

_COLUMNS = 3
_MOST_SHOWN = 10
_LONGEST_LABEL = 38
_ROW_PIXELS = 23
# Across, the unit is a column; down, it is a row of text.
_CARD_WIDTH, _INSET, _GAP = 0.97, 0.03, 0.9


@dataclass(frozen=True)
class _Card:
    phrases: pd.DataFrame
    column: int
    top: float


def themes_figure(themes: Themes, name: str) -> go.Figure:
    """The themes of the class `name`. The bar behind a phrase shows its score."""
    rows = themes.phrases[themes.phrases["class"] == name]
    cards = _lay_out([own for _, own in rows.groupby("theme")])
    figure = go.Figure()
    for card in cards:
        _draw(figure, card, LOW if name == "low" else HIGH, rows["score"].abs().max() or 1.0)
    depth = max((card.top + _height(card.phrases) for card in cards), default=1.0)
    styled(figure, height=int(depth * _ROW_PIXELS) + 16)
    figure.update_layout(showlegend=False, barmode="overlay", margin={"t": 8}, hovermode="closest")
    figure.update_xaxes(visible=False, range=[-0.01, _COLUMNS])
    return figure.update_yaxes(visible=False, range=[depth - 0.7, -0.8])


def _height(phrases: pd.DataFrame) -> float:
    """A heading, the phrases, a line for those left out, and the gap to the next card."""
    return 1 + min(len(phrases), _MOST_SHOWN + 1) + _GAP


def _lay_out(themes: list[pd.DataFrame]) -> list[_Card]:
    """Deal the themes from left to right into columns of about one height, the leftovers last."""

    def along(axis: str, theme: pd.DataFrame) -> float:
        return np.inf if theme["name"].iloc[0] == OTHER else theme[axis].mean()

    themes = sorted(themes, key=lambda theme: along("x", theme))
    heights = np.array([_height(theme) for theme in themes])
    columns = (np.cumsum(heights) - heights / 2) / heights.sum() * min(_COLUMNS, len(themes))
    tops = [0.0] * _COLUMNS
    cards = []
    for index in np.argsort([along("y", theme) for theme in themes], kind="stable"):
        column = int(columns[index])
        cards.append(_Card(themes[index], column, tops[column]))
        tops[column] += heights[index]
    return cards


def _draw(figure: go.Figure, card: _Card, colour: str, top_score: float) -> None:
    name = card.phrases["name"].iloc[0]
    colour = NEUTRAL if name == OTHER else colour
    shown = card.phrases.loc[card.phrases["score"].abs().sort_values(ascending=False).index]
    more = []
    if len(shown) > _MOST_SHOWN + 1:
        shown, more = shown[:_MOST_SHOWN], [f"<i>and {len(shown) - _MOST_SHOWN} more</i>"]
    labels = [f"<b>{_label(name)}</b>", *map(_label, shown["phrase"]), *more]
    lines = card.top + np.arange(len(labels))
    figure.add_shape(
        type="rect",
        x0=card.column,
        x1=card.column + _CARD_WIDTH,
        y0=card.top - 0.65,
        y1=lines[-1] + 0.75,
        line={"color": translucent(colour, 0.5), "width": 1},
        fillcolor=translucent(colour, 0.05),
        layer="below",
    )
    figure.add_bar(
        orientation="h",
        base=card.column + _INSET,
        x=shown["score"].abs() / top_score * (_CARD_WIDTH - 2 * _INSET),
        y=lines[1 : len(shown) + 1],
        width=0.82,
        marker={"color": translucent(colour, 0.3), "line": {"width": 0}},
        hovertext=[f"{plain(row.phrase)}<br>Score {row.score:.3g}" for row in shown.itertuples()],
        hoverinfo="text",
    )
    figure.add_scatter(
        x=[card.column + _INSET + 0.01] * len(labels),
        y=lines,
        text=labels,
        mode="text",
        textposition="middle right",
        textfont={"size": 13},
        hoverinfo="skip",
    )


def _label(text: str) -> str:
    return plain(text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…")
