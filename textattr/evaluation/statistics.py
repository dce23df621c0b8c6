"""The paper's Table 4."""

import numpy as np
import pandas as pd

from textattr.corpus import Corpus

MEANINGS = {
    "Ads": "The ads that are learned from, after rows for the same ad were added up (N).",
    "Vocabulary": "How many different words and marks the ads use (|V|).",
    "Words an ad": "The average number of words and marks in an ad, over all its text columns.",
    "Characters an ad": "The average length of an ad, over all its text columns.",
}


def corpus_statistics(corpus: Corpus) -> pd.DataFrame:
    """One row, with the columns of `MEANINGS`."""
    uses = corpus.stream.uses
    characters = sum(column.str.len().sum() for _, column in corpus.ads.text.items())
    values = len(corpus), np.count_nonzero(uses), uses.sum(), characters
    table = pd.DataFrame([values], columns=list(MEANINGS))
    averaged = table.columns[2:]
    return table.assign(**table[averaged] / len(corpus))
