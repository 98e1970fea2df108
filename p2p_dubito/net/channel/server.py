"""Accepting connections from anybody, within fixed bounds."""

import logging
from collections import Counter
from collections.abc import Awaitable, Callable
from typing import NoReturn

import trio

from p2p_dubito.crypto.signing import SigningKey
from p2p_dubito.logs import short_key
from p2p_dubito.net.channel import handshake
from p2p_dubito.net.channel.channel import STREAM_ERRORS, Channel, LinkClosed
from p2p_dubito.net.channel.code_proof import CodeProof, GuessLimiter
from p2p_dubito.net.channel.handshake import (
    HANDSHAKE_TIME,
    MAX_HANDSHAKE_FRAME,
    BadHandshake,
    HandshakeStatus,
    Hello,
    WrongVersion,
)
from p2p_dubito.net.channel.listing import TableInfo, encode_listing
from p2p_dubito.net.channel.tls import TlsCredentials, open_as_server
from p2p_dubito.net.channel.transport import Listener, remote_host

# Together well under the 256 descriptors that macOS gives a process.
MAX_HANDSHAKES = 64
MAX_CHANNELS = 96
MAX_CHANNELS_PER_HOST = 48

_ACCEPT_PAUSE = 0.005
_IDLE_ACCEPT_PAUSE = 0.2

_log = logging.getLogger(__name__)


async def serve(
    listener: Listener,
    credentials: TlsCredentials,
    key_for: Callable[[Hello], SigningKey],
    handler: Callable[[Channel], Awaitable[None]],
    *,
    describe: Callable[[], TableInfo],
    code: str | None = None,
) -> NoReturn:
    """Answer probes, and run `handler` for each client that proves a key.

    Anybody can make a key, and channels are limited: the handler must not wait long for a stranger.
    """
    server = _Server(credentials, key_for, handler, describe, code)
    async with trio.open_nursery() as nursery:
        while True:
            try:
                stream = await listener.accept()
            except OSError:  # out of descriptors or of memory
                await trio.sleep(_ACCEPT_PAUSE if server.shed() else _IDLE_ACCEPT_PAUSE)
            else:
                nursery.start_soon(server.attend, stream)
    raise AssertionError("unreachable")


class _Server:
    """The handshakes and channels of one listener."""

    def __init__(
        self,
        credentials: TlsCredentials,
        key_for: Callable[[Hello], SigningKey],
        handler: Callable[[Channel], Awaitable[None]],
        describe: Callable[[], TableInfo],
        code: str | None,
    ) -> None:
        self._credentials = credentials
        self._key_for = key_for
        self._handler = handler
        self._describe = describe
        self._code = code
        self._guesses = GuessLimiter()
        self._handshakes: dict[trio.CancelScope, str] = {}  # with their hosts, oldest first
        self._channels: list[str] = []  # their hosts

    def shed(self) -> bool:
        """Drop the oldest handshake of the host that has most, so that a flood displaces only itself."""
        if not self._handshakes:
            return False
        busiest = Counter(self._handshakes.values()).most_common(1)[0][0]
        oldest = next(scope for scope, host in self._handshakes.items() if host == busiest)
        del self._handshakes[oldest]
        oldest.cancel()
        return True

    async def attend(self, stream: trio.abc.Stream) -> None:
        try:
            if channel := await self._admit(stream):
                await self._run_handler(channel)
        except* LinkClosed:
            pass
        finally:
            await trio.aclose_forcefully(stream)

    async def _admit(self, stream: trio.abc.Stream) -> Channel | None:
        if len(self._handshakes) >= MAX_HANDSHAKES:
            self.shed()
        host = "a caller"
        with trio.move_on_after(HANDSHAKE_TIME) as scope:
            try:
                host = self._handshakes[scope] = remote_host(stream)
                tls, version = await open_as_server(stream, self._credentials)
                channel = Channel(tls, host, None, version)
                return channel if await self._shake_hands(channel) else None
            except (BadHandshake, WrongVersion, *STREAM_ERRORS) as error:
                _log.info("The handshake with %s failed: %s", host, str(error) or "the connection broke")
            finally:
                self._handshakes.pop(scope, None)
        if scope.cancelled_caught:
            _log.info("The handshake with %s took too long", host)
        return None

    async def _shake_hands(self, channel: Channel) -> bool:
        """Whether the client is one for the handler. If so, it is still owed its last status."""
        hello = handshake.parse_hello(await channel.receive(MAX_HANDSHAKE_FRAME), channel.version)
        key, nonce = self._key_for(hello), handshake.server_nonce(channel.version)
        binding = handshake.bind(self._credentials.certificate, hello, nonce, key.public)
        ours = nonce + key.public + key.sign(handshake.SERVER_PURPOSE, binding)
        if not hello.key:
            _log.info("Describing the table to %s", channel.peer_host)
            await channel.send(ours, encode_listing(self._describe(), channel.version))
            return False
        await channel.send(ours)
        theirs = handshake.parse_client_proof(await channel.receive(MAX_HANDSHAKE_FRAME))
        handshake.check_proof(hello.key, handshake.CLIENT_PURPOSE, binding, theirs.signature)
        channel.own_key, channel.peer_key = key.public, hello.key
        if theirs.pake:
            channel.knows_code = await self._check_code(channel, binding, theirs.pake)
            return channel.knows_code
        return True

    async def _check_code(self, channel: Channel, binding: bytes, message: bytes) -> bool:
        if self._code is None:
            await _tell(channel, HandshakeStatus.NO_CODE)
            return False
        if not await self._guesses.begin(channel.peer_host):
            await _tell(channel, HandshakeStatus.TOO_MANY_GUESSES)
            return False
        right = False
        try:
            proof = CodeProof("server", self._code, binding)
            await _tell(channel, HandshakeStatus.OK, await proof.start())
            confirmation = await proof.finish(message)
            right = proof.is_confirmed_by(await channel.receive(MAX_HANDSHAKE_FRAME))
        finally:
            self._guesses.end(channel.peer_host, right=right)
        await (
            _tell(channel, HandshakeStatus.OK, confirmation)
            if right
            else _tell(channel, HandshakeStatus.WRONG_CODE)
        )
        return right

    async def _run_handler(self, channel: Channel) -> None:
        host = channel.peer_host
        if len(self._channels) >= MAX_CHANNELS or self._channels.count(host) >= MAX_CHANNELS_PER_HOST:
            await _tell(channel, HandshakeStatus.FULL)
            return
        _log.info("Accepted %s, key %s, wire version %d", host, short_key(channel.peer_key), channel.version)
        self._channels.append(host)
        try:
            async with channel:
                await _tell(channel, HandshakeStatus.OK)
                await self._handler(channel)
        finally:
            self._channels.remove(host)


async def _tell(channel: Channel, status: HandshakeStatus, payload: bytes = b"") -> None:
    if status is not HandshakeStatus.OK:
        _log.info("Refused %s: %s", channel.peer_host, status.name.lower().replace("_", " "))
    await channel.send(bytes([status]) + payload)
