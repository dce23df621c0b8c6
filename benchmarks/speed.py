"""Time and memory through the command line and Python, beside the peer. All ads are synthetic."""

import argparse
import json
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import pandas as pd

import textattr
from benchmarks.measure import Measured, print_table, run_module, seconds
from benchmarks.reference import planted
from benchmarks.responsive import responsive_ads

SEED = 200
METHODS = ("lift", "dr", "ca")
UNIGRAMS = ("--label", "label", "--confounder", "brand", "--ngrams", "1")
KINDS: dict[str, Callable[[int], pd.DataFrame]] = {
    "headlines": lambda ads: planted(ads, SEED, phrases=True)[0],
    "responsive": lambda ads: responsive_ads(ads, SEED),
}


def cell(measured: Measured) -> str:
    return f"{measured.seconds:.1f} s, {measured.gigabytes:.2f} GB"


def beside_the_peer(folder: Path) -> Iterator[list[str]]:
    frame, ads, out = planted(70_000, SEED)[0], folder / "ads.csv", folder / "out.csv"
    frame.to_csv(ads, index=False)
    peer = run_module("benchmarks.peer", ads, out, repeats=3)
    parts = json.loads(peer.output)
    yield ["File to lexicon, a whole process", "peer", cell(peer), ""]
    for method in METHODS:
        command = ["lexicon", ads, *UNIGRAMS, "--method", method, "--out", out]
        ours = run_module("textattr", *command, repeats=3)
        yield ["", method, cell(ours), f"{peer.seconds / ours.seconds:.1f}"]

    total = sum(parts.values())
    yield ["Tokenising and training, in Python", "peer", f"{total:.1f} s", ""]
    textattr.train(frame.head(1000), "ca")  # loads the libraries, as the peer's timing has
    for method, ngrams in [*((method, "1") for method in METHODS), ("lift", "1-4"), ("ca", "1-4")]:
        loaded = textattr.load(frame, label="label", confounders="brand")
        ours = seconds(partial(textattr.train, loaded, method, ngrams=ngrams, depth=50))
        yield ["", f"{method}, n-grams {ngrams}", f"{ours:.1f} s", f"{total / ours:.1f}"]
    yield ["Training alone", "peer", f"{parts['training']:.1f} s", ""]
    yield ["`textattr --help`", "", cell(run_module("textattr", "--help", repeats=3)), ""]


def commands(frame: pd.DataFrame, folder: Path) -> Iterator[str]:
    ads, drafts, run, out = (folder / n for n in ("a.csv", "d.csv", "r.textattr", "out.csv"))
    frame.to_csv(ads, index=False)
    frame.head(1000).to_csv(drafts, index=False)
    lexicon = ["lexicon", ads, "--out", out, "--method"]
    for command in (
        ["inspect", ads],
        *([*lexicon, method] for method in METHODS),
        [*lexicon, "lift", "--save", run],
        ["score", run, drafts, "--out", out],
        ["report", run, "--out", folder / "report.html"],
        ["compare", ads, "--methods", "dr,r", "--seeds", 1, "--out", out],
    ):
        yield cell(run_module("textattr", *command))


def calls(frame: pd.DataFrame, folder: Path) -> Iterator[str]:
    """One session, in which later calls reuse what earlier ones worked out."""
    start = time.perf_counter()
    ads = textattr.load(frame)
    yield f"{time.perf_counter() - start:.2f}"
    start = time.perf_counter()
    run = textattr.train(ads, "lift")
    yield f"{time.perf_counter() - start:.2f}"
    text, phrase = ads.text.iloc[0].tolist(), run.lexicon().table["phrase"][0]
    for work in (
        partial(textattr.train, ads, "dr"),
        partial(textattr.train, ads, "ca"),
        lambda: textattr.explain(text, run).html(),
        partial(run.lift, phrase),
        run.traits,
        partial(textattr.score_drafts, run, text[0]),
        partial(textattr.save_run, run, folder / "r.textattr"),
        partial(textattr.report_html, run),
        partial(textattr.compare, ads, methods=["dr", "r"], seeds=1),
    ):
        yield f"{seconds(work):.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ads", type=int, nargs="*", default=[1_000, 70_000, 100_000, 1_000_000])
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS))
    parser.add_argument("--parts", nargs="+", default=["peer", "commands", "calls"])
    args = parser.parse_args()
    cases = [(kind, ads) for kind in args.kinds for ads in args.ads]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if "peer" in args.parts:
            print_table(["Job", "Method", "Time", "Times as fast"], beside_the_peer(folder))
        if "commands" in args.parts:
            later = ["lift `--save`", "`score` 1,000", "`report`", "`compare` DR, R"]
            print_table(
                ["Ads", "`inspect`", *METHODS, *later],
                ([f"{n:,} {kind}", *commands(KINDS[kind](n), folder)] for kind, n in cases),
            )
        if "calls" in args.parts:
            later = ["a map", "a phrase", "traits", "first draft", "save", "report", "DR against R"]
            print_table(
                ["Ads", "load", *METHODS, *later],
                ([f"{n:,} {kind}", *calls(KINDS[kind](n), folder)] for kind, n in cases),
            )


if __name__ == "__main__":
    main()
