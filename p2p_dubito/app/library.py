"""Seating a strategy at a real table, from a program."""

import os
from pathlib import Path

import trio

from p2p_dubito.app.door import SeatOptions, open_door
from p2p_dubito.app.finding import find_table
from p2p_dubito.app.sitting import Sitting
from p2p_dubito.bots.local import GameResult
from p2p_dubito.bots.strategy import Strategy, StrategyError
from p2p_dubito.errors import DubitoError, first_error


def play_at_table(
    strategy: Strategy,
    table: str | None = None,
    *,
    name: str | None = None,
    code: str | None = None,
    interface: str | None = None,
    transcript: str | os.PathLike[str] | None = None,
    pause: float = 0.0,
) -> GameResult:
    """Play one game at a table on the LAN, and block until it ends.

    `table` is a name, "HOST:PORT", or None for the only table nearby; it waits for one to open. Raises
    DubitoError if the seat does not see the game out. A strategy that fails leaves the table unblamed.
    """
    if not isinstance(strategy, Strategy):
        raise StrategyError(f"{strategy!r} is not an instance of Strategy. Pass MyBot(), not MyBot.")
    if not 0 <= pause < float("inf"):
        raise DubitoError(f"A pause of {pause} seconds is out of range. Choose 0 or more.")
    options = SeatOptions(
        name=name or type(strategy).__name__,
        interface=interface,
        pause=pause,
        transcript=None if transcript is None else Path(transcript).resolve(),
        strategy=lambda: strategy,
    )
    try:
        return _result(trio.run(_play, options, table, code, restrict_keyboard_interrupt_to_checkpoints=True))
    except BaseExceptionGroup as group:
        raise first_error(group) from None


async def _play(options: SeatOptions, table: str | None, code: str | None) -> Sitting:
    async with open_door(options) as door:
        sitting = await door.join(await find_table(door, table, tell=lambda name, problem: None), code)
        try:
            while sitting.view.stage != "over":
                await sitting.changed(sitting.view)
        finally:
            await sitting.leave()
    return sitting


def _result(sitting: Sitting) -> GameResult:
    if sitting.failure:
        raise sitting.failure
    view, match = sitting.view, sitting.match
    assert match is not None and view.ending is not None
    state, board = match.situation.state, match.situation.state.board
    if view.ending.kind == "cheating":
        culprit = view.players[view.ending.seats[0]].name
        raise DubitoError(f"{culprit} {view.ending.reason}. The proof is in {view.transcript}; audit it.")
    if state.outcome is None or match.situation.removed:
        raise DubitoError(
            "The table went on without this seat, as it was silent for too long. Join a new game."
        )
    return GameResult(
        outcome=state.outcome,
        winner=view.ending.winner,
        places=view.ending.places,
        plays=board.plays if board else 0,
        doubts=board.doubts if board else 0,
        seat=view.me,
    )
