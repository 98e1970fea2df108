"""This program as a whole: its owner's name, the tables nearby, and the one table that it is at."""

import getpass
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import trio

from p2p_dubito.app.entering import Entering
from p2p_dubito.app.options import Options, Surroundings
from p2p_dubito.app.person import checked_name
from p2p_dubito.app.screen import Screen
from p2p_dubito.app.table import Table
from p2p_dubito.bots.levels import DEFAULT_LEVEL, Level, make_bot
from p2p_dubito.core.settings import MAX_TIME_MS, Settings
from p2p_dubito.errors import DubitoError
from p2p_dubito.i18n import Phrase
from p2p_dubito.names import clean_name
from p2p_dubito.net.background import open_background
from p2p_dubito.net.change_signal import ChangeSignal
from p2p_dubito.net.channel.kept_alive import SILENCE_TIME
from p2p_dubito.net.channel.listing import Nearby
from p2p_dubito.net.channel.transport import Address, MemoryNetwork, TcpNetwork
from p2p_dubito.net.lobby.guest import refusal
from p2p_dubito.rules.house import MAX_PLAYERS, check_seats
from p2p_dubito.storage.home import Home, SavedGame
from p2p_dubito.storage.past_games import PastGame
from p2p_dubito.storage.room import try_writing
from p2p_dubito.text import tidy

if TYPE_CHECKING:
    from p2p_dubito.net.discovery.discovery import Discovery

_CLASSIC = Settings()
PRACTICE = Settings(grace_ms=MAX_TIME_MS, spectators=False)  # bots do not mind waiting


@asynccontextmanager
async def open_computer(options: Options, lan: Surroundings | None = None) -> AsyncIterator["Computer"]:
    """A table that is still open when this ends stays resumable. `lan` stands in for the real network."""
    async with open_background() as nursery:
        yield Computer(nursery, options, lan)


