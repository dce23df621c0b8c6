"""Equations 1 to 3 of the attribution paper, on held-out ads, as jackknife replicates."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from textattr.corpus import assign_folds, units
from textattr.effects.absorb import divide
from textattr.evaluation.holdout import BLOCKS, Cases, Holdout
from textattr.evaluation.uncertainty import leave_one_out
from textattr.methods.logistic import Logistic, log_loss
from textattr.methods.validation import best_on_path

_CONFOUNDER_RIDGES = 300 / 3.0 ** np.arange(9)
_PHRASE_RIDGE = 4.0
# A lexicon holds the phrases that did best on the training ads, so their coefficients there are
# too large. Each held-out block uses the share of them that suits the other blocks best.
_SHARES = np.linspace(0.2, 1, 9)


def mean_log_odds(holdout: Holdout, columns: sparse.csr_array, index: int) -> np.ndarray:
    """Equations 2 and 3 for the phrases in `columns`, shape (ads, phrases), and one class.

    The held-out ads are weighed to the corpus's own mix of classes, or a split that drew strong
    brands would raise every phrase. One ad of that mix is added to each, so p is never 0 or 1.
    """
    if not columns.shape[1]:
        return np.full(1 + BLOCKS, np.nan)
    target, weights = holdout.classes[:, index], holdout.weights * holdout.held
    mix = np.average(target, weights=holdout.weights)
    ads = leave_one_out(_by_block(holdout.blocks, weights).sum(axis=0))

    def count(members: np.ndarray, share: float) -> np.ndarray:
        by_block = _by_block(holdout.blocks, weights * members)
        having = leave_one_out((columns.T @ by_block).toarray())
        return share * (divide(having, leave_one_out(by_block.sum(axis=0))) * ads + 1)

    return np.log(count(target, mix) / count(1 - target, 1 - mix)).mean(axis=0)


@dataclass(frozen=True, eq=False)
class ConfounderModel:
    """One class predicted from the confounders alone: the model that a lexicon must improve on."""

    holdout: Holdout
    cases: Cases
    rows: Logistic
    ridges: np.ndarray
    coefficients: np.ndarray

    @classmethod
    def fit(cls, holdout: Holdout, index: int) -> "ConfounderModel":
        corpus, cases = holdout.corpus, holdout.cases(index)
        design = cases.contrast @ corpus.confounders.design
        design = design[:, np.unique(design.indices)]
        design = sparse.hstack([design, cases.contrast.sum(axis=1)[:, None]], format="csr")
        rows = Logistic(design, cases.target, cases.weights, np.zeros(len(cases.ad)))
        training = ~holdout.held[cases.ad]
        tuning = assign_folds(units(corpus), 5, 2**62)[cases.ad] == 0
        inner, validation = rows.take(training & ~tuning), rows.take(training & tuning)

        def ridges(strength: float) -> np.ndarray:
            return np.append(np.full(design.shape[1] - 1, strength), 0.01)

        _, strength, start = best_on_path(
            _CONFOUNDER_RIDGES,
            lambda strength, start: inner.solve(ridges(strength), start=start),
            lambda coefficients: validation.loss(validation.logits(coefficients)),
        )
        coefficients = rows.take(training).solve(ridges(strength), start=start, tolerance=1e-3)
        return cls(holdout, cases, rows, ridges(strength), coefficients)

    def informativeness(self, columns: sparse.csr_array) -> np.ndarray:
        """Equation 1: the held-out cross-entropy that the phrases save, in nats an ad."""
        rows, cases, count = self.rows, self.cases, columns.shape[1]
        if not count:
            return np.zeros(1 + BLOCKS)
        held = self.holdout.held[cases.ad]
        design = sparse.hstack([rows.design, cases.contrast @ columns], format="csr")
        full = Logistic(design, rows.target, rows.weights, rows.offset)
        coefficients = full.take(~held).solve(
            np.append(self.ridges, np.full(count, _PHRASE_RIDGE)),
            start=np.append(self.coefficients, np.zeros(count)),
            tolerance=1e-3,
        )
        before, after = rows.logits(self.coefficients)[held], full.logits(coefficients)[held]
        target, blocks = rows.target[held], self.holdout.blocks[cases.ad[held]]
        mixed = before + _SHARES[:, None] * (after - before)
        saved = log_loss(before, target) - log_loss(mixed, target)
        saved = saved @ _by_block(blocks, rows.weights[held])
        saved = saved[leave_one_out(saved)[:, 1:].argmax(axis=0), np.arange(BLOCKS)]
        ads = np.bincount(blocks, cases.ads[held], minlength=BLOCKS)
        return divide(leave_one_out(saved), leave_one_out(ads))


def directed(log_odds: np.ndarray, informativeness: np.ndarray) -> np.ndarray:
    """Replicates of I' = log-odds × I, whose mean is the product of the two means.

    Both have shape (splits, 1 + blocks). Two negatives do not make a good lexicon, so I' is then
    negative too.
    """
    odds, gain = log_odds[:, 0].mean(), informativeness[:, 0].mean()
    product = odds * informativeness + gain * log_odds - odds * gain
    return -product if odds < 0 and gain < 0 else product


def _by_block(blocks: np.ndarray, weights: np.ndarray) -> sparse.csr_array:
    return sparse.csr_array((weights, (np.arange(len(blocks)), blocks)), (len(blocks), BLOCKS))
