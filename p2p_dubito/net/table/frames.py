"""The frames on a link between two computers (SPEC 16.2)."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from p2p_dubito.core.settings import Settings
from p2p_dubito.net.frames import AddressBook, Addresses, Hex, Number, Refuse
from p2p_dubito.rules.house import MAX_PLAYERS
from p2p_dubito.text import MAX_CHAT, MAX_NAME

MAX_MEMBERS = 64
MAX_GAMES = 1000  # of one evening; older ones drop out of the roster
PIECE_BYTES = 128 * 1024

Key = Annotated[str, Meta(pattern=r"\A[0-9a-f]{64}\Z")]
Name = Annotated[str, Meta(max_length=MAX_NAME)]
Games = Annotated[tuple[Key, ...], Meta(max_length=MAX_GAMES)]
Kind = Literal["owner", "bot", "phone"]
Wish = Literal["ready", "awaited", "out", "watching"]
MemberState = Literal["ready", "awaited", "out", "watching", "playing", "gone", "turned-away"]


class Voucher(Struct, frozen=True):
    """A person's key and a seat's key both sign that they belong together, on this computer."""

    computer: Key
    by_person: Hex
    by_seat: Hex


Vouchers = Annotated[tuple[Voucher | None, ...], Meta(max_length=MAX_PLAYERS)]
"""By seat. A peer that speaks only version 1 of the wire has none."""


class Entry(Struct, frozen=True, kw_only=True):
    """One person or bot, as their own computer declares them."""

    key: Key  # the same all evening, and their nonce in every charter
    name: Name
    kind: Kind
    bot: bool
    wish: Wish
    seat: Key  # the signing key for their next game
    voucher: Voucher | None
    game: Hex = ""  # the game that they are still playing
    online: bool = True  # false for a phone that is asleep


class Member(Struct, frozen=True, kw_only=True):
    """One person or bot, as the host lists them."""

    key: Key
    name: Name  # numbered, if another's looked like it
    kind: Kind
    bot: bool
    computer: Key
    seat: Key
    state: MemberState
    online: bool = True
    old: bool = False  # speaks only version 1 of the wire
    played: bool = False

    @property
    def here(self) -> bool:
        return self.state not in ("gone", "turned-away")


class Place(Struct, frozen=True):
    """Where a computer listens."""

    computer: Key
    addresses: Addresses


class Deal(Struct, frozen=True):
    """The start of a game: its charter, and by seat where to dial and whose it is."""

    charter: dict[str, Any]
    addresses: AddressBook
    vouchers: Vouchers


class _Frame(Struct, frozen=True, kw_only=True, tag=str.lower):
    """Its `type` on the wire is the class's name in lower case. Keys that it does not know are ignored."""


class Presence(_Frame, frozen=True, kw_only=True):
    """All that a computer declares about itself. Each replaces the one before."""

    people: Annotated[tuple[Entry, ...], Meta(max_length=MAX_PLAYERS + 1)]
    addresses: Addresses
    host: Hex = ""  # the computer that it follows, which is itself if it hosts
    terms: Hex = ""  # a hash of the settings, once its people have had time to read them
    may_host: bool = False
    staying: bool = True  # false if it will go home after the game that it is in


class Roster(_Frame, frozen=True, kw_only=True):
    """The table as its host has it. Each replaces the one before."""

    evening: Key
    name: Name
    settings: Settings
    seats: Annotated[int, Meta(ge=0, le=MAX_PLAYERS)] | None  # a game starts when this many are ready
    host: Hex
    places: Annotated[tuple[Place, ...], Meta(max_length=MAX_MEMBERS)] = ()  # in order of arrival
    members: Annotated[tuple[Member, ...], Meta(max_length=MAX_MEMBERS)] = ()
    games: Games = ()  # the ids of all that were dealt
    deal: Deal | None = None  # the latest
    running: bool = False  # whether that game is still on
    dealing_soon: bool = False
    closing: bool = False  # no game will follow the one that is on
    ended: bool = False  # the host has called it a night


class Said(_Frame, frozen=True, kw_only=True):
    """A line of chat, signed by the person's key."""

    person: Key
    number: Number
    kind: Annotated[str, Meta(max_length=32)]
    text: Annotated[str, Meta(max_length=MAX_CHAT)]
    sig: Hex = ""


class Records(_Frame, frozen=True):
    """The games whose transcripts the sender can supply."""

    games: Games


class Fetch(_Frame, frozen=True):
    """Asks for one piece of a transcript."""

    game: Key
    offset: Number


class Piece(_Frame, frozen=True):
    """Answers a fetch. A short piece is the last."""

    game: Key
    data: Annotated[bytes, Meta(max_length=PIECE_BYTES)]
    vouchers: Vouchers


class Goodbye(_Frame, frozen=True):
    """The sender goes home, with everybody at it."""


Frame = Presence | Roster | Said | Records | Fetch | Piece | Goodbye | Refuse
AT_TABLE: msgspec.json.Decoder[Frame] = msgspec.json.Decoder(Frame)
