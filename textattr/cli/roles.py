"""The ADS argument and the ROLES options, shared by the commands that read ads."""

import argparse
from typing import TYPE_CHECKING

from textattr.errors import InputError

if TYPE_CHECKING:
    from textattr.reading import Ads, Roles, Table


def add_role_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "ads", nargs="+", metavar="ADS", help="reports: CSV, TSV, Excel or Parquet, zipped or not"
    )
    group = parser.add_argument_group("roles", "A role that is left out is recognised.")

    def column(option: str, meaning: str, action: str = "store") -> None:
        group.add_argument(option, metavar="COLUMN", action=action, help=meaning)

    column("--text", "ad text (repeatable)", "append")
    column("--clicks", "outcome: clicks, with --impressions")
    column("--impressions", "how often the ad was shown")
    column("--ctr", "outcome: a rate")
    column("--label", "outcome: two or more classes")
    group.add_argument("--positive", metavar="VALUE", help="the good label, if it is not evident")
    column("--confounder", "what to hold fixed, in place of the recognised (repeatable)", "append")
    column("--numeric", "a confounder that is an amount, not a category (repeatable)", "append")
    group.add_argument("--no-numeric", action="store_true", help="all confounders are categories")
    group.add_argument("--no-confounders", action="store_true", help="hold nothing fixed")

    group = parser.add_argument_group("reading", "Needed only where a file leaves these open.")
    group.add_argument("--sheet", metavar="NAME", help="the workbook's sheet to read")
    group.add_argument("--decimal", choices=("point", "comma"), help="the decimal mark")
    group.add_argument("--ctr-unit", choices=("fraction", "percent"), help="for rates without %%")
    group.add_argument("--date-order", choices=("day-first", "month-first"), help="for 01/02/2026")


def roles_from_args(args: argparse.Namespace) -> "Roles":
    from textattr.reading import Roles

    if args.no_confounders and (args.confounder or args.numeric):
        raise InputError("--no-confounders was given with a confounder. Leave out one of them.")
    if args.no_numeric and args.numeric:
        raise InputError("--no-numeric was given with --numeric. Leave out one of them.")
    return Roles(
        text=tuple(args.text or ()),
        confounders=() if args.no_confounders else args.confounder and tuple(args.confounder),
        numeric=() if args.no_numeric else args.numeric and tuple(args.numeric),
        label=args.label,
        positive=args.positive,
        ctr=args.ctr,
        clicks=args.clicks,
        impressions=args.impressions,
        decimal=args.decimal,
        ctr_unit=args.ctr_unit,
        date_order=args.date_order,
    )


def table_from_args(args: argparse.Namespace) -> "Table":
    from textattr.reading import read_table

    return read_table(args.ads, args.sheet, expect=roles_from_args(args).columns)


def ads_from_args(args: argparse.Namespace, table: "Table | None" = None) -> "Ads":
    """Pass `table` where it has already been read."""
    from textattr.reading import prepare_ads

    return prepare_ads(table or table_from_args(args), roles_from_args(args))
