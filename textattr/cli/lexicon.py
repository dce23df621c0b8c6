"""Train one method, and write the phrases that go with high and low results."""

import argparse
import sys

from textattr.cli.pairs import add_pair_options, paired_from_args
from textattr.cli.roles import add_role_options, ads_from_args
from textattr.cli.terminal import terminal_progress
from textattr.methods.registry import DEFAULT_METHOD, METHODS


def configure(parser: argparse.ArgumentParser) -> None:
    add_role_options(parser)
    add_pair_options(parser)
    add = parser.add_argument
    add("--out", required=True, metavar="FILE", help="the lexicon: .csv, .xlsx or .json")
    add("--method", default=DEFAULT_METHOD, metavar="M", help=f"one of: {', '.join(METHODS)}")
    add("--ngrams", default="1-4", metavar="1-4", help="words a phrase: one size, or a range")
    add("--top", type=int, default=50, metavar="50", help="phrases a class")
    add("--seed", type=int, default=0, metavar="0", help="one seed gives one result")
    add("--preset", default="default", choices=("default", "paper"), help="paper: as printed")
    add("--save", metavar="RUN", help="also save the run, with its ads, for `score` and the app")


def run(args: argparse.Namespace) -> None:
    from textattr import export
    from textattr.corpus import build_corpus
    from textattr.files import check_writable
    from textattr.lexicon import check_top
    from textattr.runs import Settings, save_run, train_run
    from textattr.runs.run import DEFAULT_DEPTH

    check_top(args.top)
    depth = max(args.top, DEFAULT_DEPTH) if args.save else args.top
    settings = Settings(args.method.lower(), args.ngrams, args.seed, args.preset, depth)
    export.check_table_path(args.out, keep=args.ads)
    if args.save:
        check_writable(args.save, keep=[*args.ads, args.out])
    with terminal_progress() as progress:
        progress(0.0, "Reading the ads")
        ads = paired_from_args(args, ads_from_args(args))
        corpus = build_corpus(ads, settings.ngrams, progress.part(0.1, 0.2))
        trained = train_run(corpus, settings, progress.part(0.2, 0.95))
        lexicon = trained.lexicon(args.top)
        export.write_table(lexicon.table, args.out)
        if args.save:
            progress(0.95, "Saving the run")
            save_run(trained, args.save)

    for note in ads.notes:
        print("textattr:", note, file=sys.stderr)
    held = ", ".join(ads.confounders) or "nothing"
    found, listed = len(lexicon.findings), len(lexicon.table)
    print(f"Read {len(ads):,} ads, with the text in {', '.join(ads.text)}. Held fixed: {held}.")
    if found:
        print(f"The evidence backs {found} of the {listed} phrases in {args.out}.")
    elif len(ads.confounders.columns) and lexicon.table["lift"].isna().all():
        print(
            f"No phrase in {args.out} can be told apart from what is held fixed. "
            "Choose a confounder whose groups hold several different ads (--confounder)."
        )
    else:
        print(f"The data cannot tell yet: luck could explain all {listed} phrases in {args.out}.")
