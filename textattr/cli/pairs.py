"""The options that label ads by the paper's pairs, shared by the commands that learn from ads."""

import argparse
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from textattr.reading import Ads


def add_pair_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "pairs",
        "Keep only pairs of a best and a worst ad, as the paper does. Most ads are dropped.",
    )
    group.add_argument("--pairs", action="store_true", help="implied by the options below")
    group.add_argument("--pair-high", type=float, metavar="97.5", help="percentile of a high ad")
    group.add_argument("--pair-low", type=float, metavar="2.5", help="percentile of a low ad")
    group.add_argument(
        "--pair-by",
        action="append",
        metavar="COLUMN",
        help="a confounder that a pair shares (repeatable; all categories by default)",
    )
    group.add_argument(
        "--pair-among", choices=("group", "all"), help="whose percentiles (default: the group's)"
    )


def paired_from_args(args: argparse.Namespace, ads: "Ads") -> "Ads":
    """`ads` as they are, unless pairs were asked for."""
    from textattr.corpus.labelling import Pairing, label_pairs

    options = {
        "high": args.pair_high,
        "low": args.pair_low,
        "by": args.pair_by and tuple(args.pair_by),
        "among": args.pair_among,
    }
    given = {name: value for name, value in options.items() if value is not None}
    return label_pairs(ads, Pairing(**given)) if args.pairs or given else ads
