"""A few seeded evenings, and proof that the simulator notices a broken promise."""

import pytest

from p2p_dubito.app.scores import Scores
from tests.simulation.evenings.evening import LIARS, Broken, simulate_evening


@pytest.mark.parametrize("seed", [1, pytest.param(2, marks=pytest.mark.long)], ids=LIARS[1:])
def test_an_evening_with_a_liar_keeps_its_promises(seed):
    assert simulate_evening(seed)["lies"] > 100


def test_it_notices_standings_that_differ(monkeypatch):
    monkeypatch.setattr(Scores, "standings", lambda scores, by_name: (id(scores),))
    monkeypatch.setattr("tests.simulation.evenings.evening.EVENTFUL_TIME", 0)
    monkeypatch.setattr("tests.simulation.evenings.evening.SETTLING_TIME", 1)
    with pytest.raises(ExceptionGroup) as caught:
        simulate_evening(0)
    assert caught.group_contains(Broken, match="the same standings")
