"""A guest signs only what the lobby showed, and is warned of what the table allows."""

from contextlib import asynccontextmanager

import pytest
import trio
from msgspec.structs import replace

from p2p_dubito import DubitoError
from p2p_dubito.core.charter import Player
from p2p_dubito.net import frames
from p2p_dubito.net.lobby.cautions import ChangedRules, HardTime, MisleadingNames, OneComputer
from p2p_dubito.net.lobby.start_check import READING_TIME, UnfairStart
from p2p_dubito.rules.house import Rules
from p2p_dubito.ui.terminal.narrator import Narrator
from tests.app.test_lobby import host, join, names
from tests.support.games import Game
from tests.support.parlour import PORT, SMALL, TABLE, Hasty, open_parlour, over, until
from tests.support.tables import serve_as
from tests.support.views import Paper, terminal_on


def with_settings(**changes):
    return lambda charter: replace(charter, settings=replace(charter.settings, **changes))


def with_player(seat, **changes):
    def change(charter):
        players = [replace(each, **changes) if n == seat else each for n, each in enumerate(charter.players)]
        return replace(charter, players=tuple(players))

    return change


def unchanged(charter):
    return charter


@asynccontextmanager
async def scripted_host(rosters, start):
    """Seats one guest last of four, then sends what these functions make of the honest charter."""
    game = Game(players=3)

    async def attend(channel):
        hello = frames.decode(await channel.receive(), frames.HELLO)
        guest = Player(name=hello.name, bot=hello.bot, key=channel.peer_key.hex(), nonce=hello.nonce)
        charter = replace(game.charter, players=(*game.charter.players, guest))
        for change in rosters:
            await channel.send(frames.encode(frames.Roster(frames.plain(change(charter)), 4)))
        await channel.send(frames.encode(frames.Start(frames.plain(start(charter)), ((),) * 4)))
        await trio.sleep(5)

    async with open_parlour() as parlour, trio.open_nursery() as nursery:
        listener, identity = await parlour.network.listen(PORT), game.seats[0].key
        nursery.start_soon(lambda: serve_as(listener, identity, attend, describe=None))
        yield parlour
        nursery.cancel_scope.cancel()


SWAPS = {
    "rules": with_settings(rules=Rules.preset("fun")),
    "grace": with_settings(grace_ms=1000),
    "doubt time": with_settings(doubt_ms=1),
    "disclosure": with_settings(disclose=False),
    "table": lambda charter: replace(charter, name="Another"),
    "another's name": with_player(1, name="Mino"),
    "another's kind": with_player(1, bot=True),
    "own name, numbered": with_player(3, name="Nina 2"),
    "order": lambda charter: replace(charter, players=charter.players[::-1]),
}


@pytest.mark.parametrize("swap", SWAPS)
async def test_a_start_that_differs_from_the_last_roster_is_refused(
    no_threads, autojump_clock, old_host, swap
):
    async with scripted_host([SWAPS[swap], unchanged], SWAPS[swap]) as parlour:
        await over(nina := await join(parlour, "Nina"))
    assert isinstance(nina.failure, UnfairStart) and not list(parlour.home.journals.iterdir())


@pytest.mark.parametrize("change", [{"name": "Mino"}, {"name": "Nina is dim"}, {"bot": True}])
async def test_a_guest_is_not_made_somebody_else_even_openly(no_threads, autojump_clock, old_host, change):
    lie = with_player(3, **change)
    async with scripted_host([unchanged, lie], lie) as parlour:
        await over(nina := await join(parlour, "Nina"))
    assert isinstance(nina.failure, UnfairStart) and not list(parlour.home.journals.iterdir())


async def test_a_start_with_no_roster_before_it_is_refused(no_threads, autojump_clock, old_host):
    async with scripted_host([], unchanged) as parlour:
        with pytest.raises(UnfairStart):
            await join(parlour, "Nina")


