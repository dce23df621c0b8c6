"""Loss curves."""

import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from textattr.plots.style import colour, plain, styled

_ROW_HEIGHT = 130


def loss_figure(losses: pd.DataFrame) -> go.Figure:
    """The first column is the x axis. Each other gets a panel, as their scales lie far apart."""
    axis, *names = losses.columns
    titles = [plain(name) for name in names]
    figure = make_subplots(
        len(names), 1, shared_xaxes=True, subplot_titles=titles, vertical_spacing=0.3 / len(names)
    )
    for index, name in enumerate(names):
        line = go.Scatter(
            x=losses[axis].tolist(),
            y=losses[name].tolist(),
            mode="lines",
            line={"color": colour(index), "width": 2},
            hovertemplate="%{y:.5g}<extra></extra>",
        )
        figure.add_trace(line, row=index + 1, col=1)
    figure.update_annotations(x=0, xanchor="left", font_size=13)
    figure.update_xaxes(title=plain(axis), row=len(names), col=1).update_yaxes(nticks=4)
    return styled(figure, 70 + _ROW_HEIGHT * len(names)).update_layout(showlegend=False)
