"""CA, the convolutional adversarial selector: section 3.1 of Pryzant, Basu and Sone (2018)."""

from functools import partial

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from torch.nn.functional import embedding

from textattr.corpus import Corpus, one_hot
from textattr.methods.base import Fit, Preset, relative
from textattr.methods.neural import training
from textattr.methods.neural.adversary import LearnedAdversary, SolvedAdversary, reversal_layer
from textattr.methods.neural.bags import Bags
from textattr.methods.neural.penalty import choose_penalty
from textattr.methods.neural.targets import class_counts, class_logits
from textattr.methods.neural.training import (
    array,
    by_class,
    cross_entropy,
    random_parameter,
    tensor,
)
from textattr.progress import Progress
from textattr.text.ngrams import Sizes, Vocabulary
from textattr.text.tokens import BREAK, TokenStream

_EMBEDDING, _FILTERS = 32, 32
_RATE, _FEWEST_STEPS = 0.01, 150
_OUTCOME, _CONFOUNDER = "Result, from wording", "Adversary's guess at the confounders"


class Convolution(nn.Module):
    """Embeddings, ReLU filters of each width without biases, and the linear outcome head."""

    def __init__(
        self, words: int, sizes: Sizes, bias: np.ndarray, rng: np.random.Generator
    ) -> None:
        super().__init__()
        self.widths = range(sizes[0], sizes[1] + 1)
        self.embeddings = random_parameter(rng, 0.1, words, _EMBEDDING)
        self.filters = nn.ParameterList(
            random_parameter(rng, (width * _EMBEDDING) ** -0.5, width * _EMBEDDING, _FILTERS)
            for width in self.widths
        )
        self.outcome = random_parameter(rng, 0.05, len(self.widths), _FILTERS, len(bias))
        self.bias = nn.Parameter(tensor(bias))

    def feature_maps(self, windows: list[Tensor]) -> list[Tensor]:
        """For each width: word ids (windows, width) to activations (windows, filters)."""
        return [
            (embedding(ids, self.embeddings).flatten(1) @ filters).relu()
            for ids, filters in zip(windows, self.filters, strict=True)
        ]

    def importance(self, windows: list[Tensor]) -> Tensor:
        """Equation 5, shape (windows of all widths, classes).

        A filter sees nothing but its n-gram, so this is also the average over the data.
        """
        maps = self.feature_maps(windows)
        return torch.cat([each @ head for each, head in zip(maps, self.outcome, strict=True)])

    def encode(self, windows: list[Tensor], pools: list[Bags]) -> Tensor:
        """The pooled feature maps of each ad, shape (ads, widths * filters)."""
        maps = self.feature_maps(windows)
        return torch.cat([pool(each) for pool, each in zip(pools, maps, strict=True)], dim=1)

    def forward(self, encoding: Tensor) -> Tensor:
        return encoding @ self.outcome.flatten(0, 1) + self.bias


def fit(
    corpus: Corpus, *, seed: int, preset: Preset, progress: Progress, reversal: bool = True
) -> Fit:
    progress(0.0, "Measuring the noise")
    train = _train_as_printed if preset == "paper" else _train
    rng = np.random.default_rng(seed)
    model, phrases, words, losses = train(corpus, reversal, rng, progress.part(0.1, 1))
    importance = np.zeros((len(corpus.vocabulary), len(corpus.outcome.classes)), dtype=np.float32)
    with torch.no_grad(), training.threads(1):
        windows = phrase_windows(corpus.vocabulary.take(phrases), words, model.widths)
        importance[phrases] = relative(array(model.importance(windows)))
    weights = {**training.weights_of(model), "phrases": phrases, "words": words}
    return Fit(
        importance, losses=losses, details={"phrases trained": len(phrases)}, weights=weights
    )


fit_without_reversal = partial(fit, reversal=False)


def phrase_windows(vocabulary: Vocabulary, words: np.ndarray, widths: range) -> list[Tensor]:
    """The phrases of each width, as positions in the sorted `words` that have embeddings."""
    ids = np.searchsorted(words, vocabulary.word_ids)
    return [tensor(ids[vocabulary.sizes == width, :width], torch.int64) for width in widths]


