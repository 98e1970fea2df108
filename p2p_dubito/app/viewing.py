"""Drawing up the view of a table from a visit."""

from collections.abc import Collection
from pathlib import Path

from msgspec.structs import replace

from p2p_dubito.app.autoplay import idle_deadline
from p2p_dubito.app.match import Match
from p2p_dubito.app.view import Checks, Ending, PlayerView, TableView, Task, Waiting
from p2p_dubito.app.visit import Visit
from p2p_dubito.core.refusals import REASONS
from p2p_dubito.core.situation import Situation
from p2p_dubito.rules import events as ev
from p2p_dubito.rules.moves import Play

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


def view_of(visit: Visit, muted: Collection[int]) -> TableView:
    charter, lobby, match = visit.charter, visit.lobby, visit.match
    side = lobby or visit.guest
    view = TableView(
        stage="lobby",
        table=charter.table,
        settings=charter.settings,
        players=tuple(PlayerView(name=player.name, bot=player.bot) for player in charter.players),
        me=charter.keys.index(visit.key) if visit.key in charter.keys else None,
        fingerprint=charter.fingerprint,
        seats=side.seats if side else None,
        cautions=visit.cautions,
        private=visit.code is not None or (lobby is not None and lobby.invited_only),
    )
    if match:
        view = _in_game(view, match, muted, visit.turn_time)
    elif lobby:
        view = replace(view, hosting=True)
    if visit.stopped.is_set() and not (match and match.finished):
        ending = Ending(kind="closed", reason=str(visit.failure)) if visit.failure else Ending(kind="left")
        return replace(_at_rest(view), stage="over", ending=ending, hosting=False)
    return view


def _at_rest(view: TableView) -> TableView:
    idle = replace(view, can_play=False, can_doubt=False, can_pass=False, sets=(), chosen=())
    return replace(idle, turn=None, ranks=(), doubt_until=None, auto_move_at=None, waiting=None)


def _in_game(view: TableView, match: Match, muted: Collection[int], turn_time: float) -> TableView:
    situation = match.situation
    state, board = situation.state, situation.state.board
    players = tuple(
        replace(
            player,
            cards=board.counts[seat] if board else 0,
            online=seat in match.online,
            place=board.places.index(seat) + 1 if board and seat in board.places else None,
            gone=seat not in state.members,
            muted=seat in muted,
        )
        for seat, player in enumerate(view.players)
    )
    view = replace(
        view,
        stage="over" if match.finished else "playing" if board else "dealing",
        players=players,
        order=board.order if board else (),
        hand=situation.hand,
        pile=board.pile_size if board else 0,
        events=situation.events,
        checks=_checks(situation),
        chat=tuple(line for line in match.chat if line.seat not in muted),
        waiting=_waiting(situation),
        ending=_ending(situation, match.evidence_saved),
        transcript=str(match.saved) if match.saved else None,
    )
    if situation.over:
        return _at_rest(view)
    return _with_turn(view, match, turn_time) if board and not board.outcome else view


def _with_turn(view: TableView, match: Match, turn_time: float) -> TableView:
    situation, intent = match.situation, match.intent
    board = situation.state.table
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
        auto_move_at=idle_deadline(situation, turn_time) if can_play and turn_time else None,
    )


def _waiting(situation: Situation) -> Waiting | None:
    wait, state = situation.wait, situation.state
    if wait is None or not wait.seats:
        return None
    task = _TASKS.get(state.phase, "deal") if wait.what == "step" else wait.what
    if task == "answer" and wait.seats == (state.table.next_player,):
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
            reason=REASONS[code],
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
