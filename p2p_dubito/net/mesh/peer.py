"""An engine and its neighbours: frames in, frames out, and no I/O (SPEC 13.2)."""

import math
from collections.abc import Sequence

from msgspec.structs import replace

from p2p_dubito.core.messages import Message, NotAMessage
from p2p_dubito.core.referee.evidence import is_ordinary
from p2p_dubito.core.seat.breaks import BreakBody
from p2p_dubito.core.seat.engine import Engine
from p2p_dubito.core.seat.roll_call import Call
from p2p_dubito.core.seat.waiting import Timers
from p2p_dubito.net import frames
from p2p_dubito.net.frames import Aside, BadFrame, Body, Chat, Posts, Rematch, Status, UnknownFrame
from p2p_dubito.net.mesh import sync
from p2p_dubito.net.mesh.asides import Asides
from p2p_dubito.net.token_bucket import TokenBucket
from p2p_dubito.version import WIRE_VERSION

SYNC_INTERVAL = 1.0
WARY_TIME = 2.0
MAX_SPREAD_BALLOTS = 64  # of one seat's; its later ones travel only by syncing


class _Neighbour:
    """The other end of one link, and what each end has last told the other."""

    def __init__(self, version: int) -> None:
        self.is_old = version < 2  # it drops the link on any frame, key or aside that wire version 1 lacks
        self.theirs: Status | None = None
        self.ours: Status | None = None
        self.sent_at = -math.inf
        self.timers: Timers | None = None
        self.timers_sent_at = -math.inf
        self.answers = TokenBucket(10, 30)

    def hears(self, seat: int) -> bool:
        return self.theirs is None or seat in self.theirs.links


