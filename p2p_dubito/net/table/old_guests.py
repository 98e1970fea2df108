"""The host's side of the lobby of wire version 1, for guests that speak nothing newer (SPEC 13.1).

Such a guest knows one game at a time. It waits in a lobby whose host is one of the seats, is sent the
charter, and hangs up. So each is shown to the roster as a computer with one person, who is always ready.
"""

import hmac
import os
from collections.abc import Callable
from typing import NamedTuple

from p2p_dubito.core.charter import BadCharter, Player
from p2p_dubito.crypto.hashing import digest
from p2p_dubito.net import frames
from p2p_dubito.net.channel.channel import Channel
from p2p_dubito.net.channel.kept_alive import SILENCE_TIME, KeptAliveChannel
from p2p_dubito.net.mesh.mesh import MAX_SPECTATORS
from p2p_dubito.net.table import deals
from p2p_dubito.net.table.frames import Entry, Presence, Roster
from p2p_dubito.net.table.roster import has_room, is_barred


class _Guest(NamedTuple):
    """An old peer that waits in the lobby."""

    link: KeptAliveChannel
    host_key: str  # the seat key that it met, which must be in every charter that it is sent
    nonce: str
    entry: Entry
    addresses: tuple[str, ...]


def old_member_key(name: str, host: str = "") -> str:
    """An old peer has new keys for each game, so it is known by its name and its address."""
    return digest("table old peer", name.encode(), host.encode()).hex()


class OldGuests:
    """The old peers that wait for the next game. The `ticket` stands in for a code in a rematch offer."""

    def __init__(self, on_change: Callable[[], None]) -> None:
        self.ticket = os.urandom(16).hex()
        self._on_change = on_change
        self._guests: dict[str, _Guest] = {}  # by member key
        self._watchers: dict[KeptAliveChannel, str] = {}  # with the seat key that each met
        self._shown: dict[KeptAliveChannel, bytes] = {}

    @property
    def seated(self) -> bool:
        return bool(self._guests)

    @property
    def nonces(self) -> dict[str, str]:
        return {guest.entry.seat: guest.nonce for guest in self._guests.values()}

    def is_invited(self, hello: frames.Join) -> bool:
        return hmac.compare_digest(hello.ticket, self.ticket)

    def presences(self, terms: str) -> dict[str, Presence]:
        return {
            key: Presence(people=(guest.entry,), addresses=guest.addresses, terms=terms)
            for key, guest in self._guests.items()
        }

    async def seat(self, channel: Channel, hello: frames.Join, roster: Roster) -> str | None:
        """Until the guest goes or is dealt in. Returns why not, if it is refused."""
        seat = channel.peer_key.hex()
        try:
            Player(name="?", bot=hello.bot, key=seat, nonce=hello.nonce).check()
        except BadCharter:
            return None
        key = old_member_key(hello.name, channel.peer_host)
        key = old_member_key(seat) if key in self._guests else key
        entry = Entry(
            key=key, name=hello.name, kind="owner", bot=hello.bot, wish="ready", seat=seat, voucher=None
        )
        others = [member for member in roster.members if member.key != key]
        if is_barred(roster, key, channel.peer_host, hello.name):
            return "turned-away"
        if not has_room(others, entry) or any(
            seat == each.seat or hello.nonce == each.key for each in others
        ):
            return "full"
        addresses = frames.write_addresses(frames.read_addresses(hello.addresses, channel.peer_host))
        guest = self._guests[key] = _Guest(
            KeptAliveChannel(channel), channel.own_key.hex(), hello.nonce, entry, addresses
        )
        try:
            await self._hold(guest.link)
        finally:
            if self._guests.get(key) is guest:
                del self._guests[key]
                self._on_change()
        return None

    async def let_watch(self, channel: Channel) -> str | None:
        """Let a spectator wait for the game."""
        if len(self._watchers) >= MAX_SPECTATORS:
            return "full"
        self._watchers[link := KeptAliveChannel(channel)] = channel.own_key.hex()
        try:
            await self._hold(link)
        finally:
            self._watchers.pop(link, None)
        return None

    def show(self, roster: Roster) -> None:
        """Bring every guest's lobby up to date."""
        listed = [member for member in roster.members if member.state in ("ready", "awaited")]
        states = {member.key: member.state for member in roster.members}
        for key in list(self._guests):
            if states.get(key) != "ready":
                why = "turned-away" if states.get(key) == "turned-away" else "full"
                _send_off(self._guests.pop(key).link, frames.Refuse(why))
        for link, host_key in self._waiting().items():
            seats = [member for member in listed if member.state == "ready" or member.seat == host_key]
            if link in self._watchers and not roster.settings.spectators:
                _send_off(link, frames.Refuse("no-spectators"))
            elif host_key in (member.seat for member in seats):
                charter = deals.with_nonces(deals.draft(roster, seats), self.nonces)
                self._show(link, frames.Roster(frames.plain(charter), roster.seats))

    def start(self, roster: Roster) -> None:
        assert roster.deal is not None
        charter, keys = roster.deal.charter, [player["key"] for player in roster.deal.charter["players"]]
        for link, host_key in self._waiting().items():
            if host_key in keys:
                self._show(link, frames.Roster(charter, roster.seats))
            _send_off(
                link,
                frames.Start(charter, roster.deal.addresses) if host_key in keys else frames.Refuse("closed"),
            )
        self._guests, self._watchers = {}, {}

    async def close(self) -> None:
        """Send everybody away, and wait until that has gone out."""
        links = list(self._waiting())
        for link in links:
            _send_off(link, frames.Refuse("closed"))
        for link in links:
            await link.closed.wait()

    def _waiting(self) -> dict[KeptAliveChannel, str]:
        return {guest.link: guest.host_key for guest in self._guests.values()} | self._watchers

    def _show(self, link: KeptAliveChannel, roster: frames.Roster) -> None:
        if self._shown.get(link) != (data := frames.encode(roster)):
            self._shown[link] = data
            link.send(data)

    async def _hold(self, link: KeptAliveChannel) -> None:
        async def expect_nothing(frame: bytes) -> None:
            raise frames.BadFrame

        self._on_change()
        try:
            await link.run(expect_nothing)
        finally:
            self._shown.pop(link, None)


def _send_off(link: KeptAliveChannel, last_word: frames.Start | frames.Refuse) -> None:
    link.send(frames.encode(last_word))
    if isinstance(last_word, frames.Start):
        # The guest hangs up. If we did, its next keep-alive would reset a link that may still be resending.
        link.drop_after(SILENCE_TIME)
    else:
        link.finish()
