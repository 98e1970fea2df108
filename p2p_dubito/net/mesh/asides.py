"""Signing asides, and deciding which of the others' to accept and pass on (SPEC 13.2)."""

from collections import defaultdict
from collections.abc import Hashable

from msgspec.structs import replace

from p2p_dubito.core.referee.verdicts import Verdicts
from p2p_dubito.core.seat.breaks import BreakBody, Breaks, MoreTime, Pause, Resume, subject
from p2p_dubito.core.seat.roll_call import Call
from p2p_dubito.core.seat.secrets import SeatSecrets
from p2p_dubito.net.frames import Aside, BadFrame, Body, Chat, Rematch
from p2p_dubito.net.token_bucket import TokenBucket

MAX_UNKNOWN_TYPES = 16  # for each seat

_NUMBERS_PER_RUN = 2**32
_RATES: dict[type, tuple[float, float]] = {Call: (10, 40), Chat: (1, 10), Rematch: (1, 4)}
_OTHER_RATE = (5, 20)  # for all other types together


class Asides:
    """One peer's record of asides. `run` counts its restarts, so that its numbers rise across them."""

    def __init__(self, verdicts: Verdicts, seat: SeatSecrets | None, breaks: Breaks, run: int) -> None:
        self._breaks = breaks
        self._standing: dict[Hashable, Aside] = {}
        self._verdicts = verdicts
        self._charter = verdicts.charter
        self._seat = seat
        self._number = run * _NUMBERS_PER_RUN
        self._latest: dict[int, dict[type | str, int]] = defaultdict(dict)  # by author and type
        self._allowances: dict[tuple[int, type | None], TokenBucket] = {}

    def standing(self) -> list[Aside]:
        """What a new neighbour must be told. Ends come before pauses, so that it never sees a stale pause."""
        return sorted(self._standing.values(), key=lambda aside: isinstance(aside.meaning, Pause))

    def sign(self, body: Body) -> Aside:
        assert self._seat is not None
        self._number += 1
        aside = Aside(self._seat.number, self._number, body, "")
        aside = replace(aside, sig=self._seat.key.sign("aside", self._charter.game + aside.content).hex())
        if isinstance(body, BreakBody):
            self._standing[subject(aside.seat, body)] = aside
        return aside

    def accept(self, aside: Aside, now: float) -> bool:
        """Whether it is news, and is to be passed on. Raises BadFrame."""
        body = aside.meaning
        if isinstance(body, Pause | Resume | MoreTime):
            # These are few, so they need no rate, and a seat that has restarted gets its own back.
            if not self._breaks.is_news(aside.seat, body):
                return False
            self._verify(aside)
        elif not self._is_next(aside, body, now):
            return False
        if isinstance(body, BreakBody):
            self._breaks.take(aside.seat, body)
            self._standing[subject(aside.seat, body)] = aside
        return True

    def _verify(self, aside: Aside) -> None:
        keys, signed = self._charter.signing_keys, self._charter.game + aside.content
        if aside.seat >= len(keys) or not self._verdicts.verify_signature(
            keys[aside.seat], "aside", signed, bytes.fromhex(aside.sig)
        ):
            raise BadFrame

    def _is_next(self, aside: Aside, meaning: Body | None, now: float) -> bool:
        """Whether it is another seat's, is later than its last of that type, and is within its rate."""
        latest = self._latest[aside.seat]
        kind: type | str = aside.body["type"] if meaning is None else type(meaning)
        if (self._seat and aside.seat == self._seat.number) or aside.number <= latest.get(kind, 0):
            return False
        self._verify(aside)
        unknown = [each for each in latest if isinstance(each, str)]
        if meaning is None and kind not in unknown and len(unknown) >= MAX_UNKNOWN_TYPES:
            return False
        rated = type(meaning) if type(meaning) in _RATES else None
        if (aside.seat, rated) not in self._allowances:
            self._allowances[aside.seat, rated] = TokenBucket(*_RATES.get(type(meaning), _OTHER_RATE))
        if not self._allowances[aside.seat, rated].take(now):
            return False
        latest[kind] = aside.number
        return True
