"""Traits of style that no single phrase captures."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

LENGTH_TRAIT = "10 more characters"

# RE2 patterns. An insertion such as {KeyWord:Boots} is read as its default text.
_PATTERNS = {
    "A digit": r"\p{Nd}",
    "A price": r"\p{Sc} ?\p{Nd}|\p{Nd}[ \x{a0}]?(?:\p{Sc}|(?:USD|EUR|GBP|CHF)\b)",
    "A question mark": r"[?？¿؟]",
    "An exclamation mark": r"[!！¡]",
    "A word in capitals": r"(?:^|\PL)\p{Lu}{3,}(?:\PL|$)",
    "An emoji": r"[\x{1F000}-\x{1FAFF}\x{2600}-\x{27BF}\x{2B50}\x{2B55}\x{231A}\x{23F0}-\x{23F3}]",
}
_INSERTION_NAME = r"\{[^{}:]*:?([^{}]*)\}"


def measure_traits(text: pd.DataFrame) -> pd.DataFrame:
    """One row an ad: its length in tens of characters, and 0 or 1 for each other trait."""
    traits = pd.DataFrame(0.0, index=text.index, columns=[LENGTH_TRAIT, *_PATTERNS])
    for _, column in text.items():
        cells = pa.array(column.fillna(""), pa.large_string())
        cells = pc.replace_substring_regex(cells, _INSERTION_NAME, r"\1")
        traits[LENGTH_TRAIT] += pc.utf8_length(cells).to_numpy() / 10
        for name, pattern in _PATTERNS.items():
            found = pc.match_substring_regex(cells, pattern).to_numpy(zero_copy_only=False)
            traits.loc[found, name] = 1.0
    return traits
