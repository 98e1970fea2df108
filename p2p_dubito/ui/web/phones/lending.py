"""Lending seats to phones at whichever table this computer is at: when to listen, and at which address."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial
from typing import TYPE_CHECKING

import trio

from p2p_dubito.app.computer import Computer
from p2p_dubito.app.screen import Screen
from p2p_dubito.app.table import Table
from p2p_dubito.errors import DubitoError
from p2p_dubito.i18n import Phrase
from p2p_dubito.net.background import open_background
from p2p_dubito.net.change_signal import ChangeSignal
from p2p_dubito.net.channel.transport import Listener
from p2p_dubito.ui.awake import keeping_awake
from p2p_dubito.ui.web.phones.address import new_secret, page_address
from p2p_dubito.ui.web.phones.seat_requests import SeatRequests

if TYPE_CHECKING:
    from p2p_dubito.ui.web.channel import PageChannel

ADDRESS_POLL = 2.0

# Long enough for the phones to be told that the table has closed.
_FAREWELL_SECONDS = 0.3

Attend = Callable[[Table, "Lending", "PageChannel"], Awaitable[None]]


@asynccontextmanager
async def open_lending(
    computer: Computer, attend: Attend, *, always: bool = False, port: int = 0
) -> AsyncIterator["Lending"]:
    """`attend` serves one phone. With `always`, every table lends seats without being asked."""
    async with open_background() as nursery:
        lending = Lending(nursery, computer, attend, port)
        nursery.start_soon(lending._follow_tables, always)
        yield lending
        if lending._served and lending._served.closed:
            await lending.changed.until(lambda: lending._served is None)


class Lending:
    """The phones' listener, which is open from `start` until the table closes.

    The table stores the port and the secret. So after a resume it starts by itself at the address that the
    phones are still calling.
    """

    def __init__(self, nursery: trio.Nursery, computer: Computer, attend: Attend, port: int) -> None:
        self.changed = ChangeSignal()
        self.requests = SeatRequests(self.changed)
        self.address: str | None = None  # for the QR code
        self.problem: Phrase | None = None
        # However many reviews the phones ask for, they must leave threads for the journals.
        self.review_limiter = trio.CapacityLimiter(1)
        self._nursery = nursery
        self._computer = computer
        self._attend = attend
        self._port = port
        self._served: Screen | None = None  # the owner's, at the table whose phones are served
        self._starting = trio.Lock()

    @property
    def shared_address(self) -> str | None:
        """Where a television finds the screen with no hand on it."""
        return self.address and self.address.replace("#", "?shared#")

    async def start(self) -> None:
        """Lend seats at this computer's table, if it does not already. Raises DubitoError."""
        async with self._starting:
            screen = self._computer.screen
            if screen is None or screen.closed or screen.view.practice:
                raise DubitoError(Phrase("error.phones.no-table"))
            await self.changed.until(lambda: self._served in (None, screen))
            if self._served is None:
                await self._nursery.start(self._serve, screen)

    async def _follow_tables(self, always: bool) -> None:
        screen = None
        while True:
            while self._computer.screen in (None, screen):
                await self._computer.seated.wait()
            screen = self._computer.screen
            self._show(None, None)
            if screen and not screen.view.practice and (always or screen.table.phones.lending):
                try:
                    await self.start()
                except DubitoError as error:
                    self._show(None, error.phrase)

    async def _serve(self, screen: Screen, task_status: "trio.TaskStatus[None]") -> None:
        from p2p_dubito.ui.web.phones.listener import PhoneServer  # a game without phones starts faster

        table = screen.table
        old_port, secret = table.phones.lending or (0, new_secret())
        async with await self._listen(table, old_port) as listener, open_background() as nursery:
            table.phones.set_lending(listener.port, secret)
            server = PhoneServer(listener.port, secret, partial(self._attend, table, self))
            nursery.start_soon(server.run, listener)
            moved = Phrase("phones.moved") if old_port not in (0, listener.port) else None
            self._served = screen
            try:
                await nursery.start(self._follow_address, listener, secret, moved)
                task_status.started()
                with keeping_awake():
                    await table.changed.until(lambda: screen.closed)
                await trio.sleep(_FAREWELL_SECONDS)
            finally:
                self._served = None
                self._show(None, None)
                self.changed.notify()

    async def _listen(self, table: Table, old_port: int) -> Listener:
        """A port that was asked for must be had. One from before a resume is only preferred."""
        network = table.surroundings.network
        try:
            return await network.listen(self._port or old_port)
        except DubitoError as error:
            if self._port:
                raise DubitoError(Phrase("error.phones.port", port=self._port)) from error
        return await network.listen()

    async def _follow_address(
        self, listener: Listener, secret: str, moved: Phrase | None, task_status: "trio.TaskStatus[None]"
    ) -> None:
        first = page_address(listener, secret)
        self._show(first, moved if first else Phrase("phones.no-address"))
        task_status.started()
        while True:
            await trio.sleep(ADDRESS_POLL)
            address = await trio.to_thread.run_sync(page_address, listener, secret)
            self._show(address, moved if address else Phrase("phones.no-address"))

    def _show(self, address: str | None, problem: Phrase | None) -> None:
        if (address, problem) != (self.address, self.problem):
            self.address, self.problem = address, problem
            self.changed.notify()
