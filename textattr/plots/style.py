"""One look for every chart. The colours suit colour-blind readers, on light and dark pages."""

from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

HIGH, LOW, NEUTRAL = "#2b83e0", "#e2711d", "#8a94a3"
# After blue and orange, hues of the Okabe-Ito palette and others of a middle lightness.
PALETTE = (HIGH, LOW, "#009e73", "#cc79a7", "#56b4e9", "#c9a400", "#8f6bd8", NEUTRAL)
GRID = "rgba(138,148,163,0.22)"
# For heat maps: from clear to blue, so that the page shows through.
SEQUENTIAL = ((0.0, "rgba(43,131,224,0.04)"), (1.0, "rgba(43,131,224,0.95)"))
# A signed axis would call its zero "+0%".
UNSIGNED_ZERO = {"+0%": "0", "+0.0%": "0"}


def colour(index: int) -> str:
    return PALETTE[index % len(PALETTE)]


def translucent(hex_colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(hex_colour[1:])
    return f"rgba({red},{green},{blue},{opacity:.2f})"


def plain(text: object) -> str:
    """Users' text for a label or a hover, where Plotly would read tags, LaTeX and `%{...}`."""
    return escape(str(text), quote=False).replace("$", "&#36;").replace("%{", "%&#123;")


def styled(figure: "Figure", height: int = 320) -> "Figure":
    """Apply the shared look. Text takes its colour from the page's theme."""
    figure.update_layout(
        height=height,
        margin={"l": 8, "r": 8, "t": 32, "b": 8},
        paper_bgcolor="rgba(0,0,0,0)",
        plot_bgcolor="rgba(0,0,0,0)",
        colorway=PALETTE,
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "title": None},
        dragmode=False,
    )
    axes = {"gridcolor": GRID, "zerolinecolor": NEUTRAL, "automargin": True, "fixedrange": True}
    return figure.update_xaxes(axes).update_yaxes(axes)
