"""Who takes a seat, and in which surroundings."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from p2p_dubito.app.home import Home
from p2p_dubito.bots.levels import DEFAULT_LEVEL, Level
from p2p_dubito.bots.strategy import Strategy
from p2p_dubito.net.transport import Network

if TYPE_CHECKING:
    from p2p_dubito.net.discovery import Discovery

DEFAULT_PAUSE = 1.2


class SeatOptions(Struct, frozen=True, kw_only=True):
    name: str | None = None
    interface: str | None = None
    pause: float | None = None  # seconds that a bot seems to think
    transcript: Path | None = None  # a copy, besides the one in the home folder
    strategy: Callable[[], Strategy] | None = None  # plays this seat; called once for each game
    bot_level: Level = DEFAULT_LEVEL  # from the command line
    turn_ms: int | None = None  # overrides the table's turn time for this player


class Venue(Struct, frozen=True):
    home: Home
    network: Network
    discovery: "Discovery | None"
    offline: bool = False  # practice, on a network inside this process
    keys: dict[bytes, bool] = {}  # of every seat in this process, and whether a person plays it


class Companion(Struct, frozen=True):
    """A bot that runs in somebody's process. `owner` gives that player's current key."""

    level: str
    owner: Callable[[], bytes]
