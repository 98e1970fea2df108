"""Running a peer in a thread, one turn at a time, so that no proof or disk holds up a screen or a link."""

import time
from collections.abc import Callable
from typing import NamedTuple, NoReturn

import trio

from p2p_dubito.core.situation import Intent, Situation
from p2p_dubito.net.frames import Aside, BadFrame
from p2p_dubito.net.peer import Peer

Job = Callable[[float], object]
"""Something to do to the peer, given the time."""


class Report(NamedTuple):
    situation: Situation
    online: frozenset[int]
    delivered: bool
    asides: tuple[Aside, ...] = ()


def report_on(peer: Peer) -> Report:
    asides, peer.asides = tuple(peer.asides), []
    return Report(peer.engine.situation(), peer.online, peer.delivered, asides)


class Worker:
    """While this runs, nothing else may touch the peer."""

    def __init__(
        self, peer: Peer, send: Callable[[int, bytes], None], on_report: Callable[[Report], None]
    ) -> None:
        self.peer = peer
        self._send = send
        self._on_report = on_report
        self._jobs: list[Job] = []
        self._wake = trio.Event()
        self._done = trio.Event()

    def submit(self, job: Job) -> trio.Event:
        """The event is set once the job has run."""
        self._jobs.append(job)
        self._wake.set()
        return self._done

    def intend(self, intent: Intent) -> None:
        self.submit(lambda now: setattr(self.peer.engine, "intent", intent))

    async def receive(self, link: int, frame: bytes) -> float:
        """Returns the CPU seconds that the frame wasted, if it moved nothing on. Raises BadFrame."""
        wasted: list[float] = []

        def job(now: float) -> None:
            began = time.thread_time()
            try:
                wasted.append(0 if self.peer.receive(link, frame, now) else time.thread_time() - began)
            except BadFrame:
                return

        await self.submit(job).wait()
        if not wasted:
            raise BadFrame
        return wasted[0]

    async def run(self) -> NoReturn:
        while True:
            jobs, done = self._jobs, self._done
            self._jobs, self._wake, self._done = [], trio.Event(), trio.Event()
            again, report = await trio.to_thread.run_sync(self._turn, jobs, trio.current_time())
            outbox, self.peer.outbox = self.peer.outbox, []
            for link, frame in outbox:
                self._send(link, frame)
            self._on_report(report)
            done.set()
            if not again:
                with trio.move_on_at(self.peer.wake_at):
                    await self._wake.wait()

    def _turn(self, jobs: list[Job], now: float) -> tuple[bool, Report]:
        ledger = self.peer.engine.ledger
        before = ledger.head
        for job in jobs:
            job(now)
        if ledger.head is not before and ledger.head.state.events:
            self.peer.review(now)  # show the news before working on the reply
            return True, report_on(self.peer)
        return self.peer.advance(now), report_on(self.peer)
