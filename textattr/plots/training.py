"""Loss curves."""

import pandas as pd
import plotly.graph_objects as go

from textattr.plots.style import colour, plain, styled

_PANEL_HEIGHT, _GAP = 110, 0.2
# Losses this close in size share a panel, where they can be compared.
_ALIKE = 1.5


def loss_figure(losses: pd.DataFrame) -> go.Figure:
    """The first column is the x axis. The others get a panel each if their scales lie far apart."""
    axis, *names = losses.columns
    sizes = losses[names].abs().mean()
    panels = 1 if sizes.max() <= _ALIKE * sizes.min() else len(names)
    lines = [
        go.Scatter(
            x=losses[axis].tolist(),
            y=losses[name].tolist(),
            name=plain(name),
            yaxis=f"y{index % panels + 1}",
            mode="lines",
            line={"color": colour(index), "width": 2, "dash": "dot" if index % 2 else "solid"},
            hovertemplate="%{y:.5g}<extra></extra>",
        )
        for index, name in enumerate(names)
    ]
    layout: dict[str, object] = {"xaxis": {"title": plain(axis), "anchor": f"y{panels}"}}
    for index in range(panels):
        top = 1 - index / panels
        domain = [max(top - 1 / panels, 0), top - _GAP / panels]
        layout[f"yaxis{index + 1}"] = {
            "domain": domain,
            "nticks": 4,
            "exponentformat": "none",
            "title": "Error",
        }
    return styled(go.Figure(lines, layout), 120 + _PANEL_HEIGHT * panels).update_layout(
        showlegend=True
    )
