"""The part of a view that shows a game, as one participant has it."""

import math
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from p2p_dubito.app.controllers import idle_deadline
from p2p_dubito.app.participant import Participant
from p2p_dubito.app.seat import Seat
from p2p_dubito.app.states import Controller
from p2p_dubito.app.view import Checks, Ending, PauseView, TableView, Task, Waiting
from p2p_dubito.core.seat.situation import Situation
from p2p_dubito.rules import events as ev
from p2p_dubito.rules.moves import Play

if TYPE_CHECKING:
    from p2p_dubito.app.screen import Screen

_TASKS: dict[str, Task] = {
    "play": "play",
    "answer": "answer",
    "open": "open",
    "handover": "pile",
    "mix": "pile",
    "close": "close",
    "disclose": "close",
    "resume": "vote",
}


def at_rest(view: TableView) -> TableView:
    idle = replace(view, can_play=False, can_doubt=False, can_pass=False, sets=(), chosen=(), can_pause=False)
    return replace(idle, turn=None, ranks=(), doubt_until=None, auto_move_at=None, waiting=None, pause=None)


def with_game(view: TableView, participant: Participant, screen: "Screen") -> TableView:
    situation, seat = participant.situation, screen.person.seat if screen.person else None
    state, board, breaks = situation.state, situation.state.board, situation.breaks
    players = tuple(
        replace(
            player,
            cards=board.counts[number] if board else 0,
            online=player.online and number in participant.online,
            place=board.places.index(number) + 1 if board and number in board.places else None,
            gone=number not in state.members,
            away=number in breaks.away,
        )
        for number, player in enumerate(view.players)
    )
    # A seat is done only once its game is on record, so that the standings come with the last screen.
    playing = bool(screen.person and screen.person.game == participant.charter.game.hex())
    view = replace(
        view,
        stage="over" if participant.finished and not playing else "playing" if board else "dealing",
        players=players,
        order=board.order if board else (),
        hand=situation.hand,
        pile=board.pile_size if board else 0,
        events=situation.events,
        checks=_checks(situation),
        waiting=_waiting(situation),
        pause=breaks.pause
        and PauseView(by=breaks.pause.by, since=breaks.pause.since, until=breaks.pause.until),
        ending=_ending(situation, participant.evidence_saved),
        transcript=str(participant.saved) if participant.saved else None,
    )
    if seat and seat.participant is not participant and seat.participant.charter is participant.charter:
        view = replace(view, out_of_game="left" if seat.participant.situation.left else "removed")
    if situation.over:
        return at_rest(view)
    if board and not board.outcome:
        view = _with_turn(view, participant)
    return _with_seat(view, seat) if seat and seat.participant is participant else view


def _with_seat(view: TableView, seat: Seat) -> TableView:
    situation = seat.participant.situation
    moves_at = idle_deadline(situation, seat.turn_time) if view.can_play else math.inf
    return replace(
        view,
        can_pause=situation.breaks.can_pause,
        can_give_time=tuple(sorted(situation.breaks.can_give_time)),
        away=seat.controller is Controller.STAND_IN,
        away_at=None if seat.away_at == math.inf else seat.away_at,
        auto_move_at=None if moves_at == math.inf else moves_at,
    )


def _with_turn(view: TableView, participant: Participant) -> TableView:
    situation, intent = participant.situation, participant.intent
    board = situation.state.dealt_board
    can_play, chosen = situation.may_move(intent) is not None, situation.chosen(intent)
    undecided = board.doubter is None and board.taker is None
    played = (event for event in reversed(situation.events) if isinstance(event, ev.Played))
    open_to_doubt = situation.state.phase == "answer"
    return replace(
        view,
        turn=board.next_player if undecided else None,
        ranks=board.ranks_allowed,
        claim=next(played) if board.claim else None,
        can_play=can_play,
        can_doubt=situation.may_doubt(intent),
        can_pass=situation.may_pass(intent),
        sets=board.rules.complete_sets(situation.hand) if can_play else (),
        chosen=tuple(chosen.cards) if isinstance(chosen, Play) else (),
        doubt_until=situation.since + view.settings.doubt_ms / 1000 if open_to_doubt else None,
    )


def _waiting(situation: Situation) -> Waiting | None:
    wait, state = situation.wait, situation.state
    if wait is None or not wait.seats:
        return None
    task = _TASKS.get(state.phase, "deal") if wait.what == "step" else wait.what
    if task == "answer" and wait.seats == (state.dealt_board.next_player,):
        task = "play"
    return Waiting(
        seats=wait.seats, task=task, since=wait.since, until=wait.until, alone=wait.alone, asks=wait.asks
    )


def _ending(situation: Situation, evidence_saved: Path | None) -> Ending | None:
    state, evidence = situation.state, situation.evidence
    places = state.board.places if state.board else ()
    winner = places[0] if places else None
    if evidence:
        code = evidence.code
        return Ending(
            kind="cheating",
            winner=winner,
            places=places,
            seats=(evidence.culprit,),
            code=code,
            evidence=str(evidence_saved) if evidence_saved else None,
        )
    if situation.left and (not state.outcome or situation.removed):
        return Ending(kind="left")
    if situation.removed:
        return Ending(kind="removed")
    if state.outcome is None:
        return None
    gone = tuple(seat for seat in range(len(state.charter.players)) if seat not in state.members)
    return Ending(kind=state.outcome, winner=winner, places=places, seats=gone if state.void else ())


def _checks(situation: Situation) -> Checks:
    count = situation.verified.get
    return Checks(
        signatures=sum(situation.verified.values()),
        seeds=count("reveal", 0),
        shuffles=count("shuffle", 0),
        shares=count("deal", 0),
        openings=count("open", 0),
        handovers=count("handover", 0),
        mixes=count("mix", 0),
        disclosures=count("disclose", 0),
    )
