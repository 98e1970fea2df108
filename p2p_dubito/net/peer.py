"""An engine and its neighbours: frames in, frames out, and no I/O. The simulator runs this as it is."""

import math
from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from p2p_dubito.core.engine import Engine
from p2p_dubito.core.messages import Message, NotAMessage
from p2p_dubito.core.rollcall import Call
from p2p_dubito.crypto.signing import verify_signature
from p2p_dubito.net import frames, sync
from p2p_dubito.net.allowance import Allowance
from p2p_dubito.net.frames import Aside, BadFrame, Chat, Posts, Rematch, Status

SYNC_INTERVAL = 1.0
WARY_TIME = 2.0
_ASIDES_PER_RUN = 2**32
_ASIDE_RATES = {Call: (10.0, 40.0), Chat: (1.0, 10.0), Rematch: (1.0, 4.0)}


class _Neighbour:
    def __init__(self) -> None:
        self.theirs: Status | None = None
        self.ours: Status | None = None  # as last sent
        self.sent_at = -math.inf
        self.answers = Allowance(10, 30)

    def hears(self, seat: int) -> bool:
        return self.theirs is None or seat in self.theirs.links


class Peer:
    """A link's id is its neighbour's seat, or any larger number for a spectator.

    `run` counts this seat's restarts. A `wary` seat may have lost the end of its journal, so it lets its
    neighbours give back whatever it sent before it signs again.
    """

    def __init__(self, engine: Engine, now: float, *, run: int = 0, wary: bool = False) -> None:
        self.engine = engine
        self.outbox: list[tuple[int, bytes]] = []
        self.asides: list[Aside] = []  # chat and offers, for whoever drives this peer
        self._ledger = engine.ledger
        self._seats = range(len(engine.ledger.charter.players))
        self._neighbours: dict[int, _Neighbour] = {}
        self._last_seen = dict.fromkeys(self._seats, now)
        self._aside_number = run * _ASIDES_PER_RUN
        self._latest_asides: dict[tuple[int, type], int] = defaultdict(int)
        self._aside_allowances = {
            (seat, kind): Allowance(*rate) for seat in self._seats for kind, rate in _ASIDE_RATES.items()
        }
        self._wary_until = math.inf if wary else -math.inf
        self.wake_at = now

    @property
    def online(self) -> frozenset[int]:
        """The seats that this one reaches, directly or through a neighbour."""
        links = self._links
        beyond = (self._neighbours[seat].theirs for seat in links)
        reached = {*links, *(seat for status in beyond if status for seat in status.links), self.engine.me}
        return frozenset(seat for seat in self._seats if seat in reached)

    @property
    def delivered(self) -> bool:
        """Whether every neighbour who still follows the game has said that it holds its end."""
        gone = set(self._seats) - set(self._ledger.head.state.members)
        return all(
            each.theirs is not None and each.theirs.ended
            for link, each in self._neighbours.items()
            if link not in gone
        )

    def connect(self, link: int) -> None:
        self._neighbours[link] = _Neighbour()

    def disconnect(self, link: int, now: float) -> None:
        self._see(now)
        self._neighbours.pop(link, None)

    def receive(self, link: int, data: bytes, now: float) -> bool:
        """Whether the frame moved the game on. Raises BadFrame, on which the link should be dropped."""
        frame = frames.decode(data, frames.IN_GAME)
        if isinstance(frame, Status):
            self._answer(link, frame, now)
        elif link not in self._seats:
            raise BadFrame
        elif isinstance(frame, Aside):
            self._hear(link, frame, now)
        else:
            return self._take(link, frame, now)
        return False

    def review(self, now: float) -> None:
        self._see(now)
        self.engine.review(now, self._last_seen)

    def advance(self, now: float) -> bool:
        """Do what is due. Returns True after signing a message: send the outbox, then call again."""
        self.review(now)
        signed = [] if now < self._wary_until else self.engine.act(now)
        if signed:
            self._pass_on(signed, None)
            self.review(now)
        if call := self.engine.call_due(now):
            self.announce(call)
        wary = self._wary_until if self._wary_until > now else math.inf
        self.wake_at = min(self.engine.wake_at(now), self._send_statuses(now), wary)
        return bool(signed)

    def announce(self, body: Call | Chat | Rematch) -> None:
        assert self.engine.seat is not None
        self._aside_number += 1
        aside = Aside(self.engine.seat.number, self._aside_number, body, "")
        signature = self.engine.seat.key.sign("aside", self._ledger.charter.game + aside.content)
        data = frames.encode(replace(aside, sig=signature.hex()))
        self.outbox += [(link, data) for link in self._links]

    @property
    def _links(self) -> list[int]:
        return [link for link in self._neighbours if link in self._seats]

    def _see(self, now: float) -> None:
        self._last_seen.update(dict.fromkeys(self.online, now))

    def _take(self, link: int, posts: Posts, now: float) -> bool:
        try:
            messages = [Message.parse(value) for value in posts.messages]
        except NotAMessage:
            raise BadFrame from None
        kept = [each for message in messages for each in self.engine.receive(message)]
        self._pass_on(kept, link)
        if kept and posts.more:
            self._send_status(link, sync.status_of(self._ledger, self._links), now)
        return bool(kept)

    def _pass_on(self, messages: Sequence[Message], source: int | None) -> None:
        """Our own go to all. Another's go only to those who cannot hear its author; syncing does the rest."""
        me = self.engine.me
        for message in messages if me is not None else ():
            to_all = source is None and message.seat == me
            to_all |= self._ledger.evidence is not None and message in self._ledger.evidence.messages
            links = [
                link
                for link, neighbour in self._neighbours.items()
                if to_all or not (link in (source, message.seat) or neighbour.hears(message.seat))
            ]
            if links:
                data = frames.encode(Posts([message]))
                self.outbox += [(link, data) for link in links]

    def _answer(self, link: int, theirs: Status, now: float) -> None:
        self._see(now)
        neighbour = self._neighbours[link]
        neighbour.theirs = theirs
        if link in self._seats:
            self._wary_until = min(self._wary_until, now + WARY_TIME)
        if self.engine.me is not None and neighbour.answers.take(now):
            posts = sync.lacking(self._ledger, theirs)
            self.outbox += [(link, frames.encode(posts))] if posts else []

    def _send_statuses(self, now: float) -> float:
        """Returns when the next may be due. Neighbours that hold the same have nothing to tell."""
        ours, due = sync.status_of(self._ledger, self._links), math.inf
        for link, neighbour in self._neighbours.items():
            last, theirs = neighbour.ours, neighbour.theirs
            if last == ours and theirs and sync.in_step(ours, theirs):
                continue
            news = last is None or (last.links, last.ended) != (ours.links, ours.ended)
            if news or now >= neighbour.sent_at + SYNC_INTERVAL:
                self._send_status(link, ours, now)
            due = min(due, neighbour.sent_at + SYNC_INTERVAL)
        return due

    def _send_status(self, link: int, ours: Status, now: float) -> None:
        neighbour = self._neighbours[link]
        neighbour.ours, neighbour.sent_at = ours, now
        self.outbox.append((link, frames.encode(ours)))

    def _hear(self, link: int, aside: Aside, now: float) -> None:
        charter, author = self._ledger.charter, (aside.seat, type(aside.body))
        if aside.seat == self.engine.me or aside.number <= self._latest_asides[author]:
            return
        if aside.seat not in self._seats or not verify_signature(
            charter.keys[aside.seat], "aside", charter.game + aside.content, bytes.fromhex(aside.sig)
        ):
            raise BadFrame
        if not self._aside_allowances[author].take(now):
            return
        self._latest_asides[author] = aside.number
        if isinstance(aside.body, Call):
            self.engine.hear(aside.seat, aside.body, now)
        else:
            self.asides.append(aside)
        data = frames.encode(aside)
        self.outbox += [(other, data) for other in self._links if other not in (link, aside.seat)]
