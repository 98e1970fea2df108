"""How a stored game ended, from the first and the last lines of its file.

Nothing is verified here: this computer checked every message before it saved them, and reading only the
ends is what keeps a list of a thousand games quick. `dubito audit` does not take a file's word.
"""

import mmap
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from p2p_dubito.core.charter import Charter
from p2p_dubito.errors import DubitoError
from p2p_dubito.rules.events import Outcome
from p2p_dubito.text import is_name

_MAX_HEADER = 2**20
_UNREADABLE = (ValueError, RecursionError, DubitoError)
_AT_THE_END = ("close", "disclose", "leave", "vote", "resume")

Departure = Literal["left", "removed"]


class Glance(Struct, frozen=True, kw_only=True):
    """What one file says. `outcome` and `places` are the countersigned ones, if it gets that far."""

    outcome: Outcome | None = None
    places: tuple[int, ...] = ()
    culprit: int | None = None
    departure: Departure | None = None  # of the seat that was asked about
    damaged: bool = False


class _Header(Struct):
    """What is needed of a file's first line."""

    charter: Charter


class _Body(Struct, frozen=True):
    """The fields of a `close` and of a `vote` (SPEC 5.2)."""

    outcome: Outcome | None = None
    places: tuple[int, ...] = ()
    survivors: tuple[int, ...] = ()
    leavers: tuple[int, ...] = ()


class _Author(Struct):
    """What is needed of a message that serves as evidence."""

    seat: int


class _Line(Struct):
    """A message, or the evidence, which alone has `messages`."""

    kind: str = ""
    seat: int = -1
    body: _Body = _Body()
    messages: tuple[_Author, ...] = ()


_HEADER, _LINE = msgspec.json.Decoder(_Header), msgspec.json.Decoder(_Line)


def read_charter(path: Path) -> Charter | None:
    """Of a transcript or a journal; None if it has none. Its keys are not checked. Raises OSError."""
    with path.open("rb") as file:
        line = file.readline(_MAX_HEADER)
    try:
        charter = _HEADER.decode(line.decode("utf-8-sig")).charter
    except _UNREADABLE:
        return None
    return charter if all(map(is_name, (charter.name, *charter.names))) else None


def glance(path: Path, charter: Charter, seat: int | None) -> Glance:
    """Raises OSError."""
    try:
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            found = _read_ending(data, seat)
    except _UNREADABLE:
        return Glance(damaged=True)
    named = {*found.places, found.culprit or 0}
    sound = named <= set(range(len(charter.players))) and (found.outcome != "won" or found.places)
    return found if sound else Glance(damaged=True)


def _read_ending(data: mmap.mmap, seat: int | None) -> Glance:
    culprit, result, closers = None, _Body(), set()
    for line in _last_to_first(data):
        if line.messages:
            culprit = line.messages[0].seat
        elif line.kind == "close":  # a transcript holds whole steps only, so all the others signed it too
            result = line.body
            closers.add(line.seat)
        elif line.kind not in _AT_THE_END:
            break
    stayed = seat is None or seat in closers or seat in result.places
    return Glance(
        outcome=result.outcome,
        places=result.places,
        culprit=culprit,
        departure=None if stayed or seat is None else _departure(data, seat),
    )


def _last_to_first(data: mmap.mmap) -> Iterator[_Line]:
    """Every line but the header."""
    end = len(data)
    while (start := data.rfind(b"\n", 0, end)) >= 0:
        if text := data[start:end].strip():
            yield _LINE.decode(text)
        end = start


def _departure(data: mmap.mmap, seat: int) -> Departure | None:
    """From the first vote that went on without the seat."""
    end = data.find(b"\n")
    while (found := data.find(b'"vote"', end)) >= 0:
        start, end = data.rfind(b"\n", 0, found) + 1, data.find(b"\n", found) % (len(data) + 1)
        line = _LINE.decode(data[start:end])
        if line.kind == "vote" and seat not in line.body.survivors:
            return "left" if seat in line.body.leavers else "removed"
    return None
