"""Running a computer's peers of one game in a thread, so that no proof or disk holds up a screen or a link.

The work goes in rounds. In the thread, each peer with something to do takes one turn. Back in the event loop,
their frames go out and their reports reach the screens. A frame for another peer of the same worker needs no
link: it becomes a job for the next round. So a message costs one hop to the thread, whether one seat is here
or thirteen.
"""

import logging
import math
import time
from collections.abc import Callable, Collection
from functools import partial
from typing import NamedTuple, NoReturn

import trio

from p2p_dubito.core.seat.situation import Situation
from p2p_dubito.net.frames import Aside, BadFrame
from p2p_dubito.net.mesh.peer import Peer
from p2p_dubito.rules.house import MAX_PLAYERS

OWN_SPECTATOR = MAX_PLAYERS  # the id of the link to this computer's spectator

Job = Callable[[float], object]
"""Something to do to a peer, given the time."""

_log = logging.getLogger(__name__)


class Report(NamedTuple):
    """How a peer stands after a turn."""

    situation: Situation
    online: frozenset[int]
    delivered: bool
    asides: tuple[Aside, ...] = ()


def report_on(peer: Peer) -> Report:
    asides, peer.asides = tuple(peer.asides), []
    return Report(peer.engine.situation(), peer.online, peer.delivered, asides)


class _Client(NamedTuple):
    """A peer, and where its frames for other computers and its reports go."""

    peer: Peer
    send: Callable[[int, bytes], None]
    on_report: Callable[[Report], None]


class Worker:
    """While this runs, nothing else may touch its peers. Each goes by the id of the links to it."""

    def __init__(self) -> None:
        self._clients: dict[int, _Client] = {}
        self._jobs: dict[int, list[Job]] = {}  # of the peers that are due a turn, even with no job
        self._wake = trio.Event()
        self._done = trio.Event()

    @property
    def ids(self) -> Collection[int]:
        return self._clients.keys()

    def add(self, peer: Peer, send: Callable[[int, bytes], None], on_report: Callable[[Report], None]) -> int:
        """Link a peer to all that are here, and return its id."""
        new = OWN_SPECTATOR if peer.engine.me is None else peer.engine.me
        for other in self._clients:
            self.submit(new, partial(self._connect, new, other))
            self.submit(other, partial(self._connect, other, new))
        self._clients[new] = _Client(peer, send, on_report)
        self.submit(new, lambda now: None)
        return new

    def submit(self, peer_id: int, job: Job) -> trio.Event:
        """The event is set once the job has run."""
        self._jobs.setdefault(peer_id, []).append(job)
        self._wake.set()
        return self._done

    async def receive(self, peer_id: int, link: int, frame: bytes) -> float:
        """Returns the CPU seconds that the frame wasted, if it moved nothing on. Raises BadFrame."""
        peer, wasted = self._clients[peer_id].peer, list[float]()

        def job(now: float) -> None:
            began = time.thread_time()
            try:
                wasted.append(0 if peer.receive(link, frame, now) else time.thread_time() - began)
            except BadFrame:
                return

        await self.submit(peer_id, job).wait()
        if not wasted:
            raise BadFrame
        return wasted[0]

    async def run(self) -> NoReturn:
        while True:
            if not self._jobs:
                times = (client.peer.wake_at for client in self._clients.values())
                with trio.move_on_at(min(times, default=math.inf)):
                    await self._wake.wait()
            await self._round(trio.current_time())

    async def _round(self, now: float) -> None:
        jobs, done = self._jobs, self._done
        self._jobs, self._wake, self._done = {}, trio.Event(), trio.Event()
        due = {key: each for key, each in self._clients.items() if key in jobs or each.peer.wake_at <= now}
        turns = await trio.to_thread.run_sync(
            lambda: [_turn(client.peer, jobs.get(key, []), now) for key, client in due.items()]
        )
        for (sender, client), (again, report) in zip(due.items(), turns, strict=True):
            outbox, client.peer.outbox = client.peer.outbox, []
            for link, frame in outbox:
                if link in self._clients:
                    self.submit(link, partial(self._pass, link, sender, frame))
                else:
                    client.send(link, frame)
            if again:
                self._jobs.setdefault(sender, [])
            client.on_report(report)
        done.set()

    def _connect(self, peer_id: int, link: int, now: float) -> None:
        self._clients[peer_id].peer.connect(link)

    def _pass(self, peer_id: int, link: int, frame: bytes, now: float) -> None:
        try:
            self._clients[peer_id].peer.receive(link, frame, now)
        except BadFrame:  # whatever another computer has had passed on, it must not stop this one
            _log.info("Seat %d refused a frame from seat %d on this computer", peer_id, link)


def _turn(peer: Peer, jobs: list[Job], now: float) -> tuple[bool, Report]:
    """With whether the peer needs another turn at once."""
    ledger = peer.engine.ledger
    before = ledger.head
    for job in jobs:
        job(now)
    if ledger.head is not before and ledger.head.state.events:
        peer.review(now)  # show the news before working on the reply
        return True, report_on(peer)
    return peer.advance(now), report_on(peer)
