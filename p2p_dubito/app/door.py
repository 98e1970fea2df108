"""The front door: finding a table, opening one, or going back to one."""

import getpass
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import trio
from msgspec.structs import replace

from p2p_dubito.app.home import Home, SavedGame
from p2p_dubito.app.options import SeatOptions, Venue
from p2p_dubito.app.sitting import Sitting
from p2p_dubito.app.visit import Entrance, Visit
from p2p_dubito.bots.levels import Level, make_bot, resumed_level
from p2p_dubito.core.settings import MAX_TIME_MS, Settings
from p2p_dubito.errors import DubitoError
from p2p_dubito.i18n import Phrase
from p2p_dubito.names import clean_name
from p2p_dubito.net.background import open_background
from p2p_dubito.net.guest import CodeNeeded
from p2p_dubito.net.in_process import InProcessFirst
from p2p_dubito.net.journal import Journal, JournalError
from p2p_dubito.net.listing import Nearby
from p2p_dubito.net.transport import Address, MemoryNetwork, TcpNetwork
from p2p_dubito.rules.house import MAX_PLAYERS, check_seats
from p2p_dubito.storage.past_games import PastGame
from p2p_dubito.storage.room import check_room, try_writing
from p2p_dubito.text import MAX_NAME, tidy

if TYPE_CHECKING:
    from p2p_dubito.net.discovery import Discovery

__all__ = ["PRACTICE", "CodeNeeded", "Door", "SeatOptions", "open_door"]

_CLASSIC = Settings()
PRACTICE = Settings(grace_ms=MAX_TIME_MS, spectators=False)  # bots do not mind waiting


@asynccontextmanager
async def open_door(options: SeatOptions, lan: Venue | None = None) -> AsyncIterator["Door"]:
    """A game that is still on when this ends stays resumable. `lan` stands in for the real network."""
    async with open_background() as nursery:
        yield Door(nursery, options, lan)


class Door:
    def __init__(self, nursery: trio.Nursery, options: SeatOptions, lan: Venue | None) -> None:
        self.home = lan.home if lan else Home()
        self.autoplay = options.strategy is not None
        self.sitting: Sitting | None = None  # the latest
        self.name = _checked_name(options.name) if options.name is not None else self._usual_name()
        self._nursery = nursery
        self._options = options
        self._lan = lan
        self._opening = trio.Lock()
        if options.transcript:
            _check_transcript(options.transcript)

    def rename(self, name: str) -> None:
        self.name = _checked_name(name)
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
        bot_level: Level = "normal",
    ) -> Sitting:
        _check_seating(seats, bots, bot_level)
        check_room(self.home.journals, 1 + bots)
        name = clean_name(self.name if table is None else table) or self.name
        entrance = partial(
            Visit.host,
            table=name,
            settings=settings,
            seats=seats,
            port=port,
            code=_checked_code(code),
            invited_only=False,
        )
        sitting = await self._sit(await self._open_lan(), entrance)
        await sitting.add_bots(bots, bot_level)
        return sitting

    async def practice(
        self, *, seats: int = 4, settings: Settings = PRACTICE, bot_level: Level = "normal"
    ) -> Sitting:
        _check_seating(seats, seats - 1, bot_level)
        check_room(self.home.journals, seats)
        sitting = await self._sit(
            self._offline(), lambda visit: visit.host("Practice", settings, seats, 0, None, True)
        )
        await sitting.add_bots(seats - 1, bot_level)
        return sitting

    async def join(self, target: Nearby | Address, code: str | None = None) -> Sitting:
        addresses, key = _whereabouts(target)
        return await self._sit(
            await self._open_lan(), lambda visit: visit.join(addresses, key, _checked_code(code), "")
        )

    async def watch(self, target: Nearby | Address, code: str | None = None) -> Sitting:
        addresses, key = _whereabouts(target)
        return await self._sit(
            await self._open_lan(), lambda visit: visit.watch(addresses, key, _checked_code(code))
        )

    async def resume(self, saved: SavedGame) -> Sitting:
        journal = await trio.to_thread.run_sync(Journal, saved.path)
        try:
            venue = self._offline() if journal.header.offline else await self._open_lan()
        except BaseException:
            journal.close()
            raise
        sitting = await self._sit(venue, partial(Visit.resume, journal=journal), saved.name)
        assert sitting.view.me is not None
        for path in self.home.companions(journal.charter, sitting.view.me):
            with suppress(JournalError):  # the table then goes on without that bot
                bot = await trio.to_thread.run_sync(Journal, path)
                name = journal.charter.names[bot.seat]
                level = resumed_level(bot.header.bot_level or "normal", self._options.bot_level)
                await sitting.bring_bot(name, level, partial(Visit.resume, journal=bot))
        return sitting

    @property
    def _discovery(self) -> "Discovery | None":
        return self._lan.discovery if self._lan else None

    def _usual_name(self) -> str:
        name = self.home.preferences().get("name", "")
        with suppress(OSError, KeyError, ImportError):
            name = name or getpass.getuser().capitalize()
        return clean_name(name) or "Player"

    def _offline(self) -> Venue:
        return Venue(self.home, MemoryNetwork(), None, offline=True)

    async def _open_lan(self) -> Venue:
        async with self._opening:
            if self._lan is None:
                network = InProcessFirst(TcpNetwork(self._options.interface))
                self._lan = Venue(self.home, network, await self._nursery.start(self._hold_discovery))
            return self._lan

    async def _hold_discovery(self, task_status: "trio.TaskStatus[Discovery]") -> None:
        from p2p_dubito.net.discovery import open_discovery  # practice starts faster without it

        async with open_discovery(self._options.interface) as discovery:
            task_status.started(discovery)
            while True:
                await discovery.tables_changed()
                if self.sitting:
                    self.sitting.refresh()

    async def _sit(self, venue: Venue, entrance: Entrance, name: str | None = None) -> Sitting:
        sitting = Sitting(self._nursery, venue, replace(self._options, name=name or self.name))
        await sitting.enter(entrance)
        self.sitting = sitting
        return sitting


def _whereabouts(target: Nearby | Address) -> tuple[tuple[Address, ...], bytes | None]:
    return (target.addresses, target.key) if isinstance(target, Nearby) else ((target,), None)


def _checked_name(name: str) -> str:
    if not (clean := clean_name(name)):
        raise DubitoError(f"A name needs 1 to {MAX_NAME} visible characters. Choose another.")
    return clean


def _checked_code(code: str | None) -> str | None:
    if code is not None and not tidy(code):
        raise DubitoError("The code is empty. Choose a phrase, or leave it out for an open table.")
    return code if code is None else tidy(code, len(code))


def _check_seating(seats: int | None, bots: int, bot_level: Level) -> None:
    make_bot(bot_level)
    if seats is not None:
        check_seats(seats, Phrase("error.seats.change"))
    most = (seats or MAX_PLAYERS) - 1
    if not 0 <= bots <= most:
        raise DubitoError(f"There is room for 0 to {most} bots beside you, not {bots}. Change the numbers.")


def _check_transcript(path: Path) -> None:
    advice = "Give --transcript the name of a file in a folder that you can write to."
    if os.path.exists(path) and not os.path.isfile(path):
        raise DubitoError(f"{path} is not an ordinary file. {advice}")
    try:
        try_writing(folder := path.parent)
    except OSError as error:
        raise DubitoError(f"Cannot write in {folder}: {error.strerror}. {advice}") from None
