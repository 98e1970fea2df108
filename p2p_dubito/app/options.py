"""What the owner asked for when the program started, and the surroundings that a table runs in."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from p2p_dubito.bots.levels import DEFAULT_LEVEL, Level
from p2p_dubito.bots.strategy import Strategy
from p2p_dubito.net.channel.transport import Network
from p2p_dubito.storage.home import Home

if TYPE_CHECKING:
    from p2p_dubito.net.discovery.discovery import Discovery


class Options(Struct, frozen=True, kw_only=True):
    """The owner's wishes, from the command line or the library."""

    name: str | None = None
    interface: str | None = None
    pause: float | None = None  # seconds that a bot seems to think
    transcript: Path | None = None  # a copy, besides the one in the home folder
    strategy: Callable[[], Strategy] | None = None  # plays the owner's seat; called once for each game
    games: int = 1  # how many games that strategy stays for
    bot_level: Level = DEFAULT_LEVEL  # of stand-ins, and of bots whose own cannot be restored
    turn_ms: int | None = None  # overrides the table's turn time for the owner


class Surroundings(Struct, frozen=True):
    """The disk and the network. Tests put in their own."""

    home: Home
    network: Network
    discovery: "Discovery | None"
