"""Score and rank draft ads with a saved run."""

import argparse

from textattr.cli.terminal import terminal_progress


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("saved", metavar="RUN", help="a run from `lexicon --save`, or downloaded from the app")
    add("drafts", metavar="DRAFTS", help="one draft a row: CSV, TSV, Excel or Parquet")
    add("--text", metavar="COLUMN", action="append", help="ad text (repeatable; else recognised)")
    add("--out", metavar="FILE", required=True, help="where to write: .csv, .xlsx or .json")
    add("--baseline", metavar="TEXT", help="the ad that lifts are over (default: the average ad)")
    add(
        "--platform", metavar="NAME", help="check lengths: google, microsoft, meta, linkedin, email"
    )
    add("--sheet", metavar="NAME", help="the workbook's sheet to read")
    add("--embeddings", action="store_true", help="also use a language model (slower)")


def run(args: argparse.Namespace) -> None:
    from textattr.drafts import score_table
    from textattr.drafts.limits import find_platform
    from textattr.drafts.table import check_has_header, text_columns
    from textattr.drafts.words import accuracy_sentence
    from textattr.embeddings import DEFAULT_MODEL
    from textattr.export import check_table_path, write_table
    from textattr.reading import read_table
    from textattr.runs import draft_model, open_run
    from textattr.runs.scoring import check_good_label

    check_table_path(args.out, keep=[args.saved, args.drafts])
    platform = find_platform(args.platform) if args.platform else None
    saved, given = open_run(args.saved), args.text or ()
    check_good_label(saved)
    table = read_table(args.drafts, args.sheet, expect=given or saved.ads.roles.text)
    if not given:
        check_has_header(table, saved.ads.roles.text)
    columns = text_columns(table.frame, given, saved.ads.roles.text, table.name)
    with terminal_progress() as progress:
        language_model = DEFAULT_MODEL if args.embeddings else None
        model = draft_model(saved, progress.part(0, 0.8), language_model)
        progress(0.8, "Scoring the drafts")
        scored = score_table(model, table.frame, columns, args.baseline, platform)
        write_table(scored, args.out)
    source = " The run's ads are synthetic." * saved.ads.synthetic
    print(f"Scored {len(scored):,} drafts from {', '.join(columns)} into {args.out}.{source}")
    for row in table.removed.query("Reason != 'empty row' and Content != ''").head(10).itertuples():
        print(f"Row {row.Row} was not scored ({row.Reason}): {row.Content}")
    print(accuracy_sentence(model.accuracy))
