"""Fitting the draft model: a few clear effects, plus many small ones, among comparable ads."""

from dataclasses import replace
from itertools import compress

import numpy as np
import pandas as pd

from textattr.corpus import Corpus
from textattr.corpus.confounders import cross
from textattr.drafts.clear import ClearEffects, findings
from textattr.drafts.design import LETTERS, build_design
from textattr.drafts.model import KINDS, DraftModel
from textattr.drafts.ridge import Ridge
from textattr.drafts.trial import Trial, run_trial
from textattr.progress import SILENT, Progress
from textattr.threads import one_blas_thread

# The clear effects come from every ad. The rest uses a sample of at most this many tokens, which
# bounds time and memory; a language model reads far more slowly.
MOST_TOKENS, MOST_TRIAL_TOKENS, MOST_EMBEDDED_TOKENS = 3_000_000, 1_000_000, 400_000
_ADS_SAMPLED_TOGETHER = 50
# However little the known words do, a new one is not known to do nothing.
_LEAST_NEW_WORD_VARIANCE = 0.03**2


@one_blas_thread()
def fit_draft_model(
    corpus: Corpus, seed: int = 0, progress: Progress = SILENT, language_model: str | None = None
) -> DraftModel:
    """The same for every method. `language_model` adds sentence embeddings: see `embeddings`."""
    progress(0.0, "Finding the phrases that stand out")
    clear = ClearEffects.of(corpus)
    most = MOST_TOKENS if language_model is None else MOST_EMBEDDED_TOKENS
    sample = _part(corpus, _sample(corpus, most, seed))
    progress(0.15, "Reading the ads" + " with the language model" * (language_model is not None))
    design = build_design(sample, seed, language_model)
    rows = _sample(sample, MOST_TRIAL_TOKENS, seed)
    trial = run_trial(_part(sample, rows), design.take(rows), seed, progress.part(0.3, 0.85))

    progress(0.85, "Weighing every word")
    clear = replace(clear, weight=trial.trust * clear.weight)
    ridge = Ridge.of(sample, design, clear.offset(sample))
    weights = ridge.own(ridge.solve(trial.scale, ridge.excess))
    weights, clear = trial.slope * weights, replace(clear, weight=trial.slope * clear.weight)
    new_word = (1 + LETTERS**2) * trial.scale**2 + clear.rare_word_variance(corpus)
    return DraftModel(
        terms=_merged(corpus, _dense_terms(ridge, weights, trial), clear.terms(corpus)),
        findings=findings(corpus),
        new_word_weight=design.new_word_weight(design.split(weights)[0]),
        new_word_variance=max(new_word, ridge.undetectable_variance, _LEAST_NEW_WORD_VARIANCE),
        ad_variance=trial.ad_variance,
        rate=float(corpus.outcome.values[:, 0].sum() / corpus.outcome.trials.sum()),
        accuracy=trial.accuracy,
        language_model=language_model,
    )


def _merged(corpus: Corpus, dense: pd.DataFrame, clear: pd.DataFrame) -> pd.DataFrame:
    terms = pd.concat([clear, dense]).groupby(["kind", "key"], as_index=False, sort=False)
    # Both parts doubt one and the same sum, so their variances do not add up.
    terms = terms.agg({"weight": "sum", "variance": "max", "mean": "first"})
    terms = terms.sort_values("kind", key=lambda kinds: kinds.map(KINDS.index), kind="stable")
    used = np.zeros(len(corpus.stream.words) + 1, dtype=bool)  # The last entry serves BREAK.
    used[corpus.stream.ids] = True
    seen = terms["key"].isin(compress(corpus.stream.words, used)) | (terms["kind"] != "word")
    return terms.assign(seen=seen).reset_index(drop=True)


def _dense_terms(ridge: Ridge, weights: np.ndarray, trial: Trial) -> pd.DataFrame:
    """A word's parts are summed into one weight. Letters keep theirs too, for new words.

    A variance is that of the term alone. Terms that go together are each counted in full, which
    errs towards wide intervals.
    """
    design = ridge.design
    parts, rest = design.split(weights)
    part_spreads, rest_spreads = design.split(design.spreads(trial.scale))
    word_information, rest_information = ridge.information
    word_prior = design.makeup_in_drafts.power(2) @ part_spreads**2
    word_prior = np.maximum(word_prior, ridge.undetectable_variance)
    words = {
        "kind": "word",
        "key": design.words,
        "weight": design.makeup_in_drafts @ parts,
        "variance": 1 / (word_information + 1 / word_prior),
        "mean": design.held.mean(axis=0),
    }
    letters = {
        "kind": "letters",
        "key": pd.array(design.letters, dtype="str"),
        "weight": LETTERS * parts[: len(design.letters)],
        "variance": 0.0,
        "mean": 0.0,
    }
    others = design.rest_terms[["kind", "key"]].assign(
        weight=rest,
        variance=1 / (rest_information + rest_spreads**-2.0),
        mean=design.rest.mean(axis=0),
    )
    return pd.concat([pd.DataFrame(words), pd.DataFrame(letters), others])


def _sample(corpus: Corpus, tokens: int, seed: int) -> np.ndarray:
    """Rows that hold about so many tokens, drawn in batches of comparable ads."""
    if len(corpus.stream.ids) <= tokens:
        return np.arange(len(corpus))
    random = np.random.default_rng(seed)
    groups = corpus.confounders.groups
    order = np.lexsort((corpus.families, groups))
    place = np.empty(len(corpus), dtype=int)
    place[order] = np.arange(len(corpus)) - np.searchsorted(groups[order], groups[order])
    batch = cross(groups, place // _ADS_SAMPLED_TOGETHER)
    order = np.argsort(random.permutation(batch.max() + 1)[batch], kind="stable")
    return np.sort(order[np.cumsum(np.diff(corpus.stream.starts)[order]) <= tokens])


def _part(corpus: Corpus, rows: np.ndarray) -> Corpus:
    """The corpus itself where it can be, since it remembers what has been worked out."""
    return corpus if len(rows) == len(corpus) else corpus.take(rows)
