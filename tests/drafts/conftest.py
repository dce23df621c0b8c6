import pytest

import textattr
from tests.simulate import simulate


@pytest.fixture(scope="session")
def run():
    return textattr.train(simulate(2_000), "lift", confounders="brand", depth=10)
