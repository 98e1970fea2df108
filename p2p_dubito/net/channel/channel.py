"""Bounded frames over one encrypted stream."""

import math
from contextlib import suppress

import trio

from p2p_dubito.errors import DubitoError
from p2p_dubito.i18n import Phrase
from p2p_dubito.net.channel.transport import Address
from p2p_dubito.version import WIRE_VERSION

MAX_FRAME = 256 * 1024
FRAME_TIME = 30.0

_HEADER = 4
_READ_SIZE = 16 * 1024
_LINGER = 0.25

STREAM_ERRORS = (trio.BrokenResourceError, trio.ClosedResourceError, OSError)


class LinkClosed(DubitoError):
    """The connection is of no further use, for whatever reason."""

    def __init__(self, why: Phrase | None = None) -> None:
        super().__init__(why or Phrase("error.link.lost"))


def encode_frame(frame: bytes) -> bytes:
    _check_size(len(frame), MAX_FRAME)
    return len(frame).to_bytes(_HEADER, "big") + frame


def take_frame(buffer: bytearray, limit: int = MAX_FRAME) -> bytes | None:
    """Remove and return the first frame, or None if it is incomplete. Its header alone can condemn it."""
    if len(buffer) < _HEADER:
        return None
    size = int.from_bytes(buffer[:_HEADER], "big")
    _check_size(size, limit)
    if len(buffer) < _HEADER + size:
        return None
    frame = bytes(buffer[_HEADER : _HEADER + size])
    del buffer[: _HEADER + size]
    return frame


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise LinkClosed(Phrase("error.link.size", size=size, limit=limit))


class Channel(trio.abc.AsyncResource):
    """A connection to a peer. `connect` and `serve` hand it out only once the peer has proved `peer_key`."""

    def __init__(
        self,
        stream: trio.abc.Stream,
        peer_host: str,
        address: Address | None,
        version: int = WIRE_VERSION,
    ) -> None:
        self.version = version  # of the wire
        self.own_key = b""
        self.peer_key = b""
        self.peer_host = peer_host
        self.address = address
        self.knows_code = False
        self._stream = stream
        self._sending = trio.StrictFIFOLock()
        self._received = bytearray()
        self._frame_deadline = math.inf
        self._reading = False
        self._closed = False

    async def send(self, *frames: bytes) -> None:
        """Send the frames in one write. A send that is cancelled midway ends the link."""
        data = b"".join(map(encode_frame, frames))
        async with self._sending:
            self._check_open()
            try:
                with trio.fail_after(FRAME_TIME * (1 + len(data) // MAX_FRAME)):
                    await self._stream.send_all(data)
            except (*STREAM_ERRORS, trio.TooSlowError) as error:
                # Not marked closed, so that frames already in our buffer can still be received.
                raise LinkClosed from error

    async def receive(self, limit: int = MAX_FRAME) -> bytes:
        """Wait for the next frame, in one task at a time. Cancelling loses nothing."""
        await trio.lowlevel.checkpoint()
        self._check_open()
        try:
            while (frame := take_frame(self._received, limit)) is None:
                await self._read_more()
        except LinkClosed:
            await trio.aclose_forcefully(self)
            raise
        self._frame_deadline = math.inf
        return frame

    async def _read_more(self) -> None:
        if self._received:
            self._frame_deadline = min(self._frame_deadline, trio.current_time() + FRAME_TIME)
        self._check_open()
        self._reading = True
        try:
            with trio.fail_at(self._frame_deadline):
                data = await self._stream.receive_some(_READ_SIZE)
        except trio.TooSlowError:
            raise LinkClosed(Phrase("error.link.slow")) from None
        except STREAM_ERRORS as error:
            raise LinkClosed from error
        finally:
            self._reading = False
        if not data:
            raise LinkClosed(Phrase("error.link.hung-up"))
        self._received += data

    def _check_open(self) -> None:
        if self._closed:
            raise LinkClosed(Phrase("error.link.closed"))

    async def aclose(self) -> None:
        self._closed = True
        transport = (
            self._stream.transport_stream if isinstance(self._stream, trio.SSLStream) else self._stream
        )
        in_use = self._reading or self._sending.locked()  # sharing the socket would crash the other task
        try:
            if isinstance(transport, trio.SocketStream) and not in_use:
                # Closing a socket with unread input resets it, which can destroy our own last frames.
                with trio.move_on_after(_LINGER), suppress(trio.BusyResourceError, *STREAM_ERRORS):
                    await transport.send_eof()
                    while await transport.receive_some():
                        pass
        finally:
            with trio.CancelScope(shield=True):
                await trio.aclose_forcefully(transport)
