"""The product's point in one ad, worked out from the real-estate sample."""

from functools import cache
from html import escape

from textattr.corpus import build_corpus
from textattr.highlight import highlight_html, shared_scales
from textattr.importance import Importance
from textattr.methods.registry import lookup
from textattr.plots.style import HIGH, LOW, translucent
from textattr.progress import SILENT
from textattr.samples import SAMPLES, load_sample

_SAMPLE = SAMPLES["real_estate"]
# Neither method needs torch, which the first page must not wait for.
_VIEWS = {
    "log-odds": ("What raw CTR says", "The agency and the town get the credit and the blame."),
    "lift": ("What textattr says", "Among one brand's ads, the wording makes the difference."),
}


def plain_example() -> str:
    """The example without its colours, to show until they are ready."""
    text = escape(_SAMPLE.example).replace("\n", "<br>")
    return _cards([f'<div style="line-height:1.75">{text}</div>'] * len(_VIEWS))


@cache
def highlighted_example() -> str:
    corpus = build_corpus(load_sample(_SAMPLE.key))
    fits = [lookup(m).load()(corpus, seed=0, preset="default", progress=SILENT) for m in _VIEWS]
    maps = [Importance.of(corpus, fit).map(_SAMPLE.example) for fit in fits]
    return _cards([highlight_html(ad, scale=shared_scales([ad])[ad.unit]) for ad in maps])


def _cards(ads: list[str]) -> str:
    cards = [
        f'<div class="ta-card"><p class="ta-section">{title}</p><div class="ta-ad">{ad}</div>'
        f'<p class="ta-text muted">{caption}</p></div>'
        for (title, caption), ad in zip(_VIEWS.values(), ads, strict=True)
    ]
    more, fewer = (
        f'<span class="ta-key" style="background:{translucent(shade, 0.45)}">{words}</span>'
        for shade, words in ((HIGH, "more clicks"), (LOW, "fewer clicks"))
    )
    key = f"Words that bring {more} or {fewer}, learned from synthetic real-estate ads."
    return f'<div class="ta-cards">{"".join(cards)}</div><p class="ta-text muted">{key}</p>'
