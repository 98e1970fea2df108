"""Who gets a seat."""

import pytest
import trio
from msgspec.structs import replace

from p2p_dubito import DubitoError
from p2p_dubito.core.charter import Player
from p2p_dubito.crypto.signing import SigningKey
from p2p_dubito.net import frames
from p2p_dubito.net.channel.channel import LinkClosed
from p2p_dubito.net.channel.code_proof import WrongCode
from p2p_dubito.net.channel.dialling import connect, probe
from p2p_dubito.net.channel.kept_alive import SILENCE_TIME
from p2p_dubito.net.lobby.guest import CALLS, CodeNeeded
from p2p_dubito.net.lobby.start_check import UnfairStart
from tests.support.games import Game
from tests.support.parlour import PORT, SMALL, TABLE, open_parlour, over, play_out, until
from tests.support.tables import serve_as


async def host(parlour, **options):
    return await (await parlour.computer("Ada")).host(port=PORT, **{"settings": SMALL} | options)


async def join(parlour, name, code=None):
    return await (await parlour.computer(name)).join(TABLE, code)


def names(view):
    return [player.name for player in view.players]


async def test_every_screen_shows_the_same_lobby(no_threads, autojump_clock):
    async with open_parlour() as parlour:
        ada = await host(parlour, table="Cucina \x1b[31m🍝")
        twin = await join(parlour, "ada")
        with pytest.raises(DubitoError, match="needs 3 players"):
            ada.start()
        ada.add_bot()
        ada.change_settings(replace(SMALL, doubt_ms=5000))
        view = await until(twin, lambda view: len(view.players) == 3)
        assert (view.table, names(view)) == ("Cucina [31m🍝", ["Ada", "Arlecchino", "ada 2"])
        assert (view.settings.doubt_ms, view.fingerprint) == (5000, ada.view.fingerprint)
        ada.start()
        assert (await until(twin, lambda view: view.hand)).fingerprint == view.fingerprint


async def test_a_guest_who_goes_frees_the_seat(no_threads, autojump_clock):
    async with open_parlour() as parlour:
        ada = await host(parlour, seats=4)
        bea, _ = await join(parlour, "Bea"), await join(parlour, "Ciro")
        await trio.sleep(600)
        assert names(ada.view) == ["Ada", "Bea", "Ciro"]
        await bea.leave()
        await parlour.crash("Ciro")
        await until(ada, lambda view: names(view) == ["Ada"], seconds=15)


@pytest.mark.parametrize(
    ("how", "words"), [("turn", "turned you away"), ("close", "closed"), ("crash", "gone")]
)
async def test_a_guest_is_told_why_the_lobby_ended(no_threads, autojump_clock, how, words):
    async with open_parlour() as parlour:
        ada, bea = await host(parlour), await join(parlour, "Bea")
        if how == "turn":
            ada.turn_away(bea.view.person)
            assert names(ada.view) == ["Ada"]
        else:
            await (ada.leave() if how == "close" else parlour.crash("Ada"))
        (view,) = await over(bea)
        assert view.ending.kind == "closed" and words in str(view.ending.reason)


async def test_a_private_table_admits_only_those_with_the_code(no_threads, autojump_clock):
    async with open_parlour() as parlour:
        ada = await host(parlour, seats=3, bots=1, code="green olives")
        stranger = await parlour.computer("Mino")
        for enter in (stranger.join, stranger.watch):
            with pytest.raises(CodeNeeded):
                await enter(TABLE)
        with pytest.raises(WrongCode):
            await stranger.join(TABLE, "black olives")
        await join(parlour, "Bea", "green olives")
        assert names(await until(ada, lambda view: view.hand)) == ["Ada", "Arlecchino", "Bea"]
        with pytest.raises(CodeNeeded):
            await stranger.watch(TABLE)
        await until(await stranger.watch(TABLE, "green olives"), lambda view: view.events)


