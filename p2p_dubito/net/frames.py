"""What peers say to each other on a channel, besides the signed messages that they carry."""

from collections.abc import Iterable
from typing import Annotated, Any, TypeVar, cast, get_args

import msgspec
from msgspec import Meta, Struct

from p2p_dubito.core.charter import Charter
from p2p_dubito.core.encoding import MAX_NUMBER, canonical
from p2p_dubito.core.seat.breaks import BreakBody
from p2p_dubito.core.seat.roll_call import Call
from p2p_dubito.errors import DubitoError
from p2p_dubito.i18n import Phrase
from p2p_dubito.net.channel.transport import MAX_ADDRESSES, MEMORY_HOST, Address
from p2p_dubito.rules.house import MAX_PLAYERS
from p2p_dubito.text import MAX_CHAT, MAX_NAME

MAX_POSTS = 256
MAX_HELLO = 4096
MAX_UNKNOWN_BODY = 8192

Number = Annotated[int, Meta(ge=0, le=MAX_NUMBER)]
SeatNumber = Annotated[int, Meta(ge=0, lt=MAX_PLAYERS)]
Hex = Annotated[str, Meta(pattern=r"\A(?:[0-9a-f]{2})*\Z", max_length=128)]
Addresses = Annotated[tuple[Annotated[str, Meta(max_length=300)], ...], Meta(max_length=2 * MAX_ADDRESSES)]
AddressBook = Annotated[tuple[Addresses, ...], Meta(max_length=MAX_PLAYERS)]


class BadFrame(DubitoError):
    """The other end's fault, which ends its link and nothing else."""

    def __init__(self) -> None:
        super().__init__(Phrase("error.link.frame"))


class UnknownFrame(BadFrame):
    """Of a type that is not due here. From wire version 2 on, a link ignores it (SPEC 13)."""


class _Frame(Struct, frozen=True, tag=str.lower):
    """Keys that a frame does not know are ignored."""


# The first frame of whoever dialled.


class Join(_Frame, frozen=True):
    """Asks for a seat in the lobby of wire version 1."""

    name: Annotated[str, Meta(max_length=MAX_NAME)]
    bot: bool
    nonce: Hex
    ticket: Hex  # an invitation from the host, or empty
    addresses: Addresses


class Link(_Frame, frozen=True):
    """Opens a link in the mesh of a running game."""

    game: Hex
    addresses: Addresses


class Watch(_Frame, frozen=True):
    """Asks to follow the game as a spectator."""


class Enter(_Frame, frozen=True):
    """Opens a link between two computers of a table. With no `evening`, it only asks for the roster."""

    evening: Hex
    name: Annotated[str, Meta(max_length=MAX_NAME)]  # of the computer's owner


# The answers.


class Refuse(_Frame, frozen=True):
    """Says in one word why the caller is not let in, before hanging up."""

    why: Annotated[str, Meta(max_length=32)]


class Roster(_Frame, frozen=True):
    """The lobby as it stands."""

    charter: dict[str, Any]
    seats: Annotated[int, Meta(ge=0, le=MAX_PLAYERS)] | None


class Start(_Frame, frozen=True):
    """The game, and where each of its seats listens."""

    charter: dict[str, Any]
    addresses: AddressBook


# A running game.


class Posts(_Frame, frozen=True):
    """Signed messages that the receiver is thought to lack."""

    messages: Annotated[list[Any], Meta(max_length=MAX_POSTS)]
    more: bool = False


class Status(_Frame, frozen=True):
    """What the sender holds, so that a neighbour can send what it lacks."""

    head: tuple[Number, Number]
    locator: Annotated[tuple[Hex, ...], Meta(min_length=1, max_length=64)]  # the head's hash, then older ones
    loose: Annotated[tuple[Hex, ...], Meta(max_length=128)]  # short ids of messages in no closed step
    links: Annotated[tuple[SeatNumber, ...], Meta(max_length=MAX_PLAYERS)]
    ended: bool


