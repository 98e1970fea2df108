"""A seat whose program has been replaced by one that cheats."""

import os

import pytest

from p2p_dubito import audit_transcript
from p2p_dubito.core.seat.secrets import SeatSecrets
from p2p_dubito.net import frames
from p2p_dubito.net.channel.dialling import connect
from p2p_dubito.net.channel.transport import MEMORY_HOST, Address
from p2p_dubito.rules.moves import Play
from p2p_dubito.storage.journal import read_header
from tests.support.games import NAMES
from tests.support.parlour import TABLE, in_turn_order, open_parlour, over, until


def header(parlour, screen):
    return read_header(parlour.home.journal_path(screen.participant.charter, screen.view.me))[0]


def plays(seat, screen, count):
    """That many different plays of one card, all signed for the same step."""
    state, view = screen.participant.situation.state, screen.view
    return [seat.move(state, Play((card,), "A")) for card in view.hand[:count]]


async def post(parlour, seat, victim, message):
    address = Address(MEMORY_HOST, header(parlour, victim).port)
    channel = await connect(parlour.network, [address], seat.key, expect_key=victim.person.seat.key.public)
    link = frames.Link(seat.charter.game.hex(), ())
    await channel.send(frames.encode(link), frames.encode(frames.Posts([message])))
    return channel


@pytest.mark.parametrize(("position", "count", "code"), [(1, 1, "out-of-turn"), (0, 2, "double-signed")])
async def test_proven_cheating_ends_the_game_for_every_honest_player(
    no_threads, autojump_clock, position, count, code
):
    async with open_parlour() as parlour:
        honest = in_turn_order(await parlour.table(players=5))
        watcher = await (await parlour.computer("Ivo")).watch(TABLE)
        await until(watcher, lambda view: view.events)
        cheat, absent = honest.pop(position), honest.pop()
        seat = SeatSecrets(
            cheat.participant.charter, bytes.fromhex(header(parlour, cheat).secret), os.urandom
        )
        messages = plays(seat, cheat, count)
        await parlour.crash(NAMES[seat.number], NAMES[absent.view.me])

        # Each message goes to one player only.
        for victim, message in zip(honest, messages, strict=False):
            await post(parlour, seat, victim, message)
        views = await over(*honest, watcher)
        views += await over(await parlour.resume(NAMES[absent.view.me]))

    for view in views:
        assert (view.ending.kind, view.ending.seats) == ("cheating", (seat.number,))
        assert view.ending.code == code
        assert not (view.can_play or view.can_doubt)
        report = audit_transcript(view.transcript)
        assert (report.verdict, report.culprit, report.code) == ("cheating", NAMES[seat.number], code)
