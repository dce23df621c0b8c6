"""A run as one HTML page for a client: no scripts, nothing to fetch, and fit to print."""

from dataclasses import dataclass
from datetime import date
from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from textattr.effects import grades
from textattr.highlight import class_title, highlight_html, legend_html, shared_scales
from textattr.lexicon import check_top
from textattr.methods.registry import lookup
from textattr.plots.lexicon import lift_span
from textattr.plots.style import HIGH, LOW, NEUTRAL, colour
from textattr.reading import Ads
from textattr.runs import Run
from textattr.text.ngrams import format_sizes
from textattr.text.traits import LENGTH_TRAIT
from textattr.wording import headline, percent

REPORT_TOP = 15
_CANDIDATE_ADS, _EXAMPLES_A_CLASS, _MOST_EXAMPLES = 300, 2, 6
# A responsive ad is a pool of up to 19 texts, which would fill a page.
_LINES_SHOWN, _CHARACTERS_SHOWN = 4, 400
_TICK_STEPS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 100, 1_000)


@dataclass(frozen=True)
class _Axis:
    low: float
    high: float

    def place(self, lift: float) -> str:
        """Across a row's chart. What is off the scale sits on its edge."""
        return f"{np.clip((lift - self.low) / (self.high - self.low), 0, 1):.1%}"

    @property
    def ticks(self) -> list[float]:
        span = self.high - self.low
        step = next((step for step in _TICK_STEPS if span / step <= 4.4), span)
        steps = range(int(np.ceil(self.low / step)), int(self.high // step) + 1)
        return [index * step for index in steps]


def report_html(run: Run, top: int = REPORT_TOP, title: str | None = None) -> str:
    """The findings with `top` phrases a class, traits, example maps, the data and the settings."""
    check_top(top)
    top = min(top, run.settings.depth)
    ads, lexicon, traits = run.ads, run.lexicon(top), run.traits()
    labels = ads.outcome.kind == "label"
    traits = traits[traits["evidence"] != grades.UNSEEN]
    axis = _Axis(*lift_span(lexicon.table))
    sections = [
        {
            "title": _section_title(ads, index),
            "rows": _rows(lexicon.table[lexicon.table["class"] == name], colour(index)),
        }
        for index, name in enumerate(lexicon.classes)
    ]
    blank = run.importance.map("")
    scale = shared_scales([blank])[blank.unit]
    used = {*lexicon.table["evidence"], *traits["evidence"]}
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters["percent"] = percent
    template = files("textattr").joinpath("report.html.jinja").read_text(encoding="utf-8")
    return environment.from_string(template).render(
        title=title or "Which wording works",
        today=date.today().isoformat(),
        ads=ads,
        answer=headline(run, top),
        unit=lexicon.unit,
        caveat=grades.CAVEAT,
        method=lookup(run.settings.method),
        axis=axis,
        sections=sections,
        trait_axis=_Axis(*lift_span(traits)),
        traits=_rows(traits),
        length_trait=LENGTH_TRAIT,
        examples=_examples(run, scale),
        legend=Markup(legend_html(blank.classes, blank.unit, scale, labels)),
        meanings={grade: meaning for grade, meaning in grades.MEANINGS.items() if grade in used},
        data=_data_facts(ads),
        settings=_settings(run),
    )


def _section_title(ads: Ads, index: int) -> str:
    if ads.outcome.kind == "label":
        return f"Wording that goes with the label “{ads.outcome.classes[index]}”"
    return ("Wording for a higher CTR", "Wording that lowers CTR")[index]


def _rows(table: pd.DataFrame, shade: str | None = None) -> list[dict[str, Any]]:
    backed = table["evidence"].isin([grades.STRONG, grades.LIKELY])
    own = shade or np.where(table["lift"] < 0, LOW, HIGH)
    return table.assign(
        backed=backed,
        shade=np.where(backed, own, NEUTRAL),
        known=np.isfinite(table["lift"]),
        raw_known=np.isfinite(table["raw_lift"]),
    ).to_dict("records")


def _examples(run: Run, scale: float) -> list[dict[str, Any]]:
    """Of the most seen ads, those whose wording leans furthest towards each class."""
    ads, outcome = run.ads, run.ads.outcome
    rows = pd.Series(outcome.trials).nlargest(_CANDIDATE_ADS).index
    texts = dict.fromkeys(map(_shortened, ads.text_at(rows).to_numpy().tolist()))
    maps = [run.importance.map(text) for text in texts]
    leanings = np.zeros((len(maps), len(outcome.classes)))
    for place, each in enumerate(maps):
        leanings[place] = np.sum([span.values for span in each.spans], axis=0)
    examples = []
    for index in range(len(outcome.classes)):
        for place in np.argsort(-leanings[:, index], kind="stable")[:_EXAMPLES_A_CLASS]:
            if leanings[place, index] > 0:
                title = class_title(outcome.classes, index, outcome.kind == "label")
                html = Markup(highlight_html(maps[place], scale=scale))
                examples.append({"title": title, "shade": colour(index), "html": html})
    return examples[:_MOST_EXAMPLES]


def _shortened(cells: list[str]) -> str:
    lines = [cell for cell in cells if cell]
    text = "\n".join(lines[:_LINES_SHOWN])
    cut = len(lines) > _LINES_SHOWN or len(text) > _CHARACTERS_SHOWN
    return text[:_CHARACTERS_SHOWN] + " …" * cut


def _data_facts(ads: Ads) -> dict[str, str]:
    outcome, counted = ads.outcome, ads.accounting
    totals = outcome.values.sum(axis=0)
    shares = totals / totals.sum()
    labelled = (f"{name} {share:.0%}" for name, share in zip(outcome.classes, shares, strict=True))
    results = {
        "counts": f"{totals[0]:,.0f} clicks from {totals.sum():,.0f} impressions, "
        f"a CTR of {shares[0]:.2%}",
        "ctr": f"An average CTR of {shares[0]:.2%}, without impressions",
        "label": f"Labels: {', '.join(labelled)}",
    }
    fixed = [
        f"{name} ({column.nunique():,} values)" if column.dtype == "category" else str(name)
        for name, column in ads.confounders.items()
    ]
    dropped = "; ".join(f"{count:,}: {reason}" for reason, count in counted.dropped.items())
    facts = {
        "Source": ads.name,
        "Ads": f"{len(ads):,}"
        + f", from {counted.rows_read:,} rows" * (counted.rows_read > len(ads)),
        "Rows left out": dropped,
        "Results": results[outcome.kind],
        "Text": ", ".join(ads.text.columns),
        "Held fixed": ", ".join(fixed) or "Nothing",
    }
    return {name: fact for name, fact in facts.items() if fact}


def _settings(run: Run) -> dict[str, str]:
    settings, method = run.settings, lookup(run.settings.method)
    return {
        "Ranked by": f"{method.title} ({method.label}). {method.summary}",
        "Words in a phrase": format_sizes(settings.ngrams),
        "Preset and seed": f"{settings.preset}, {settings.seed}",
        "Data fingerprint": run.ads.fingerprint,
    }
