"""Importance maps as HTML. Styles are inline, and suit a light or a dark page."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from html import escape

from textattr.importance import ImportanceMap, Span
from textattr.methods.base import LOG_ODDS
from textattr.plots.style import GRID, colour, translucent
from textattr.reading.outcome import RATE_CLASSES

# The methods in the rows of the paper's Figure 3.
FIGURE_3 = ("ca", "ca-", "r")
_FULL_OPACITY = 0.72
# A run that found nothing has tiny scores, which must not be blown up to full colour.
_SMALLEST_SCALE = {LOG_ODDS: 0.1}
_PHRASES_ON_HOVER = 4
_WORD_STYLE = "border-radius:3px;padding:.1em .07em;margin:0 -.05em;print-color-adjust:exact"
# Notebooks would read two dollar signs as LaTeX.
_NO_MATHS = "tex2jax_ignore mathjax_ignore"


def shared_scales(maps: Iterable[ImportanceMap]) -> dict[str, float]:
    """For each unit, the value that gets full colour: the least, so that no map is washed out."""
    scales: dict[str, list[float]] = {}
    for each in maps:
        scales.setdefault(each.unit, []).append(each.scale)
    return {unit: max(min(own), _SMALLEST_SCALE.get(unit, 0)) for unit, own in scales.items()}


def class_title(classes: tuple[str, ...], index: int, labels: bool = False) -> str:
    """A class's heading. Set `labels` where high and low are labels, and not a measured CTR."""
    name = classes[index]
    rate = classes == RATE_CLASSES and not labels
    return f"{name.capitalize()} CTR" if rate else f"Label “{name}”"


def highlight_html(
    ad: ImportanceMap, class_index: int | None = None, scale: float | None = None
) -> str:
    """The ad as typed, coloured where its words push towards that class.

    With no class given, each word takes the colour of the class that it favours most.
    """
    scale = scale or shared_scales([ad])[ad.unit]
    pieces, end = [], 0
    for span in ad.spans:
        pieces += [escape(ad.text[end : span.start]), _word(ad, span, class_index, scale)]
        end = span.end
    body = "".join([*pieces, escape(ad.text[end:])]).replace("\n", "<br>")
    style = "white-space:pre-wrap;overflow-wrap:anywhere;line-height:1.75"
    return f'<div class="ta-map {_NO_MATHS}" dir="auto" style="{style}">{body}</div>'


def legend_html(classes: tuple[str, ...], unit: str, scale: float, labels: bool = False) -> str:
    """A ramp for each class, from no effect to the value that gets full colour."""
    ramps = []
    for index in range(len(classes)):
        ends = ",".join(translucent(colour(index), opacity) for opacity in (0, _FULL_OPACITY))
        style = (
            f"display:inline-block;width:5.5em;height:.8em;margin:0 .35em;border-radius:3px;"
            f"border:1px solid {GRID};background:linear-gradient(90deg,{ends})"
        )
        title = escape(class_title(classes, index, labels))
        ramps.append(f'<span>{title}: 0<span style="{style}"></span>{scale:.2g} or more</span>')
    style = "display:flex;flex-wrap:wrap;gap:.2em 1.6em;font-size:.85em;opacity:.85"
    meaning = " (0.1 moves the odds by about 10%)" * (unit == LOG_ODDS)
    items = "".join(ramps) + f"<span>Unit: {escape(unit)}{meaning}</span>"
    return f'<div class="ta-legend {_NO_MATHS}" style="{style}">{items}</div>'


@dataclass(frozen=True)
class Highlights:
    """Figure 3 of the paper: for each class, a row for each labelled map, on shared scales.

    `notes` says more about a row, by its label. `labels` is as in `class_title`.
    """

    maps: Mapping[str, ImportanceMap]
    notes: Mapping[str, str] = field(default_factory=dict)
    labels: bool = False

    def html(self) -> str:
        parts = []
        scales = shared_scales(self.maps.values())
        for classes in dict.fromkeys(each.classes for each in self.maps.values()):
            own = {name: each for name, each in self.maps.items() if each.classes == classes}
            for index in range(len(classes)):
                rows = [self._row(name, ad, index, scales[ad.unit]) for name, ad in own.items()]
                parts.append(self._section(classes, index, "".join(rows)))
            units = dict.fromkeys(each.unit for each in own.values())
            parts += [legend_html(classes, unit, scales[unit], self.labels) for unit in units]
        style = "display:flex;flex-direction:column;gap:.7em"
        return f'<div class="{_NO_MATHS}" style="{style}">{"".join(parts)}</div>'

    def _repr_html_(self) -> str:
        return self.html()

    def _section(self, classes: tuple[str, ...], index: int, rows: str) -> str:
        title = escape(class_title(classes, index, self.labels))
        style = f"border-left:4px solid {colour(index)};padding-left:.9em"
        heading = f'<div style="font-weight:600;margin-bottom:.25em">{title}</div>'
        return f'<div class="ta-class" style="{style}">{heading}{rows}</div>'

    def _row(self, name: str, ad: ImportanceMap, index: int, scale: float) -> str:
        note = f'<div style="font-size:.8em;opacity:.7">{escape(self.notes.get(name, ""))}</div>'
        label = f'<div style="overflow-wrap:anywhere"><b>{escape(name)}</b>{note}</div>'
        style = (
            "display:grid;grid-template-columns:11em minmax(0,1fr);gap:1em;align-items:center;"
            f"padding:.3em 0;border-top:1px solid {GRID}"
        )
        text = highlight_html(ad, index, scale)
        return f'<div class="ta-row" style="{style}">{label}{text}</div>'


def _word(ad: ImportanceMap, span: Span, class_index: int | None, scale: float) -> str:
    index = span.values.index(max(span.values)) if class_index is None else class_index
    value = span.values[index]
    strongest = sorted(span.phrases, key=lambda phrase: -abs(phrase[1][index]))
    lines = [
        f"{value:+.3f} {ad.unit} towards “{ad.classes[index]}”" if strongest else "No weight",
        *(f"“{text}” {values[index]:+.3f}" for text, values in strongest[:_PHRASES_ON_HOVER]),
    ]
    hover = "&#10;".join(map(escape, lines))
    shade = translucent(colour(index), _FULL_OPACITY * min(max(value / scale, 0), 1))
    style = f"background:{shade};{_WORD_STYLE}"
    return f'<span title="{hover}" style="{style}">{escape(ad.text[span.start : span.end])}</span>'
