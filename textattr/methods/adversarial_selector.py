"""AS, the adversarial selector: an attention RNN behind gradient reversal, scored by attention.

Attention says how much a phrase matters and not which way it pushes. So a phrase goes to the class
that the outcome head gives to the states which the network reads at that phrase, on average.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from torch.nn.functional import embedding

from textattr.corpus import Corpus, one_hot
from textattr.methods.base import Fit, Preset
from textattr.methods.neural import training
from textattr.methods.neural.adversary import LearnedAdversary, SolvedAdversary, reversal_layer
from textattr.methods.neural.targets import class_counts, class_logits, confounder_shares
from textattr.methods.neural.training import array, cross_entropy, random_parameter, tensor
from textattr.methods.validation import best_ranking, validation_rows
from textattr.progress import Progress
from textattr.text.tokens import BREAK, TokenStream

_WIDTH = 16
_RATE, _STEPS, _CHECKS = 0.02, 120, 12
_DECAY = 12.0
_TOKENS_A_BATCH, _MOST_VALIDATION_BATCHES = 12_000, 4
# A word needs this many uses for an embedding of its own.
_FEWEST_USES = 5
# How many places without attention are added to each phrase's own.
_SMOOTHINGS = (1, 3, 10, 30, 100)
_OUTCOME, _CONFOUNDER = "Result, from wording", "Adversary's guess at the confounders"


class AttentionRNN(nn.Module):
    """Embeddings, an LSTM, additive attention, and the linear outcome head."""

    def __init__(self, words: int, bias: np.ndarray, rng: np.random.Generator) -> None:
        super().__init__()
        self.embeddings = random_parameter(rng, 0.02, words, _WIDTH)
        self.reader = nn.LSTM(_WIDTH, _WIDTH, batch_first=True, device=training.device())
        with torch.no_grad():
            for parameter in self.reader.parameters():
                parameter.copy_(random_parameter(rng, 0.1, *parameter.shape))
        self.keys = random_parameter(rng, _WIDTH**-0.5, 2 * _WIDTH, _WIDTH)
        self.query = random_parameter(rng, _WIDTH**-0.5, _WIDTH)
        self.outcome = random_parameter(rng, 0.1, 2 * _WIDTH, len(bias))
        self.bias = nn.Parameter(tensor(bias))

    def forward(self, ids: Tensor) -> tuple[Tensor, Tensor]:
        """Word ids (ads, tokens), padded with 0, to attention and states (ads, tokens, width)."""
        words = embedding(ids, self.embeddings)
        # With the word beside the LSTM's state, attention need not lag a word behind.
        states = torch.cat([words, self.reader(words)[0]], dim=2)
        scores = (states @ self.keys).relu() @ self.query
        return scores.masked_fill(ids == 0, -1e9).softmax(1), states


class Reader:
    """A corpus as padded batches. Id 0 is padding or a line break, and 1 any rare word."""

    def __init__(self, stream: TokenStream) -> None:
        self.stream, self.lengths = stream, np.diff(stream.starts)
        common = stream.uses >= _FEWEST_USES
        self.codes = np.append(np.where(common, np.cumsum(common) + 1, 1), 0)
        self.words = int(common.sum()) + 2

    def batches(self, rows: np.ndarray) -> list[np.ndarray]:
        """Ads of similar length go together, so that one long ad pads no short ones."""
        size = np.log2(self.lengths[rows] + 16).astype(int)
        order = np.argsort(size, kind="stable")
        batch = size[order] + np.cumsum(self.lengths[rows[order]] + 1) // _TOKENS_A_BATCH
        edges = [*np.flatnonzero(np.diff(batch, prepend=-1)), len(rows)]
        return [rows[order[first:last]] for first, last in pairwise(edges)]

    def padded(self, rows: np.ndarray) -> np.ndarray:
        """The corpus's word ids, shape (rows, tokens), padded with BREAK."""
        filled = np.arange(max(self.lengths[rows].max(), 1)) < self.lengths[rows, None]
        ids = np.full(filled.shape, BREAK)
        ids[filled] = self.stream.take(rows).ids
        return ids

    def read(self, model: AttentionRNN, rows: np.ndarray) -> tuple[Tensor, Tensor]:
        return model(tensor(self.codes[self.padded(rows)], torch.int64))


def fit(corpus: Corpus, *, seed: int, preset: Preset, progress: Progress) -> Fit:
    progress(0.0, "Measuring the noise")
    rng, reader = np.random.default_rng(seed), Reader(corpus.stream)
    held, counts = validation_rows(corpus, seed), class_counts(corpus)
    model = AttentionRNN(reader.words, class_logits(counts), rng)
    losses = _train(corpus, model, reader, held, preset, rng, progress.part(0.05, 0.85))
    with torch.no_grad(), training.threads(1):
        sums = attend(corpus, model, reader, progress.part(0.85, 1))
    places, attention, lean = sums[:, :1], sums[:, 1:2], sums[:, 2:]
    sign = np.where(lean == lean.max(axis=1, keepdims=True), 1, -1)
    smoothing = _SMOOTHINGS[
        best_ranking(corpus, held, [sign * attention / (places + each) for each in _SMOOTHINGS])
    ]
    score = attention / (places + smoothing)
    # Every word gets some attention, so a map shows only what lies above the usual.
    usual = (places * score).sum() / max(places.sum(), 1)
    importance = sign * np.maximum(score - usual, 0)
    details: dict[str, float | int | str] = {"smoothing, in ads": smoothing}
    return Fit(importance, "attention", sign * score, losses, details, training.weights_of(model))