def sliding_windows(
    stream: TokenStream, rows: np.ndarray, widths: range
) -> tuple[list[Tensor], list[Bags]]:
    """Every window of the given ads, and the pools that average them by ad."""
    batch = stream.take(rows)
    ad = np.repeat(np.arange(len(rows)), np.diff(batch.starts))
    windows, pools = [], []
    for width in widths:
        padded = np.pad(batch.ids, (0, width), constant_values=BREAK)
        ids = np.lib.stride_tricks.sliding_window_view(padded, width)[:-1]
        whole = (ids != BREAK).all(axis=1)
        pool = one_hot(ad[whole], 1 / np.bincount(ad[whole])[ad[whole]])
        pool.resize(whole.sum(), len(rows))
        windows.append(tensor(ids[whole], torch.int64))
        pools.append(Bags(pool.T))
    return windows, pools


def _train(
    corpus: Corpus, reversal: bool, rng: np.random.Generator, progress: Progress
) -> tuple[Convolution, np.ndarray, np.ndarray, pd.DataFrame]:
    """All ads in every step, pooled by sum, against the solved adversary, with DR's penalty."""
    counts = class_counts(corpus)
    targets, adversary = tensor(counts.T), SolvedAdversary(corpus)

    def heads(logits: Tensor) -> tuple[Tensor, Tensor]:
        guess = adversary.loss(reversal_layer(logits, reversal).softmax(0))
        return cross_entropy(logits, targets), guess

    start = tensor(np.tile(class_logits(counts)[:, None], len(corpus))).requires_grad_()
    with training.threads(1):
        (pull,) = torch.autograd.grad(torch.add(*heads(start)), start)
    penalty = choose_penalty(corpus, array(pull).T)
    phrases = corpus.vocabulary.take(penalty.active)
    words = np.setdiff1d(phrases.word_ids, [BREAK])
    model = Convolution(len(words), corpus.sizes, class_logits(counts), rng)
    windows = phrase_windows(phrases, words, model.widths)
    pool = Bags(corpus.matrix[:, penalty.active])

    def objective() -> tuple[Tensor, dict[str, Tensor]]:
        # Pooling and the outcome head are both linear, so the head may go first, at less cost.
        importance = model.importance(windows)
        outcome, guess = heads(by_class(pool(importance)) + model.bias[:, None])
        shown = {_OUTCOME: outcome / counts.sum(), _CONFOUNDER: guess / counts.sum()}
        return outcome + guess + penalty(importance), shown

    losses = training.optimise(
        model, objective, training.full_batch_steps(len(corpus), _FEWEST_STEPS), _RATE, progress
    )
    return model, penalty.active, words, losses


def _train_as_printed(
    corpus: Corpus, reversal: bool, rng: np.random.Generator, progress: Progress
) -> tuple[Convolution, np.ndarray, np.ndarray, pd.DataFrame]:
    """Small batches, every window, average pooling, a learned adversary, and no penalty."""
    counts, words = class_counts(corpus), np.arange(len(corpus.stream.words))
    model = Convolution(len(words), corpus.sizes, class_logits(counts), rng)
    adversary = LearnedAdversary(corpus.confounders, len(model.widths) * _FILTERS, rng)
    batches = training.paper_batches(len(corpus), rng)

    def objective() -> tuple[Tensor, dict[str, Tensor]]:
        rows = batches.pop()
        encoding = model.encode(*sliding_windows(corpus.stream, rows, model.widths))
        outcome = cross_entropy(model(encoding).T, tensor(counts[rows].T / counts[rows].sum()))
        guess = adversary(reversal_layer(encoding, reversal), rows)
        return outcome + guess, {_OUTCOME: outcome, _CONFOUNDER: guess}

    both = nn.ModuleList([model, adversary])
    losses = training.optimise(
        both, objective, len(batches), training.PAPER_RATE, progress, decay=False
    )
    return model, np.flatnonzero(corpus.support), words, losses
