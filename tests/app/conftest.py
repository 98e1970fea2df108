import pytest

from p2p_dubito.app import entering


@pytest.fixture
def old_host(monkeypatch):
    """Whoever is dialled counts as a host that speaks only wire version 1."""

    async def no_roster(*arguments):
        return None

    monkeypatch.setattr(entering, "ask_for_roster", no_roster)
