"""The draft score: its ranking of real headlines, its intervals on known truth, and its speed."""

import argparse
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import upworthy
from benchmarks.english import planted_english
from benchmarks.measure import print_table
from benchmarks.reference import SHARED, planted
from textattr import api
from textattr.corpus import build_corpus
from textattr.drafts import fit_draft_model, score_table
from textattr.embeddings import DEFAULT_MODEL
from textattr.reading import Table, prepare_ads
from textattr.runs import RunStore, draft_edits, draft_model, score_drafts

Row = tuple[str, str]
_DRAFTS, _PAIRS = 2_000, 200


def real_headlines(seed: int, language_model: str | None) -> Iterator[Row]:
    tests, claimed, inside = [], [], []
    for train, test in upworthy.folds(seed):
        corpus = build_corpus(prepare_ads(Table.from_frame(train), upworthy.ROLES))
        model = fit_draft_model(corpus, seed, language_model=language_model)
        tests.append(test.assign(score=score_table(model, test, ["headline"])["score"]))
        claimed.append(model.accuracy.share)
        # The two most seen headlines of each test, whose measured ratio is least a matter of luck.
        seen = test.sort_values("impressions", ascending=False).query("clicks > 0")
        pairs = [rows.head(2) for _, rows in seen.groupby("experiment") if len(rows) > 1]
        for rows in pairs[: _PAIRS * (language_model is None)]:
            scored = score_table(model, rows.head(1), ["headline"], rows["headline"].iloc[1])
            first, second = rows["clicks"] / rows["impressions"]
            inside.append(
                scored["test_low"].iloc[0] <= first / second - 1 <= scored["test_high"].iloc[0]
            )
    frame = pd.concat(tests, ignore_index=True)
    name = "Upworthy" + ", with embeddings" * (language_model is not None)
    yield f"{name}: pair accuracy", f"{upworthy.pair_accuracy(frame, frame['score']):.3f}"
    yield f"{name}: the accuracy that the model reports of itself", f"{np.mean(claimed):.3f}"
    if inside:
        yield f"{name}: measured lifts inside `test_low` to `test_high`", f"{np.mean(inside):.0%}"


def known_truth(name: str, ads: pd.DataFrame, truth: pd.DataFrame, seed: int) -> Row:
    """New ads are scored against the average ad. Their true lift follows from planted log-odds."""
    effects = dict(zip(truth["word"], truth["effect"], strict=True))
    ads = ads.sample(frac=1, random_state=seed)
    logit = ads["headline"].map(lambda t: sum(effects.get(p, 0) for p in upworthy.phrases(t)))
    model = fit_draft_model(build_corpus(api.load(ads[_DRAFTS:])), seed)
    scored = score_table(model, ads[:_DRAFTS], ["headline"])
    odds = np.exp(logit[:_DRAFTS] - logit[_DRAFTS:].mean())
    lift = odds / (1 + model.rate * (odds - 1)) - 1
    held = lift.between(scored["lift_low"], scored["lift_high"]).mean()
    width = (scored["lift_high"] - scored["lift_low"]).median()
    figures = f"{lift.corr(scored['lift']):.2f} / {held:.0%} / {width:.2f}"
    return (
        f"{name}: correlation with the true lift / intervals that hold it / median width",
        figures,
    )


def speed(seed: int) -> Iterator[Row]:
    def seconds(work: Callable[[], object]) -> float:
        start = time.process_time()
        work()
        return time.process_time() - start

    ads = planted(70_000, seed)[0]
    run, texts = api.train(ads, "lift"), ads["headline"].tolist()
    with tempfile.TemporaryDirectory() as home:
        store = RunStore(Path(home))
        yield "70,000 ads: saving a run", f"{seconds(lambda: store.save(run)):.2f} s"
        yield "70,000 ads: opening it", f"{seconds(lambda: store.open(store.list()[0].id)):.2f} s"
    yield "70,000 ads: fitting the draft model", f"{seconds(lambda: draft_model(run)):.1f} s"

    def rescore(text: str) -> float:
        return seconds(
            lambda: (score_drafts(run, text, baseline=texts[-1]), draft_edits(run, text))
        )

    each = np.median([rescore(text) for text in texts[:21]])
    yield "Rescoring a draft, with its edits", f"{1000 * each:.0f} ms"
    many = planted(100_000, seed)[0]["headline"]
    yield "Scoring 100,000 drafts", f"{seconds(lambda: score_drafts(run, many)):.1f} s"


def measures(seed: int, embeddings: bool) -> Iterator[Row]:
    yield from real_headlines(seed, None)
    if embeddings:
        yield from real_headlines(seed, DEFAULT_MODEL)
    for count in (500, 4_000, 16_000, 70_000):
        ads, truth = planted(count + _DRAFTS, seed, phrases=count > 4_000)
        yield known_truth(f"{count:,} planted ads (synthetic)", ads, truth, seed)
    yield known_truth("Effects planted on real English", *planted_english(seed), seed)
    yield from speed(seed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--embeddings", action="store_true", help="also with the language model")
    args = parser.parse_args()
    if not SHARED.exists():
        print("Skipped: the reference data is not beside the checkout.")
        return
    print_table(
        ["Drafts and saved runs (CPU time)", "Result"], measures(args.seed, args.embeddings)
    )


if __name__ == "__main__":
    main()
