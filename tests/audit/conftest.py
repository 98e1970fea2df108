import pytest

from p2p_dubito.core.referee import judge
from tests.support.audits import game_with_removals, plain_game

_JUDGED = {}


@pytest.fixture(scope="session")
def game():
    return plain_game()


@pytest.fixture(scope="session")
def removals():
    return game_with_removals()


@pytest.fixture
def save(tmp_path):
    def save(name, data):
        (tmp_path / name).write_bytes(data)
        return tmp_path / name

    return save


@pytest.fixture
def saved(game, tmp_path):
    path = tmp_path / "game.jsonl"
    path.write_bytes(game.transcript())
    return path


@pytest.fixture(autouse=True)
def referee_that_remembers(monkeypatch):
    """The same proofs are audited hundreds of times, and what passed against a state passes again."""
    check = judge.check

    def remembering(state, message):
        if (key := (state.hash, message.id)) not in _JUDGED:
            _JUDGED[key] = check(state, message)
        return _JUDGED[key]

    monkeypatch.setattr(judge, "check", remembering)
