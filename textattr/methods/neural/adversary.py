"""The gradient reversal layer, and the two confounder heads that can sit behind it."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from textattr.corpus import Confounders, Corpus
from textattr.methods.neural.targets import class_counts, confounder_shares
from textattr.methods.neural.training import random_parameter, tensor


class _Reverse(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, values: Tensor) -> Tensor:
        return values.view_as(values)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Tensor:
        return -gradient


def reversal_layer(values: Tensor, on: bool) -> Tensor:
    """The identity. Backwards, it negates the gradient, or passes none when it is off."""
    return _Reverse.apply(values) if on else values.detach()


class SolvedAdversary:
    """A linear confounder head whose weights have a closed form, so that it never lags behind.

    It reads the class probabilities p that the encoder gives an ad, and predicts the ad's
    confounders c by Bayes' rule: P(c | text) = sum over classes k of p(k) P(c | k). An encoder
    that rates a strong brand's name highly gives that brand away, and lowers this loss. With the
    gradient reversed, the encoder descends the paper's L_Y - L_C, which under this head equals the
    cross-entropy of the outcome given text and confounders. So the brand is worth nothing to it,
    while good wording keeps its credit even where strong brands use it most.
    """

    def __init__(self, corpus: Corpus) -> None:
        counts = class_counts(corpus)
        overall = np.maximum(counts.sum(axis=0) / counts.sum(), 1e-12)
        # P(c | k) / P(c), for each ad's own c: shape (classes, ads).
        self.weights = tensor((confounder_shares(corpus) / overall).T)
        self.trials = tensor(counts.sum(axis=1))

    def loss(self, shares: Tensor, rows: Tensor | slice = slice(None)) -> Tensor:
        """Summed cross-entropy, less that of a blind guess. `shares` is (classes, rows)."""
        return -(self.trials[rows] * (shares * self.weights[:, rows]).sum(dim=0).log()).sum()


class LearnedAdversary(nn.Module):
    """The paper's head: one linear layer on the encoding, trained step by step beside it."""

    def __init__(self, confounders: Confounders, width: int, rng: np.random.Generator) -> None:
        super().__init__()
        self.levels = [tensor(codes, torch.int64) for codes in confounders.factors.values()]
        self.amounts = [
            tensor(np.nan_to_num((values - np.nanmean(values)) / (np.nanstd(values) or 1)))
            for values in confounders.amounts.values()
        ]
        self.sizes = [int(codes.max()) + 1 for codes in self.levels] + [1] * len(self.amounts)
        self.weights = random_parameter(rng, width**-0.5, width, sum(self.sizes))

    def forward(self, encoding: Tensor, rows: np.ndarray) -> Tensor:
        """The mean loss on the given ads, whose `encoding` has shape (rows, width)."""
        outputs = iter((encoding @ self.weights).split(self.sizes, dim=1) if self.sizes else ())
        losses = [cross_entropy(next(outputs), codes[rows]) for codes in self.levels]
        losses += [(next(outputs)[:, 0] - values[rows]).square().mean() for values in self.amounts]
        return sum(losses, encoding.new_zeros(()))