def _train(
    corpus: Corpus,
    model: AttentionRNN,
    reader: Reader,
    held: np.ndarray,
    preset: Preset,
    rng: np.random.Generator,
    progress: Progress,
) -> pd.DataFrame:
    """Leaves `model` as it was when its loss on the `held` ads was lowest."""
    counts = class_counts(corpus)
    targets, solved = tensor(counts.T), SolvedAdversary(corpus)
    learned = LearnedAdversary(corpus.confounders, 2 * _WIDTH, rng) if preset == "paper" else None
    # The weight decay is in units of the noise, which bare CTRs have far less of than labels.
    shares = confounder_shares(corpus)
    expected = counts.sum(axis=1, keepdims=True) * shares
    luck = float(np.square(counts - expected).sum() / ((expected * (1 - shares)).sum() + 1e-12))

    def heads(rows: np.ndarray) -> tuple[Tensor, Tensor]:
        attention, states = reader.read(model, rows)
        encoding = (attention[:, None] @ states)[:, 0]
        logits, index = (encoding @ model.outcome + model.bias).T, tensor(rows, torch.int64)
        outcome = cross_entropy(logits, targets[:, index])
        if learned is not None:
            return outcome, learned(reversal_layer(encoding, True), rows) * counts[rows].sum()
        return outcome, solved.loss(reversal_layer(logits, True).softmax(0), index)

    def passes() -> Iterator[np.ndarray]:
        while True:
            batches = reader.batches(rng.permutation(np.flatnonzero(~held)))
            yield from (batches[index] for index in rng.permutation(len(batches)))

    validation = reader.batches(np.flatnonzero(held))[:_MOST_VALIDATION_BATCHES]
    batches, checks = enumerate(passes(), start=1), []

    def objective() -> tuple[Tensor, dict[str, Tensor]]:
        step, rows = next(batches)
        if step % (_STEPS // _CHECKS) == 0:
            with torch.no_grad():
                pairs = [heads(each) for each in validation]
            # The encoder's own loss: the outcome's less the confounders'.
            loss = sum(float(outcome if learned else outcome - guess) for outcome, guess in pairs)
            checks.append((loss, {k: v.clone() for k, v in model.state_dict().items()}))
        outcome, guess = heads(rows)
        size = sum(each.square().sum() for each in (model.embeddings, model.outcome))
        decay = _DECAY * luck * size * len(rows) / len(corpus)
        trials = counts[rows].sum()
        return outcome + guess + decay, {_OUTCOME: outcome / trials, _CONFOUNDER: guess / trials}

    both = nn.ModuleList([model] if learned is None else [model, learned])
    losses = training.optimise(both, objective, _STEPS, _RATE, progress)
    model.load_state_dict(min(reversed(checks), key=lambda check: check[0])[1])
    return losses


def attend(corpus: Corpus, model: AttentionRNN, reader: Reader, progress: Progress) -> np.ndarray:
    """For each phrase, summed over its places: 1, its attention, and its lean to each class.

    Attention is per token, with 1 for an even share of the ad's. A lean is the outcome head's
    reading of the attended states, less that of the average ad.
    """
    vocabulary, batches = corpus.vocabulary, reader.batches(np.arange(len(corpus)))
    sums = np.zeros((len(vocabulary), 2 + len(model.bias)))
    overall = np.zeros(len(model.bias))
    columns = {n: np.flatnonzero(vocabulary.sizes == n) for n in np.unique(vocabulary.sizes)}
    known = {n: pd.Index(_keys(vocabulary.word_ids[at], n)[:, 0]) for n, at in columns.items()}
    for done, rows in enumerate(batches):
        progress(done / len(batches), "Reading the attention")
        ids = reader.padded(rows)
        attention, states = reader.read(model, rows)
        lean = array(attention[..., None] * (states @ model.outcome))
        overall += lean.sum(axis=(0, 1)) / len(corpus)
        tokens = np.dstack([np.ones(ids.shape), array(attention), lean])
        tokens[..., 1:] *= (ids != BREAK).sum(axis=1)[:, None, None]
        running = np.pad(tokens, ((0, 0), (1, 0), (0, 0))).cumsum(axis=1)
        for size in (size for size in columns if size <= ids.shape[1]):
            found = known[size].get_indexer(_keys(ids, size).ravel())
            means = (running[:, size:] - running[:, :-size]).reshape(len(found), -1) / size
            totals = one_hot(found[found >= 0]).T @ means[found >= 0]
            sums[columns[size][: len(totals)]] += totals
    sums[:, 2:] -= sums[:, 1:2] * overall
    return sums


def _keys(ids: np.ndarray, size: int) -> np.ndarray:
    """A 64-bit hash of each run of `size` ids along the rows."""
    windows = np.lib.stride_tricks.sliding_window_view((ids + 1).astype(np.uint64), size, axis=1)
    return windows @ np.uint64(0x9E3779B97F4A7C15) ** np.arange(size, dtype=np.uint64)
