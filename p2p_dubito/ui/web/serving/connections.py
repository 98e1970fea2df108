"""Accepting connections from anybody, so that none can end the game, starve it or lock the others out.

Every connection starts as a stranger's. Strangers share a budget of work, each address has a smaller one, and
when there are too many, the address that has most loses its oldest. So a flood displaces only itself. Once a
connection has shown that it belongs to a player, `Connection.keep` takes it out of that competition.
"""

import logging
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import lru_cache
from typing import NoReturn, Protocol

import trio

from p2p_dubito.logs import log_fault
from p2p_dubito.net.channel.channel import STREAM_ERRORS
from p2p_dubito.net.channel.transport import remote_host
from p2p_dubito.net.token_bucket import TokenBucket

MAX_CONNECTIONS = 96
MAX_FROM_ONE_ADDRESS = 32
SEND_TIME = 10.0
# One unit of work is a new connection, a read, a request or a WebSocket frame.
WORK_PER_SECOND, WORK_BURST = 200, 1000
STRANGERS_WORK_PER_SECOND, STRANGERS_WORK_BURST = 1000, 3000

_READ_SIZE = 4096
_SEND_SIZE = 64 * 1024
_REMEMBERED_ADDRESSES = 256
_ACCEPT_PAUSE = 0.05
_LINGER = 0.5

_log = logging.getLogger(__name__)


class ChannelClosed(Exception):
    """The connection to a page is of no further use. The message says why, and holds nothing that it sent."""


def why_closed(closed: BaseException) -> str:
    """The reason in a ChannelClosed, however many nurseries have wrapped it."""
    return why_closed(closed.exceptions[0]) if isinstance(closed, BaseExceptionGroup) else str(closed)


class Acceptor(Protocol):
    """A listening socket, or whatever else hands out streams."""

    async def accept(self) -> trio.abc.Stream: ...


class Connection:
    """One client's stream, which is read no faster than its budgets allow."""

    def __init__(self, stream: trio.abc.Stream, host: str, budgets: list[TokenBucket]) -> None:
        self.host = host
        self.kept = False
        self.scope = trio.CancelScope()
        self._stream = stream
        self._budgets = budgets
        self._writing = trio.Lock()  # a tab can be told goodbye just as its connection ends

    def keep(self) -> None:
        """From now on no stranger can displace it or slow it down."""
        self.kept = True
        self._budgets = [TokenBucket(WORK_PER_SECOND, WORK_BURST)]

    async def pay(self) -> None:
        """Account for one unit of work, and wait if that is over budget."""
        try:
            await trio.sleep(max(budget.charge(1, trio.current_time()) for budget in self._budgets))
        except trio.Cancelled:
            # Or the dropped connections of a flood would leave a debt that outlasts it.
            for budget in self._budgets:
                budget.charge(-1, trio.current_time())
            raise

    async def read(self) -> bytes:
        await self.pay()
        try:
            data = await self._stream.receive_some(_READ_SIZE)
        except STREAM_ERRORS as error:
            raise ChannelClosed("the connection broke") from error
        if not data:
            raise ChannelClosed("it hung up")
        return bytes(data)

    async def write(self, data: bytes) -> None:
        try:
            for start in range(0, len(data), _SEND_SIZE):
                with trio.fail_after(SEND_TIME):
                    async with self._writing:
                        await self._stream.send_all(data[start : start + _SEND_SIZE])
        except (*STREAM_ERRORS, trio.TooSlowError) as error:
            raise ChannelClosed("it has stopped reading") from error

    async def linger(self) -> None:
        """Closing a socket with unread input resets it, which can destroy our last words to the client."""
        if isinstance(self._stream, trio.SocketStream):
            with trio.move_on_after(_LINGER), suppress(ChannelClosed, *STREAM_ERRORS):
                async with self._writing:
                    await self._stream.send_eof()
                while True:
                    await self.read()


def oldest_of_busiest(connections: list[Connection]) -> Connection:
    """The one to drop when there are too many: the first from the address that has most."""
    [(busiest, _)] = Counter(each.host for each in connections).most_common(1)
    return next(each for each in connections if each.host == busiest)


async def serve_connections(listener: Acceptor, attend: Callable[[Connection], Awaitable[None]]) -> NoReturn:
    """Run `attend` for each connection. Nothing that it raises gets past this function."""
    connections = _Connections()
    async with trio.open_nursery() as nursery:
        while True:
            try:
                stream = await listener.accept()
            except OSError:  # out of descriptors or of memory
                connections.drop_a_stranger()
                await trio.sleep(_ACCEPT_PAUSE)
                continue
            if connection := connections.admit(stream):
                nursery.start_soon(connections.run, connection, stream, attend)
            else:
                await trio.aclose_forcefully(stream)
    raise AssertionError("unreachable")


class _Connections:
    """The open connections of one listener, oldest first."""

    def __init__(self) -> None:
        self._open: list[Connection] = []
        self._strangers_budget = TokenBucket(STRANGERS_WORK_PER_SECOND, STRANGERS_WORK_BURST)
        self._budget_of = lru_cache(_REMEMBERED_ADDRESSES)(lambda _: TokenBucket(WORK_PER_SECOND, WORK_BURST))

    def admit(self, stream: trio.abc.Stream) -> Connection | None:
        try:
            host = remote_host(stream)
        except OSError:  # it has gone already
            return None
        budgets = [self._budget_of(host), self._strangers_budget]
        # An address waits for its own debt, but is not turned away for the debts of others.
        if not budgets[0].take(trio.current_time()):
            return None
        if sum(each.host == host for each in self._open) >= MAX_FROM_ONE_ADDRESS:
            has_room = self.drop_a_stranger(host)
        else:
            has_room = len(self._open) < MAX_CONNECTIONS or self.drop_a_stranger()
        if not has_room:
            _log.info("No room for another connection from %s", host)
            return None
        self._open.append(Connection(stream, host, budgets))
        return self._open[-1]

    def drop_a_stranger(self, host: str | None = None) -> bool:
        """Drop the oldest from `host`, or from the address that has most. False if there is none."""
        strangers = [each for each in self._open if not each.kept and host in (None, each.host)]
        if not strangers:
            return False
        oldest = oldest_of_busiest(strangers)
        self._open.remove(oldest)
        oldest.scope.cancel()
        return True

    async def run(
        self, connection: Connection, stream: trio.abc.Stream, attend: Callable[[Connection], Awaitable[None]]
    ) -> None:
        try:
            with connection.scope:
                try:
                    await attend(connection)
                except* ChannelClosed as closed:
                    _log.debug("Closed a connection from %s: %s", connection.host, why_closed(closed))
                except* Exception as fault:
                    log_fault(_log, "A connection to the page failed", fault)
                await connection.linger()
        finally:
            if connection in self._open:
                self._open.remove(connection)
            await trio.aclose_forcefully(stream)