class Computer:
    """Each way to a table returns the owner's screen at it, or raises DubitoError."""

    def __init__(self, nursery: trio.Nursery, options: Options, lan: Surroundings | None) -> None:
        self.home = lan.home if lan else Home()
        self.autoplay = options.strategy is not None
        self.screen: Screen | None = None  # the owner's, at the latest table
        self.seated = ChangeSignal()  # rings when that is a new one
        self.name = checked_name(options.name) if options.name is not None else self._usual_name()
        self._nursery = nursery
        self._options = options
        self._lan = lan
        self._opening = trio.Lock()
        if options.transcript:
            _check_transcript(options.transcript)

    def rename(self, name: str) -> None:
        self.name = checked_name(name)
        self.home.remember("name", self.name)

    @property
    def network_problem(self) -> Phrase | None:
        return self._discovery.problem if self._discovery else None

    async def browse(self) -> None:
        if discovery := (await self._open_lan()).discovery:
            discovery.browse()

    def tables(self) -> list[Nearby]:
        return self._discovery.tables() if self._discovery else []

    async def tables_changed(self) -> None:
        discovery = (await self._open_lan()).discovery
        await (discovery.tables_changed() if discovery else trio.sleep_forever())

    def resumable(self) -> list[SavedGame]:
        return self.home.resumable()

    def history(self) -> list[PastGame]:
        """Without the games that are offered for resuming. Trouble with them must not shut the door."""
        with suppress(DubitoError):
            return [game for game in self.home.history() if not game.resumable]
        return []

    async def host(
        self,
        *,
        table: str | None = None,
        settings: Settings = _CLASSIC,
        seats: int | None = None,
        bots: int = 0,
        port: int = 0,
        code: str | None = None,
        bot_level: Level = DEFAULT_LEVEL,
    ) -> Screen:
        _check_seating(seats, bots, bot_level)
        name = clean_name(self.name if table is None else table) or self.name
        entering, levels = self._entering(await self._open_lan()), [bot_level] * bots
        return await self._sit(
            await entering.host(
                name=name, settings=settings, seats=seats, bots=levels, port=port, code=_checked_code(code)
            )
        )

    async def practice(
        self, *, seats: int = 4, settings: Settings = PRACTICE, bot_level: Level = DEFAULT_LEVEL
    ) -> Screen:
        _check_seating(seats, seats - 1, bot_level)
        return await self._sit(
            await self._entering(self._offline()).practice(settings=settings, bots=[bot_level] * (seats - 1))
        )

    async def join(self, target: Nearby | Address, code: str | None = None) -> Screen:
        return await self._join(target, code, watching=False)

    async def watch(self, target: Nearby | Address, code: str | None = None) -> Screen:
        return await self._join(target, code, watching=True)

    async def resume(self, saved: SavedGame) -> Screen:
        surroundings = self._offline() if saved.practice else await self._open_lan()
        return await self._sit(await self._entering(surroundings).resume(saved.path))

    async def _join(self, target: Nearby | Address, code: str | None, *, watching: bool) -> Screen:
        addresses, key = (target.addresses, target.key) if isinstance(target, Nearby) else ((target,), None)
        entering = self._entering(await self._open_lan())
        table = await entering.join(addresses, key, _checked_code(code), watching=watching)
        screen = await self._sit(table)
        # Any computer of a table can be asked, but only the host can seat somebody.
        with trio.move_on_after(2 * SILENCE_TIME):
            await table.changed.until(lambda: screen.closed or (_is_listed(table) and not table.starting))
        if table.failure or not _is_listed(table):
            await table.leave()
            self.screen = None
            raise table.failure or refusal("lost")
        return screen

    @property
    def _discovery(self) -> "Discovery | None":
        return self._lan.discovery if self._lan else None

    def _usual_name(self) -> str:
        name = self.home.preferences().get("name", "")
        with suppress(OSError, KeyError, ImportError):
            name = name or getpass.getuser().capitalize()
        return clean_name(name) or "Player"

    def _offline(self) -> Surroundings:
        return Surroundings(self.home, MemoryNetwork(), None)

    async def _open_lan(self) -> Surroundings:
        async with self._opening:
            if self._lan is None:
                network = TcpNetwork(self._options.interface)
                self._lan = Surroundings(self.home, network, await self._nursery.start(self._hold_discovery))
            return self._lan

    async def _hold_discovery(self, task_status: "trio.TaskStatus[Discovery]") -> None:
        from p2p_dubito.net.discovery.discovery import open_discovery

        async with open_discovery(self._options.interface) as discovery:
            task_status.started(discovery)
            while True:
                await discovery.tables_changed()
                if self.screen:
                    self.screen.table.declare()

    def _entering(self, surroundings: Surroundings) -> Entering:
        return Entering(surroundings, self._options, self.name)

    async def _sit(self, table: Table) -> Screen:
        screen = self.screen = table.screens[table.owner]
        self._nursery.start_soon(self._run, table)
        await table.changed.until(lambda: screen.closed or not table.starting)
        self.seated.notify()
        return screen

    async def _run(self, table: Table) -> None:
        with self._discovery.without_probes() if self._discovery else nullcontext():
            await table.run()


def _is_listed(table: Table) -> bool:
    member = table.member(table.owner.id)
    return table.stored.old_host or (member is not None and member.here)


def _checked_code(code: str | None) -> str | None:
    if code is not None and not tidy(code):
        raise DubitoError(Phrase("error.code.empty"))
    return code if code is None else tidy(code, len(code))


def _check_seating(seats: int | None, bots: int, bot_level: Level) -> None:
    make_bot(bot_level)
    if seats is not None:
        check_seats(seats, Phrase("error.seats.change"))
    most = (seats or MAX_PLAYERS) - 1
    if not 0 <= bots <= most:
        raise DubitoError(Phrase("error.bots.count", most=most, bots=bots))


def _check_transcript(path: Path) -> None:
    if os.path.exists(path) and not os.path.isfile(path):
        raise DubitoError(Phrase("error.transcript.not-file", path=path))
    try:
        try_writing(folder := path.parent)
    except OSError as error:
        raise DubitoError(Phrase("error.transcript.folder", folder=folder, cause=error)) from None
