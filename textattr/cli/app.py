"""Open the dashboard in a browser. It is served to this computer only."""

import argparse
import runpy
import sys

from textattr.errors import InputError

# The dashboard's config.toml says the same, but flags also win over environment variables.
_PRIVATE = ("--server.address=127.0.0.1", "--browser.gatherUsageStats=false")
_STOP_SECONDS = 10


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, help="default: 8501, or the next that is free")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")


def run(args: argparse.Namespace) -> None:
    if args.port is not None and not 0 < args.port < 2**16:
        raise InputError(f"{args.port} cannot be a port. Give a number from 1 to 65535.")
    from textattr.jobs import stop_jobs
    from textattr.samples import dashboard_root

    flags = [*_PRIVATE]
    if args.port is not None:
        flags.append(f"--server.port={args.port}")
    if args.no_browser:
        flags.append("--server.headless=true")
    # As `python -m streamlit run`, but in this process, so that stopping it stops the server.
    sys.argv = ["streamlit", "run", str(dashboard_root() / "app.py"), *flags]
    try:
        runpy.run_module("streamlit", run_name="__main__")
    finally:
        stop_jobs(_STOP_SECONDS)
