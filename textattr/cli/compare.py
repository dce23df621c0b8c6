"""Compare the methods on held-out ads, and say which to trust."""

import argparse
import sys
from pathlib import Path

from textattr.cli.pairs import add_pair_options, paired_from_args
from textattr.cli.roles import add_role_options, ads_from_args, table_from_args
from textattr.cli.terminal import terminal_progress
from textattr.methods.registry import METHODS


def configure(parser: argparse.ArgumentParser) -> None:
    add_role_options(parser)
    add_pair_options(parser)
    add = parser.add_argument
    add("--out", required=True, metavar="FILE", help=".csv or .json: the measures; .xlsx: all")
    add("--methods", metavar="M,M", help=f"by default all of: {', '.join(METHODS)}")
    add("--ngrams", metavar="1-4", help="phrase lengths; a range from 1 adds single words alone")
    add("--seeds", type=int, metavar="4", help="how many splits to train and test on")
    add("--seed", type=int, metavar="0", help="the seed that the splits are drawn from")
    add("--top", type=int, metavar="50", help="phrases a class in each lexicon")
    add("--curve", action="store_true", help="also say whether more ads would help")
    add("--segment", metavar="COLUMN", help="study each value of this column on its own")
    add("--scheduler", metavar="ADDRESS", help="train on this Dask cluster, which gets the ads")


def run(args: argparse.Namespace) -> None:
    from textattr import cluster, export
    from textattr.corpus import build_corpus
    from textattr.evaluation.grid import run_study
    from textattr.evaluation.plan import Plan
    from textattr.evaluation.segments import Segments, run_segments, segment_values
    from textattr.evaluation.study import Study
    from textattr.reading import find_column

    options = {name: getattr(args, name) for name in Plan.__dataclass_fields__}
    plan = Plan(**{name: value for name, value in options.items() if value is not None})
    export.check_table_path(args.out, keep=args.ads)
    cluster.check(args.scheduler)
    table = table_from_args(args)
    ads = paired_from_args(args, ads_from_args(args, table))
    result: Study | Segments
    with terminal_progress() as progress:
        if args.segment is None:
            corpus = build_corpus(ads, plan.ngrams, progress.part(0, 0.02))
            result = run_study(
                corpus, plan, scheduler=args.scheduler, progress=progress.part(0.02, 1)
            )
        else:
            values = segment_values(ads, table, find_column(table, args.segment))
            result = run_segments(ads, values, plan, scheduler=args.scheduler, progress=progress)

    if Path(args.out).suffix.lower() == ".xlsx":
        export.write_workbook(result.tables(), args.out)
    else:
        export.write_table(result.table, args.out)
    for failure in result.failures:
        print("textattr:", failure, file=sys.stderr)
    print(*result.findings, sep="\n")
