"""Sharing a table with peers that speak only wire version 1, to whom each next game is a rematch."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import trio
from msgspec.structs import replace

from p2p_dubito.app.game import Game
from p2p_dubito.app.states import TableState
from p2p_dubito.core.charter import Charter
from p2p_dubito.errors import DubitoError
from p2p_dubito.net import frames
from p2p_dubito.net.background import first_of
from p2p_dubito.net.channel.transport import Address
from p2p_dubito.net.lobby.cautions import Caution
from p2p_dubito.net.lobby.guest import Guest
from p2p_dubito.net.table.frames import Deal, Member, MemberState, Place, Roster
from p2p_dubito.net.table.old_guests import old_member_key

if TYPE_CHECKING:
    from p2p_dubito.app.table import Table


async def offer_rematches(table: "Table") -> None:
    """As the host, invite the old peers of each finished game to the next (SPEC 13.2)."""
    offered: object = None
    while True:
        game, staying = table.game, table.staying and not table.roster.ended
        if game and game.old_seats and table.hosting and staying and not table.roster.running:
            # An old peer heeds only a seat that was still in the game at its end.
            speakers = [seat for seat in game.seats if not seat.live and seat.saw_the_end]
            key, ticket = table.listening.seat_keys()[0].public.hex(), table.membership.old_guests.ticket
            if speakers and offered != (offered := key):
                addresses = frames.write_addresses(table.dispatcher.addresses())
                speakers[0].participant.announce(frames.Rematch(key, ticket, addresses))
        await table.changed.wait()


class OldHost:
    """This computer as the guest of an old host. It makes up the roster that such a host never sends."""

    def __init__(self, table: "Table") -> None:
        self.guest: Guest | None = None  # while in its lobby
        self._table = table
        self._cautions: tuple[Caution, ...] = ()

    def cautions(self) -> tuple[Caution, ...]:
        """Those of its lobby, which stay through the game."""
        if self.guest:
            self._cautions = self.guest.cautions()
        return self._cautions

    async def knock(self, addresses: Sequence[Address], key: bytes | None, ticket: str = "") -> None:
        table, owner = self._table, self._table.owner
        hello: frames.Join | frames.Watch = frames.Watch()
        if not table.stored.spectator:
            own = frames.write_addresses(table.dispatcher.addresses())
            hello = frames.Join(owner.stored.name, owner.entry.bot, owner.id, ticket, own)
        code = None if ticket else table.stored.code
        self.guest = await Guest.knock(table.dispatcher.network, owner.seat_key, addresses, key, code, hello)

    def roster(self) -> Roster:
        table, game = self._table, self._table.game
        roster, own = table.roster, {person.seat_key.public.hex(): person for person in table.people}
        if self.guest:
            charter, running = self.guest.draft, False
            roster = replace(roster, seats=self.guest.seats)
        elif game:
            charter, running = game.charter, game.id not in table.scores.games()
            own = {seat.key.public.hex(): seat.person for seat in game.seats}
            roster = replace(roster, deal=game.deal, games=tuple(dict.fromkeys([*roster.games, game.id])))
        else:
            return roster
        state: MemberState = "ready" if self.guest else "playing" if running else "awaited"
        members = []
        for player in charter.players:
            person = own.get(player.key)
            key = person.id if person else old_member_key(player.name)
            member = Member(
                key=key, name=player.name, kind=person.stored.kind if person else "owner", bot=player.bot,
                computer=table.membership.me if person else key, seat=player.key, state=state,
                old=person is None, played=not self.guest,
            )  # fmt: skip
            members.append(member)
        places = tuple(Place(computer, ()) for computer in dict.fromkeys(each.computer for each in members))
        roster = replace(roster, name=charter.name, settings=charter.settings, running=running)
        return replace(roster, members=tuple(members), places=places, host=members[0].computer)

    async def run(self) -> None:
        """Raises DubitoError if the first lobby ends without a game."""
        table = self._table
        if self.guest:
            await self._wait_for_deal()
        while (game := await self._next_game_wanted()) is not None:
            await first_of(
                lambda: self._arrange(game), lambda: table.changed.until(lambda: table.game is not game)
            )

    async def _next_game_wanted(self) -> Game | None:
        """The finished game after which the owner wants another. None once no old host is involved."""
        table = self._table
        await table.changed.until(lambda: table.game)
        assert table.game is not None
        if any(table.game.deal.vouchers):
            return None
        await table.changed.until(
            lambda: not table.roster.running and not table.owner.game and table.owner.stored.wish == "ready"
        )
        return table.game

    async def _arrange(self, game: Game) -> None:
        """Follow the lowest seat's offer. With none, become the host and make one."""
        table, own = self._table, min((seat.number for seat in game.seats), default=0)
        while table.state in (TableState.OPEN, TableState.OLD_HOST):
            best = min(game.offers, default=None)
            if best is not None and (table.state is TableState.OLD_HOST or best < own):
                await first_of(partial(self._follow, game, best), partial(self._outbid, game, best))
            else:
                if table.state is TableState.OLD_HOST:
                    table.become(TableState.OPEN)
                    table.membership.take_over()
                await table.changed.wait()
        await trio.sleep_forever()

    async def _outbid(self, game: Game, seat: int) -> None:
        await self._table.changed.until(lambda: min(game.offers, default=seat) < seat)

    async def _follow(self, game: Game, seat: int) -> None:
        table, offer = self._table, game.offers[seat]
        if table.state is TableState.OPEN:
            await table.membership.old_guests.close()
            table.become(TableState.OLD_HOST)
        try:
            await self.knock(frames.read_addresses(offer.addresses), bytes.fromhex(offer.key), offer.ticket)
            await self._wait_for_deal()
            await trio.sleep_forever()  # until the new game is on
        except DubitoError:
            del game.offers[seat]  # it was withdrawn, or outbid by one that is still on its way

    async def _wait_for_deal(self) -> None:
        assert self.guest is not None
        table = self._table
        try:
            table.refresh()
            addresses = await self.guest.wait(table.refresh)
            charter, self._cautions = self.guest.draft, self.guest.cautions()
            table.begin(charter, old_deal(charter, addresses))
            await table.changed.until(lambda: table.game and table.game.charter is charter)
        finally:
            self.guest = None
            table.refresh()


def old_deal(charter: Charter, addresses: Sequence[tuple[str, ...]]) -> Deal:
    return Deal(frames.plain(charter), tuple(addresses), (None,) * len(charter.players))
