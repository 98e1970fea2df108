"""The listener that faces the LAN: the page's files and sealed channels, and nothing of the owner's."""

import logging
from collections.abc import Awaitable, Callable
from ipaddress import ip_address
from typing import NoReturn

from p2p_dubito.errors import DubitoError
from p2p_dubito.net.channel.transport import Address, Listener
from p2p_dubito.ui.web.channel import ChannelClosed, PageChannel
from p2p_dubito.ui.web.phones.sealed import MAX_SEALED_PIECE, SealedChannel
from p2p_dubito.ui.web.serving.connections import Connection, oldest_of_busiest, serve_connections, why_closed
from p2p_dubito.ui.web.serving.files import static_files
from p2p_dubito.ui.web.serving.site import Query, Site
from p2p_dubito.ui.web.serving.websocket import WebSocket

MAX_CHANNELS = 48  # half of all connections, so that there is always room to load the page

_log = logging.getLogger(__name__)


class PhoneServer:
    """Runs `attend` for each phone that proves the secret, and cancels it when the phone has gone.

    With the port and the secret of an earlier run, that run's phones come back by themselves.
    """

    def __init__(
        self,
        port: int,
        secret: str,
        attend: Callable[[PageChannel], Awaitable[None]],
        page: str = "/index.html",
    ) -> None:
        self._port = port
        self._secret = secret
        self._attend = attend
        self._phones: list[Connection] = []
        files = static_files()
        # A phone is never given the owner's channel, which would send the secret in the clear.
        own = {"/": files[page], "/channel.js": files["/phone-channel.js"]}
        self.site = Site(self._is_host, files | own, "/phone", self._on_socket, MAX_SEALED_PIECE)

    async def run(self, listener: Listener) -> NoReturn:
        await serve_connections(listener, self.site.attend)

    def _is_host(self, host: str) -> bool:
        """Any IP address will do, since this computer's can change. DNS rebinding needs a name."""
        try:
            address = Address.parse(host)
            ip_address(address.host)
        except (DubitoError, ValueError):
            return False
        return address.port == self._port and str(address) == host and "%" not in host

    async def _on_socket(self, websocket: WebSocket, _: Query) -> None:
        connection = websocket.connection
        try:
            channel = await SealedChannel.accept(websocket, self._secret)
            _log.info("A phone has connected from %s", connection.host)
            self._admit(connection)
            await channel.run(self._attend)
        except* ChannelClosed as closed:
            _log.info("Dropped the phone at %s: %s", connection.host, why_closed(closed))
        finally:
            if connection in self._phones:
                self._phones.remove(connection)

    def _admit(self, connection: Connection) -> None:
        """Somebody who has scanned the code and opens channel after channel displaces only their own."""
        connection.keep()
        self._phones.append(connection)
        if len(self._phones) > MAX_CHANNELS:
            surplus = oldest_of_busiest(self._phones)
            self._phones.remove(surplus)
            surplus.scope.cancel()
