"""One seat at a running game: takes messages in, and decides what to sign and when (SPEC 10).

The engine does no I/O and reads no clock, so the simulator runs it as it is. Whoever drives it repeats three
moves. `receive` and `hear` put what has arrived into the ledger and the roll call. `review` works out who
owes what by when. `act` signs at most one message: a leaving, a ballot, or this seat's part in the open step,
with the player's `intent` where the step leaves a choice.

Its first duty is never to sign two messages that conflict, even across a crash (SPEC 10.1). So it remembers
the furthest step that it has spoken in and the highest epoch that it has voted for, learns both again from
its own messages in the journal, and hands a message out only once that is on the disk.
"""

import math
from collections.abc import Callable, Collection, Sequence

from p2p_dubito.core.chain.ledger import Ledger
from p2p_dubito.core.charter import Charter
from p2p_dubito.core.messages import Message, Position
from p2p_dubito.core.referee.evidence import is_ordinary
from p2p_dubito.core.referee.verdicts import Verdicts
from p2p_dubito.core.referee.votes import Ballot
from p2p_dubito.core.seat.ballots import OpenBallots
from p2p_dubito.core.seat.breaks import Breaks, BreakView
from p2p_dubito.core.seat.contact import TICK, Contact, LocalSeats
from p2p_dubito.core.seat.deadlines import Deadlines
from p2p_dubito.core.seat.perspective import Perspective
from p2p_dubito.core.seat.roll_call import Call, RollCall
from p2p_dubito.core.seat.secrets import SeatSecrets
from p2p_dubito.core.seat.situation import Intent, Situation
from p2p_dubito.core.seat.story import Story
from p2p_dubito.core.seat.waiting import SharedDeadlines, Wait

ROLL_CALL_TICK = 0.25

Store = Callable[[Sequence[Message], bool], None]
"""Appends messages to the journal. With True, returns only once everything so far is on the disk."""