async def stranger_says(parlour, *said, version=2):
    """All that a stranger hears after these frames, until the table hangs up."""
    heard = []
    async with await connect(
        parlour.network, [TABLE], SigningKey(bytes(range(32))), version=version
    ) as channel:
        await channel.send(*said)
        with pytest.raises(LinkClosed), trio.fail_after(60):
            while True:
                heard.append(await channel.receive())
    return heard


@pytest.mark.parametrize("closed_by", [{"settings": replace(SMALL, spectators=False)}, {"code": "olives"}])
async def test_nobody_outside_the_roster_gets_into_a_running_game(no_threads, autojump_clock, closed_by):
    async with open_parlour() as parlour:
        screens = await parlour.table(3, **closed_by)
        late = await join(parlour, "Lia", closed_by.get("code"))
        await trio.sleep(5)
        assert bool(late.view.events) == ("code" in closed_by), "a latecomer sees only what spectators may"
        with pytest.raises(DubitoError, match=r"does not allow spectators|private"):
            await (await parlour.computer("Mino")).watch(TABLE)
        game = (await probe(parlour.network, [TABLE])).info.game
        assert await stranger_says(parlour, frames.encode(frames.Link(game, ())), version=1) == []
        assert (await play_out(*screens))[0].ending.kind == "won"


@pytest.mark.parametrize("said", [[], [b"\xff"], [b"[" * 4000], [b'{"type":"join"}'], [b"x" * 100_000]])
async def test_garbage_takes_no_seat(no_threads, autojump_clock, said):
    async with open_parlour() as parlour:
        ada = await host(parlour)
        assert await stranger_says(parlour, *said) == []
        await join(parlour, "Bea")
        assert names(ada.view) == ["Ada", "Bea"]


async def test_a_guest_signs_no_charter_that_lacks_its_own_nonce(no_threads, autojump_clock, old_host):
    game = Game(players=3)

    async def lying_host(channel):
        await channel.receive()
        guest = Player(name="Nina", bot=False, key=channel.peer_key.hex(), nonce="00" * 32)
        charter = replace(game.charter, players=(*game.charter.players, guest))
        await channel.send(frames.encode(frames.Roster(frames.plain(charter), 4)))
        await trio.sleep(5)

    async with open_parlour() as parlour, trio.open_nursery() as nursery:
        listener, identity = await parlour.network.listen(PORT), game.seats[0].key
        nursery.start_soon(lambda: serve_as(listener, identity, lying_host, describe=None))
        with pytest.raises(UnfairStart):
            await join(parlour, "Nina")
        nursery.cancel_scope.cancel()


async def test_the_host_leaves_a_slow_guest_time_to_hear_of_the_start(no_threads, autojump_clock):
    """Over TCP, a keep-alive that meets a closed socket destroys whatever is still being resent."""
    async with open_parlour() as parlour:
        await host(parlour, seats=3, bots=1)
        channel = await connect(parlour.network, [TABLE], SigningKey(bytes(32)), version=1)
        await channel.send(frames.encode(frames.Join("Bea", False, "ab" * 32, "", ())))
        while not isinstance(frames.decode(await channel.receive(), frames.ANSWER), frames.Start):
            pass
        began = trio.current_time()
        with pytest.raises(LinkClosed):
            for _ in range(100):
                await trio.sleep(1)
                await channel.send(frames.KEEP_ALIVE)
        assert SILENCE_TIME <= trio.current_time() - began <= SILENCE_TIME + 1


async def test_a_table_that_was_just_heard_gets_more_than_one_call(no_threads, autojump_clock, monkeypatch):
    async def lossy(address):
        calls.append(address)
        return await (dial(address) if len(calls) >= CALLS else trio.sleep_forever())

    async with open_parlour() as parlour:
        await host(parlour)
        nearby, calls, dial = await probe(parlour.network, [TABLE]), [], parlour.network.dial
        monkeypatch.setattr(parlour.network, "dial", lossy)
        assert names((await (await parlour.computer("Bea")).join(nearby)).view) == ["Ada", "Bea"]
        calls.clear()
        with pytest.raises(DubitoError, match="no answer"):
            await join(parlour, "Ciro")
        assert calls == [TABLE], "a typed address may be a typo, so it fails soon"
