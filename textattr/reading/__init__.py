"""Files to a table, and a table with column roles to ads."""

from textattr.reading.ads import Accounting, Ads
from textattr.reading.dates import parse_dates
from textattr.reading.files import read_table
from textattr.reading.names import columns_of_kind, kind_of, name_key
from textattr.reading.numbers import Ambiguous, parse_numbers
from textattr.reading.outcome import Outcome
from textattr.reading.prepare import prepare_ads
from textattr.reading.roles import Roles
from textattr.reading.sources import Source, Upload
from textattr.reading.suggest import suggest_roles
from textattr.reading.table import Table, find_column
from textattr.reading.totals import total_rows

__all__ = [
    "Accounting",
    "Ads",
    "Ambiguous",
    "Outcome",
    "Roles",
    "Source",
    "Table",
    "Upload",
    "columns_of_kind",
    "find_column",
    "kind_of",
    "name_key",
    "parse_dates",
    "parse_numbers",
    "prepare_ads",
    "read_table",
    "suggest_roles",
    "total_rows",
]
