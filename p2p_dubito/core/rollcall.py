"""Deciding when to vote, and on which terms.

A vote halts its author, so seats first trade calls, which bind nobody, until their terms agree.
Nothing here bears on safety: that rests on the votes alone.
"""

import math
from collections.abc import Collection, Mapping
from typing import Annotated

from msgspec import Meta, Struct

from p2p_dubito.core.ledger import MAX_VOTES, Ledger
from p2p_dubito.core.state import Terms
from p2p_dubito.core.votes import Ballot, is_majority
from p2p_dubito.rules.house import MAX_PLAYERS

PULSE = 1.0  # seconds between calls that say the same, and between votes at one head
FRESH = 5.0  # how long a call stands
BALLOT_WINDOW = 64  # a vote further ahead than this is only followed in strides, so epochs never run out
STRIDE_TIME = 2 * PULSE  # long enough for the others to join each stride
MAX_EXCUSED_EPOCHS = 48  # after so many, casting a vote no longer stops a seat's clock

_Seats = Annotated[tuple[Annotated[int, Meta(ge=0, lt=MAX_PLAYERS)], ...], Meta(max_length=MAX_PLAYERS)]


class Call(Struct, frozen=True, tag="call", forbid_unknown_fields=True):
    """The terms that a seat would vote for at this head. Unless it is `urgent`, it only says "present"."""

    head: Annotated[str, Meta(max_length=64)]
    survivors: _Seats
    leavers: _Seats
    urgent: bool


