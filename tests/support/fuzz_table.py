"""The fuzzer's target for the table protocol: a real table hears frames, and must still be able to deal."""

import os
import tempfile
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import trio
import trio.testing
from msgspec.structs import replace

from p2p_dubito.app.options import Options, Surroundings
from p2p_dubito.app.person import Person, computer_key
from p2p_dubito.app.saving import Shared
from p2p_dubito.app.table import Table
from p2p_dubito.core.settings import Settings
from p2p_dubito.errors import DubitoError
from p2p_dubito.i18n import Language
from p2p_dubito.net import frames
from p2p_dubito.net.channel.transport import MemoryNetwork
from p2p_dubito.net.table import deals
from p2p_dubito.net.table.chat import Chat
from p2p_dubito.net.table.exchange import Exchange
from p2p_dubito.net.table.frames import AT_TABLE, Fetch, Goodbye, Piece, Presence, Records, Roster
from p2p_dubito.net.table.roster import is_sound, revise
from p2p_dubito.storage.evening import EveningFolder, StoredEvening, StoredPerson
from p2p_dubito.storage.home import Home
from p2p_dubito.ui.web.page_state import table_state

HOST, GUEST = b"host", b"guest"  # the first line of an input: which of these the sender is
_CHANNEL = SimpleNamespace(peer_host="192.168.1.20", address=None)


def _stored(number, *names):
    """A computer with its owner and their phones. The keys are fixed, so that stored inputs stay good."""
    secrets = (f"{number}{each:063}" for each in range(99))
    people = [
        StoredPerson(name=name, kind=kind, secret=next(secrets), seat_secret=next(secrets))
        for name, kind in zip(names, ("owner", "phone"), strict=False)
    ]
    return StoredEvening(id="e" * 64, secret=next(secrets), people=people)


def _victim():
    return _stored(1, "Ada", "Bea")


@cache
def _honest_frames(role):
    """The sender's key, the roster at the start, and all that the sender might honestly say next."""
    sender, victim = _stored(2, "Ciro", "Dino"), _victim()
    keys = [computer_key(each).public.hex() for each in (sender, victim)]
    roster = Roster(
        evening=sender.id, name="Kitchen", settings=Settings(), seats=None, host=keys[role != HOST]
    )
    presences = {
        key: Presence(
            people=tuple(Person(stored, each, None).entry for each in stored.people),
            addresses=("192.168.1.20:4000",),
            host=roster.host,
            terms=deals.terms_of(roster.settings),
        )
        for key, stored in zip(keys, (sender, victim), strict=True)
    }
    roster = revise(roster, presences, gone=(), over=True, reached=())
    dealt = deals.dealt(roster, presences, {})
    (game,) = dealt.games
    said = Chat(sender.id).sign(Person(sender, sender.people[0], None).key, "said", "Ciao 🃏")
    others = [said, Records((game,)), Fetch(game, 0), Piece(game, b"{}", dealt.deal.vouchers), Goodbye()]
    later = [replace(roster, seats=4), dealt, replace(dealt, running=False), frames.Refuse("closed"), *others]
    return keys[0], roster, presences[keys[0]], later


def table_seeds():
    async def make():  # a person reads trio's clock
        return [
            b"\n".join([role, frames.encode(presence), frames.encode(frame)])
            for role in (HOST, GUEST)
            for _, _, presence, later in [_honest_frames(role)]
            for frame in later
        ]

    return trio.run(make)


@contextmanager
def _table(roster):
    with tempfile.TemporaryDirectory() as home, patch.dict(os.environ, DUBITO_HOME=home):
        folder = EveningFolder(Path(home, "evening"))
        surroundings = Surroundings(Home(), MemoryNetwork(), None)
        try:
            yield Table(surroundings, Options(), folder, _victim(), Shared(roster), None)
        finally:
            folder.close()


async def _hear(role, lines):
    def carry_on():
        table.declare()
        table.listening.listing()
        for screen in table.screens.values():
            table_state(Language("en"), screen.view)
        if table.hosting:  # or every honest guest would hang up on this host
            assert is_sound(frames.decode(frames.encode(table.roster), AT_TABLE))

    sender, roster, presence, _ = _honest_frames(role)
    with _table(roster) as table:
        membership, exchange = table.membership, Exchange(table.scores, set(), frames.encode)
        with suppress(frames.BadFrame):
            for line in (frames.encode(presence), *lines):
                await membership._hear(sender, _CHANNEL, frames.decode(line, AT_TABLE), exchange)
                carry_on()
        if not table.hosting:  # the sender goes, and this computer inherits whatever it said last
            await membership._hear(sender, _CHANNEL, Goodbye(), exchange)
            membership.take_over()
        carry_on()
        await trio.sleep(60)
        with suppress(DubitoError):
            table.screens[table.owner].start()
        carry_on()
        members = (table.member(person.id) for person in table.people if not person.game)
        assert not any(each and each.state == "playing" for each in members), "stuck in a game that is not on"


def feed_table(data):
    """The first line says who sends, and each later line is a frame."""
    role, *lines = data.split(b"\n")
    trio.run(_hear, HOST if role == HOST else GUEST, lines[:8], clock=trio.testing.MockClock(0, 0))
