import csv
import io

import pytest

from textattr.reading import Roles, Upload, prepare_ads, read_table


def _spell(rows, delimiter=",", encoding="utf-8", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, **options).writerows(rows)
    return text.getvalue().encode(encoding)


@pytest.fixture(scope="session")
def spell():
    """Rows as the bytes of a CSV file."""
    return _spell


@pytest.fixture(scope="session")
def table_of():
    """The table of a file that is given as bytes, text or rows."""

    def read(content, **options):
        if isinstance(content, list):
            content = _spell(content)
        data = content.encode() if isinstance(content, str) else content
        return read_table(Upload("report.csv", data), **options)

    return read


@pytest.fixture(scope="session")
def ads_of(table_of):
    return lambda content, **roles: prepare_ads(table_of(content), Roles(**roles))
