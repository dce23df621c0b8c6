"""The `textattr` command. Each command imports its libraries only when it runs."""

import argparse
import atexit
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from textattr.errors import InputError

# Each module has `configure(parser)`, `run(args)`, and a docstring that is the command's help.
COMMANDS = ("app", "inspect", "lexicon", "compare", "score", "report", "verticals")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See `{self.prog} --help`.")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="textattr", description="Find which ad wording works, whoever it is by.")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name in COMMANDS:
        module = import_module(f"textattr.cli.{name}")
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.configure(command)
        command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    # The libraries' imports make a million objects that never die. Searching them for garbage,
    # over and over and again at exit, takes a tenth of a short command's time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # As `threads.one_blas_thread`, for every command, and without starting the threads at all.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        args = build_parser().parse_args(argv)
        args.run(args)
    except (InputError, OSError) as error:
        print("textattr:", " ".join(str(error).split()), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0
