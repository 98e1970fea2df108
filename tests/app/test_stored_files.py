"""`tests/fixtures` holds files in version 1 of each format, for later releases to open. Never edit them."""

import shutil
from pathlib import Path

import pytest

from p2p_dubito import audit_transcript
from p2p_dubito.storage.home import Home
from tests.support.parlour import Hasty, next_game, open_parlour, over, play_out, until

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture
def home(own_home):
    shutil.copytree(FIXTURES / "home-1", own_home, dirs_exist_ok=True)
    return Home()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_settings(home, encoding):
    path = home.path / "settings.json"
    path.write_text(path.read_text("utf-8"), encoding)
    assert home.preferences() == {"name": "Zoë", "terminal": "plain"}


def test_the_transcript(home):
    (game,) = home.past_games()
    report = audit_transcript(game.path)
    assert (report.verdict, report.winner, report.plays, report.doubts) == ("valid", "Arlecchino", 33, 12)
    assert " ".join(report.hands[game.name]) == "2S 3D 3B 4B 5C 7S 7B FD FB RC"


async def test_the_half_played_journals(home, no_threads, autojump_clock):
    async with open_parlour() as parlour:
        screen = await parlour.resume("Zoë", strategy=Hasty, pause=1)
        assert " ".join(screen.view.hand) == "AC AD AH 2D 2H 2S 3C 3D 3H 3S 4C 4S 5H 6C 6D 6S 7C JS"
        (view,) = await over(screen)
    report = audit_transcript(view.transcript)
    assert (report.verdict, report.fingerprint, report.removed) == ("valid", "864C9-Z7N35-SARP9-4SQ9D", [])


async def test_an_evening_that_stopped_between_games(own_home, no_threads, autojump_clock):
    shutil.copytree(FIXTURES / "evening-1", own_home / "evenings" / "kept")
    async with open_parlour() as parlour:
        screen = await parlour.resume("Zoë")
        view = await until(screen, lambda view: view.hosting)
        assert (view.table, view.code, [line.text for line in view.chat]) == ("Cucina", "olives", ["Ciao"])
        assert sorted((row.name, row.games) for row in view.standings) == [
            ("Arlecchino", 1),
            ("Bea", 1),
            ("Zoë", 1),
        ]
        phone = screen.table.phones.lent(screen.table.people[2].stored.token)
        await next_game(screen, phone)
        await play_out(screen, phone)
        assert [row.games for row in screen.view.standings] == [2, 2, 2]
