"""One split of the ads, and the comparisons on which a lexicon is judged there."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from textattr.corpus import Corpus, assign_folds, pairs_within, per_ads, units
from textattr.corpus.families import join
from textattr.corpus.labelling import class_shares, reliability
from textattr.errors import InputError
from textattr.evaluation.plan import FOLDS

FEWEST_ADS = 200
BLOCKS = 100
_FEWEST_COMPARABLE, _FEWEST_BLOCKS, _FEWEST_A_CLASS = 40, 10, 20
# With fewer training ads a group's level is so unsure that words which hint at it would earn I.
_FEWEST_TO_KNOW_A_GROUP = 30
_PARTNERS = 11
_ENOUGH_CLUSTERS = 30
_REMEDY = "Export a longer period or more campaigns."


@dataclass(frozen=True, eq=False)
class Cases:
    """What one class's models predict: single ads, or which of two ads in a group did better.

    `contrast` has shape (cases, ads): a 1 at the ad, and in a pair a -1 at its partner. `ad` is
    the first of those, and `ads` is the weight of both.
    """

    contrast: sparse.csr_array
    target: np.ndarray
    weights: np.ndarray
    ad: np.ndarray
    ads: np.ndarray


@dataclass(frozen=True, eq=False)
class Holdout:
    """For each ad: whether it is `held` out, its `classes`, its weight, and its jackknife block."""

    corpus: Corpus
    held: np.ndarray
    classes: np.ndarray
    weights: np.ndarray
    blocks: np.ndarray

    @classmethod
    def of(cls, corpus: Corpus, seed: int, split: int) -> "Holdout":
        rounds, fold = divmod(split, FOLDS)
        held = assign_folds(units(corpus), FOLDS, seed + rounds * 2**32) == fold
        return cls(corpus, held, *_graded(corpus))

    def training_rows(self, eighths: int) -> np.ndarray:
        """Whole units, with each smaller share inside the larger ones."""
        rows = np.flatnonzero(~self.held)
        return rows[assign_folds(units(self.corpus)[rows], 8, len(rows)) < eighths]

    def cases(self, index: int) -> Cases:
        """An ad of a group that training knows well stands alone. In any other group ads are
        compared in pairs, which is the likelihood conditional on the group."""
        groups, shares = self.corpus.confounders.groups, self.corpus.outcome.shares[:, index]
        known = np.bincount(groups, ~self.held)[groups] >= _FEWEST_TO_KNOW_A_GROUP
        single = np.flatnonzero(known)
        first, second = pairs_within(np.flatnonzero(~known), 2 * groups + self.held, _PARTNERS, 0)
        differ = shares[first] != shares[second]
        first, second = first[differ], second[differ]
        # Each ad shares its weight among its pairs.
        partners = np.bincount(np.append(first, second), minlength=len(groups))
        paired = np.minimum(self.weights[first], self.weights[second])
        paired *= (1 / partners[first] + 1 / partners[second]) / 2
        ads = sparse.eye_array(len(groups), format="csr")
        return Cases(
            sparse.vstack([ads[single], ads[first] - ads[second]], format="csr"),
            np.append(self.classes[single, index], shares[first] > shares[second]),
            np.append(self.weights[single], paired),
            np.append(single, first),
            np.append(self.weights[single], 2 * paired),
        )


def cluster_count(corpus: Corpus) -> float:
    """How many equal blocks the jackknife's blocks are worth."""
    return _effective(_graded(corpus)[2])


def check_splittable(corpus: Corpus, seed: int, splits: int) -> None:
    """Refuse ads whose held-out part would give a table of noise."""
    if len(corpus) < FEWEST_ADS:
        raise InputError(
            f"Too few ads to compare methods: {len(corpus)}, and at least {FEWEST_ADS} are needed, "
            f"as a quarter is set aside for testing. {_REMEDY}"
        )
    sizes = _graded(corpus)[0].sum(axis=0)
    if sizes.min() < _FEWEST_A_CLASS:
        raise InputError(
            f"Too few ads are “{corpus.outcome.classes[sizes.argmin()]}” to compare methods: "
            f"{sizes.min():.0f}, and each class needs {_FEWEST_A_CLASS}. {_REMEDY}"
        )
    for split in range(splits):
        holdout = Holdout.of(corpus, seed, split)
        held = holdout.held
        if min(len(np.unique(holdout.blocks[side])) for side in (held, ~held)) < _FEWEST_BLOCKS:
            raise InputError(
                "Too few different ads to compare methods: most are copies of a few texts, "
                f"which must stay on one side of a split. {_REMEDY}"
            )
        cases = holdout.cases(0)
        comparable = len(np.unique(cases.contrast[held[cases.ad]].indices))
        if comparable < _FEWEST_COMPARABLE:
            raise InputError(
                f"Too few test ads share their confounders with another ad: {comparable}, and "
                f"{_FEWEST_COMPARABLE} are needed. Use a broader confounder, or add ads."
            )


@per_ads
def _graded(corpus: Corpus) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Classes, weights and blocks. A block holds whole brands, where there are enough of them."""
    clusters = join(units(corpus), corpus.confounders.groups)
    if _effective(clusters) < _ENOUGH_CLUSTERS:
        clusters = units(corpus)
    weights = reliability(corpus.outcome)
    # The seed is no split's, or each fold would be made of whole blocks.
    blocks = assign_folds(clusters, BLOCKS, 2**63)
    return class_shares(corpus.outcome), weights / weights.max(), blocks


def _effective(codes: np.ndarray) -> float:
    return float(len(codes) ** 2 / np.square(np.bincount(codes)).sum())
