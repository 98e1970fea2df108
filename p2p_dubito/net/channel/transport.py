"""Byte streams between peers: over TCP, or in memory with no socket at all."""

import ctypes
import errno
import logging
import os
import re
import socket
import sys
from abc import abstractmethod
from ipaddress import IPv6Address, ip_address
from itertools import count
from typing import NamedTuple, Protocol

import trio

from p2p_dubito.errors import DubitoError
from p2p_dubito.i18n import Phrase
from p2p_dubito.net.channel.interfaces import LocalAddress, find_interface, needs_zone, usable_addresses
from p2p_dubito.net.channel.race import STAGGER, first_to_open
from p2p_dubito.text import tidy

MAX_ADDRESSES = 8
MEMORY_HOST = "memory"

_BACKLOG = 1024
_MEMORY_WRITES = 64
_HOST_AND_PORT = re.compile(
    r"(?:\[(?P<ipv6>[0-9a-f:.]{2,45})(?P<zone>%[\w.-]{1,32})?\]"
    r"|(?=[^:]{1,253}:)(?P<name>[\w-]{1,63}(?:\.[\w-]{1,63})*\.?))"
    r":(?P<port>[0-9]{1,5})",
    re.ASCII | re.IGNORECASE,
)

_log = logging.getLogger(__name__)

_Endpoint = tuple[str, int] | tuple[str, int, int, int]


class Address(NamedTuple):
    """Where somebody listens."""

    host: str
    port: int

    @classmethod
    def parse(cls, text: str) -> "Address":
        match = _HOST_AND_PORT.fullmatch(text.strip())
        if match and 0 < (port := int(match["port"])) < 2**16:
            if match["name"]:
                return cls(match["name"], port)
            try:
                return cls(f"{IPv6Address(match['ipv6'])}{match['zone'] or ''}", port)
            except ValueError:
                pass
        raise DubitoError(Phrase("error.address", text=tidy(text, 80)))

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    def for_shell(self) -> str:
        """As one word of a command. zsh would take the brackets of an IPv6 address for a pattern."""
        return f'"{self}"' if ":" in self.host else str(self)


class Listener(trio.abc.AsyncResource):
    """An open port, from which streams are accepted."""

    port: int

    @abstractmethod
    def addresses(self) -> list[Address]:
        """Where it can be dialled at this moment, best first. Never empty."""

    @abstractmethod
    async def accept(self) -> trio.abc.Stream:
        """Wait for the next caller. Raises OSError while the process is out of descriptors."""


class Network(Protocol):
    """A way to listen and to dial: over TCP, or in memory."""

    async def listen(self, port: int = 0) -> Listener:
        """Listen on `port`, or on any free one. Raises DubitoError if that cannot be done."""

    async def dial(self, address: Address) -> trio.abc.Stream:
        """Open a stream, with no time limit of its own. Raises OSError."""


def remote_host(stream: trio.abc.Stream) -> str:
    """The other end's IP address. It has no zone, so it also makes sense to a third peer."""
    if not isinstance(stream, trio.SocketStream):
        return MEMORY_HOST
    ip = ip_address(stream.socket.getpeername()[0].partition("%")[0])
    return str(ip.ipv4_mapped or ip) if isinstance(ip, IPv6Address) else str(ip)


class TcpNetwork:
    """IPv4 and IPv6 on every interface, or on the one whose address is given."""

    def __init__(self, interface: str | None = None) -> None:
        self.only = None if interface is None else find_interface(interface)

    async def listen(self, port: int = 0) -> Listener:
        if not 0 <= port < 2**16:
            raise DubitoError(Phrase("error.port.range", port=port))
        try:
            listener = _TcpListener(await self._bind(port), self.only)
            _log.info("Listening on TCP port %d of %s", listener.port, self.only or "every address")
            return listener
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                raise DubitoError(Phrase("error.port.taken", port=port)) from error
            raise DubitoError(Phrase("error.port.failed", port=port, why=error)) from error

    async def _bind(self, port: int) -> trio.socket.SocketType:
        if self.only:
            return await _listening_socket(_endpoint(self.only, port))
        try:
            return await _listening_socket(("::", port, 0, 0))
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                raise
        return await _listening_socket(("0.0.0.0", port))  # a machine with IPv6 turned off

    async def dial(self, address: Address) -> trio.abc.Stream:
        endpoints = await self._resolve(address)
        stagger = 0 if ":" in address.host else STAGGER  # the zones of one address have no best order
        stream, failures = await first_to_open(endpoints, self._connect, stagger)
        if stream is None:
            raise failures[0] if failures else OSError(errno.ENETUNREACH, "Network is unreachable")
        return stream

    async def _resolve(self, address: Address) -> list[_Endpoint]:
        try:
            found = await trio.socket.getaddrinfo(address.host, address.port, type=socket.SOCK_STREAM)
        except (ValueError, OverflowError) as error:
            raise OSError(errno.EINVAL, "Not an address") from error
        endpoints: list[_Endpoint] = []
        for *_, endpoint in found:
            host = str(endpoint[0]).partition("%")[0]
            ip = ip_address(host)
            if self.only and self.only.ip.version != ip.version:
                continue
            zone = endpoint[3] if len(endpoint) == 4 else 0
            if ip.version == 4:
                endpoints.append((host, address.port))
            elif needs_zone(ip) and not zone:
                # A link-local address does not say which of our links it is on.
                links = (local.device_index for local in usable_addresses(self.only) if local.zone)
                endpoints += [(host, address.port, 0, link) for link in dict.fromkeys(links)]
            else:
                endpoints.append((host, address.port, 0, zone))
        return endpoints[:MAX_ADDRESSES]

    async def _connect(self, endpoint: _Endpoint) -> trio.SocketStream:
        sock = _socket_for(endpoint)
        try:
            if self.only:
                await sock.bind(_endpoint(self.only, 0))
            await sock.connect(endpoint)
            return trio.SocketStream(sock)  # which sets TCP_NODELAY
        except BaseException as error:
            sock.close()
            if isinstance(error, OSError) and error.errno:
                raise OSError(error.errno, _error_text(error.errno)) from error
            raise


