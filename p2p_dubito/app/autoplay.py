"""A strategy at a real table: as a bot, or standing in for a player who has run out of time."""

import random
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import trio

from p2p_dubito.app.match import Match
from p2p_dubito.bots.baselines import Truthful
from p2p_dubito.bots.strategy import Strategy, ask_doubt, ask_move
from p2p_dubito.core.situation import Situation, turn_of
from p2p_dubito.rules import events as ev
from p2p_dubito.rules.board import Board
from p2p_dubito.rules.moves import IllegalMove, Move
from p2p_dubito.rules.view import SeatView

T = TypeVar("T")

_CHANCE = random.SystemRandom()
_PAUSES_AFTER = {ev.Dealt: 2, ev.Took: 3}  # people need longer to take these in


async def play_as_bot(match: Match, strategy: Strategy, pause: float) -> None:
    """Until the game is over. Raises StrategyError, having signed nothing illegal."""
    while not (situation := match.situation).over:
        may_doubt, board = situation.may_doubt(match.intent), situation.may_move(match.intent)
        if not may_doubt and board is None:
            await match.changed.wait()
            continue
        # Fixed before the cards are looked at, so that the time taken says nothing about them.
        pauses = _PAUSES_AFTER.get(type(situation.events[-1]), 1)
        ready_at = trio.current_time() + pause * pauses * _CHANCE.uniform(0.7, 1.3)
        doubts = may_doubt and await _ask(ask_doubt, strategy, situation.seat_view(situation.state.table))
        move = None if doubts or board is None else await _ask(ask_move, strategy, situation.seat_view(board))
        await trio.sleep_until(ready_at)
        with suppress(IllegalMove):  # the table has moved on meanwhile
            if board is not None and move is not None:
                _make(match, board, move)
            else:
                answer = match.situation.with_doubt if doubts else match.situation.with_pass
                match.intend(answer(match.intent, situation.state.table.plays))


async def move_when_idle(match: Match, turn_time: float) -> None:
    while not (situation := match.situation).over:
        board = situation.may_move(match.intent)
        with trio.move_on_at(idle_deadline(situation, turn_time) if board else float("inf")) as idle:
            await match.changed.wait()
        if board and idle.cancelled_caught:
            _make(match, board, ask_move(Truthful(_CHANCE), situation.seat_view(board)))


def idle_deadline(situation: Situation, turn_time: float) -> float:
    return situation.since + turn_time


async def _ask(question: Callable[[Strategy, SeatView], T], strategy: Strategy, view: SeatView) -> T:
    return await trio.to_thread.run_sync(question, strategy, view, abandon_on_cancel=True)


def _make(match: Match, board: Board, move: Move) -> None:
    current = match.situation.may_move(match.intent)
    if current is not None and turn_of(current) == turn_of(board):
        match.intend(match.situation.with_move(match.intent, move))
