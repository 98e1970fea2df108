"""Keeping an evening on disk, so that a computer that crashes comes back as the same player."""

import shutil
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import msgspec
import trio

from p2p_dubito.errors import DubitoError
from p2p_dubito.net.table.chat import Line
from p2p_dubito.net.table.frames import Deal, Roster
from p2p_dubito.storage.evening import EveningFolder, StoredEvening, StoredPerson

if TYPE_CHECKING:
    from p2p_dubito.app.table import Table

_PAUSE = 0.5


class Shared(msgspec.Struct, frozen=True):
    """The part of a stored evening that other computers also hold."""

    roster: Roster
    deals: tuple[Deal, ...] = ()  # of the games in which a seat here is still playing
    chat: tuple[Line, ...] = ()


class Saving:
    """A table's folder. `games` holds the evening's transcripts, and `phones` those of the lent seats."""

    def __init__(self, table: "Table", folder: EveningFolder) -> None:
        self.games: Path = folder.path / "games"
        self.phones: Path = folder.path / "phones"
        self.resumable = False  # known once it is closed
        self._table = table
        self._folder = folder
        self._lock = trio.Lock()
        self._written = b""

    async def save(self) -> None:
        """Raises DubitoError."""
        table, stored = self._table, self._table.stored
        async with self._lock:
            stored.table, stored.players = table.roster.name, table.listening.listing().players
            stored.fingerprint = table.game.charter.fingerprint if table.game else ""
            live = tuple(game.deal for game in table.games if game.live)
            stored.shared = Shared(table.roster, live, tuple(table.talk.chat.lines))
            if (data := msgspec.json.encode(stored)) != self._written:
                await trio.to_thread.run_sync(self._folder.write, data)
                self._written = data

    async def run(self) -> NoReturn:
        while True:
            changed = self._table.changed.next
            with suppress(DubitoError):  # a seat notices a full disk by itself, and stops
                await self.save()
            await trio.sleep(_PAUSE)
            await changed.wait()

    async def close(self, *, gone_home: bool) -> None:
        """After going home, keep only what makes a return the same person's."""
        stored, owner = self._table.stored, self._table.owner.stored
        returnable = not (stored.practice or stored.by_name or stored.spectator)
        playing = not gone_home and any(person.journal for person in stored.people)
        with suppress(DubitoError):
            if gone_home:
                kept = StoredPerson(name=owner.name, kind="owner", secret=owner.secret, muted=owner.muted)
                left = StoredEvening(id=stored.id, secret=stored.secret, people=[kept], gone_home=True)
                self._folder.write(msgspec.json.encode(left))
                for folder in (self.games, self.phones):
                    shutil.rmtree(folder, ignore_errors=True)
            else:
                await self.save()
        self.resumable = playing or (returnable and not gone_home)
        self._folder.close(delete=not (returnable or playing))
