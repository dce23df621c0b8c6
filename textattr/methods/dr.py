"""DR, the directed residualisation selector: section 3.2 of Pryzant, Basu and Sone (2018)."""

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from textattr.corpus import Corpus, one_hot
from textattr.corpus.families import leaders
from textattr.methods.base import Fit, Preset, relative
from textattr.methods.neural import training
from textattr.methods.neural.bags import Bags
from textattr.methods.neural.penalty import choose_penalty
from textattr.methods.neural.targets import (
    class_counts,
    class_logits,
    confounder_shares,
    confounder_weights,
)
from textattr.methods.neural.training import (
    array,
    by_class,
    cross_entropy,
    random_parameter,
    tensor,
)
from textattr.progress import Progress

_WIDTH, _PAPER_WIDTH, _HIDDEN = 8, 32, 8
_RATE, _FEWEST_STEPS = 0.02, 110
# At full weight the first loss pins the confounders' levels to averages that include the wording's
# own effect, which small groups then lose.
_FIRST_LOSS_WEIGHT = 0.1


class ConfounderNetwork(nn.Module):
    """One-hot confounders to preliminary logits, through a hidden layer and a direct path."""

    def __init__(self, direct: np.ndarray, bias: np.ndarray, rng: np.random.Generator) -> None:
        super().__init__()
        self.direct, self.bias = nn.Parameter(tensor(direct)), nn.Parameter(tensor(bias))
        self.first = random_parameter(rng, 0.1, len(direct), _HIDDEN)
        self.second = random_parameter(rng, 0.01, _HIDDEN, len(bias))

    def forward(self, confounders: Bags) -> Tensor:
        summed = confounders(torch.cat([self.first, self.direct], dim=1))
        return summed[:, :_HIDDEN].relu() @ self.second + summed[:, _HIDDEN:] + self.bias


class Residualiser(nn.Module):
    """Equations 6 and 7. `text_out` and `confounder_out` are the two blocks of W_out."""

    def __init__(
        self, phrases: int, width: int, confounders: ConfounderNetwork, rng: np.random.Generator
    ) -> None:
        super().__init__()
        classes = len(confounders.bias)
        self.confounders = confounders
        self.text_in = random_parameter(rng, 1e-3, phrases, width)
        self.text_out = random_parameter(rng, 1 / width, width, classes)
        self.confounder_out = nn.Parameter(tensor(np.eye(classes)))

    def importance(self) -> Tensor:
        """Equation 8, shape (phrases, classes)."""
        return self.text_in @ self.text_out

    def forward(self, text: Bags, preliminary: Tensor, to_ads: Bags | None = None) -> Tensor:
        """Logits, shape (ads, classes). t (W_in W_out) is (t W_in) W_out at less cost.

        With `to_ads`, `preliminary` has a row for each distinct set of confounders.
        """
        confounded = preliminary @ self.confounder_out
        return text(self.importance()) + (to_ads(confounded) if to_ads else confounded)


def fit(corpus: Corpus, *, seed: int, preset: Preset, progress: Progress) -> Fit:
    progress(0.0, "Measuring the noise")
    train = _train_as_printed if preset == "paper" else _train
    model, phrases, losses = train(corpus, np.random.default_rng(seed), progress.part(0.1, 1))
    importance = np.zeros((len(corpus.vocabulary), len(corpus.outcome.classes)), dtype=np.float32)
    importance[phrases] = relative(array(model.importance()))
    weights = {**training.weights_of(model), "phrases": phrases}
    return Fit(
        importance, losses=losses, details={"phrases trained": len(phrases)}, weights=weights
    )


def fit_without_confounders(
    corpus: Corpus, *, seed: int, preset: Preset, progress: Progress
) -> Fit:
    """DR-: the confounder network has no input, so only its bias is left."""
    return fit(corpus.without_confounders(), seed=seed, preset=preset, progress=progress)


def _train(
    corpus: Corpus, rng: np.random.Generator, progress: Progress
) -> tuple[Residualiser, np.ndarray, pd.DataFrame]:
    """All ads in every step, from the confounders' best fit, with a penalty on importance."""
    counts = class_counts(corpus)
    expected = counts.sum(axis=1, keepdims=True) * confounder_shares(corpus)
    penalty = choose_penalty(corpus, counts - expected)
    network = ConfounderNetwork(confounder_weights(corpus), class_logits(counts), rng)
    model = Residualiser(len(penalty.active), _WIDTH, network, rng)

    # The confounder network runs once for each distinct set of confounders.
    cells = corpus.confounders.cells
    membership = one_hot(cells)
    design = Bags(corpus.confounders.design[np.unique(leaders(cells))])
    text, to_ads = Bags(corpus.matrix[:, penalty.active]), Bags(membership)
    ad_counts, cell_counts = tensor(counts.T), tensor((membership.T @ counts).T)

    # With crossed confounders the hidden layer could learn each ad by heart, and leave the text
    # nothing. A decay at the level of the noise lets it keep only interactions that are real.
    noise = float(np.linalg.norm(counts - expected) * np.sqrt(len(corpus.confounders.blocks)))

    def objective() -> tuple[Tensor, dict[str, Tensor]]:
        preliminary = network(design)
        first = cross_entropy(preliminary.T, cell_counts)
        final = cross_entropy(by_class(model(text, preliminary, to_ads)), ad_counts)
        decay = noise * (network.first.square().sum() + network.second.square().sum())
        total = _FIRST_LOSS_WEIGHT * first + final + penalty(model.importance()) + decay
        return total, _shown(corpus, first / counts.sum(), final / counts.sum())

    steps = training.full_batch_steps(len(corpus), _FEWEST_STEPS)
    return model, penalty.active, training.optimise(model, objective, steps, _RATE, progress)


def _train_as_printed(
    corpus: Corpus, rng: np.random.Generator, progress: Progress
) -> tuple[Residualiser, np.ndarray, pd.DataFrame]:
    """Small batches from a random start, every phrase, and no penalty."""
    counts, design = class_counts(corpus), corpus.confounders.design
    direct = np.zeros((design.shape[1], counts.shape[1]))
    network = ConfounderNetwork(direct, class_logits(counts), rng)
    model = Residualiser(len(corpus.vocabulary), _PAPER_WIDTH, network, rng)
    batches, by_ad = training.paper_batches(len(corpus), rng), corpus.matrix.tocsr()

    def objective() -> tuple[Tensor, dict[str, Tensor]]:
        rows = batches.pop()
        shares = tensor(counts[rows].T / counts[rows].sum())
        preliminary = network(Bags(design[rows]))
        first = cross_entropy(preliminary.T, shares)
        final = cross_entropy(model(Bags(by_ad[rows]), preliminary).T, shares)
        return first + final, _shown(corpus, first, final)

    losses = training.optimise(
        model, objective, len(batches), training.PAPER_RATE, progress, decay=False
    )
    return model, np.arange(len(corpus.vocabulary)), losses


def _shown(corpus: Corpus, first: Tensor, final: Tensor) -> dict[str, Tensor]:
    if not corpus.confounders:
        return {"Result, from wording": final}
    return {"Result, from confounders": first, "Result, from confounders and wording": final}
