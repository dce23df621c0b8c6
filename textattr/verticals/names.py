"""When two spellings are the same advertiser, keyword or label."""

import pandas as pd

UNCLASSIFIED = "Unclassified"

# What reports and spreadsheets put in a cell that has no value.
_BLANKS = ("", "-", "--", "–", "—", "?", "n/a", "#n/a")


def tidy(names: pd.Series) -> pd.Series:
    """The names as text with single spaces, and empty where a cell holds no name."""
    text = names.astype("str").fillna("").str.replace(r"[\s\xa0]+", " ", regex=True).str.strip()
    return text.mask(text.str.lower().isin(_BLANKS), "")


def key(names: pd.Series) -> pd.Series:
    """What names are matched by: letter case, spacing and Unicode form do not count."""
    return tidy(tidy(names).str.normalize("NFKC")).str.lower()


def keyword_key(keywords: pd.Series) -> pd.Series:
    """The keyword without match-type marks: [exact], "phrase" and +modified +broad."""
    bare = key(keywords).str.replace(r'^(?:\[(.*)\]|["“”„](.*)["“”])$', r"\1\2", regex=True)
    return bare.str.replace(r"(^| )\+([^ +])", r"\1\2", regex=True).str.strip()


def usual_spelling(names: pd.Series) -> pd.Series:
    """Each name as it is most often spelled."""
    spelled = pd.DataFrame({"name": tidy(names), "key": key(names)})
    counts = spelled.groupby(["key", "name"]).size().sort_values(ascending=False, kind="stable")
    usual = counts.reset_index().drop_duplicates("key").set_index("key")["name"]
    return spelled["key"].map(usual).astype("str")
