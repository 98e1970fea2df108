"""The host's side of a lobby. Once the game starts, the host is a seat like any other."""

import hmac
import os
from collections.abc import Callable, Sequence

import trio
from msgspec.structs import replace

from p2p_dubito.core.charter import BadCharter, Charter, Player
from p2p_dubito.core.settings import Settings
from p2p_dubito.errors import DubitoError
from p2p_dubito.i18n import Phrase
from p2p_dubito.names import seat_name
from p2p_dubito.net import frames
from p2p_dubito.net.cautions import Caution, computers_by_address, table_cautions
from p2p_dubito.net.channel import Channel
from p2p_dubito.net.mesh import MAX_SPECTATORS
from p2p_dubito.net.transport import MEMORY_HOST, Address
from p2p_dubito.net.wire import SILENCE_TIME, Wire
from p2p_dubito.rules.house import MAX_PLAYERS, MIN_PLAYERS


class Lobby:
    """The host is seat 0. The `ticket` stands in for a code; with `invited_only`, nothing else does."""

    def __init__(
        self,
        draft: Charter,
        seats: int | None,
        own_addresses: Callable[[], Sequence[Address]],
        on_change: Callable[[], None],
        *,
        invited_only: bool,
    ) -> None:
        self.draft = draft
        self.seats = seats
        self.ticket = os.urandom(16).hex()
        self.invited_only = invited_only
        self.start_frame: frames.Start | None = None
        self.ended = trio.Event()
        self._own_addresses = own_addresses
        self._on_change = on_change
        self._guests: dict[str, tuple[Wire, tuple[str, ...]]] = {}  # by key, with where they listen
        self._own_bots: dict[str, int] = {}  # by key, with their ports
        self._watchers: set[Wire] = set()
        self._book = self._address_book()

    @property
    def free_seats(self) -> int:
        return (self.seats or MAX_PLAYERS) - len(self.draft.players)

    def is_invited(self, hello: frames.Join) -> bool:
        return hmac.compare_digest(hello.ticket, self.ticket)

    def cautions(self) -> tuple[Caution, ...]:
        players = self.draft.players
        programs = [0 if player.key in self._own_bots else seat for seat, player in enumerate(players)]
        planned = None if self.start_frame else self.seats
        return table_cautions(self.draft, computers_by_address(self._book) or programs, planned)

    def change_settings(self, settings: Settings) -> None:
        self._update(replace(self.draft, settings=settings))
        for wire in () if settings.spectators else self._watchers:
            _send_off(wire, frames.Refuse("no-spectators"))

    def turn_away(self, seat: int) -> None:
        if not 0 < seat < len(self.draft.players):
            raise DubitoError(Phrase("error.no-such-guest"))
        key = self.draft.players[seat].key
        _send_off(self._guests[key][0], frames.Refuse("turned-away"))
        self._unseat(key)

    def start(self) -> None:
        if len(self.draft.players) < MIN_PLAYERS:
            raise DubitoError(Phrase("error.too-few", least=MIN_PLAYERS))
        self._book = self._address_book()
        self.start_frame = frames.Start(frames.plain(self.draft), self._book)
        self._end(self.start_frame)

    def close(self) -> None:
        self._end(frames.Refuse("closed"))

    async def emptied(self) -> None:
        """Wait until the last word has gone out to everybody."""
        for wire in self._wires():
            await wire.closed.wait()

    async def seat(self, channel: Channel, hello: frames.Join) -> None:
        key = channel.peer_key.hex()
        name = seat_name(hello.name, self.draft.names)
        player = Player(name=name, bot=hello.bot, key=key, nonce=hello.nonce)
        try:
            player.check()
        except BadCharter:
            return
        if channel.peer_key in self.draft.keys or not self.free_seats:
            await channel.send(frames.encode(frames.Refuse("full")))
            return
        addresses = frames.read_addresses(hello.addresses, channel.peer_host)
        if channel.peer_host == MEMORY_HOST and hello.bot and self.is_invited(hello) and addresses:
            self._own_bots[key] = addresses[0].port
        wire = Wire(channel, in_process=key in self._own_bots)
        self._guests[key] = (wire, frames.write_addresses(addresses))
        self._update(replace(self.draft, players=(*self.draft.players, player)))
        if len(self.draft.players) == self.seats:
            self.start()
        try:
            await wire.run(_expect_nothing)
        finally:
            if key in self._guests and self._guests[key][0] is wire and not self.ended.is_set():
                self._unseat(key)

    async def show(self, channel: Channel) -> None:
        """Let a spectator wait for the game."""
        if len(self._watchers) >= MAX_SPECTATORS:
            await channel.send(frames.encode(frames.Refuse("full")))
            return
        self._watchers.add(wire := Wire(channel))
        wire.send(self._roster())
        try:
            await wire.run(_expect_nothing)
        finally:
            self._watchers.discard(wire)

    def _address_book(self) -> tuple[tuple[str, ...], ...]:
        """The host's bots are wherever the host is now, which may not be where they sat down."""
        own = self._own_addresses()
        guests = (
            frames.write_addresses(Address(host, self._own_bots[player.key]) for host, _ in own)
            if player.key in self._own_bots
            else self._guests[player.key][1]
            for player in self.draft.players[1:]
        )
        return (frames.write_addresses(own), *guests)

    def _wires(self) -> list[Wire]:
        return [*(wire for wire, _ in self._guests.values()), *self._watchers]

    def _roster(self) -> bytes:
        return frames.encode(frames.Roster(frames.plain(self.draft), self.seats))

    def _unseat(self, key: str) -> None:
        del self._guests[key]
        self._own_bots.pop(key, None)
        self._update(replace(self.draft, players=tuple(p for p in self.draft.players if p.key != key)))

    def _update(self, draft: Charter) -> None:
        self.draft = draft
        self._book = self._address_book()
        roster = self._roster()
        for wire in self._wires():
            wire.send(roster)
        self._on_change()

    def _end(self, last_word: frames.Start | frames.Refuse) -> None:
        if not self.ended.is_set():
            self.ended.set()
            for wire in self._wires():
                _send_off(wire, last_word)


def _send_off(wire: Wire, last_word: frames.Start | frames.Refuse) -> None:
    wire.send(frames.encode(last_word))
    if isinstance(last_word, frames.Start):
        # The guest hangs up. If we did, its next keep-alive would reset a link that may still be resending.
        wire.drop_after(SILENCE_TIME)
    else:
        wire.finish()


async def _expect_nothing(frame: bytes) -> None:
    raise frames.BadFrame
