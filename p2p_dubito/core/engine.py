"""One seat at a running game: takes messages in, and decides what to sign and when. It does no I/O."""

import math
from collections.abc import Callable, Mapping, Sequence

from p2p_dubito.core.charter import Charter
from p2p_dubito.core.deadlines import StepClock
from p2p_dubito.core.evidence import is_ordinary
from p2p_dubito.core.ledger import Ledger
from p2p_dubito.core.messages import Message, Position
from p2p_dubito.core.perspective import Perspective
from p2p_dubito.core.rollcall import Call, RollCall
from p2p_dubito.core.seat import Seat
from p2p_dubito.core.situation import Intent, Situation, Wait
from p2p_dubito.core.story import Story

ROLL_CALL_TICK = 0.25

Store = Callable[[Sequence[Message], bool], None]
"""Appends messages to the journal. With True, returns only once everything so far is on the disk."""


class Engine:
    """`seat` is None for a spectator. If `store` raises, nothing was sent and the engine must be dropped."""

    def __init__(self, charter: Charter, seat: Seat | None, store: Store, now: float) -> None:
        self.seat = seat
        self.me = seat.number if seat else None
        self.ledger = Ledger(charter, self.me)
        self.intent = Intent()
        self._store = store
        self._story = Story(
            self.ledger, seat.perspective if seat else Perspective(charter.settings.rules, {})
        )
        self._heard: dict[int, tuple[Call, float]] = {}
        self._signed: Position = (-1, -1)  # the furthest step that this seat has spoken in
        self._promised = 0  # the highest epoch that it has voted for
        self._left = False
        self._start_step(now)

    def restore(self, message: Message) -> None:
        """Take a message back from the journal."""
        self._note_own([message])
        self.ledger.add(message)

    def receive(self, message: Message) -> list[Message]:
        """Returns the messages that it made worth passing on."""
        if kept := self.ledger.add(message):
            self._note_own(kept)
            self._store(kept, False)
        return kept

    def hear(self, seat: int, call: Call, now: float) -> None:
        self._heard[seat] = call, now

    def review(self, now: float, last_seen: Mapping[int, float]) -> None:
        """Bring the clocks and the story up to date. `last_seen` is when each seat could last be reached."""
        if self._clock.node is not self.ledger.head:
            self._start_step(now)
        # A halted seat's head may yet be overtaken, and a player's story should never run backwards.
        if not self._halted or self.ledger.closed or self.me not in self.ledger.head.state.members:
            self._story.catch_up()
        self._deadlines = self._clock.deadlines(now)
        if self._roll and self._seated:
            self._roll.review(now, self._deadlines, last_seen)

    def call_due(self, now: float) -> Call | None:
        return self._roll.call_due(now) if self._roll and self._seated else None

    def act(self, now: float) -> list[Message]:
        """Sign at most one message, after a `review`. What this returns is on the disk and may be sent."""
        message = self._next_message(now)
        if message is None:
            return []
        kept = self.ledger.add(message)
        if message not in kept or (self.ledger.evidence and self.ledger.evidence.culprit == self.me):
            raise AssertionError(f"the referee refused this seat's own {message.kind}, so it was not sent")
        self._note_own(kept)
        self._store(kept, True)
        return kept

    def wake_at(self, now: float) -> float:
        """When `review` and `act` are next due, if nothing arrives before."""
        if not (self._roll and self._seated):
            return math.inf
        if self._roll.is_live(now):
            return now + ROLL_CALL_TICK
        times = [*self._deadlines.values(), self._clock.doubt_until]
        return min((time for time in times if time > now), default=math.inf)

    def situation(self) -> Situation:
        story = self._story
        return Situation(
            state=story.node.state,
            me=self.me,
            hand=story.hand,
            events=story.events,
            verified=dict(story.verified),
            spoken={seat: message.kind for seat, (message, _) in story.node.spoken.items()},
            since=self._clock.since,
            wait=self._wait(),
            evidence=self.ledger.evidence,
            left=self._left,
        )

    @property
    def _seated(self) -> bool:
        return self.me in self.ledger.head.state.survivors and not self.ledger.closed and not self._left

    @property
    def _halted(self) -> bool:
        return self._promised > self.ledger.head.state.epoch

    def _start_step(self, now: float) -> None:
        self._clock = StepClock(self.ledger.head, now)
        self._deadlines = self._clock.deadlines(now)
        self._roll = None if self.me is None else RollCall(self.ledger, self.me, self._heard)

    def _note_own(self, messages: Sequence[Message]) -> None:
        for message in messages:
            if message.seat != self.me:
                continue
            if is_ordinary(message):
                self._signed = max(self._signed, message.position)
            elif message.kind == "vote":
                self._promised = max(self._promised, message.epoch)
            else:
                self._left = True

    def _next_message(self, now: float) -> Message | None:
        state, seat = self.ledger.head.state, self.seat
        if seat is None or self._roll is None or not self._seated or state.position < self._signed:
            return None
        owed = not self._halted and state.position > self._signed and seat.number in state.speakers
        # Somebody who quits at the sight of the result still signs it.
        if self.intent.leave and not (owed and state.outcome):
            return seat.sign(state, "leave")
        if epoch := self._roll.ballot_due(now):
            return seat.vote(state, epoch, self._roll.terms)
        if not owed:
            return None
        if state.phase == "play":
            move = self.situation().chosen(self.intent)
            return seat.move(state, move) if move else None
        if state.phase == "answer":
            kind = self._answer(now)
            return seat.sign(state, kind) if kind else None
        return seat.routine(state)

    def _answer(self, now: float) -> str | None:
        board, clock, intent = self.ledger.head.state.table, self._clock, self.intent
        if self.me not in board.active:
            return "pass"
        if intent.doubt == board.plays:
            return "doubt"
        if clock.doubted:
            return "pass"
        if self.me == board.next_player:
            return "pass" if self.situation().chosen(intent) else None
        if intent.let_pass == board.plays or (clock.thinker is None and now >= clock.doubt_until):
            return "pass"
        return None

    def _wait(self) -> Wait | None:
        roll, state = self._roll, self.ledger.head.state
        if self.ledger.closed:
            return None
        if roll and roll.began is not None:
            silent = [
                seat for seat in state.survivors if seat not in (*roll.terms.survivors, *roll.terms.leavers)
            ]
            if not roll.can_carry:
                return Wait(tuple(silent), self._clock.since, None)
            if roll.absent.keys() - silent or not silent:
                absent = tuple(roll.absent) or tuple(seat for seat in roll.terms.survivors if seat != self.me)
                return Wait(absent, roll.began, max(roll.absent.values(), default=roll.began), voting=True)
        return Wait(tuple(self._deadlines), self._clock.since, max(self._deadlines.values(), default=None))
