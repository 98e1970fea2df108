"""One game at one seat, from the first signature to the saved transcript."""

import os
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import trio
from msgspec.structs import replace

from p2p_dubito.app.view import ChatLine
from p2p_dubito.core.charter import Charter
from p2p_dubito.core.contact import LocalSeats
from p2p_dubito.core.engine import Engine
from p2p_dubito.core.seat import Seat
from p2p_dubito.core.situation import Intent, Situation
from p2p_dubito.core.transcript import evidence_transcript, transcript
from p2p_dubito.errors import DubitoError
from p2p_dubito.files import write_private
from p2p_dubito.net import frames
from p2p_dubito.net.bell import Bell
from p2p_dubito.net.journal import Journal
from p2p_dubito.net.mesh import Mesh, Routes
from p2p_dubito.net.peer import Peer
from p2p_dubito.net.worker import Report, report_on
from p2p_dubito.progress import progress
from p2p_dubito.text import MAX_CHAT, tidy

CHAT_LINES = 100
LINGER_TIME = 5.0  # for neighbours who still lack the end of the game
GOODBYE_TIME = 1.0


def restore(charter: Charter, journal: Journal | None, now: float) -> Peer:
    """The peer that a journal describes. Without one, a spectator."""
    if journal is None:
        return Peer(Engine(charter, None, lambda messages, durable: None, now), now)
    engine = Engine(
        charter, Seat(charter, bytes.fromhex(journal.header.secret), os.urandom), journal.store, now
    )
    for message in progress(journal.messages, "Checking the game so far"):
        engine.restore(message)
    journal.messages.clear()
    return Peer(engine, now, run=journal.run, wary=journal.run > 0)


class Match:
    """`transcripts` are the places to save the game in. The last is the one that the player is told."""

    def __init__(
        self,
        peer: Peer,
        journal: Journal | None,
        routes: Routes,
        addresses: Mapping[int, Sequence[str]],
        transcripts: Sequence[Path],
        on_change: Callable[[], None],
        local: Callable[[], LocalSeats],
    ) -> None:
        self.charter = peer.engine.ledger.charter
        self.me = peer.engine.me
        self.intent = Intent()
        self.chat: deque[ChatLine] = deque(maxlen=CHAT_LINES)
        self.offers: dict[int, frames.Rematch] = {}
        self.saved: Path | None = None
        self.evidence_saved: Path | None = None  # a second file, for proof that the transcript cannot hold
        self.finished = False  # the game is over for this seat, and its transcript is written
        self.changed = Bell()
        self._peer = peer
        self._journal = journal
        self._transcripts = transcripts
        self._on_change = on_change
        self._local = local
        peer.engine.local = local()
        peer.review(trio.current_time())
        self._report = report_on(peer)
        self.mesh = Mesh(peer, routes, addresses, self._take_report, self._note_addresses)

    @property
    def situation(self) -> Situation:
        return self._report.situation

    @property
    def online(self) -> frozenset[int]:
        return self._report.online

    def intend(self, intent: Intent) -> None:
        self.intent = intent
        self.mesh.worker.intend(intent)
        self._ring()

    def go_on_alone(self) -> None:
        self.mesh.worker.submit(lambda now: self._peer.go_on_alone())

    def announce(self, body: frames.Chat | frames.Rematch) -> None:
        assert self.me is not None
        self.mesh.worker.submit(lambda now: self._peer.announce(body))
        self._hear(self.me, body)
        self._ring()

    async def run(self) -> None:
        """Until cancelled, as chat and a rematch outlast the game. Raises DubitoError if the disk fails."""
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self.mesh.run)
                await self.changed.until(lambda: self.situation.over)
                await self.mesh.worker.submit(lambda now: self._save()).wait()
                self.finished = True
                self._ring()
                with trio.move_on_after(LINGER_TIME):
                    await self.changed.until(self._may_go)
                await self.mesh.worker.submit(lambda now: self._close_journal()).wait()
        finally:
            self._close_journal()
            if not self.finished:
                self._save_what_there_is()

    async def leave(self) -> None:
        """Give up the seat if the game is still on, and see that the others have what they need."""
        if self.me is not None:
            self.intend(replace(self.intent, leave=True))
            with trio.move_on_after(LINGER_TIME):
                await self.changed.until(lambda: self.finished)
        if self.finished:
            with trio.move_on_after(GOODBYE_TIME if self.situation.left else LINGER_TIME):
                await self.changed.until(self._may_go)
        await self.mesh.hang_up()

    def _may_go(self) -> bool:
        return self._report.delivered or self.situation.removed

    def _take_report(self, report: Report) -> None:
        self._report = report
        self._peer.engine.local = self._local()
        for aside in report.asides:
            self._hear(aside.seat, aside.body)
        self._ring()

    def _hear(self, seat: int, body: object) -> None:
        if isinstance(body, frames.Rematch) and seat in self.situation.state.members:
            self.offers[seat] = body
        elif isinstance(body, frames.Chat) and (text := tidy(body.text, MAX_CHAT)):
            number = self.chat[-1].number + 1 if self.chat else 1
            self.chat.append(ChatLine(number=number, seat=seat, name=self.charter.names[seat], text=text))

    def _ring(self) -> None:
        self.changed.ring()
        self._on_change()

    def _note_addresses(self, seat: int, addresses: tuple[str, ...]) -> None:
        if self._journal:
            self._journal.note_addresses(seat, addresses)

    def _close_journal(self) -> None:
        """Its secret goes with it, once the transcript is safe."""
        if self._journal:
            self._journal.close(delete=self.finished)

    def _save(self) -> None:
        data = transcript(self._peer.engine.ledger)
        evidence = evidence_transcript(self._peer.engine.ledger)
        for path in self._transcripts:
            try:
                if evidence:
                    self.evidence_saved = path.with_name(f"{path.name}.evidence")
                    write_private(self.evidence_saved, evidence)
                write_private(path, data)
            except OSError as error:
                raise DubitoError(
                    f"Cannot save the transcript as {path}: {error.strerror}. "
                    "Free some space or fix the folder; `dubito resume` will then save it."
                ) from None
            self.saved = path

    def _save_what_there_is(self) -> None:
        try:
            self._save()
        except DubitoError:
            return  # the journal still holds everything
