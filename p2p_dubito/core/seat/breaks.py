"""Pauses, more time and away marks: asides that feed the clocks, and never reach the referee (SPEC 10.8).

A paused seat signs no play, so honest seats must agree on whether the game is paused, or one would time
another out. Hence a pause is not a switch that a liar could show each seat in another position. Pauses are
numbered, and all that a seat knows of them is two numbers that only rise: the latest that a player has asked
for, and the latest that anybody has ended. Whatever raises one is passed on, so in whichever order and by
whichever route the asides come, honest seats arrive at the same numbers. A seat never ends a pause silently,
not even when its time is up: it signs a `Resume` like anybody.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct

from p2p_dubito.core.encoding import MAX_NUMBER
from p2p_dubito.core.seat.contact import TICK, Contact
from p2p_dubito.core.seat.deadlines import Deadlines
from p2p_dubito.rules.house import MAX_PLAYERS

# For each seat in one game. None applies while all seats are on one computer.
MAX_PAUSES = 5
MAX_AUTOMATIC_PAUSES = 20
PAUSE_TIME = 3600.0  # for all of its pauses together

MAX_GIFTS = 5  # graces that one seat can give another in one game

_Seat = Annotated[int, Meta(ge=0, lt=MAX_PLAYERS)]
_Count = Annotated[int, Meta(ge=1, le=MAX_NUMBER)]


class Pause(Struct, frozen=True, tag="pause"):
    """Its author's `count`-th pause. Those that it makes because everybody is away are counted apart."""

    count: _Count
    automatic: bool


class Resume(Struct, frozen=True, tag="resume"):
    """Ends that pause of `seat`, and its earlier ones."""

    seat: _Seat
    count: _Count
    automatic: bool


class MoreTime(Struct, frozen=True, tag="more-time"):
    """Its author's `count`-th gift of a grace to `seat`, for the step that opened at the state `step`."""

    seat: _Seat
    count: Annotated[int, Meta(ge=1, le=MAX_GIFTS)]
    step: Annotated[str, Meta(max_length=64)]


class Away(Struct, frozen=True, tag="away"):
    """Whether a bot plays for its author. Each seat starts with one, to show that it can pause."""

    away: bool


BreakBody = Pause | Resume | MoreTime | Away


class OpenPause(NamedTuple):
    """The pause in force. `by` is None if everybody is away, and `until` is None if it has no limit."""

    by: int | None
    since: float
    until: float | None


class BreakView(NamedTuple):
    """What a screen needs to know. `old` seats speak wire version 1, and rule out pauses and more time."""

    pause: OpenPause | None = None
    away: frozenset[int] = frozenset()
    old: frozenset[int] = frozenset()
    can_pause: bool = False
    can_give_time: frozenset[int] = frozenset()


class _Series(NamedTuple):
    """One seat's pauses of one kind."""

    automatic: bool
    seat: int

    @property
    def limit(self) -> int:
        return MAX_AUTOMATIC_PAUSES if self.automatic else MAX_PAUSES


def subject(author: int, body: BreakBody) -> Hashable:
    """What an aside is about. A seat that links later needs only the latest news on each subject."""
    match body:
        case Pause():
            return Pause, author, body.automatic
        case Resume():
            return Resume, body.seat, body.automatic
        case MoreTime():
            return MoreTime, author, body.seat, body.count
    return Away, author


