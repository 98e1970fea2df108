import pytest

from tests.simulation.memo import shared_verdicts


@pytest.fixture(autouse=True)
def each_verdict_once():
    with shared_verdicts():
        yield