class RollCall:
    """The roll call at one head. `heard` holds each seat's latest call and when it came."""

    def __init__(self, ledger: Ledger, me: int, heard: Mapping[int, tuple[Call, float]]) -> None:
        self._ledger = ledger
        self._me = me
        self._heard = heard
        self._state = ledger.head.state
        settings = ledger.charter.settings
        self._grace = settings.grace_ms / 1000
        # Longer than two honest clocks at the same head can disagree about who is late.
        self._patience = 2 * (settings.grace_ms + settings.doubt_ms + settings.turn_ms) / 1000 + FRESH
        self.terms = self._before_dissent = Terms(self._state.survivors, ())
        self.began: float | None = None  # since when this seat has seen a need to vote
        self.absent: dict[int, float] = {}  # seats that have not answered, with their deadlines
        self._dissenting: dict[int, float] = {}
        self._called: tuple[Call | None, float] = (None, -math.inf)
        self._voted_at = -math.inf

    @property
    def can_carry(self) -> bool:
        return is_majority(self.terms, self._state.members)

    def is_live(self, now: float) -> bool:
        return self.began is not None or any(call.urgent for call in self._calls(now).values())

    def review(self, now: float, deadlines: Mapping[int, float], last_seen: Mapping[int, float]) -> None:
        state = self._state
        halted = {seat for seat in state.survivors if self._top_ballot(seat) > state.epoch}
        halted |= self._far_ahead(now)
        if len(self._ledger.head.epochs) > MAX_EXCUSED_EPOCHS:
            halted &= {self._me}
        silent = {seat for seat, due in deadlines.items() if due <= now} - halted - {self._me}
        leavers = tuple(seat for seat in state.members if self._has_left(seat))
        silent |= set(leavers).intersection(state.survivors)
        if silent or halted:
            self.began = now if self.began is None else self.began
            self.absent = self._absent(now, self.began, last_seen, silent)
            silent |= {seat for seat, due in self.absent.items() if due <= now}
        else:
            self.began, self.absent = None, {}
        terms = Terms(tuple(seat for seat in state.survivors if seat not in silent), leavers)
        self.terms = self._without_dissenters(terms, now)

    def call_due(self, now: float) -> Call | None:
        call = Call(self._state.hash, *self.terms, urgent=self.began is not None)
        last, when = self._called
        withdrawn = last is not None and last.urgent and not call.urgent
        if withdrawn or (self.is_live(now) and (call != last or now >= when + PULSE)):
            self._called = call, now
            return call
        return None

    def ballot_due(self, now: float) -> int | None:
        """The epoch to vote for now, if any."""
        if self.began is None or not self.can_carry or now < self._voted_at + PULSE:
            return None
        top = max(map(self._top_ballot, self.terms.survivors))
        cast = self._cast(top) if top > self._state.epoch else {}
        joinable = bool(cast) and all(ballot.terms == self.terms for ballot in cast.values())
        calls = self._calls(now)
        agreed = all(
            _agrees(calls.get(seat), self.terms) for seat in self.terms.survivors if seat != self._me
        )
        if joinable and self._me in cast:
            # A liar may have led a seat on while we could not hear. Its votes stand, so we must go to it.
            ahead = self._far_ahead(now).intersection(self.terms.survivors) - cast.keys()
            due, epoch = agreed and bool(ahead) and now >= self._voted_at + STRIDE_TIME, top + BALLOT_WINDOW
        else:
            due, epoch = joinable or agreed, top if joinable else top + 1
        if not due or len(self._ledger.ballots[self._me]) >= MAX_VOTES:
            return None
        self._voted_at = now
        return epoch

    def _has_left(self, seat: int) -> bool:
        leaving = self._ledger.leavings.get(seat)
        return leaving is not None and leaving.position <= self._state.position

    @property
    def _horizon(self) -> int:
        return max(self._state.epoch, *self._ledger.ballots[self._me], 0) + BALLOT_WINDOW

    def _top_ballot(self, seat: int) -> int:
        horizon = self._horizon
        return max(self._state.epoch, *(epoch for epoch in self._ledger.ballots[seat] if epoch <= horizon), 0)

    def _far_ahead(self, now: float) -> set[int]:
        """The seats that call for a vote, and have cast one beyond the horizon."""
        urgent = (seat for seat, call in self._calls(now).items() if call.urgent)
        return {seat for seat in urgent if max(self._ledger.ballots[seat], default=0) > self._horizon}

    def _cast(self, epoch: int) -> dict[int, Ballot]:
        ballots = self._ledger.ballots
        return {seat: ballots[seat][epoch] for seat in self.terms.survivors if epoch in ballots[seat]}

    def _calls(self, now: float) -> dict[int, Call]:
        return {
            seat: call
            for seat, (call, when) in self._heard.items()
            if call.head == self._state.hash and now < when + FRESH and seat in self._state.survivors
        }

    def _absent(
        self, now: float, began: float, last_seen: Mapping[int, float], silent: Collection[int]
    ) -> dict[int, float]:
        """A seat that owes nothing at this step may be gone too. It gets its own grace like any other."""
        absent, present = {}, self._calls(now)
        for seat in self._state.survivors:
            if seat != self._me and seat not in silent and seat not in present:
                call, when = self._heard.get(seat, (None, began))
                start = max(began, when) if call and call.head == self._state.hash else began
                due = min(start, last_seen[seat]) + self._grace
                absent[seat] = max(due, start + min(self._grace, FRESH))
        return absent

    def _without_dissenters(self, terms: Terms, now: float) -> Terms:
        """A seat that answers the roll but will not vote owes that vote, and in the end is silent too."""
        if terms != self._before_dissent or self.began is None:
            self._before_dissent, self._dissenting = terms, {}
        if self.began is None:
            return terms
        calls, overdue = self._calls(now), self._overdue_dissenters(now)
        self._dissenting = {
            seat: self._dissenting.get(seat, now)
            for seat in terms.survivors
            if seat in overdue or (seat in calls and not self._cooperates(seat, calls[seat]))
        }
        fewer = Terms(tuple(seat for seat in terms.survivors if seat not in overdue), terms.leavers)
        if overdue and not is_majority(fewer, self._state.members):
            self._dissenting = {}
            return terms
        return fewer

    def _overdue_dissenters(self, now: float) -> set[int]:
        return {seat for seat, since in self._dissenting.items() if now >= since + self._patience}

    def _cooperates(self, seat: int, call: Call) -> bool:
        epoch = self._top_ballot(self._me)
        cast = self._cast(epoch) if epoch > self._state.epoch else {}
        if self._me not in cast or cast[self._me].terms != self.terms:
            return _agrees(call, self.terms)
        return seat in cast and cast[seat].message.parent in self._ledger.nodes


def _agrees(call: Call | None, terms: Terms) -> bool:
    return call is not None and call.urgent and (call.survivors, call.leavers) == terms
