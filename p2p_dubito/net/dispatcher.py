"""A computer's one listener: it answers for all of the computer's keys, and sends each caller on."""

import logging
import math
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Protocol

import trio

from p2p_dubito.crypto.signing import SigningKey
from p2p_dubito.net import frames
from p2p_dubito.net.change_signal import ChangeSignal
from p2p_dubito.net.channel.channel import Channel
from p2p_dubito.net.channel.dialling import connect
from p2p_dubito.net.channel.handshake import Hello
from p2p_dubito.net.channel.listing import TableInfo
from p2p_dubito.net.channel.server import serve
from p2p_dubito.net.channel.tls import TlsCredentials
from p2p_dubito.net.channel.transport import Address, Listener, Network
from p2p_dubito.net.mesh.mesh import Mesh
from p2p_dubito.version import OLDEST_WIRE_VERSION

if TYPE_CHECKING:
    from p2p_dubito.net.discovery.discovery import Discovery

HELLO_TIME = 5.0
ADDRESS_TIME = 2.0

_log = logging.getLogger(__name__)


class Served(Protocol):
    """The table behind a listener."""

    def listing(self) -> TableInfo: ...

    def seat_keys(self) -> Sequence[SigningKey]:
        """Those of this computer's seats, present and next. The first is the one that old peers are shown."""

    async def attend(self, channel: Channel, hello: frames.Enter | frames.Join | frames.Watch) -> str | None:
        """Serve a caller who knows any code that it needs. Returns why not, if it is refused."""

    def is_invited(self, hello: frames.Join) -> bool: ...


class Dispatcher:
    """`key` is the computer's own. A practice table has no `listener`, since all its seats are here."""

    def __init__(
        self,
        key: SigningKey,
        network: Network,
        listener: Listener | None,
        discovery: "Discovery | None",
        code: str | None,
    ) -> None:
        self.key = key
        self.network = network
        self.listener = listener
        self.code = code
        self._discovery = discovery
        self._credentials = TlsCredentials() if listener else None
        self._meshes: dict[bytes, Mesh] = {}  # by seat key
        self._opened = ChangeSignal()
        self._addresses: tuple[float, list[Address]] = (-math.inf, [])

    def addresses(self) -> list[Address]:
        """Best first. Asking the system takes milliseconds, so an answer serves for a moment."""
        if self.listener and trio.current_time() >= self._addresses[0]:
            self._addresses = trio.current_time() + ADDRESS_TIME, self.listener.addresses()
        return self._addresses[1]

    def look_up(self, key: bytes) -> list[Address]:
        """Where mDNS says that a computer, or an old peer's seat, listens."""
        return self._discovery.seat_addresses(key) if self._discovery else []

    def open_seat(self, key: bytes, mesh: Mesh) -> None:
        self._meshes[key] = mesh
        self._opened.notify()

    def close_seat(self, key: bytes) -> None:
        self._meshes.pop(key, None)

    async def dial(
        self, own: SigningKey, key: bytes, addresses: Sequence[Address], *, with_code: bool
    ) -> Channel:
        """Raises DubitoError."""
        code = self.code if with_code else None
        return await connect(self.network, addresses, own, expect_key=key, code=code)

    async def run(self, table: Served) -> None:
        def key_for(hello: Hello) -> SigningKey:
            seats = table.seat_keys()
            if hello.version == OLDEST_WIRE_VERSION and seats:
                return seats[0]  # its hello names no key, and it insists on one from the charter
            return next((key for key in seats if key.public == hello.wanted), self.key)

        if self.listener and self._credentials:
            await serve(
                self.listener,
                self._credentials,
                key_for,
                lambda channel: self._attend(table, channel),
                describe=table.listing,
                code=self.code,
            )

    async def _attend(self, table: Served, channel: Channel) -> None:
        with suppress(frames.BadFrame, trio.TooSlowError):
            with trio.fail_after(HELLO_TIME):
                hello = frames.decode(await channel.receive(frames.MAX_HELLO), frames.HELLO)
                if isinstance(hello, frames.Link):  # the caller may have heard of the deal before we have
                    await self._opened.until(lambda: channel.own_key in self._meshes)
            admitted = self.code is None or channel.knows_code
            if isinstance(hello, frames.Link):
                mesh = self._meshes[channel.own_key]
                await mesh.attend(channel, hello, may_watch=admitted and mesh.charter.settings.spectators)
                return
            admitted |= isinstance(hello, frames.Join) and table.is_invited(hello)
            if why := await table.attend(channel, hello) if admitted else "code":
                _log.info("Refused %s: %s", channel.peer_host, why)
                await channel.send(frames.encode(frames.Refuse(why)))
