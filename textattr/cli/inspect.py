"""Show how a report is read: its ads, totals, column roles and dropped rows."""

import argparse
import json
from typing import TYPE_CHECKING, Any

from textattr.cli.pairs import add_pair_options, paired_from_args
from textattr.cli.roles import add_role_options, ads_from_args, table_from_args

if TYPE_CHECKING:
    from textattr.reading import Ads, Table


def configure(parser: argparse.ArgumentParser) -> None:
    add_role_options(parser)
    add_pair_options(parser)
    parser.add_argument("--json", action="store_true", help="print JSON, for scripts")


def run(args: argparse.Namespace) -> None:
    table = table_from_args(args)
    facts = _facts(table, paired_from_args(args, ads_from_args(args, table)))
    print(json.dumps(facts, indent=2) if args.json else _report(facts))


def _facts(table: "Table", ads: "Ads") -> dict[str, Any]:
    roles, accounting = ads.roles, ads.accounting
    return {
        "ads": len(ads),
        "clicks": accounting.clicks,
        "impressions": accounting.impressions,
        "text": list(roles.text),
        "confounders": list(ads.confounders),
        "numeric": list(roles.numeric or ()),
        "outcome": {
            "kind": ads.outcome.kind,
            "columns": list(roles.outcome_columns),
            "classes": list(ads.outcome.classes),
        },
        "rows": accounting.rows_read,
        "used": accounting.used,
        "merged": accounting.merged,
        "dropped": dict(accounting.dropped),
        "capped": accounting.capped,
        "columns": list(table.columns),
        "sheets": list(table.sheets),
        "notes": list(ads.notes),
    }


def _report(facts: dict[str, Any]) -> str:
    outcome = facts["outcome"]
    classes = f" ({', '.join(outcome['classes'])})" if outcome["kind"] == "label" else ""
    used = {*facts["text"], *facts["confounders"], *outcome["columns"]}
    confounders = [name + " (amount)" * (name in facts["numeric"]) for name in facts["confounders"]]
    dropped = "".join(f", {n:,} dropped ({reason})" for reason, n in facts["dropped"].items())
    counts = ("ads", "clicks", "impressions")
    lines = {name.title(): f"{facts[name]:,}" for name in counts if facts[name] is not None} | {
        "Text": ", ".join(facts["text"]),
        "Outcome": " / ".join(outcome["columns"]) + classes,
        "Confounders": ", ".join(confounders) or "none",
        "Not used": ", ".join(name for name in facts["columns"] if name not in used) or "none",
        "Rows": f"{facts['rows']:,}: {facts['used']:,} used, {facts['merged']:,} merged{dropped}",
    }
    report = [f"{name:<12} {value}" for name, value in lines.items()]
    report += [f"{'Note':<12} {note}" for note in facts["notes"]]
    # A file's own words must not be able to send commands to the terminal.
    return "\n".join("".join(filter(str.isprintable, line)) for line in report)
