"""How a table shows itself on the network: its listing, its announcement, and its answer to callers."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import trio
from msgspec.structs import asdict

from p2p_dubito.app.states import TableState
from p2p_dubito.crypto.signing import SigningKey
from p2p_dubito.net import frames
from p2p_dubito.net.channel.channel import Channel
from p2p_dubito.net.channel.listing import TableInfo
from p2p_dubito.net.dispatcher import ADDRESS_TIME

if TYPE_CHECKING:
    from p2p_dubito.app.table import Table

_OVERLAP = 1.0  # an outdated announcement stays this long, so that the table never drops off a list


class Listening:
    """What the dispatcher asks of a table."""

    def __init__(self, table: "Table") -> None:
        self._table = table

    def listing(self) -> TableInfo:
        table, roster = self._table, self._table.roster
        return TableInfo(
            table=roster.name,
            players=tuple(each.name for each in roster.members if each.here and each.state != "watching"),
            seats=roster.seats,
            rules=asdict(roster.settings.rules),
            private=table.stored.code is not None,
            spectators=roster.settings.spectators,
            game=roster.games[-1] if roster.running else None,
            evening=roster.evening if table.state is TableState.OPEN else None,
            latecomers=table.state is TableState.OPEN and not roster.closing,
        )

    def seat_keys(self) -> Sequence[SigningKey]:
        """An old peer must meet a seat of the game that is on, or at the host's, a seat of the next."""
        table = self._table
        seats = sorted((seat for game in table.games for seat in game.seats), key=lambda seat: not seat.live)
        people = sorted(table.people, key=lambda person: person.stored.wish not in ("ready", "awaited"))
        present, coming = [seat.key for seat in seats], [person.seat_key for person in people]
        return coming + present if table.hosting and not table.roster.running else present + coming

    def is_invited(self, hello: frames.Join) -> bool:
        return self._table.membership.old_guests.is_invited(hello)

    async def attend(self, channel: Channel, hello: frames.Enter | frames.Join | frames.Watch) -> str | None:
        table, roster = self._table, self._table.roster
        if table.state not in (TableState.OPEN, TableState.OLD_HOST):
            return "closed"
        if isinstance(hello, frames.Enter):
            return (
                await table.membership.attend(channel, hello)
                if table.state is TableState.OPEN
                else "old-host"
            )
        if isinstance(hello, frames.Watch) and not roster.settings.spectators:
            return "no-spectators"
        if roster.running:
            if isinstance(hello, frames.Join) or not (table.game and table.game.seats):
                return "started"
            await channel.send(frames.encode(table.game.seats[0].participant.mesh.greeting()))
            return None
        if not table.hosting:
            return "not-host"
        if all(person.stored.wish not in ("ready", "awaited") for person in table.people):
            return "full"  # an old peer insists that its host plays
        guests = table.membership.old_guests
        return await (
            guests.seat(channel, hello, roster)
            if isinstance(hello, frames.Join)
            else guests.let_watch(channel)
        )

    async def announce(self) -> None:
        """Keep the table announced by its host, and a running game by every computer in it (SPEC 11)."""
        table = self._table
        discovery, listener = table.surroundings.discovery, table.dispatcher.listener
        if not (discovery and listener):
            return

        def wanted() -> tuple[bytes, str | None] | None:
            playing = table.game is not None and table.game.live
            return (self.seat_keys()[0].public, self.listing().game) if table.hosting or playing else None

        async def keep(key: bytes, game: str | None) -> None:
            async with discovery.advertise(listener, key, game, computer=table.dispatcher.key.public):
                await table.changed.until(lambda: wanted() != (key, game))
                await trio.sleep(_OVERLAP)

        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._follow_addresses)
            announced = None
            while True:
                if announced != (announced := wanted()) and announced:
                    nursery.start_soon(keep, *announced)
                await table.changed.wait()

    async def _follow_addresses(self) -> None:
        table = self._table
        while True:
            await trio.sleep(ADDRESS_TIME)
            if table.addresses != tuple(map(str, table.dispatcher.addresses())):
                table.declare()
