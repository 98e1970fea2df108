"""A link to every other seat, kept up by dialling from both ends."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import count
from typing import NamedTuple

import trio

from p2p_dubito.errors import DubitoError
from p2p_dubito.net import frames
from p2p_dubito.net.allowance import Allowance
from p2p_dubito.net.bell import Bell
from p2p_dubito.net.channel import Channel, Identity, connect
from p2p_dubito.net.peer import Peer
from p2p_dubito.net.transport import Address, Network
from p2p_dubito.net.wire import Wire
from p2p_dubito.net.worker import Report, Worker
from p2p_dubito.rules.house import MAX_PLAYERS

MAX_SPECTATORS = 8
MAX_MOVES = 100  # changes of one seat's address that are written down in one run

_FIRST_REDIAL, _LAST_REDIAL = 0.25, 2.0
_COURTESY = 0.5  # the higher seat dials only if the lower has not, as when a firewall is in the way
_CROSSING = 2.0
_WASTE_SHARE, _WASTE_BURST = 0.05, 1.0  # of a core, and in CPU seconds, for frames that move nothing on


class Routes(NamedTuple):
    """How a seat reaches the others."""

    network: Network
    identity: Identity
    own: Callable[[], Sequence[Address]]
    look_up: Callable[[bytes], Sequence[Address]]  # by mDNS, given a seat's key
    code: str | None


class Mesh:
    def __init__(
        self,
        peer: Peer,
        routes: Routes,
        addresses: Mapping[int, Sequence[str]],
        on_report: Callable[[Report], None],
        on_moved: Callable[[int, tuple[str, ...]], None],
    ) -> None:
        """`on_moved` runs in the worker's thread."""
        self.charter = peer.engine.ledger.charter
        self.worker = Worker(peer, self._send, self._report)
        self._peer = peer
        self._me = peer.engine.me
        self._routes = routes
        self._addresses = {seat: frames.read_addresses(texts) for seat, texts in addresses.items()}
        self._moves = dict.fromkeys(range(len(self.charter.players)), 0)
        self._on_report = on_report
        self._on_moved = on_moved
        self._wires: dict[int, Wire] = {}
        self._waste = {seat: Allowance(_WASTE_SHARE, _WASTE_BURST) for seat in self._moves}
        self._wanted = set(self._moves) - {self._me}
        self._changed = Bell()
        self._spectator_links = count(MAX_PLAYERS)

    async def run(self) -> None:
        async with trio.open_nursery() as nursery:
            for seat in self._wanted:
                nursery.start_soon(self._keep_linked, seat)
            await self.worker.run()

    async def hang_up(self) -> None:
        """Send what is waiting, and close every link."""
        self._wanted.clear()
        while self._wires:
            for wire in self._wires.values():
                wire.finish()
            await self._changed.wait()

    def greeting(self) -> frames.Start:
        """What a spectator needs to find every seat."""
        known = self._addresses | ({} if self._me is None else {self._me: self._routes.own()})
        book = tuple(frames.write_addresses(known.get(seat, ())) for seat in self._moves)
        return frames.Start(frames.plain(self.charter), book)

    async def attend(self, channel: Channel, hello: frames.Link, *, may_watch: bool) -> None:
        """Serve a link that the other side dialled."""
        if hello.game != self.charter.game.hex():
            return
        if channel.peer_key in self.charter.keys:
            seat = self.charter.keys.index(channel.peer_key)
            if seat != self._me:
                self._learn(seat, frames.read_addresses(hello.addresses, channel.peer_host))
                await self._serve(seat, channel)
        elif may_watch and sum(link >= MAX_PLAYERS for link in self._wires) < MAX_SPECTATORS:
            await self._serve(next(self._spectator_links), channel)

    def _learn(self, seat: int, addresses: list[Address]) -> None:
        if addresses and addresses != self._addresses.get(seat):
            self._addresses[seat] = addresses
            self._moves[seat] += 1
            if self._moves[seat] <= MAX_MOVES:
                self.worker.submit(lambda now: self._on_moved(seat, frames.write_addresses(addresses)))

    def _send(self, link: int, frame: bytes) -> None:
        if wire := self._wires.get(link):
            wire.send(frame)

    def _report(self, report: Report) -> None:
        self._wanted &= set() if report.situation.over else set(report.situation.state.members)
        self._on_report(report)

    async def _keep_linked(self, seat: int) -> None:
        pause = 0.0 if self._me is None or self._me < seat else _COURTESY
        while True:
            while seat in self._wires:
                await self._changed.wait()
            await trio.sleep(pause)
            if seat not in self._wanted:
                return
            began = trio.current_time()
            if seat not in self._wires:
                with suppress(DubitoError):
                    await self._dial(seat, ask_around=pause > 0)
            lasted = trio.current_time() - began > _LAST_REDIAL
            pause = _FIRST_REDIAL if lasted else min(2 * pause + _FIRST_REDIAL, _LAST_REDIAL)

    async def _dial(self, seat: int, *, ask_around: bool) -> None:
        routes, key = self._routes, self.charter.keys[seat]
        addresses = [*self._addresses.get(seat, ()), *(routes.look_up(key) if ask_around else ())]
        code = routes.code if self._me is None else None
        async with await connect(
            routes.network, addresses, routes.identity, expect_key=key, code=code
        ) as channel:
            if seat not in self._wires:
                hello = frames.Link(self.charter.game.hex(), frames.write_addresses(routes.own()))
                await channel.send(frames.encode(hello))
                await self._serve(seat, channel)

    async def _serve(self, link: int, channel: Channel) -> None:
        if old := self._wires.get(link):
            if self._outranks(old, link):
                return
            old.drop()
        wire = self._wires[link] = Wire(channel)
        waste = self._waste.get(link) or Allowance(_WASTE_SHARE, _WASTE_BURST)

        async def on_frame(frame: bytes) -> None:
            if debt := waste.charge(await self.worker.receive(link, frame), trio.current_time()):
                await trio.sleep(debt)

        self.worker.submit(lambda now: self._peer.connect(link, channel.version))
        try:
            await wire.run(on_frame)
        finally:
            if self._wires.get(link) is wire:
                del self._wires[link]
                self.worker.submit(lambda now: self._peer.disconnect(link, now))
                self._changed.ring()

    def _outranks(self, wire: Wire, seat: int) -> bool:
        """When two dials cross, both ends keep the lower seat's. Otherwise the newer link is the live one."""
        dialled_by_lower = (wire.channel.address is not None) == (self._me is not None and self._me < seat)
        return dialled_by_lower and trio.current_time() < wire.opened_at + _CROSSING