class Timers(_Frame, frozen=True):
    """How many milliseconds the sender still gives each seat that owes something. Since wire version 2."""

    head: Hex
    left: Annotated[tuple[tuple[SeatNumber, Number], ...], Meta(max_length=MAX_PLAYERS)]
    pause: Number | None = None  # and the pause


class Chat(_Frame, frozen=True):
    """A line of chat inside a game, which is how it reaches an old peer."""

    text: Annotated[str, Meta(max_length=MAX_CHAT)]


class Rematch(_Frame, frozen=True):
    """A new lobby that only these players may enter."""

    key: Hex
    ticket: Hex
    addresses: Addresses


Body = Call | Chat | Rematch | BreakBody
"""What an aside can say in this release."""


class Aside(_Frame, frozen=True):
    """Signed and passed on, but no part of the game. `number` only rises, so none can be replayed.

    The signature covers the whole body, so a body that has a type or a key from a later release stays a dict.
    """

    seat: SeatNumber
    number: Number
    body: Any
    sig: Hex

    @property
    def content(self) -> bytes:
        return canonical([self.seat, self.number, self.body])

    @property
    def meaning(self) -> Body | None:
        """As much of the body as this release understands."""
        return _known_body(self.body) if isinstance(self.body, dict) else self.body

    @property
    def is_of_wire_1(self) -> bool:
        return isinstance(self.body, Call | Chat | Rematch)


class _Typed(Struct):
    """All that frames and bodies of every release have in common."""

    type: Annotated[str, Meta(max_length=32)]


F = TypeVar("F")

HELLO: msgspec.json.Decoder[Join | Link | Watch | Enter] = msgspec.json.Decoder(Join | Link | Watch | Enter)
ANSWER: msgspec.json.Decoder[Refuse | Roster | Start] = msgspec.json.Decoder(Refuse | Roster | Start)
IN_GAME: msgspec.json.Decoder[Posts | Status | Timers | Aside] = msgspec.json.Decoder(
    Posts | Status | Timers | Aside
)

KEEP_ALIVE = b""


def encode(frame: Struct) -> bytes:
    return msgspec.json.encode(frame)


def decode(data: bytes, expected: msgspec.json.Decoder[F]) -> F:
    """Raises UnknownFrame for a type that is not expected, and BadFrame for anything else that is wrong."""
    try:
        try:
            frame = expected.decode(data)
        except msgspec.ValidationError:
            if msgspec.json.decode(data, type=_Typed).type in _tags(expected.type):
                raise
            raise UnknownFrame from None
        return cast(F, _with_known_body(frame)) if isinstance(frame, Aside) else frame
    except BadFrame:
        raise
    except (msgspec.DecodeError, UnicodeError, RecursionError, DubitoError):  # settings check themselves
        raise BadFrame from None


def _tags(kinds: Any) -> set[str]:
    return {kind.__struct_config__.tag for kind in get_args(kinds) or [kinds]}


def _known_body(body: object) -> Body | None:
    known = msgspec.convert(body, _Typed).type in _tags(Body)
    return cast(Body, msgspec.convert(body, Body)) if known else None


def _with_known_body(aside: Aside) -> Aside:
    known, signed = _known_body(aside.body), canonical(aside.body)
    if known is not None and canonical(known) == signed:
        return msgspec.structs.replace(aside, body=known)
    if len(signed) > MAX_UNKNOWN_BODY:
        raise BadFrame
    return aside


def write_addresses(addresses: Iterable[Address]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(str, addresses)))[: 2 * MAX_ADDRESSES]


def read_addresses(texts: Iterable[str], seen_at: str | None = None) -> list[Address]:
    """`seen_at` is the host that the sender really came from, which is the best guess of all."""
    addresses = []
    for text in texts:
        try:
            addresses.append(Address.parse(text))
        except DubitoError:
            continue
    first = [Address(seen_at, addresses[0].port)] if addresses and seen_at and seen_at != MEMORY_HOST else []
    return list(dict.fromkeys(first + addresses))


def plain(charter: Charter) -> dict[str, Any]:
    """A charter travels as bare JSON, so that `Charter.parse` alone decides what one is."""
    return msgspec.json.decode(canonical(charter), type=dict[str, Any])
