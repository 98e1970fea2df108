"""One link to each of a set of peers, kept up by dialling from both ends (SPEC 13.2)."""

import logging
from collections.abc import Awaitable, Callable, Collection
from typing import Generic, TypeVar

import trio

from p2p_dubito.errors import DubitoError
from p2p_dubito.net.change_signal import ChangeSignal
from p2p_dubito.net.channel.channel import Channel
from p2p_dubito.net.channel.kept_alive import KeptAliveChannel

COURTESY = 0.5  # how long to leave the other end to dial first

_FIRST_REDIAL, _LAST_REDIAL = 0.25, 2.0
_CROSSING = 2.0

_log = logging.getLogger(__name__)

PeerId = TypeVar("PeerId", int, str)


class Links(Generic[PeerId]):
    """`dial` opens a channel to a peer, and is told whether this is a retry. `hello` makes its first frame.

    `serve` runs for as long as a link does. When a newer link replaces one, their `serve`s may overlap.
    """

    def __init__(
        self,
        me: PeerId | None,
        dial: Callable[[PeerId, bool], Awaitable[Channel]],
        hello: Callable[[], bytes],
        serve: Callable[[PeerId, KeptAliveChannel], Awaitable[None]],
    ) -> None:
        self.open: dict[PeerId, KeptAliveChannel] = {}
        self.wanted: set[PeerId] = set()
        self._me: PeerId | None = me
        self._dial: Callable[[PeerId, bool], Awaitable[Channel]] = dial
        self._hello = hello
        self._serve: Callable[[PeerId, KeptAliveChannel], Awaitable[None]] = serve
        self._dialling: set[PeerId] = set()
        self._hung_up = False
        self._changed = ChangeSignal()

    def keep(
        self, nursery: trio.Nursery, peers: Collection[PeerId], pause: Callable[[PeerId], float]
    ) -> None:
        """Dial these peers from now on, and no others. `pause` is the wait before the first try."""
        self.wanted = set(peers)
        for peer in self.wanted - self._dialling:
            self._dialling.add(peer)
            nursery.start_soon(self._keep_linked, peer, pause(peer))

    def send(self, peer: PeerId, frame: bytes) -> None:
        if link := self.open.get(peer):
            link.send(frame)

    async def attend(self, peer: PeerId, channel: Channel) -> None:
        """Serve a channel, whichever end dialled it."""
        old = self.open.get(peer)
        if self._hung_up or (old and self._outranks(old, peer)):
            return
        if old:
            old.drop()
        link = self.open[peer] = KeptAliveChannel(channel)
        try:
            await self._serve(peer, link)
        finally:
            if self.open.get(peer) is link:
                del self.open[peer]
                self._changed.notify()

    async def hang_up(self) -> None:
        """Send what is waiting, and close every link for good."""
        self._hung_up = True
        for link in self.open.values():
            link.finish()
        await self._changed.until(lambda: not self.open)

    async def _keep_linked(self, peer: PeerId, pause: float) -> None:
        while True:
            await self._changed.until(lambda: peer not in self.open)
            await trio.sleep(pause)
            if self._hung_up or peer not in self.wanted:
                self._dialling.discard(peer)
                return
            began = trio.current_time()
            if peer not in self.open:
                await self._try_once(peer, retry=pause > 0)
            lasted = trio.current_time() - began > _LAST_REDIAL
            pause = _FIRST_REDIAL if lasted else min(2 * pause + _FIRST_REDIAL, _LAST_REDIAL)

    async def _try_once(self, peer: PeerId, *, retry: bool) -> None:
        try:
            async with await self._dial(peer, retry) as channel:
                if peer not in self.open:
                    await channel.send(self._hello())
                    await self.attend(peer, channel)
        except DubitoError:
            _log.debug("No link to %.8s yet", peer)

    def _outranks(self, link: KeptAliveChannel, peer: PeerId) -> bool:
        """When two dials cross, both ends keep the lower id's. Otherwise the newer link is the live one."""
        dialled_by_lower = (link.channel.address is not None) == (self._me is not None and self._me < peer)
        return dialled_by_lower and trio.current_time() < link.opened_at + _CROSSING
