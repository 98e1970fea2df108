"""What a player should know about a table before playing at it. None of it is a reason to refuse a game."""

from collections import Counter
from collections.abc import Hashable, Sequence
from ipaddress import ip_address
from typing import Literal

from msgspec import Struct

from p2p_dubito.core.charter import Charter
from p2p_dubito.core.settings import Settings
from p2p_dubito.names import misleading_seats
from p2p_dubito.net import frames

LEAST_DOUBT_MS = 1000
MOST_DOUBT_MS = 120_000
LEAST_TURN_MS = 5000
LEAST_GRACE_MS = 15_000  # a link that has died is noticed only after 10 s


class HardTime(Struct, frozen=True, tag="time"):
    """A time of the table under which no person could play."""

    trouble: Literal["doubt-short", "doubt-long", "turn-short", "grace-short"]
    milliseconds: int


class OneComputer(Struct, frozen=True, tag="computer"):
    """One computer holds most of the `total` seats, and so can vote the others out by itself.

    With all but one it also knows every hand but one, and so that one too. `guessed`: it is not known
    where the seats are, and the bots were taken to be the host's.
    """

    seats: tuple[int, ...]
    total: int
    guessed: bool = False

    @property
    def all_but_one(self) -> bool:
        return len(self.seats) == self.total - 1


class MisleadingNames(Struct, frozen=True, tag="names"):
    """Names that are blank or could pass for another, and that the host has not numbered."""

    seats: tuple[int, ...]


class ChangedRules(Struct, frozen=True, tag="rules"):
    """The host has changed the settings. `starting`: the deal waits only for this player to read that."""

    before: Settings
    starting: bool = False


Caution = HardTime | OneComputer | MisleadingNames | ChangedRules


def table_cautions(
    charter: Charter, computers: Sequence[Hashable], planned: int | None = None, *, guessed: bool = False
) -> tuple[Caution, ...]:
    """All that a charter or a lobby's draft calls for. The other arguments are those of `one_computer`."""
    computer, misleading = one_computer(computers, planned, guessed=guessed), misleading_seats(charter.names)
    return (
        *([computer] if computer else []),
        *hard_times(charter.settings),
        *([MisleadingNames(misleading)] if misleading else []),
    )


def hard_times(settings: Settings) -> list[HardTime]:
    doubt, turn, grace = settings.doubt_ms, settings.turn_ms, settings.grace_ms
    checks = (
        (doubt < LEAST_DOUBT_MS, HardTime("doubt-short", doubt)),
        (doubt > MOST_DOUBT_MS, HardTime("doubt-long", doubt)),
        (0 < turn < LEAST_TURN_MS, HardTime("turn-short", turn)),
        (grace < LEAST_GRACE_MS, HardTime("grace-short", grace)),
    )
    return [time for hard, time in checks if hard]


def one_computer(
    computers: Sequence[Hashable], planned: int | None = None, *, guessed: bool = False
) -> OneComputer | None:
    """The computer that holds a majority, given any label for each seat's computer.

    `planned` is the number of seats at which a lobby will start. A computer that holds every seat has
    nobody to wrong, so that is no caution.
    """
    total = max(planned or 0, len(computers))
    [(largest, held)] = Counter(computers).most_common(1)
    if not total < 2 * held < 2 * total:
        return None
    return OneComputer(tuple(seat for seat, each in enumerate(computers) if each == largest), total, guessed)


def computers_by_address(book: Sequence[Sequence[str]]) -> list[Hashable] | None:
    """A label for each seat's computer, from the addresses on which the seats listen (SPEC 13.1).

    Seats share a computer if they list the same hosts. One host in common is not enough, since container
    bridges have the same address everywhere. None if the addresses tell no two seats apart.
    """
    labels: list[Hashable] = []
    for seat, texts in enumerate(book):
        hosts = {address.host for address in frames.read_addresses(texts)}
        labels.append(frozenset(host for host in hosts if not _is_loopback(host)) if hosts else seat)
    return labels if len(set(labels)) > 1 else None


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return False