class Engine:
    """One seat's ledger, clocks and signing. `seat` is None for a spectator.

    If `store` raises, nothing was sent and the engine must be dropped.
    """

    def __init__(
        self,
        charter: Charter,
        seat: SeatSecrets | None,
        store: Store,
        now: float,
        verdicts: Verdicts | None = None,
    ) -> None:
        self.seat = seat
        self.me = seat.number if seat else None
        self.ledger = Ledger(charter, self.me, verdicts)
        self.intent = Intent()
        self._store = store
        self._story = Story(
            self.ledger, seat.perspective if seat else Perspective(charter.settings.rules, {})
        )
        self._deadlines = Deadlines(self.ledger.head, now)
        self._contact = Contact(self.me, self._deadlines.grace, now)
        self.breaks = Breaks(self.me, self._deadlines, self._contact)
        self.shared = SharedDeadlines(self.me, self._deadlines, self._contact, self.breaks)
        self._roll = RollCall(self.ledger, seat.number, self._deadlines, self._contact) if seat else None
        self._wait: Wait | None = None
        self._signed: Position = (-1, -1)  # the furthest step that this seat has spoken in
        self._promised = 0  # the highest epoch that it has voted for
        self._left = False

    @property
    def local(self) -> LocalSeats | None:
        """The seats on this computer. Set it as soon as they are known."""
        return self._contact.local

    @local.setter
    def local(self, local: LocalSeats | None) -> None:
        self._contact.local = local

    def restore(self, message: Message) -> None:
        """Take a message back from the journal."""
        self._note_own([message])
        self.ledger.add(message)

    def receive(self, message: Message) -> list[Message]:
        """Returns the messages that it made worth passing on."""
        if kept := self.ledger.add(message):
            self._note_own(kept)
            self._store(kept, False)
        if self._roll and message.seat != self.me and message in kept and (ballot := Ballot.read(message)):
            self._roll.needless.note(ballot)
        return kept

    def hear(self, seat: int, call: Call, now: float) -> None:
        if self._roll:
            self._roll.heard[seat] = call, now

    def welcome_back(self, seat: int, now: float) -> None:
        """A seat has linked anew. It may have restarted too quickly to be missed."""
        self._deadlines.refund(seat, now)

    def go_on_alone(self) -> None:
        """The person's yes to the question that a `Wait` asks."""
        if self._wait and self._wait.asks:
            self._contact.agreed = True

    def give_up_unsigned(self) -> None:
        """Leave without telling the table, for a seat that cannot safely sign."""
        self._left = True

    def is_cut_off(self, now: float) -> bool:
        """Whether it reaches no majority, or no other computer and may not go on alone."""
        return self._roll is not None and self._roll.is_held(now)

    def review(self, now: float, online: Collection[int]) -> None:
        """Bring the clocks and the story up to date. `online` are the seats that can be reached."""
        ledger, deadlines, contact = self.ledger, self._deadlines, self._contact
        # A halted seat's head may yet be overtaken, and a player's story should never run backwards.
        if not self._halted or ledger.closed or self.me not in ledger.head.state.members:
            self._story.catch_up()
        deadlines.follow(ledger.head, now)
        if ledger.closed:
            self._wait = None
            return
        roll, ballots = self._roll if self._seated else None, OpenBallots(ledger, self.me)
        self._review_contact(now, ballots, online)
        if self.breaks.review(now, ballots.staying if roll or not self.seat else (), online):
            contact.resume()
            deadlines.resume(now)
        deadlines.paused, deadlines.gifts = self.breaks.view.pause is not None, self.breaks.gifts()
        duties = deadlines.step_duties()
        for seat in ledger.head.state.members:
            if not roll or seat not in ballots.staying:
                deadlines.owe(seat, duties.get(seat) if seat in ballots.staying else None, now)
        if roll:
            roll.review(now, ballots)
        self._wait = None if deadlines.paused else self.shared.wait(roll, now)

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
        if self.ledger.closed or self._left:
            return math.inf
        if self._roll and self._seated and self._roll.is_live(now):
            return now + ROLL_CALL_TICK
        times = [*map(self._deadlines.due, self._deadlines.clocks), self._deadlines.doubt_until]
        return min(time for time in (*times, now + TICK) if time > now)

    def situation(self) -> Situation:
        story = self._story
        return Situation(
            state=story.node.state,
            me=self.me,
            hand=story.hand,
            events=story.events,
            verified=dict(story.verified),
            spoken={seat: message.kind for seat, (message, _) in story.node.spoken.items()},
            since=self._deadlines.since,
            wait=self._wait,
            deadline=None if self.ledger.closed else self.shared.own_deadline,
            breaks=BreakView() if self.ledger.closed else self.shared.breaks,
            evidence=self.ledger.evidence,
            left=self._left,
        )

    @property
    def _seated(self) -> bool:
        return self.me in self.ledger.head.state.survivors and not self.ledger.closed and not self._left

    @property
    def _halted(self) -> bool:
        return self._promised > self.ledger.head.state.epoch

    def _review_contact(self, now: float, ballots: OpenBallots, online: Collection[int]) -> None:
        contact, roll = self._contact, self._roll if self._seated else None
        regained_at, mute = contact.regained_at, roll.mute(now) if roll else ()
        was_alone = contact.alone_since is not None
        for seat in contact.review(now, self.ledger.head.state, ballots.leavers, online, mute):
            self._deadlines.refund(seat, now)
        if regained := contact.regained_at != regained_at:
            self._deadlines.restart(now)
        if roll and (regained or (was_alone and contact.alone_since is None)):
            roll.forgive()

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
        if motion := self._roll.ballot_due(now):
            return seat.vote(state, *motion)
        if not owed or (self._deadlines.paused and state.phase in ("play", "answer")):
            return None
        if state.phase == "play":
            move = self.situation().chosen(self.intent)
            return seat.move(state, move) if move else None
        if state.phase == "answer":
            kind = self._answer(now)
            return seat.sign(state, kind) if kind else None
        return seat.routine(state)

    def _answer(self, now: float) -> str | None:
        board, clock, intent = self.ledger.head.state.dealt_board, self._deadlines, self.intent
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
