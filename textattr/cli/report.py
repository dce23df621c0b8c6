"""Write a saved run's findings as one HTML page for a client."""

import argparse
from pathlib import Path

from textattr.errors import InputError
from textattr.files import check_writable, replacing


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("saved", metavar="RUN", help="a run from `lexicon --save`, or downloaded from the app")
    add("--out", metavar="FILE", required=True, help="where to write: .html")
    add("--top", type=int, default=15, help="phrases a class (default: %(default)s)")
    add("--title", help="the heading, such as the client's name")


def run(args: argparse.Namespace) -> None:
    from textattr.report import report_html
    from textattr.runs import open_run

    check_writable(args.out, keep=[args.saved])
    if Path(args.out).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"A report is a web page, and {args.out} is not. End its name in .html.")
    page = report_html(open_run(args.saved), args.top, args.title)
    with replacing(args.out) as file:
        file.write(page.encode())
    print(f"Wrote {args.out}. Open it in a browser, which can also print it to PDF.")
