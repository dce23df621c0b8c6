"""Drafts in order, each with its predicted lift."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from textattr.plots.style import HIGH, LOW, NEUTRAL, UNSIGNED_ZERO, plain, styled, translucent

_ROW_HEIGHT = 28


def ranking_figure(names: Sequence[str], rows: pd.DataFrame) -> go.Figure:
    """`rows` are of a scored table. A draft whose range holds zero is grey."""
    labels = [plain(name) for name in names]
    shades = np.select([rows["lift_low"] > 0, rows["lift_high"] < 0], [HIGH, LOW], NEUTRAL).tolist()

    def band(prefix: str, name: str, width: float, opacity: float) -> dict[str, object]:
        low, high = rows[f"{prefix}_low"], rows[f"{prefix}_high"]
        return {
            "type": "bar",
            "orientation": "h",
            "name": name,
            "y": labels,
            "base": low.tolist(),
            "x": (high - low).tolist(),
            "width": width,
            "marker": {"color": [translucent(shade, opacity) for shade in shades]},
            "hovertext": [f"{name}: {a:+.1%} to {b:+.1%}" for a, b in zip(low, high, strict=True)],
            "hoverinfo": "text",
        }

    dots = {
        "type": "scatter",
        "mode": "markers",
        "name": "Predicted lift",
        "x": rows["lift"].tolist(),
        "y": labels,
        "marker": {"size": 11, "color": shades},
        "hovertemplate": "%{x:+.1%}<extra></extra>",
    }
    traces = [dots, band("lift", "95% range", 0.3, 0.55)]
    if "test_low" in rows:
        traces.append(band("test", "Where one real ad may land, since ads differ anyway", 0.1, 0.3))
    figure = styled(go.Figure(traces), 70 + _ROW_HEIGHT * len(rows))
    return figure.update_layout(
        barmode="overlay",
        legend={"itemclick": False, "itemdoubleclick": False},
        xaxis={"tickformat": "+.0%", "zeroline": True, "showgrid": True, "rangemode": "tozero"},
        xaxis_labelalias=UNSIGNED_ZERO,
        yaxis={"autorange": "reversed", "showgrid": False},
    )
