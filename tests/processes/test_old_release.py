"""Sharing a table with release 1, installed from git. docs/developing.md says how to install it."""

import pytest

from tests.support.namespaces import ROOT, Lan, unavailable
from tests.support.players import BOT, DEALT, SHORT_GAME, WON, Player, audit, finish

OLD = ROOT / ".venv" / "release-1" / "bin" / "dubito"
OLD_PROGRAM = ("env", "-u", "PYTHONPATH", OLD)  # or it could import this checkout
HOST = ("host", "--players", 3, *SHORT_GAME, "--pause", 0)


@pytest.fixture
def lan():
    if not OLD.exists():
        unavailable("needs release 1 in .venv/release-1")
    with Lan(3) as lan:
        yield lan


def seat(lan, folder, number, *arguments, old):
    name = ("Ada", "Bea", "Ciro")[number]
    return Player(lan.hosts[number], folder, name, *arguments, **({"program": OLD_PROGRAM} if old else {}))


def play_twice(players, first_to_ask):
    for player in players:
        player.play_on()
    for player in players:
        player.wait_for(f"(?s){WON}.*[Tt]ype (rematch|ready)")
    for player in [first_to_ask, *(each for each in players if each is not first_to_ask)]:
        player.type("rematch")
    for player in players:
        player.wait_for(f"(?s){WON}.*{DEALT}.*{WON}")
        player.transcript = player.transcript.with_stem(f"{player.name}-2")
    second = finish(*players)
    assert second["game"] != audit(players[0].folder / "Ada.jsonl")["game"]


def test_an_old_guest_finds_a_private_table_chats_and_is_offered_the_next_game(lan, tmp_path):
    code = ("--code", "green olives")
    ada = seat(lan, tmp_path, 0, *HOST, "--players", 4, "--bots", 1, *code, old=False)
    bea, ciro = (
        seat(lan, tmp_path, 1, "join", *code, old=True),
        seat(lan, tmp_path, 2, "join", *code, old=False),
    )
    for player in (ada, bea, ciro):
        player.wait_for(DEALT)
    bea.type("say from the old one")
    ciro.type("say from the new one")
    ada.wait_for("from the old one")
    bea.wait_for("from the new one")
    play_twice([ada, bea, ciro], first_to_ask=ada)
    assert ada.output.count("from the new one") == 1


@pytest.mark.parametrize("proposer", [0, 2], ids=["the old host proposes", "a new guest proposes"])
def test_an_old_host_seats_new_guests_for_a_game_and_a_rematch(lan, tmp_path, proposer):
    players = [seat(lan, tmp_path, 0, *HOST, old=True)]
    players += [seat(lan, tmp_path, number, "join", old=False) for number in (1, 2)]
    play_twice(players, first_to_ask=players[proposer])


@pytest.mark.parametrize("old_players", [True, False], ids=["an old game", "a new game"])
def test_a_spectator_follows_a_game_of_the_other_release(lan, tmp_path, old_players):
    ada = seat(lan, tmp_path, 0, *HOST, "--bots", 2, old=old_players)
    ada.hold()
    watcher = seat(lan, tmp_path, 1, "watch", old=not old_players)
    watcher.wait_for("Players: ")
    finish(ada, watcher)


def test_a_game_begun_in_release_1_is_resumed_in_this_one(lan, tmp_path):
    ada, bea = (
        seat(lan, tmp_path, 0, *HOST, "--bots", 1, old=True),
        seat(lan, tmp_path, 1, "join", *BOT, old=True),
    )
    ada.hold()
    ada.kill()
    finish(ada.resume(*BOT), bea)
