import pandas as pd
import pytest

from textattr.verticals import classify, sample_files


@pytest.fixture(scope="session")
def sample():
    """The sample's spend, labels and categories."""
    return tuple(pd.read_csv(path) for path in sample_files())


@pytest.fixture(scope="session")
def truth():
    return pd.read_csv(sample_files()[0].with_name("synthetic_truth.csv"), index_col="advertiser")


@pytest.fixture(scope="session")
def result():
    return classify(*sample_files())


@pytest.fixture
def shops():
    """Twelve shoe shops and eight banks, all labelled, and one more of each that is not."""
    rows, labels = [], {}
    for vertical, count, keywords in (
        ("Retail", 13, ["red shoes", "boots", "sandals"]),
        ("Finance", 9, ["car loans", "mortgage", "savings"]),
    ):
        for number in range(count):
            name = f"{vertical[0]}{number}"
            rows += [(name, keywords[(number + i) % 3], 5.0 + number + i) for i in range(2)]
            labels |= {name: vertical} if number else {}
    return pd.DataFrame(rows, columns=["advertiser", "keyword", "spend"]), labels
