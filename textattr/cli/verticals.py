"""Classify advertisers into verticals from their keyword spend."""

import argparse
from dataclasses import fields
from pathlib import Path

from textattr.errors import InputError

_ROLES = ("advertiser", "keyword", "spend", "date")


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "spend",
        nargs="+",
        metavar="SPEND",
        help="advertiser, keyword, spend and perhaps date: a file, a folder of CSV or Parquet "
        "parts, or one keyword report an advertiser, named for it",
    )
    add("--labels", required=True, metavar="FILE", help="advertiser and up to three levels")
    add("--categories", metavar="FILE", help="keyword and one or two levels of category")
    add("--out", required=True, metavar="FILE", help="the verticals: .csv, .xlsx or .json")
    add("--scheduler", metavar="ADDRESS", help="add up the log on this Dask cluster")

    add = parser.add_argument_group("model").add_argument
    add(
        "--model",
        default="auto",
        help="auto (the best by cross-validation; default), naive-bayes, softmax, softmax-aic, "
        "softmax-pca or svm",
    )
    add("--features", help="any of keywords, words, level1 and level2, joined by +")
    add("--top-keywords", type=int, default=1000, metavar="N", help="of each vertical (1000)")
    add("--level", type=int, default=1, metavar="N", help="the label level to predict (1)")
    add("--keyword-level", type=int, metavar="N", help="the label level for --top-keywords")
    add("--components", type=float, metavar="N", help="PCA: a count, or a share of the variance")
    add("--days", type=int, metavar="N", help="use only the log's last N days")
    add("--seed", type=int, default=0)

    add = parser.add_argument_group(
        "cut-off", "By default every advertiser gets a vertical."
    ).add_argument
    add("--min-confidence", type=float, metavar="SHARE", help="leave the less sure unclassified")
    add("--precision", type=float, metavar="SHARE", help="choose the cut-off that reaches this")

    add = parser.add_argument_group("further results").add_argument
    add(
        "--report", metavar="FILE", help="a workbook (.xlsx) of tests, keywords and doubtful labels"
    )
    add("--save-categories", metavar="FILE", help="categories from clustering the keywords")
    add("--grid", metavar="FILE", help="the error of each set of features, window and model")
    add("--grid-days", type=day_list, metavar="N,N", help="the grid's windows (7,15,30)")
    add("--grid-models", default="naive-bayes,softmax", metavar="M,M", help="the grid's models")

    add = parser.add_argument_group(
        "reading", "Needed only where a file leaves these open."
    ).add_argument
    for role in _ROLES:
        add(f"--{role}-column", metavar="COLUMN", help=f"the log's {role}")
    add(
        "--label-column", action="append", metavar="COLUMN", help="a level (repeat, coarsest first)"
    )
    add("--decimal", choices=("point", "comma"), help="the decimal mark")
    add("--date-order", choices=("day-first", "month-first"), help="for 01/02/2026")


def day_list(text: str) -> list[int]:
    return [int(days) for days in text.split(",")]


def run(args: argparse.Namespace) -> None:
    from textattr.cli.terminal import terminal_progress
    from textattr.export import write_table, write_workbook
    from textattr.verticals.classifying import Inputs, Settings
    from textattr.verticals.columns import Reading
    from textattr.verticals.grid import run_grid
    from textattr.verticals.result import check_cutoff

    _check_outputs(args)
    check_cutoff(args.min_confidence, args.precision)
    settings = Settings(**{field.name: getattr(args, field.name) for field in fields(Settings)})
    columns = {role: name for role in _ROLES if (name := getattr(args, f"{role}_column"))}
    reading = Reading(columns, args.label_column or (), args.decimal, args.date_order)
    with terminal_progress() as progress:
        inputs = Inputs(args.spend, args.labels, args.categories, reading, args.scheduler)
        split = 0.2 if args.grid else 1.0
        result = inputs.classify(settings, progress.part(0, split))
        result = result.with_cutoff(args.min_confidence, precision=args.precision)
        write_table(result.table, args.out)
        if args.report:
            write_workbook(result.sheets(), args.report)
        if args.save_categories:
            derived = inputs.space(settings.days, settings.seed).categories
            write_table(derived.reset_index(), args.save_categories)
        if args.grid:
            models = args.grid_models.split(",")
            grid = run_grid(inputs, settings, args.grid_days, models, progress.part(split, 1))
            write_table(grid, args.grid)
    print(result, f"Wrote {args.out}.", sep="\n")


def _check_outputs(args: argparse.Namespace) -> None:
    from textattr.export import check_table_path

    if args.report and Path(args.report).suffix.lower() != ".xlsx":
        raise InputError("The report is a workbook of several sheets. End its name with .xlsx.")
    if args.save_categories and args.categories:
        raise InputError("Categories are derived only without --categories. Leave out one option.")
    keep = list(filter(None, [*args.spend, args.labels, args.categories]))
    for path in filter(None, [args.out, args.report, args.save_categories, args.grid]):
        check_table_path(path, keep=keep)
        keep.append(path)
        if any(Path(part).resolve() in Path(path).resolve().parents for part in args.spend):
            raise InputError(
                f"{path} is inside the spend folder, where it would be read as spend next time. "
                "Write it elsewhere."
            )
