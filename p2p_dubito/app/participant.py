"""One peer of one game, a seat's or a spectator's, from the first signature to the saved transcript."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

import trio
from msgspec.structs import replace

from p2p_dubito.core.chain.ledger import Ledger
from p2p_dubito.core.chain.transcript import evidence_transcript, transcript
from p2p_dubito.core.charter import Charter
from p2p_dubito.core.referee.verdicts import Verdicts
from p2p_dubito.core.seat.engine import Engine
from p2p_dubito.core.seat.secrets import SeatSecrets
from p2p_dubito.core.seat.situation import Intent, Situation
from p2p_dubito.errors import DubitoError
from p2p_dubito.i18n import Phrase
from p2p_dubito.net import frames
from p2p_dubito.net.change_signal import ChangeSignal
from p2p_dubito.net.mesh.mesh import Mesh, Routes
from p2p_dubito.net.mesh.peer import Peer
from p2p_dubito.net.mesh.worker import Report, Worker, report_on
from p2p_dubito.progress import progress
from p2p_dubito.storage.files import write_private
from p2p_dubito.storage.journal import Journal

LINGER_TIME = 5.0  # for neighbours who still lack the end of the game
GOODBYE_TIME = 1.0

T = TypeVar("T")


def restore(charter: Charter, journal: Journal | None, now: float, verdicts: Verdicts | None = None) -> Peer:
    """The peer that a journal describes. Without one, a spectator."""
    if journal is None:
        return Peer(Engine(charter, None, lambda messages, durable: None, now, verdicts), now)
    seat = SeatSecrets(charter, bytes.fromhex(journal.header.secret), os.urandom)
    engine = Engine(charter, seat, journal.store, now, verdicts)
    for message in progress(journal.messages, Phrase("progress.restoring")):
        engine.restore(message)
    journal.messages.clear()
    return Peer(engine, now, run=journal.run, wary=journal.run > 0)


class Participant:
    """Runs a peer on its mesh, and holds the latest report from the worker's thread.

    `transcripts` are the places to save the game in. The last is the one that the person is told.
    """

    def __init__(
        self,
        peer: Peer,
        worker: Worker,
        journal: Journal | None,
        routes: Routes,
        addresses: Mapping[int, Sequence[str]],
        transcripts: Sequence[Path],
        on_report: Callable[["Participant", Report], None],
    ) -> None:
        self.charter = peer.engine.ledger.charter
        self.me = peer.engine.me
        self.intent = Intent()
        self.saved: Path | None = None
        self.evidence_saved: Path | None = None  # a second file, for proof that the transcript cannot hold
        self.finished = False  # the game is over for this peer, and its transcript is written
        self.changed = ChangeSignal()
        self._peer = peer
        self._journal = journal
        self._transcripts = transcripts
        self._on_report = on_report
        peer.review(trio.current_time())
        self._report = report_on(peer)
        self.mesh = Mesh(peer, worker, routes, addresses, self._take_report, self._note_addresses)

    @property
    def situation(self) -> Situation:
        return self._report.situation

    @property
    def online(self) -> frozenset[int]:
        return self._report.online

    def intend(self, intent: Intent) -> None:
        self.intent = intent
        self.do(lambda peer, now: setattr(peer.engine, "intent", intent))
        self._signal()

    def do(self, job: Callable[[Peer, float], object]) -> None:
        """Have something done to the peer, in the worker's thread, given the time."""
        self.mesh.submit(lambda now: job(self._peer, now))

    def announce(self, body: frames.Chat | frames.Rematch) -> None:
        self.do(lambda peer, now: peer.announce(body))

    async def read(self, reader: Callable[[Ledger], T]) -> T:
        results: list[T] = []
        await self.mesh.submit(lambda now: results.append(reader(self._peer.engine.ledger))).wait()
        return results[0]

    async def run(self) -> None:
        """Raises DubitoError if the disk fails. The mesh stays open, as others may still need the end."""
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self.mesh.run)
            await self.changed.until(lambda: self.situation.over)
            await self.read(self._save)
            self.finished = True
            self._signal()
            with trio.move_on_after(LINGER_TIME):
                await self.changed.until(self._may_go)
            await self.read(lambda ledger: self._close_journal())

    def close(self) -> None:
        """Call this once the worker has stopped."""
        self._close_journal()
        if not self.finished:
            self._save_what_there_is()

    async def give_up_seat(self) -> None:
        if self.me is not None:
            self.intend(replace(self.intent, leave=True))
            with trio.move_on_after(LINGER_TIME):
                await self.changed.until(lambda: self.finished)

    async def leave(self) -> None:
        """Give up the seat if the game is still on, see that the others have what they need, and hang up."""
        await self.give_up_seat()
        if self.finished:
            with trio.move_on_after(GOODBYE_TIME if self.situation.left else LINGER_TIME):
                await self.changed.until(self._may_go)
        await self.mesh.hang_up()

    def _may_go(self) -> bool:
        return self._report.delivered or self.situation.removed

    def _take_report(self, report: Report) -> None:
        self._report = report
        self.changed.notify()
        self._on_report(self, report)

    def _signal(self) -> None:
        self._take_report(self._report._replace(asides=()))

    def _note_addresses(self, seat: int, addresses: tuple[str, ...]) -> None:
        if self._journal:
            self._journal.note_addresses(seat, addresses)

    def _close_journal(self) -> None:
        """Its secret goes with it, once the transcript is safe."""
        if self._journal:
            self._journal.close(delete=self.finished)

    def _save(self, ledger: Ledger) -> None:
        if not self._transcripts:
            return
        data, evidence = transcript(ledger), evidence_transcript(ledger)
        for path in self._transcripts:
            try:
                write_private(path, data)
                if evidence:
                    self.evidence_saved = path.with_name(f"{path.name}.evidence")
                    write_private(self.evidence_saved, evidence)
            except OSError as error:
                raise DubitoError(Phrase("error.transcript.unsaved", path=path, cause=error)) from None
            self.saved = path

    def _save_what_there_is(self) -> None:
        try:
            self._save(self._peer.engine.ledger)
        except DubitoError:
            return  # the journal still holds everything
