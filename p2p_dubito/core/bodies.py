"""What each kind of message says. Bytes are in hexadecimal (SPEC 5.2)."""

from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from p2p_dubito.core.encoding import canonical
from p2p_dubito.core.refusals import Refusal


class Body(Struct, frozen=True, forbid_unknown_fields=True):
    """As it stands, the empty body of agree, pass, doubt, leave and resume."""

    def fields(self) -> dict[str, Any]:
        return msgspec.json.decode(canonical(self), type=dict[str, Any])


class Commit(Body, frozen=True):
    commitment: str
    key: str
    proof: str


class Cards(Body, frozen=True):
    """Of shuffle, handover and mix."""

    cards: list[str]
    proof: str


class Reveal(Body, frozen=True):
    seed: str


class Deal(Body, frozen=True):
    shares: list[str]
    proof: str


class Play(Body, frozen=True):
    rank: str
    slots: list[int]
    commitments: list[str]


class Discard(Body, frozen=True):
    rank: str
    slots: list[int]
    cards: list[str]
    proof: str


class Open(Body, frozen=True):
    cards: list[str]
    salts: list[str]
    proof: str


class Close(Body, frozen=True):
    outcome: str
    winner: int | None
    places: list[int]
    plays: int
    doubts: int


class Disclose(Body, frozen=True):
    secret: str


class Vote(Body, frozen=True):
    survivors: tuple[int, ...]
    leavers: tuple[int, ...]
    head: tuple[int, int]


B = TypeVar("B", bound=Body)


def read(fields: dict[str, Any], shape: type[B]) -> B:
    try:
        return msgspec.convert(fields, shape)
    except msgspec.ValidationError:
        raise Refusal("malformed") from None