class Peer:
    """One seat or spectator in the mesh. A link's id is its neighbour's seat, or larger for a spectator.

    `run` counts this seat's restarts. A `wary` seat may have lost the end of its journal, so it signs nothing
    until its neighbours have given back whatever it sent before.
    """

    def __init__(self, engine: Engine, now: float, *, run: int = 0, wary: bool = False) -> None:
        self.engine = engine
        self.outbox: list[tuple[int, bytes]] = []
        self.asides: list[Aside] = []  # chat and offers, for whoever drives this peer
        self._ledger = engine.ledger
        self._seats = range(len(engine.ledger.charter.players))
        self._neighbours: dict[int, _Neighbour] = {}
        self._asides = Asides(engine.ledger.verdicts, engine.seat, engine.breaks, run)
        self._wary = wary
        self._wary_until = math.inf
        self._started_at = now
        self._relinked: set[int] = set()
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

    def connect(self, link: int, version: int = WIRE_VERSION) -> None:
        neighbour = self._neighbours[link] = _Neighbour(version)
        if neighbour.is_old:  # what is waiting was meant for the link before, which may have been newer
            self.outbox = [(to, data) for to, data in self.outbox if to != link]
        elif self.engine.me is not None:
            self.outbox += [(link, frames.encode(aside)) for aside in self._asides.standing()]
        if link in self._seats:
            self.engine.breaks.is_old[link] = neighbour.is_old
            self._relinked.add(link)

    def disconnect(self, link: int, now: float) -> None:
        self._neighbours.pop(link, None)
        self.engine.shared.reported.pop(link, None)

    def receive(self, link: int, data: bytes, now: float) -> bool:
        """Whether the frame moved the game on. Raises BadFrame, on which the link should be dropped."""
        try:
            frame = frames.decode(data, frames.IN_GAME)
        except UnknownFrame:
            if self._neighbours[link].is_old:
                raise
            return False
        if isinstance(frame, Status):
            self._answer(link, frame, now)
        elif link not in self._seats:
            raise BadFrame
        elif isinstance(frame, Aside):
            self._hear(link, frame, now)
        elif isinstance(frame, frames.Timers):
            due = {seat: now + left / 1000 for seat, left in frame.left}
            self.engine.shared.reported[link] = Timers(
                frame.head, due, None if frame.pause is None else now + frame.pause / 1000
            )
        else:
            return self._take(link, frame, now)
        return False

    def review(self, now: float) -> None:
        while self._relinked:
            self.engine.welcome_back(self._relinked.pop(), now)
        self.engine.review(now, self.online)

    def advance(self, now: float) -> bool:
        """Do what is due. Returns True after signing a message: send the outbox, then call again."""
        self.review(now)
        while self.engine.breaks.unsent:
            self.announce(self.engine.breaks.unsent.pop(0))
        self._wary = self._wary and not self._has_heard_table(now)
        if self._wary and self.engine.intent.leave and now >= self._started_at + 2 * WARY_TIME:
            self.engine.give_up_unsigned()
        signed = [] if self._wary else self.engine.act(now)
        if signed:
            self._pass_on(signed, None)
            self.review(now)
        if call := self.engine.call_due(now):
            self.announce(call)
        self.wake_at = min(self.engine.wake_at(now), self._send_statuses(now), self._send_timers(now))
        return bool(signed)

    def announce(self, body: Body) -> None:
        self._spread(self._asides.sign(body), None)

    def go_on_alone(self) -> None:
        self.engine.go_on_alone()

    # Breaks. One that the situation does not offer does nothing.

    def pause(self, now: float) -> None:
        self.review(now)
        self.engine.breaks.pause()

    def resume(self, now: float) -> None:
        self.review(now)
        self.engine.breaks.resume()

    def give_time(self, seat: int, now: float) -> None:
        self.review(now)
        self.engine.breaks.give_time(seat)

    def set_away(self, away: bool, now: float) -> None:
        self.review(now)
        self.engine.breaks.set_away(away)

    @property
    def _links(self) -> list[int]:
        return [link for link in self._neighbours if link in self._seats]

    def _has_heard_table(self, now: float) -> bool:
        """Whether a seat that has restarted holds all that it can expect to get back (SPEC 10.1)."""
        ledger, local = self._ledger, self.engine.local
        others = [seat for seat in ledger.head.state.survivors if seat != self.engine.me]
        statuses = {seat: self._neighbours[seat].theirs for seat in others if seat in self._neighbours}
        shown = {seat: status for seat, status in statuses.items() if status}
        if sum(sync.holds_all(ledger, status) for status in shown.values()) == len(others):
            return True
        # The journals of this computer's other seats may have lost the same lines.
        witnesses = [seat for seat in statuses if local is None or seat not in local.seats] or list(statuses)
        caught_up = any(seat in shown and shown[seat].locator[0] in ledger.nodes for seat in witnesses)
        if self.engine.is_cut_off(now):
            self._wary_until = math.inf
            return False
        # The only witness may be a liar that shows nothing, so that this seat is removed for its silence.
        patience = max(WARY_TIME, ledger.charter.settings.grace_ms / 1000 / 2)
        self._wary_until = min(self._wary_until, now + (WARY_TIME if caught_up or not statuses else patience))
        return now >= self._wary_until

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
        """Our own go to all. Another's go only to those who cannot hear its author; syncing does the rest.

        Ballots go to all too, so that everybody sees a seat start a vote before they see the others follow
        it.
        """
        me = self.engine.me
        for message in messages if me is not None else ():
            to_all = source is None and message.seat == me
            to_all |= self._ledger.evidence is not None and message in self._ledger.evidence.messages
            urgent = (
                not is_ordinary(message) and len(self._ledger.ballots[message.seat]) <= MAX_SPREAD_BALLOTS
            )
            links = [
                link
                for link, neighbour in self._neighbours.items()
                if to_all
                or (link not in (source, message.seat) and (urgent or not neighbour.hears(message.seat)))
            ]
            if links:
                data = frames.encode(Posts([message]))
                self.outbox += [(link, data) for link in links]

    def _answer(self, link: int, theirs: Status, now: float) -> None:
        neighbour = self._neighbours[link]
        neighbour.theirs = theirs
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

    def _send_timers(self, now: float) -> float:
        """Returns when the next may be due."""
        ours, due = self.engine.shared.own, math.inf
        for link, neighbour in self._neighbours.items() if self.engine.me is not None else ():
            if neighbour.is_old or neighbour.timers == ours or self._ledger.closed:
                continue
            if now < neighbour.timers_sent_at + SYNC_INTERVAL:
                due = min(due, neighbour.timers_sent_at + SYNC_INTERVAL)
                continue
            neighbour.timers, neighbour.timers_sent_at = ours, now
            left = tuple((seat, _milliseconds(time - now)) for seat, time in ours.due.items())
            pause = None if ours.pause_until is None else _milliseconds(ours.pause_until - now)
            self.outbox.append((link, frames.encode(frames.Timers(ours.head, left, pause))))
        return due

    def _hear(self, link: int, aside: Aside, now: float) -> None:
        if not self._asides.accept(aside, now):
            return
        if isinstance(meaning := aside.meaning, Call):
            self.engine.hear(aside.seat, meaning, now)
        elif isinstance(meaning, Chat | Rematch):
            self.asides.append(replace(aside, body=meaning))
        self._spread(aside, link)

    def _spread(self, aside: Aside, source: int | None) -> None:
        """To the other seats. Breaks go to spectators too, who themselves pass nothing on."""
        data = frames.encode(aside)
        links = self._neighbours if isinstance(aside.meaning, BreakBody) else self._links
        for link in links if self.engine.me is not None else ():
            if link not in (source, aside.seat) and (aside.is_of_wire_1 or not self._neighbours[link].is_old):
                self.outbox.append((link, data))


def _milliseconds(seconds: float) -> int:
    return max(0, round(1000 * seconds))
