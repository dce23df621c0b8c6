"""Columns that a report implies: the landing page's host, the month, and the paper's brand."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from textattr.reading.cells import as_text, distinct, to_series
from textattr.reading.dates import parse_dates
from textattr.reading.names import columns_of_kind, name_key

FILE_NAME = "File name"
LANDING_HOST = "Landing host"
MONTH = "Month"
ACCOUNT_AND_HOST = "Account + landing host"

# Also finds the first address of a list, as the Google Ads API gives it.
_HOST = r"""^[\["'\s]*(?:[a-z]+://)?(?:[^/@\s]*@)?(?:www\d?\.)?(?P<host>[^/:?#\s"',\]{]+\.[^/:?#\s"',\]{]+)"""


def derivable(columns: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """Each column that can be derived, and the columns that it is made from."""
    urls, hosts, dates, accounts = (
        columns_of_kind(columns, kind) for kind in ("url", "host", "date", "account")
    )
    recipes: dict[str, tuple[str, ...]] = {}
    if urls:
        recipes[LANDING_HOST] = (urls[0],)
    if dates:
        recipes[MONTH] = (dates[0],)
    if accounts and (hosts or urls):
        # The IDs come last in order of preference, and here they are the better choice.
        recipes[ACCOUNT_AND_HOST] = (accounts[-1], (hosts or urls)[0])
    taken = set(map(name_key, columns))
    return {name: parts for name, parts in recipes.items() if name_key(name) not in taken}


def derive(name: str, parts: Sequence[pd.Series], date_order: str | None) -> pd.Series:
    if name == LANDING_HOST:
        return _hosts(parts[0]).rename(name)
    if name == MONTH:
        codes, months = pd.factorize(parse_dates(parts[0], date_order).astype("M8[M]").astype(int))
        names = np.char.replace(np.datetime_as_string(months.astype("M8[M]")), "NaT", "")
        return to_series(as_text(pd.Series(names)).take(codes), name)
    return (parts[0] + " " + _hosts(parts[1])).str.strip().rename(name)


def _hosts(urls: pd.Series) -> pd.Series:
    codes, texts = distinct(urls)
    hosts = pc.struct_field(pc.extract_regex(pc.utf8_lower(texts), _HOST), "host")
    return to_series(hosts.fill_null("").take(codes))
