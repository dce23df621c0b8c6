"""The penalty on importance, which keeps rare and lucky phrases out of a lexicon.

It is an L1 term plus a ridge, set for each phrase from its noise level and from how common and
how large real effects are in this data. So it needs no tuning at any size. It sees how often a
phrase occurs and how noisy its ads are, and never which way they point.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from textattr.corpus import Corpus
from textattr.effects.phrases import PhraseEffects, phrase_effects
from textattr.effects.screen import candidates, phrase_sums
from textattr.methods.neural.training import tensor

# The L1 term's share of the z at which a phrase is as likely real as not. At 1 the real ones
# would be shrunk as hard as the idle ones.
_THRESHOLD_SHARE = 0.5
_LEAST_SOFTNESS = 0.02
_FEWEST_ACTIVE, _MOST_ACTIVE, _ADS_AN_ACTIVE = 3_000, 20_000, 100


@dataclass(frozen=True, eq=False)
class Penalty:
    """For the `active` phrases: shape (active, classes). All other phrases have importance 0."""

    active: np.ndarray
    l1: Tensor
    ridge: Tensor
    softness: Tensor

    def __call__(self, logits: Tensor) -> Tensor:
        classes = logits.shape[1]
        importance = (logits - logits.mean(dim=1, keepdim=True)) * (classes / (classes - 1))
        # The L1 term is rounded at zero, so that weak phrases keep their order instead of tying.
        size = torch.hypot(importance, self.softness) - self.softness
        # Halved, as a push towards one class shows again as a push away from the others.
        return (self.l1 * size + self.ridge * importance**2 / 2).sum() / 2


def choose_penalty(corpus: Corpus, residuals: np.ndarray) -> Penalty:
    """`residuals`, shape (ads, classes), are the pull on each ad's logits before training.

    Only the phrases that pull hardest against their L1 term are trained: it holds the others at
    zero anyway. That is the minimum support, as a rare phrase cannot pull hard.
    """
    strengths = np.stack([_strengths(each) for each in phrase_effects(corpus)], axis=-1)
    urge = (np.abs(phrase_sums(corpus, residuals)) / strengths[0]).max(axis=1)
    urge[~candidates(corpus)] = 0
    count = int(np.clip(len(corpus) // _ADS_AN_ACTIVE, _FEWEST_ACTIVE, _MOST_ACTIVE))
    active = np.argsort(-urge, kind="stable")[:count]
    active = np.sort(active[urge[active] > 1e-3])
    return Penalty(active, *map(tensor, strengths[:, active]))


def _strengths(effects: PhraseEffects) -> np.ndarray:
    """Rows: L1, ridge and softness, which imitate the posterior mean under the learned prior."""
    screen, weights = effects.screen, effects.evidence.baseline.absorbed.weights
    idle, real = effects.prior.widths[:2]
    chance = np.clip(effects.prior.chance(effects.covariates), 1e-6, 0.5)
    # The prior is on log ratios, and a logit moves by that over one less the rate.
    spread = np.average(effects.evidence.spread, weights=weights) if weights.any() else 1.0
    signal = real**2 * screen.information / screen.noise
    odds = 2 * np.log(1 / chance - 1) + np.log1p(signal)
    l1 = _THRESHOLD_SHARE * np.sqrt(np.maximum(odds, 1) * (1 + signal)) * screen.noise / real
    ridge = screen.noise * spread / real**2
    # The prior variance of a phrase that shows nothing sets the curvature at zero.
    quiet = idle**2 + chance * real**2 / (1 + signal) ** 1.5
    softness = l1 * quiet / (screen.noise * spread)
    return np.stack([l1, ridge, np.maximum(softness, _LEAST_SOFTNESS)])
