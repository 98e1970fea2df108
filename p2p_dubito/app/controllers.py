"""What moves a seat when its person does not: a bot, or the turn timer."""

import math
import random
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import trio

from p2p_dubito.app.participant import Participant
from p2p_dubito.bots.baselines import Truthful
from p2p_dubito.bots.masks import reaction
from p2p_dubito.bots.strategy import Strategy, ask_doubt, ask_move
from p2p_dubito.core.seat.situation import Situation, turn_of
from p2p_dubito.rules import events as ev
from p2p_dubito.rules.board import Board
from p2p_dubito.rules.moves import IllegalMove, Move
from p2p_dubito.rules.view import SeatView

T = TypeVar("T")

SPEEDS = {"slow": 2.4, "normal": 1.2, "fast": 0.5}  # seconds that a bot seems to think

_CHANCE = random.SystemRandom()
_SHOWING_TIME = {ev.Dealt: 1.5, ev.Took: 3.0}  # how long screens take over the deal, and over a doubt
_LONGEST_SHOWING = 8  # in pauses, so that a tiny pause still makes a quick game


async def play_as_bot(participant: Participant, strategy: Strategy, pause: Callable[[], float]) -> None:
    """Until the game is over. Raises StrategyError, having signed nothing illegal."""
    while not (situation := participant.situation).over:
        may_doubt, board = situation.may_doubt(participant.intent), situation.may_move(participant.intent)
        if not may_doubt and board is None:
            await participant.changed.wait()
            continue
        # Fixed before the cards are looked at, so that the time taken says nothing about them.
        showing = min(_SHOWING_TIME.get(type(situation.events[-1]), 0), _LONGEST_SHOWING * pause())
        ready_at = trio.current_time() + showing + pause() * _CHANCE.uniform(0.7, 1.3)
        doubts = may_doubt and await _ask(
            ask_doubt, strategy, situation.seat_view(situation.state.dealt_board)
        )
        move = None if doubts or board is None else await _ask(ask_move, strategy, situation.seat_view(board))
        await trio.sleep_until(ready_at)
        with suppress(IllegalMove):  # the table has moved on meanwhile
            if board is not None and move is not None:
                _make(participant, board, move)
            else:
                answer = participant.situation.with_doubt if doubts else participant.situation.with_pass
                participant.intend(answer(participant.intent, situation.state.dealt_board.plays))


async def react(
    participant: Participant, mask: str, pause: Callable[[], float], say: Callable[[str], None]
) -> None:
    """Let a mask show its feelings now and then, once the screens have shown the cause."""
    assert participant.me is not None
    seen = len(participant.situation.events)
    while True:
        await participant.changed.wait()
        events = participant.situation.events
        latest, seen = events[seen:], len(events)
        if pause() and (emoji := reaction(mask, participant.me, latest)):
            await trio.sleep(min(_SHOWING_TIME[ev.Took], 2 * pause()))
            say(emoji)


async def move_when_idle(participant: Participant, turn_time: float) -> None:
    while not (situation := participant.situation).over:
        board = situation.may_move(participant.intent)
        with trio.move_on_at(idle_deadline(situation, turn_time) if board else math.inf) as idle:
            await participant.changed.wait()
        if board and idle.cancelled_caught:
            _make(participant, board, ask_move(Truthful(_CHANCE), situation.seat_view(board)))


def idle_deadline(situation: Situation, turn_time: float) -> float:
    return situation.since + turn_time if turn_time and not situation.breaks.pause else math.inf


async def _ask(question: Callable[[Strategy, SeatView], T], strategy: Strategy, view: SeatView) -> T:
    return await trio.to_thread.run_sync(question, strategy, view, abandon_on_cancel=True)


def _make(participant: Participant, board: Board, move: Move) -> None:
    current = participant.situation.may_move(participant.intent)
    if current is not None and turn_of(current) == turn_of(board):
        participant.intend(participant.situation.with_move(participant.intent, move))
