"""How much each phrase is worth among comparable ads, and how sure that is."""

from textattr.effects.custom import trait_lifts, typed_lifts
from textattr.effects.evidence import ad_weights
from textattr.effects.phrases import phrase_effects
from textattr.effects.power import Power, detectable
from textattr.effects.table import lift_unit, phrase_lifts

__all__ = [
    "Power",
    "ad_weights",
    "detectable",
    "lift_unit",
    "phrase_effects",
    "phrase_lifts",
    "trait_lifts",
    "typed_lifts",
]
