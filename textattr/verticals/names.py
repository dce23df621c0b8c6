"""When two spellings are the same advertiser, keyword or label."""

import pandas as pd

UNCLASSIFIED = "Unclassified"

# What reports and spreadsheets put in a cell that has no value.
_BLANKS = ("-", "--", "–", "—", "?", "n/a", "N/A", "#N/A")


def tidy(names: pd.Series) -> pd.Series:
    """The names as text with single spaces, and empty where a cell holds no name."""
    text = _replace(names.astype("str").fillna(""), "  |[\t\r\n\xa0]", "[ \t\r\n\xa0]+", " ")
    text = text.str.strip()
    return text.mask(text.isin(_BLANKS), "")


def key(names: pd.Series) -> pd.Series:
    """What names are matched by: not letter case, spacing, Unicode form or a last full stop."""
    text = names.astype("str").fillna("")
    if not text.str.isascii().all():
        text = text.str.normalize("NFKC")
    return _replace(tidy(text), r"\.$", r"([^.])\.$", r"\1").str.lower()


def keyword_key(keywords: pd.Series) -> pd.Series:
    """The keyword without match-type marks: [exact], "phrase" and +modified +broad."""
    bare = _replace(key(keywords), '^[\\["“”„]', r'^(?:\[(.*)\]|["“”„](.*)["“”])$', r"\1\2")
    return _replace(bare, r"\+", r"(^| )\+([^ +])", r"\1\2").str.strip()


def usual_spelling(names: pd.Series) -> pd.Series:
    """Each name as it is most often spelled."""
    spelled = names.value_counts().sort_index().sort_values(ascending=False, kind="stable").index
    usual = tidy(spelled.to_series()).groupby(key(spelled.to_series())).transform("first")
    return names.map(usual).astype("str")


def _replace(text: pd.Series, sign: str, pattern: str, replacement: str) -> pd.Series:
    """Looking for a `sign` of the pattern first is many times faster where few cells have it."""
    found = text.str.contains(sign).to_numpy()
    if found.any():
        text = text.copy()
        text[found] = text[found].str.replace(pattern, replacement, regex=True).array
    return text
