"""The sparse part: phrases whose effect stands out, from the analysis behind every lexicon."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from textattr.corpus import Corpus
from textattr.drafts.design import owned
from textattr.drafts.model import phrase_key
from textattr.effects import phrase_effects, phrase_lifts
from textattr.effects.grades import FINDING_Q

# A longer phrase that was not selected gets a term at this chance of mattering.
_LEAST_CHANCE = 0.05


@dataclass(frozen=True, eq=False)
class ClearEffects:
    """Columns of the corpus, with the mean and variance of the effect that each has if it is
    one of the few that matter. What all phrases do in a small way is left to the dense part."""

    columns: np.ndarray
    weight: np.ndarray
    variance: np.ndarray

    @classmethod
    def of(cls, corpus: Corpus) -> "ClearEffects":
        found = phrase_effects(corpus)[0]
        chances, means, spreads = found.prior.posterior(found.effect, found.error, found.covariates)
        weight = (chances * means)[1:].sum(axis=0)
        variance = (chances * (means**2 + spreads**2))[1:].sum(axis=0) - weight**2
        kept = (corpus.vocabulary.sizes == 1) | (
            (1 - chances[0] > _LEAST_CHANCE) & (found.budget > 0)
        )
        kept[found.selected] = True
        # Of phrases that the same ads hold, one has been tested and carries the effect.
        weight[found.budget == 0] = 0
        return cls(np.flatnonzero(kept), weight[kept], variance[kept])

    def offset(self, corpus: Corpus) -> np.ndarray:
        """Their sum in each ad of a corpus that has the same columns."""
        weights = np.zeros(corpus.matrix.shape[1])
        weights[self.columns] = self.weight
        return corpus.matrix @ weights

    def terms(self, corpus: Corpus) -> pd.DataFrame:
        tokens = corpus.vocabulary.tokens(self.columns)
        return pd.DataFrame(
            {
                "kind": np.where(corpus.vocabulary.sizes[self.columns] == 1, "word", "phrase"),
                "key": pd.array([phrase_key(phrase) for phrase in tokens], dtype="str"),
                "weight": self.weight,
                "variance": self.variance,
                "mean": corpus.support[self.columns] / len(corpus),
            }
        )

    def rare_word_variance(self, corpus: Corpus) -> float:
        """The variance of the rarest words, which is the best guide to that of a new one."""
        words = corpus.vocabulary.sizes[self.columns] == 1
        rarest = np.argsort(corpus.support[self.columns][words])[:200]
        return float(self.variance[words][rarest].mean()) if words.any() else 0.0


def findings(corpus: Corpus) -> pd.DataFrame:
    """The phrases that surely help or harm, with the very numbers that a lexicon gives them."""
    selected = phrase_effects(corpus)[0].selected
    table = phrase_lifts(corpus, selected)[["ads", "lift", "lift_low", "lift_high", "q_value"]]
    keys = [phrase_key(phrase) for phrase in corpus.vocabulary.tokens(selected)]
    table.insert(0, "key", pd.array(keys, dtype="str"))
    table["owned"] = owned(corpus, corpus.matrix[:, selected].astype(float))
    backed = (table["q_value"] <= FINDING_Q) & (table["lift_low"] * table["lift_high"] > 0)
    return table[backed].reset_index(drop=True)