def _error_text(number: int) -> str:
    """trio words a failed connection with `os.strerror`, which calls every Winsock error unknown."""
    if sys.platform == "win32":
        return ctypes.FormatError(number).rstrip(". ")
    return os.strerror(number)


def _endpoint(local: LocalAddress, port: int) -> _Endpoint:
    return (str(local.ip), port) if local.ip.version == 4 else (str(local.ip), port, 0, local.zone)


def _socket_for(endpoint: _Endpoint) -> trio.socket.SocketType:
    sock = trio.socket.socket(socket.AF_INET if len(endpoint) == 2 else socket.AF_INET6)
    # Lets a restarted seat have its port back. Windows allows that anyway, and would share a live port.
    if sys.platform != "win32":
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    return sock


async def _listening_socket(endpoint: _Endpoint) -> trio.socket.SocketType:
    sock = _socket_for(endpoint)
    try:
        if endpoint[0] == "::":
            sock.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 0)
        await sock.bind(endpoint)
        sock.listen(_BACKLOG)
    except BaseException:
        sock.close()
        raise
    return sock


class _TcpListener(Listener):
    """One listening socket, on every address or on `only` one."""

    def __init__(self, sock: trio.socket.SocketType, only: LocalAddress | None) -> None:
        self.port = sock.getsockname()[1]
        self._listener = trio.SocketListener(sock)
        self._only = only
        self._has_ipv6 = sock.family == socket.AF_INET6

    def addresses(self) -> list[Address]:
        if self._only:
            return [Address(str(self._only.ip), self.port)]
        hosts = dict.fromkeys(
            str(local.ip)
            for local in usable_addresses(None)
            if not local.ip.is_loopback and (self._has_ipv6 or local.ip.version == 4)
        )
        return [Address(host, self.port) for host in hosts or ["127.0.0.1"]][:MAX_ADDRESSES]

    async def accept(self) -> trio.abc.Stream:
        return await self._listener.accept()

    async def aclose(self) -> None:
        await self._listener.aclose()


class MemoryNetwork:
    """A network inside one process. Only the port of an address matters."""

    def __init__(self) -> None:
        self._listeners: dict[int, _MemoryListener] = {}
        self._ports = count(1)

    async def listen(self, port: int = 0) -> Listener:
        await trio.lowlevel.checkpoint()
        port = port or next(free for free in self._ports if free not in self._listeners)
        if port in self._listeners:
            raise DubitoError(Phrase("error.port.own", port=port))
        return _MemoryListener(port, self._listeners)

    async def dial(self, address: Address) -> trio.abc.Stream:
        await trio.lowlevel.checkpoint()
        ours, theirs = _stream_pair()
        try:
            self._listeners[address.port].arrivals.send_nowait(theirs)
        except (KeyError, trio.WouldBlock):
            raise ConnectionRefusedError(errno.ECONNREFUSED, "Connection refused") from None
        return ours


def _stream_pair() -> tuple["_MemoryStream", "_MemoryStream"]:
    """The two ends of a connection inside this process."""
    to_them, from_us = trio.open_memory_channel[bytes](_MEMORY_WRITES)
    to_us, from_them = trio.open_memory_channel[bytes](_MEMORY_WRITES)
    return _MemoryStream(to_them, from_them), _MemoryStream(to_us, from_us)


class _MemoryListener(Listener):
    """A port of a network in memory."""

    def __init__(self, port: int, listeners: dict[int, "_MemoryListener"]) -> None:
        self.port = port
        self.arrivals, self._waiting = trio.open_memory_channel[_MemoryStream](_BACKLOG)
        self._listeners = listeners
        listeners[port] = self

    def addresses(self) -> list[Address]:
        return [Address(MEMORY_HOST, self.port)]

    async def accept(self) -> trio.abc.Stream:
        return await self._waiting.receive()

    async def aclose(self) -> None:
        if self._listeners.get(self.port) is self:
            del self._listeners[self.port]
            while self._waiting.statistics().current_buffer_used:
                self._waiting.receive_nowait().close()
        await self._waiting.aclose()


class _MemoryStream(trio.abc.Stream):
    """One end of a connection in memory."""

    def __init__(
        self, outgoing: trio.MemorySendChannel[bytes], incoming: trio.MemoryReceiveChannel[bytes]
    ) -> None:
        self._outgoing = outgoing
        self._incoming = incoming
        self._unread = b""

    async def send_all(self, data: bytes | bytearray | memoryview) -> None:
        await self._outgoing.send(bytes(data))

    async def wait_send_all_might_not_block(self) -> None:
        await trio.lowlevel.checkpoint()

    async def receive_some(self, max_bytes: int | None = None) -> bytes:
        if self._unread:
            await trio.lowlevel.checkpoint()
        try:
            while not self._unread:
                self._unread = await self._incoming.receive()
        except trio.EndOfChannel:
            return b""
        data = self._unread[:max_bytes]
        self._unread = self._unread[len(data) :]
        return data

    def close(self) -> None:
        self._outgoing.close()
        self._incoming.close()

    async def aclose(self) -> None:
        self.close()
        await trio.lowlevel.checkpoint()
