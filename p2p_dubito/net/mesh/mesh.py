"""One peer's links to the seats of its game that are on other computers (SPEC 13.2)."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from itertools import count
from typing import NamedTuple

import trio

from p2p_dubito.net import frames
from p2p_dubito.net.channel.channel import Channel
from p2p_dubito.net.channel.kept_alive import KeptAliveChannel
from p2p_dubito.net.channel.transport import Address
from p2p_dubito.net.links import COURTESY, Links
from p2p_dubito.net.mesh.peer import Peer
from p2p_dubito.net.mesh.worker import OWN_SPECTATOR, Job, Report, Worker
from p2p_dubito.net.token_bucket import TokenBucket
from p2p_dubito.rules.house import MAX_PLAYERS

MAX_SPECTATORS = 8
MAX_MOVES = 100  # changes of one seat's address that are written down in one run

_WASTE_SHARE, _WASTE_BURST = 0.05, 1.0  # of a core, and in CPU seconds, for frames that move nothing on


class Routes(NamedTuple):
    """How a seat reaches the others."""

    dial: Callable[[int, Sequence[Address], bool], Awaitable[Channel]]  # a seat, where it was, and if a retry
    own: Callable[[], Sequence[Address]]


class Mesh:
    """Dials and serves one peer's links, and hands their frames to the worker. `Peer` explains link ids."""

    def __init__(
        self,
        peer: Peer,
        worker: Worker,
        routes: Routes,
        addresses: Mapping[int, Sequence[str]],
        on_report: Callable[[Report], None],
        on_moved: Callable[[int, tuple[str, ...]], None],
    ) -> None:
        """`on_moved` runs in the worker's thread."""
        self.charter = peer.engine.ledger.charter
        self._links: Links[int] = Links(peer.engine.me, self._dial, self._hello, self._serve)
        self._worker = worker
        self._id = worker.add(peer, self._links.send, self._report)
        self._peer = peer
        self._me = peer.engine.me
        self._routes = routes
        self._addresses = {seat: frames.read_addresses(texts) for seat, texts in addresses.items()}
        self._moves = dict.fromkeys(range(len(self.charter.players)), 0)
        self._on_report = on_report
        self._on_moved = on_moved
        self._waste = {seat: TokenBucket(_WASTE_SHARE, _WASTE_BURST) for seat in self._moves}
        self._spectator_links = count(OWN_SPECTATOR + 1)

    async def run(self) -> None:
        """Dial the seats on other computers, for as long as they are in the game."""
        async with trio.open_nursery() as nursery:
            # The higher seat dials only if the lower has not, as when a firewall is in the way.
            me = -1 if self._me is None else self._me
            elsewhere = self._moves.keys() - self._worker.ids
            self._links.keep(nursery, elsewhere, lambda seat: 0 if me < seat else COURTESY)

    def submit(self, job: Job) -> trio.Event:
        """Have something done to the peer in the worker's thread. The event is set once it is."""
        return self._worker.submit(self._id, job)

    async def hang_up(self) -> None:
        """Send what is waiting, and close every link."""
        await self._links.hang_up()

    def greeting(self) -> frames.Start:
        """What a spectator needs to find every seat."""
        known = self._addresses | ({} if self._me is None else {self._me: self._routes.own()})
        book = tuple(frames.write_addresses(known.get(seat, ())) for seat in self._moves)
        return frames.Start(frames.plain(self.charter), book)

    async def attend(self, channel: Channel, hello: frames.Link, *, may_watch: bool) -> None:
        """Serve a link that the other side dialled."""
        if hello.game != self.charter.game.hex():
            return
        if channel.peer_key in self.charter.signing_keys:
            seat = self.charter.signing_keys.index(channel.peer_key)
            if seat not in self._worker.ids:
                self._learn(seat, frames.read_addresses(hello.addresses, channel.peer_host))
                await self._links.attend(seat, channel)
        elif may_watch and sum(link >= MAX_PLAYERS for link in self._links.open) < MAX_SPECTATORS:
            await self._links.attend(next(self._spectator_links), channel)

    def _learn(self, seat: int, addresses: list[Address]) -> None:
        if addresses and addresses != self._addresses.get(seat):
            self._addresses[seat] = addresses
            self._moves[seat] += 1
            if self._moves[seat] <= MAX_MOVES:
                self.submit(lambda now: self._on_moved(seat, frames.write_addresses(addresses)))

    def _report(self, report: Report) -> None:
        self._links.wanted &= set() if report.situation.over else set(report.situation.state.members)
        self._on_report(report)

    async def _dial(self, seat: int, retry: bool) -> Channel:
        return await self._routes.dial(seat, self._addresses.get(seat, ()), retry)

    def _hello(self) -> bytes:
        return frames.encode(frames.Link(self.charter.game.hex(), frames.write_addresses(self._routes.own())))

    async def _serve(self, link: int, wire: KeptAliveChannel) -> None:
        waste = self._waste.get(link) or TokenBucket(_WASTE_SHARE, _WASTE_BURST)

        async def on_frame(frame: bytes) -> None:
            wasted = await self._worker.receive(self._id, link, frame)
            if debt := waste.charge(wasted, trio.current_time()):
                await trio.sleep(debt)

        self.submit(lambda now: self._peer.connect(link, wire.channel.version))
        try:
            await wire.run(on_frame)
        finally:
            if self._links.open.get(link) is wire:
                self.submit(lambda now: self._peer.disconnect(link, now))
