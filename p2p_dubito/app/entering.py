"""The ways to a table: hosting it, practising, joining, watching and coming back."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import msgspec
import trio

from p2p_dubito.app import hosting
from p2p_dubito.app.game import Game
from p2p_dubito.app.old_peers import old_deal
from p2p_dubito.app.options import Options, Surroundings
from p2p_dubito.app.person import Person, computer_key
from p2p_dubito.app.saving import Shared
from p2p_dubito.app.table import Table
from p2p_dubito.bots.levels import Level
from p2p_dubito.core.charter import Charter
from p2p_dubito.core.settings import Settings
from p2p_dubito.errors import DubitoError
from p2p_dubito.net.channel.transport import Address, Listener
from p2p_dubito.net.lobby.guest import refusal
from p2p_dubito.net.table.asking import ask_for_roster
from p2p_dubito.net.table.frames import Roster
from p2p_dubito.net.table.roster import has_room
from p2p_dubito.storage.evening import (
    FILE_NAME,
    EveningFolder,
    StoredEvening,
    StoredPerson,
    damaged,
    read_evening,
    stored_evenings,
)
from p2p_dubito.storage.journal import Journal, JournalError, SeatTaken, read_header
from p2p_dubito.storage.room import check_room

PRACTICE_NAME = "Practice"


class Entering:
    """Each way in returns a table that is ready to `run`, or raises DubitoError and leaves nothing behind."""

    def __init__(self, surroundings: Surroundings, options: Options, name: str) -> None:
        self._surroundings = surroundings
        self._options = options
        self._name = name
        self._home = surroundings.home

    async def host(
        self,
        *,
        name: str,
        settings: Settings,
        seats: int | None,
        bots: Sequence[Level],
        port: int,
        code: str | None,
    ) -> Table:
        return await self._open(self._new_evening(code=code), name, settings, seats, bots, port)

    async def practice(self, *, settings: Settings, bots: Sequence[Level]) -> Table:
        return await self._open(
            self._new_evening(practice=True), PRACTICE_NAME, settings, len(bots) + 1, bots, 0
        )

    async def join(
        self, addresses: Sequence[Address], key: bytes | None, code: str | None, *, watching: bool = False
    ) -> Table:
        stored = self._new_evening(code=code, spectator=watching)
        stored.people[0].wish = "watching" if watching else "ready"
        self._check_room()
        roster = await ask_for_roster(self._surroundings.network, addresses, key, code, self._name)
        if roster is None:
            stored.old_host = stored.by_name = True
            async with self._table(stored, Shared(_empty_roster(stored, "?", Settings(), None))) as table:
                await table.old_host.knock(addresses, None if watching else key)
            return table
        stored.id, folder = roster.evening, None
        if earlier := None if watching else self._earlier_visit(roster):
            folder, before = earlier
            if not before.gone_home:
                return await self._resume(folder, before)
            stored.secret, stored.people = before.secret, before.people
        async with self._table(stored, Shared(roster), folder) as table:
            _check_welcome(table, roster)
        return table

    async def resume(self, path: Path) -> Table:
        """`path` is an evening's file or a seat's journal."""
        if path.name != FILE_NAME:
            owners = (
                each for each, stored in stored_evenings(self._home.evenings) if self._claims(stored, path)
            )
            if (claimed := next(owners, None)) is None:
                return await self._resume_journal(path)
            path = claimed
        folder = EveningFolder(path.parent)
        try:
            stored = read_evening(path)
        except DubitoError:
            folder.close()
            raise
        return await self._resume(folder, stored)

    def _new_evening(
        self, *, code: str | None = None, practice: bool = False, spectator: bool = False
    ) -> StoredEvening:
        owner = StoredPerson(name=self._name, kind="owner")
        return StoredEvening(people=[owner], code=code, practice=practice, spectator=spectator)

    def _check_room(self) -> None:
        check_room(self._home.journals)
        check_room(self._home.games)

    def _claims(self, stored: StoredEvening, journal: Path) -> bool:
        return any(
            each.journal and self._home.journals / each.journal == journal.absolute()
            for each in stored.people
        )

    def _earlier_visit(self, roster: Roster) -> tuple[EveningFolder, StoredEvening] | None:
        """Somebody who comes back under their name is the same player, with the same score."""
        for path, stored in stored_evenings(self._home.evenings):
            if (stored.id, stored.people[0].name, stored.spectator) == (roster.evening, self._name, False):
                with suppress(SeatTaken):
                    return EveningFolder(path.parent), stored
        return None

    async def _open(
        self,
        stored: StoredEvening,
        name: str,
        settings: Settings,
        seats: int | None,
        bots: Sequence[Level],
        port: int,
    ) -> Table:
        check_room(self._home.journals, 1 + len(bots))
        stored.port = port
        roster = _empty_roster(stored, name, settings, seats)
        async with self._table(stored, Shared(roster), insist_on_port=True) as table:
            table.declare()
            for level in bots:
                hosting.add_bot(table, level)
        return table

    async def _resume(self, folder: EveningFolder, stored: StoredEvening) -> Table:
        try:
            shared = msgspec.convert(stored.shared, Shared)
        except (msgspec.ValidationError, DubitoError):
            folder.close()
            raise damaged(folder.path / FILE_NAME) from None
        async with self._table(stored, shared, folder, resumed=True) as table:
            for deal in shared.deals:
                game = Game(table, Charter.parse(deal.charter), deal)
                people = [each for each in table.people if game.charter.fingerprint in each.stored.journal]
                await table.take_up(game, await _open_journals(table, people))
            for person in table.people:
                if not person.game:
                    person.stored.journal = ""
            table.resume_following()
        return table

    async def _resume_journal(self, path: Path) -> Table:
        """A seat with no evening around it, as release 1 left them. Its bots come along."""
        header, charter, seat = read_header(path)
        journal = path.name if path.absolute().parent == self._home.journals else str(path.absolute())
        owner = StoredPerson(name=charter.names[seat], kind="owner", wish="awaited", journal=journal)
        stored = StoredEvening(people=[owner], port=header.port, code=header.code, practice=header.offline)
        stored.old_host = stored.by_name = True
        for each in self._home.companions(charter, seat):
            bot, _, number = read_header(each)
            level = bot.bot_level or "normal"
            stored.people.append(
                StoredPerson(name=charter.names[number], kind="bot", level=level, journal=each.name)
            )
        seats = len(charter.players) if header.offline else None
        async with self._table(
            stored, Shared(_empty_roster(stored, charter.name, charter.settings, seats))
        ) as table:
            book = [*header.addresses, *[()] * len(charter.players)][: len(charter.players)]
            await table.take_up(
                Game(table, charter, old_deal(charter, book)), await _open_journals(table, table.people)
            )
        return table

    @asynccontextmanager
    async def _table(
        self,
        stored: StoredEvening,
        shared: Shared,
        folder: EveningFolder | None = None,
        *,
        insist_on_port: bool = False,
        resumed: bool = False,
    ) -> AsyncIterator[Table]:
        """Build the table for the block to finish. If anything fails, give back the port and the folder."""
        listener, new = None, folder is None
        try:
            if not (resumed or stored.people[0].journal):  # a game under way is worth trying with little room
                self._check_room()
            folder = folder or EveningFolder.create(self._home.evenings)
            listener = None if stored.practice else await self._listen(stored.port, insist_on_port)
            stored.port = listener.port if listener else 0
            table = Table(self._surroundings, self._options, folder, stored, shared, listener)
            if resumed and table.membership.hosting:
                table.membership.host = ""  # somebody else may have carried the table on meanwhile
            yield table
            table.declare()
        except BaseException:
            if listener:
                await trio.aclose_forcefully(listener)
            if folder:
                folder.close(delete=new)
            raise

    async def _listen(self, port: int, insist: bool) -> Listener:
        try:
            return await self._surroundings.network.listen(port)
        except DubitoError:
            if insist:
                raise
        return await self._surroundings.network.listen()


def _empty_roster(stored: StoredEvening, name: str, settings: Settings, seats: int | None) -> Roster:
    return Roster(
        evening=stored.id, name=name, settings=settings, seats=seats, host=computer_key(stored).public.hex()
    )


def _check_welcome(table: Table, roster: Roster) -> None:
    """The host would not list this computer, so say why at once."""
    known = table.member(table.owner.id)
    if known and known.state == "turned-away":
        raise refusal("turned-away")
    if table.stored.spectator and not roster.settings.spectators:
        raise refusal("no-spectators")
    if roster.closing and not table.stored.spectator:
        raise refusal("started")
    if not (known and known.here) and not has_room(roster.members, table.owner.entry):
        raise refusal("full")


async def _open_journals(table: Table, people: Sequence[Person]) -> dict[Person, Journal]:
    """Only the owner's must open. The table goes on without a bot or a phone whose journal is spoilt."""
    journals = {}
    for person in people:
        path = table.home.journals / person.stored.journal
        try:
            if path.exists():
                journals[person] = await trio.to_thread.run_sync(Journal, path)
        except JournalError:
            if person is table.owner:
                raise
    return journals
