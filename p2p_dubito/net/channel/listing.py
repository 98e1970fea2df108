"""What a table tells a passer-by about itself."""

import re

import msgspec

from p2p_dubito.errors import DubitoError
from p2p_dubito.i18n import Phrase
from p2p_dubito.net.channel.transport import Address
from p2p_dubito.text import tidy
from p2p_dubito.version import OLDEST_WIRE_VERSION, WIRE_VERSION

MAX_LISTING = 32 * 1024
MAX_ENTRIES = 32
MAX_RULE_TEXT = 120

_GAME_ID = re.compile("[0-9a-f]{1,64}")


class TableInfo(msgspec.Struct, frozen=True, omit_defaults=True):
    """A listing (SPEC 12). Nothing in it is proved."""

    table: str
    players: tuple[str, ...]
    seats: int | None
    rules: dict[str, str | int]
    private: bool
    spectators: bool
    game: str | None  # the game id in hex, or None in the lobby
    evening: str | None = None  # the id that all of a table's computers share; an old peer has none
    latecomers: bool = False  # whether one may join during a game

    @property
    def takes_players(self) -> bool:
        return self.latecomers or not self.game


class Nearby(msgspec.Struct, frozen=True):
    """A table that has answered a probe."""

    info: TableInfo
    addresses: tuple[Address, ...]  # the one that answered comes first
    key: bytes


class BadListing(DubitoError):
    """A table has described itself in a way that makes no sense."""

    def __init__(self) -> None:
        super().__init__(Phrase("error.call.listing"))


def encode_listing(info: TableInfo, version: int = WIRE_VERSION) -> bytes:
    if version == OLDEST_WIRE_VERSION:  # which refuses keys that it does not know
        info = msgspec.structs.replace(info, evening=None, latecomers=False)
    return msgspec.json.encode(_tidied(info))


def parse_listing(data: bytes) -> TableInfo:
    """Read a stranger's listing. The result is safe to print."""
    if len(data) > MAX_LISTING:
        raise BadListing
    try:
        info = msgspec.json.decode(data, type=TableInfo)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise BadListing from error
    if (
        max(len(info.players), len(info.rules)) > MAX_ENTRIES
        or not 0 <= (info.seats or 0) <= MAX_ENTRIES
        or any(isinstance(value, int) and abs(value) >= 2**53 for value in info.rules.values())
        or any(each is not None and not _GAME_ID.fullmatch(each) for each in (info.game, info.evening))
    ):
        raise BadListing
    return _tidied(info)


def _tidied(info: TableInfo) -> TableInfo:
    return msgspec.structs.replace(
        info,
        table=tidy(info.table) or "?",
        players=tuple(tidy(name) or "?" for name in info.players),
        rules={
            tidy(rule): tidy(value, MAX_RULE_TEXT) if isinstance(value, str) else int(value)
            for rule, value in info.rules.items()
        },
    )
