"""All that one seat knows, which is all that a strategy is given."""

from msgspec import Struct

from p2p_dubito.rules.board import Board
from p2p_dubito.rules.events import Event


class SeatView(Struct, frozen=True, kw_only=True):
    """One seat's hand, the public board, and the game so far as that seat saw it."""

    seat: int
    hand: tuple[str, ...]
    board: Board
    history: tuple[Event, ...]
