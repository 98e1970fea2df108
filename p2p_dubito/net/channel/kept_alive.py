"""A channel kept alive in both directions, to which sending never blocks."""

import logging
from collections.abc import Awaitable, Callable

import trio

from p2p_dubito.logs import short_key
from p2p_dubito.net.channel.channel import Channel, LinkClosed
from p2p_dubito.net.frames import KEEP_ALIVE, BadFrame
from p2p_dubito.net.token_bucket import TokenBucket

KEEP_ALIVE_TIME = 3.0
SILENCE_TIME = 10.0
FLUSH_TIME = 1.0
MAX_UNSENT = 4 * 1024 * 1024
FRAMES_PER_SECOND, FRAME_BURST = 1000, 5000

_log = logging.getLogger(__name__)


class KeptAliveChannel:
    """A channel with a queue for sending, and a heartbeat. It ends when the other end goes silent."""

    def __init__(self, channel: Channel) -> None:
        self.channel = channel
        self.opened_at = trio.current_time()
        self.closed = trio.Event()
        self._unsent: list[bytes] = []
        self._unsent_bytes = 0
        self._wake = trio.Event()
        self._finishing = False
        self._scope = trio.CancelScope()
        self._why_ended: str | None = None

    def send(self, frame: bytes) -> None:
        """A neighbour that reads too slowly loses the link, and catches up on its next one."""
        self._unsent.append(frame)
        self._unsent_bytes += len(frame)
        self._wake.set()
        if self._unsent_bytes > MAX_UNSENT:
            self.drop()

    def finish(self) -> None:
        """Send what is waiting, then close."""
        self._finishing = True
        self.drop_after(FLUSH_TIME)
        self._wake.set()

    def drop_after(self, seconds: float) -> None:
        self._scope.deadline = min(self._scope.deadline, trio.current_time() + seconds)

    def drop(self) -> None:
        self._scope.cancel()

    async def run(self, on_frame: Callable[[bytes], Awaitable[None]]) -> None:
        """Returns when the link has ended, for whatever reason. `on_frame` may raise BadFrame."""
        peer = f"{self.channel.peer_host}, key {short_key(self.channel.peer_key)},"
        _log.info("The link to %s is up", peer)
        try:
            async with self.channel:
                with self._scope:
                    async with trio.open_nursery() as nursery:
                        nursery.start_soon(self._until_broken, self._write)
                        await self._until_broken(lambda: self._read(on_frame))
        finally:
            _log.info("The link to %s is down. %s", peer, self._why_ended or "We closed it.")
            self.closed.set()

    async def _until_broken(self, work: Callable[[], Awaitable[None]]) -> None:
        try:
            await work()
        except (LinkClosed, BadFrame, trio.TooSlowError) as error:
            # What is wrong with a frame is not told, since the explanation could quote it.
            told = "It sent a malformed frame." if isinstance(error, BadFrame) else str(error)
            self._why_ended = self._why_ended or told or "It has gone silent."
            self.drop()

    async def _read(self, on_frame: Callable[[bytes], Awaitable[None]]) -> None:
        allowance = TokenBucket(FRAMES_PER_SECOND, FRAME_BURST)
        while True:
            with trio.fail_after(SILENCE_TIME):
                frame = await self.channel.receive()
            if frame != KEEP_ALIVE:
                await on_frame(frame)
            if debt := allowance.charge(1, trio.current_time()):
                await trio.sleep(debt)

    async def _write(self) -> None:
        while self._unsent or not self._finishing:
            if not self._unsent:
                with trio.move_on_after(KEEP_ALIVE_TIME):
                    await self._wake.wait()
            frames, self._unsent, self._unsent_bytes = self._unsent, [], 0
            self._wake = trio.Event()
            try:
                await self.channel.send(*frames or [KEEP_ALIVE])
            except LinkClosed:
                await trio.sleep(FLUSH_TIME)  # the neighbour's last words may still wait to be read
                raise
        self.drop()