async def test_look_alikes_that_an_older_host_seats_are_pointed_out(no_threads, autojump_clock, old_host):
    twin = with_player(1, name="Nina\u200d")
    async with scripted_host([twin], twin) as parlour:
        view = await until(await join(parlour, "Nina"), lambda view: view.stage == "dealing")
    assert MisleadingNames((1, 3)) in view.cautions


@pytest.mark.parametrize("leaves", [False, True])
async def test_a_late_change_of_rules_is_shown_before_signing(no_threads, autojump_clock, leaves):
    async with open_parlour() as parlour:
        ada, bea, _ = await host(parlour), await join(parlour, "Bea"), await join(parlour, "Ciro")
        ada.change_settings(replace(SMALL, disclose=False))
        ada.start()
        await trio.sleep(READING_TIME - 0.1)
        assert (bea.view.stage, bea.view.cautions) == ("lobby", (ChangedRules(SMALL, starting=True),))
        if leaves:
            await bea.leave()
            await trio.sleep(READING_TIME)
            assert not list(parlour.home.journals.glob("*_1.jsonl"))
        else:
            assert (await until(bea, lambda view: view.hand, seconds=2)).cautions == ()


async def test_an_old_change_of_rules_holds_nothing_up(no_threads, autojump_clock):
    async with open_parlour() as parlour:
        ada, bea, _ = await host(parlour), await join(parlour, "Bea"), await join(parlour, "Ciro")
        ada.change_settings(replace(SMALL, disclose=False))
        await trio.sleep(READING_TIME + 1)
        ada.start()
        await until(bea, lambda view: view.hand, seconds=2)


async def test_the_host_and_the_last_to_come_are_both_warned(no_threads, autojump_clock):
    async with open_parlour() as parlour:
        ada = await host(parlour, seats=3, bots=1, settings=replace(SMALL, grace_ms=5000))
        short = HardTime("grace-short", 5000)
        assert ada.view.cautions == (OneComputer((0, 1), 3), short)
        view = await until(await join(parlour, "Bea"), lambda view: view.hand)
    assert view.cautions == (OneComputer((0, 1), 3), short)
    told = "\n".join(filter(None, Narrator(terminal_on(Paper()), advise=True).news(view)))
    assert "work out the remaining player's hand" in told and "only 5 seconds" in told


async def test_a_bot_that_joins_knows_that_it_is_not_the_hosts(no_threads, autojump_clock):
    async with open_parlour() as parlour:
        await host(parlour, seats=3)
        assert (await (await parlour.computer("Bea", strategy=Hasty)).join(TABLE)).view.cautions == ()


async def test_a_start_before_the_table_is_full_counts_the_seats_again(no_threads, autojump_clock):
    async with open_parlour() as parlour:
        ada, bea = await host(parlour, seats=5, bots=1), await join(parlour, "Bea")
        assert ada.view.cautions == bea.view.cautions == ()
        ada.start()
        for screen in (ada, bea):
            assert (await until(screen, lambda view: view.hand)).cautions[0].all_but_one


async def test_the_lobby_numbers_look_alikes_and_refuses_a_blank(no_threads, autojump_clock):
    async with open_parlour() as parlour:
        first = await (await parlour.computer("you")).host(port=PORT)
        for name in ("Zoë", "Zoe\u0308", "Zoë\u200d"):
            await join(parlour, name)
        assert names(first.view) == ["you 2", "Zoë", "Zoe\u0308 2", "Zoë\u200d 3"]
        with pytest.raises(DubitoError, match="visible"):
            (await parlour.computer("Ada")).rename("\u3164")


async def test_the_hosts_bots_sit_through_its_sleep(no_threads, autojump_clock):
    async with open_parlour() as parlour:
        ada = await host(parlour, seats=4, bots=2)
        autojump_clock.jump(15)
        await trio.sleep(1)
        assert len(ada.view.players) == 3
        await until(await join(parlour, "Bea"), lambda view: view.hand)
