"""Whether this seat hears enough of the table for anybody's silence to mean something (SPEC 10.4).

Silence is the other seat's fault only if this seat's own network works. So the clocks start afresh after any
time in which it reached no majority or did not run. And the seats of one computer always reach each other, so
their majority proves nothing: a computer that reaches no other asks its person before it removes anybody.
"""

from collections.abc import Collection
from typing import NamedTuple

from p2p_dubito.core.referee.votes import is_majority
from p2p_dubito.core.state import State, Terms

TICK = 2.0  # a running seat looks at its clock at least this often
LONGEST_GAP = 6.0  # so after a longer gap, its computer was asleep or stopped
GRACES_ALONE = 5  # how long a computer that reaches no other waits, if it has nobody to ask


class LocalSeats(NamedTuple):
    """The seats on this computer, and those of them that have a person to ask."""

    seats: frozenset[int]
    people: frozenset[int]


class Contact:
    """Whom one seat reaches, and since when it has reached too few.

    Until `local` is set, all seats in reach may share this computer, so to lose one is to be alone.
    """

    def __init__(self, me: int | None, grace: float, now: float) -> None:
        self.local: LocalSeats | None = None
        self.missing: tuple[int, ...] = ()  # seats that are still in the game, and out of reach
        self.lost_since: float | None = None  # no majority is in reach
        self.alone_since: float | None = None  # a majority is, but only on this computer
        self.regained_at = now  # the end of the latest time that did not count
        self.has_person = False
        self.agreed = False  # the person has said to go on alone
        self._me = me
        self._grace = grace
        self._gone_since: dict[int, float] = {}
        self._reviewed_at = now

    @property
    def alone_until(self) -> float | None:
        """When a computer with nobody to ask stops waiting for the others."""
        if self.alone_since is None or self.has_person:
            return None
        return self.alone_since + GRACES_ALONE * self._grace

    def is_local(self, seat: int) -> bool:
        return self.local is not None and seat in self.local.seats

    def gone_for(self, seat: int, now: float) -> float:
        return now - self._gone_since.get(seat, now)

    def may_go_alone(self, now: float) -> bool:
        return self.agreed or (self.alone_until is not None and now >= self.alone_until)

    def resume(self) -> None:
        """Nobody was missed during a pause."""
        self._gone_since, self.alone_since, self.agreed = {}, None, False

    def review(
        self,
        now: float,
        state: State,
        leavers: tuple[int, ...],
        online: Collection[int],
        mute: Collection[int],
    ) -> set[int]:
        """Returns the seats that have come back. `mute` seats seem to be linked, but answer no roll call."""
        staying = [seat for seat in state.survivors if seat not in leavers]
        reached = tuple(seat for seat in staying if seat in online and seat not in mute)
        self.missing = tuple(seat for seat in staying if seat not in reached)
        majority = is_majority(Terms(reached, leavers), state.members)
        if now - self._reviewed_at > LONGEST_GAP or (majority and self.lost_since is not None):
            self.regained_at, self.alone_since, self._gone_since = now, None, {}
        self._reviewed_at = now
        self.lost_since = None if majority else _first(self.lost_since, now)

        back = {seat for seat in self._gone_since if seat in online}
        self._gone_since = {seat: self._gone_since.get(seat, now) for seat in staying if seat not in online}
        self.has_person = self.local is not None and not self.local.people.isdisjoint(reached)
        if majority and self._is_alone(reached):
            self.alone_since = _first(self.alone_since, now)
            return back
        if self.alone_since is not None:
            back, self._gone_since = set(staying), dict.fromkeys(self._gone_since, now)
        self.alone_since, self.agreed = None, False
        return back

    def _is_alone(self, reached: tuple[int, ...]) -> bool:
        if self._me is None or all(map(self.is_local, self.missing)):
            return False
        return self.local is None or all(map(self.is_local, reached))


def _first(since: float | None, now: float) -> float:
    return now if since is None else since