class Breaks:
    """The breaks of one game. What this seat has to say waits in `unsent`."""

    def __init__(self, me: int | None, deadlines: Deadlines, contact: Contact) -> None:
        self.unsent: list[BreakBody] = []
        self.is_old: dict[int, bool] = {}  # by seat: whether its latest link spoke wire version 1
        self.view = BreakView()
        self._me = me
        self._deadlines = deadlines
        self._contact = contact
        self._players = deadlines.node.state.charter.players
        self._asked: Counter[_Series] = Counter()
        self._ended: Counter[_Series] = Counter()
        self._gifts: dict[tuple[int, int, int], str] = {}  # by giver, seat and count
        self._away: dict[int, bool] = {}
        self._open_since: dict[_Series, float] = {}
        self._time_used: dict[int, float] = defaultdict(float)  # by pauses that are over
        self._pauses_over = 0
        self._all_away_since: float | None = None
        self._staying: Collection[int] = ()
        if me is not None:
            self._say(Away(False))

    def is_news(self, author: int, body: Pause | Resume | MoreTime) -> bool:
        if isinstance(body, MoreTime):
            return author != body.seat and (author, body.seat, body.count) not in self._gifts
        series = _Series(body.automatic, author if isinstance(body, Pause) else body.seat)
        known = (self._asked if isinstance(body, Pause) else self._ended)[series]
        return known < body.count and (body.count <= series.limit or self._contact.is_local(author))

    def take(self, author: int, body: BreakBody) -> None:
        """An authentic aside that is news."""
        match body:
            case Pause():
                self._asked[_Series(body.automatic, author)] = body.count
            case Resume():
                self._ended[_Series(body.automatic, body.seat)] = body.count
            case MoreTime():
                self._gifts[author, body.seat, body.count] = body.step
            case Away():
                self._away[author] = body.away

    def pause(self) -> None:
        if self.view.can_pause:
            self._pause(automatic=False)

    def resume(self) -> None:
        """Whoever resumes is back."""
        if self._me in self._staying and self._open:
            self.set_away(False)
            for series in self._open:
                self._end(series)

    def give_time(self, seat: int) -> None:
        if seat in self.view.can_give_time and (count := self._next_gift(seat)):
            self._say(MoreTime(seat, count, self._deadlines.step.state.hash))

    def set_away(self, away: bool) -> None:
        if self._me is not None and away != self._away[self._me]:
            self._say(Away(away))

    def gifts(self) -> Counter[int]:
        """The graces that each other seat has been given for this step.

        This seat does not count on its own, since a liar could have shown that gift to it alone.
        """
        step = self._deadlines.step.state.hash
        return Counter(seat for (_, seat, _), at in self._gifts.items() if at == step and seat != self._me)

    def review(self, now: float, staying: Collection[int], online: Collection[int]) -> bool:
        """Returns whether a pause has ended, even one that was over before this seat heard of it."""
        self._staying = staying
        # A seat that is reached only through others shows by its away mark that it is not old.
        old = frozenset(
            seat for seat in staying if self.is_old.get(seat, seat in online and seat not in self._away)
        )
        may_pause = self._me in staying and not old and self._deadlines.node.state.outcome is None
        if self._me in staying:
            for series in self._open:
                if not may_pause or self._must_end(series, now):
                    self._end(series)
        self._time_pauses(now)
        self._pause_if_all_away(now, may_pause)
        waited_for = self._deadlines.clocks.keys() & set(self._contact.missing)
        may_give = self._me in staying and not old and self._contact.lost_since is None
        self.view = BreakView(
            pause=self._shown_pause(),
            away=frozenset(seat for seat in staying if self._away.get(seat)),
            old=old,
            can_pause=may_pause and self._may_ask(automatic=False),
            can_give_time=frozenset(filter(self._next_gift, waited_for) if may_give else ()),
        )
        before, self._pauses_over = self._pauses_over, (self._asked & self._ended).total()
        return self._pauses_over > before

    @property
    def _open(self) -> list[_Series]:
        return sorted(self._asked - self._ended)

    @property
    def _unlimited(self) -> bool:
        return all(map(self._contact.is_local, self._staying))

    def _say(self, body: BreakBody) -> None:
        assert self._me is not None
        self.take(self._me, body)
        self.unsent.append(body)

    def _next_count(self, series: _Series) -> int:
        return max(self._asked[series], self._ended[series]) + 1

    def _next_gift(self, seat: int) -> int | None:
        return next((n for n in range(1, MAX_GIFTS + 1) if (self._me, seat, n) not in self._gifts), None)

    def _may_ask(self, *, automatic: bool) -> bool:
        if self._me is None or self._open:
            return False
        series = _Series(automatic, self._me)
        has_some = self._next_count(series) <= series.limit and self._time_used[self._me] < PAUSE_TIME
        return has_some or self._unlimited

    def _pause(self, *, automatic: bool) -> None:
        if self._me is not None and self._may_ask(automatic=automatic):
            self._say(Pause(self._next_count(_Series(automatic, self._me)), automatic))

    def _end(self, series: _Series) -> None:
        self._say(Resume(series.seat, self._asked[series], series.automatic))

    def _runs_out(self, series: _Series) -> float:
        return self._open_since[series] + PAUSE_TIME - self._time_used[series.seat]

    def _must_end(self, series: _Series, now: float) -> bool:
        assert self._me is not None
        if series.automatic and not (self._players[self._me].bot or self._away[self._me]):
            return True
        if series not in self._open_since:
            return series.seat not in self._staying  # a pause outlasts its author, but a new one needs a seat
        return not self._unlimited and now >= self._runs_out(series)

    def _time_pauses(self, now: float) -> None:
        for series in self._open_since.keys() - self._open:
            self._time_used[series.seat] += now - self._open_since.pop(series)
        for series in self._open:
            self._open_since.setdefault(series, now)

    def _pause_if_all_away(self, now: float, may_pause: bool) -> None:
        """The people's seats take turns, so that one pause spends one seat's time."""
        people = [seat for seat in self._staying if not self._players[seat].bot]
        if not may_pause or self._open or self._me not in people or not all(map(self._away.get, people)):
            self._all_away_since = None
            return
        self._all_away_since = now if self._all_away_since is None else self._all_away_since
        if now >= self._all_away_since + TICK * people.index(self._me):
            self._pause(automatic=True)
            self._time_pauses(now)

    def _shown_pause(self) -> OpenPause | None:
        if not (series := self._open):
            return None
        until = None if self._unlimited else max(map(self._runs_out, series))
        return OpenPause(
            None if series[0].automatic else series[0].seat, min(self._open_since.values()), until
        )
