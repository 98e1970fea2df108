"""One game on this computer: its seats here, and a spectator's copy for screens that have none."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import trio
from msgspec.structs import replace

from p2p_dubito.app.participant import Participant, restore
from p2p_dubito.app.person import Person
from p2p_dubito.app.seat import Seat
from p2p_dubito.app.standings import GameRecord
from p2p_dubito.core.chain.transcript import evidence_transcript, messages_in, transcript
from p2p_dubito.core.charter import Charter
from p2p_dubito.core.referee.verdicts import Verdicts
from p2p_dubito.core.seat.contact import LocalSeats
from p2p_dubito.core.seat.secrets import signing_key
from p2p_dubito.crypto.signing import SigningKey
from p2p_dubito.net import frames
from p2p_dubito.net.change_signal import ChangeSignal
from p2p_dubito.net.channel.channel import Channel
from p2p_dubito.net.channel.dialling import Unreachable
from p2p_dubito.net.channel.transport import Address
from p2p_dubito.net.mesh.mesh import Routes
from p2p_dubito.net.mesh.worker import Report, Worker
from p2p_dubito.net.table.frames import Deal
from p2p_dubito.storage.journal import Header, Journal

if TYPE_CHECKING:
    from p2p_dubito.app.table import Table


class Game:
    """Make one, add its seats, and `run` it. It goes on serving the others until it is retired."""

    def __init__(self, table: "Table", charter: Charter, deal: Deal) -> None:
        self.charter = charter
        self.deal = deal
        self.id = charter.game.hex()
        self.seats: list[Seat] = []
        self.spectator: Participant | None = None
        self.offers: dict[int, frames.Rematch] = {}  # of another game, from old peers' seats
        self._table = table
        self._verdicts = Verdicts(charter)
        self._worker = Worker()
        self._wants_spectator = self._retired = self._recorded = False
        self._changed = ChangeSignal()

    @property
    def live(self) -> bool:
        return any(seat.live for seat in self.seats)

    @property
    def participants(self) -> list[Participant]:
        return [*(seat.participant for seat in self.seats), *filter(None, [self.spectator])]

    @property
    def old_seats(self) -> list[int]:
        """Those that are not known to speak the table protocol, and are not on this computer."""
        own = {seat.number for seat in self.seats}
        return [seat for seat, voucher in enumerate(self.deal.vouchers) if not voucher and seat not in own]

    @property
    def awaits_spectator(self) -> bool:
        return self._wants_spectator and self.spectator is None

    def reached(self) -> set[str]:
        """The keys of the seats that this computer reaches."""
        return {self.charter.players[seat].key for each in self.participants for seat in each.online}

    async def write_journals(self, secrets: Mapping[Person, str]) -> dict[Person, Journal]:
        """Begin a journal for each seat, given its secret."""
        table, numbers = self._table, {each: self._number(secret) for each, secret in secrets.items()}
        journals: dict[Person, Journal] = {}
        try:
            for person, secret in secrets.items():
                header = Header(
                    secret=secret,
                    charter=frames.plain(self.charter),
                    addresses=self.deal.addresses,
                    port=table.stored.port,
                    code=table.stored.code,
                    offline=table.stored.practice,
                    companion_of=numbers.get(table.owner) if person.stored.kind == "bot" else None,
                    bot_level=person.stored.level,
                )
                path = table.home.journal_path(self.charter, numbers[person])
                journals[person] = await trio.to_thread.run_sync(Journal.create, path, header)
                person.stored.journal = path.name
        except BaseException:
            for journal in journals.values():
                journal.close()
            raise
        return journals

    async def add_seats(self, journals: Mapping[Person, Journal]) -> None:
        """Take up each seat where its journal ends. From here on the game closes the journals."""
        table, numbers = self._table, {person: journal.seat for person, journal in journals.items()}
        people = (number for person, number in numbers.items() if person.strategy is None)
        local = LocalSeats(frozenset(numbers.values()), frozenset(people))
        for person, journal in journals.items():
            key = signing_key(bytes.fromhex(journal.header.secret))
            peer = await trio.to_thread.run_sync(
                restore, self.charter, journal, trio.current_time(), self._verdicts
            )
            peer.engine.local = local
            routes = Routes(partial(self._dial, key), table.dispatcher.addresses)
            places = table.transcript_places(person, self.charter, journal.seat)
            participant = Participant(
                peer, self._worker, journal, routes, journal.addresses, places, self._take_report
            )
            own_time = table.options.turn_ms if person is table.owner else None
            seat = Seat(
                person,
                participant,
                key,
                turn_time=(self.charter.settings.turn_ms if own_time is None else own_time) / 1000,
                pause=lambda: table.bot_pause,
                say=partial(table.talk.say, person),
            )
            self.seats.append(seat)
        for seat in self.seats:
            seat.person.seat, seat.person.game = seat, self.id
            table.dispatcher.open_seat(seat.key.public, seat.participant.mesh)

    def watch(self) -> None:
        """Follow the game as a spectator too, if the table allows that or a seat here can pass it on."""
        if not self._wants_spectator and (self.live or self.charter.settings.spectators):
            self._wants_spectator = True
            self._changed.notify()

    def catch_up(self, transcript: bytes) -> None:
        """Give the whole game to the peers here that still lack its end."""
        for participant in self.participants:
            if not participant.situation.over:
                participant.do(
                    lambda peer, now: [peer.engine.receive(each) for each in messages_in(transcript)]
                )

    def give_up_unless_begun(self) -> None:
        """Its host dealt it in an outage and then lost the table, so the others will never hear of it."""
        for seat in self.seats:
            participant = seat.participant
            if seat.live and participant.situation.state.phase == "agree":
                participant.intend(replace(participant.intent, leave=True))

    def retire(self) -> None:
        """A later game has begun, so stop once no seat here is still playing."""
        self._retired = True
        self._changed.notify()

    async def leave(self) -> None:
        async with trio.open_nursery() as nursery:
            for participant in self.participants:
                nursery.start_soon(participant.leave)

    async def run(self) -> None:
        """Raises DubitoError if the disk fails."""
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._worker.run)
                for seat in self.seats:
                    nursery.start_soon(seat.participant.run)
                    nursery.start_soon(self._play, seat)
                nursery.start_soon(self._spectate)
                await self._changed.until(
                    lambda: self._retired and not any(s.person.game == self.id for s in self.seats)
                )
                nursery.cancel_scope.cancel()
        finally:
            for participant in self.participants:
                participant.close()
            for seat in self.seats:
                self._table.dispatcher.close_seat(seat.key.public)

    async def _play(self, seat: Seat) -> None:
        await seat.run()
        await self._see_out(seat.participant)
        self._table.seat_done(seat)
        self._changed.notify()

    async def _spectate(self) -> None:
        await self._changed.until(lambda: self._wants_spectator)
        table, addresses = self._table, dict(enumerate(self.deal.addresses))
        peer = restore(self.charter, None, trio.current_time(), self._verdicts)
        routes = Routes(self._dial_as_spectator, table.dispatcher.addresses)
        seated = any(seat.person is table.owner for seat in self.seats)
        places: Sequence[Path] = () if seated else table.transcript_places(table.owner, self.charter, None)
        self.spectator = Participant(peer, self._worker, None, routes, addresses, places, self._take_report)
        table.refresh()
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self.spectator.run)
            await self._see_out(self.spectator)
            if table.stored.spectator:
                table.owner.games_played += 1
                table.owner.stored.transcript = str(self.spectator.saved)
            table.refresh()

    async def _see_out(self, participant: Participant) -> None:
        """Wait until it has finished. The first to hold the whole game puts that on record."""
        await participant.changed.until(lambda: participant.finished)
        situation = participant.situation
        if not self._recorded and (situation.evidence or situation.state.phase == "end"):
            self._recorded = True
            record, data = await participant.read(
                lambda ledger: (GameRecord.of(ledger), evidence_transcript(ledger) or transcript(ledger))
            )
            assert record is not None
            await self._table.scores.keep(record, data, self.deal.vouchers)

    def _number(self, secret: str) -> int:
        return self.charter.signing_keys.index(signing_key(bytes.fromhex(secret)).public)

    def _take_report(self, participant: Participant, report: Report) -> None:
        self._table.signal(participant)
        if self.old_seats and participant is self.participants[0]:
            self._table.membership.refresh()  # an old peer's coming and going shows only in the game
            for aside in report.asides:
                if aside.seat in self.old_seats:
                    self._hear_old_peer(participant, aside.seat, aside.meaning)

    def _hear_old_peer(self, participant: Participant, seat: int, body: object) -> None:
        if isinstance(body, frames.Chat):
            self._table.talk.hear_old_peer(self.charter.names[seat], body.text)
        elif isinstance(body, frames.Rematch) and seat in participant.situation.state.members:
            self.offers[seat] = body
            self._table.refresh()

    async def _dial(self, own: SigningKey, seat: int, addresses: Iterable[Address], retry: bool) -> Channel:
        table, key, voucher = self._table, self.charter.signing_keys[seat], self.deal.vouchers[seat]
        known = [*addresses, *(table.membership.addresses_of(voucher.computer) if voucher else ())]
        if retry:
            known += table.dispatcher.look_up(bytes.fromhex(voucher.computer) if voucher else key)
        return await table.dispatcher.dial(own, key, known, with_code=own is table.dispatcher.key)

    async def _dial_as_spectator(self, seat: int, addresses: Iterable[Address], retry: bool) -> Channel:
        """Every seat passes on all that it hears, so one is enough: here, or else one on each computer."""
        assert self.spectator is not None
        vouchers, members = self.deal.vouchers, self.spectator.situation.state.members
        voucher = vouchers[seat]
        beside = (
            each
            for each in members
            if (other := vouchers[each]) and voucher and other.computer == voucher.computer
        )
        if self.live or seat != next(beside, seat):
            raise Unreachable({})
        return await self._dial(self._table.dispatcher.key, seat, addresses, retry)
