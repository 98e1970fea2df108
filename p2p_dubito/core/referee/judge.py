"""The one judge of every message: our own, a peer's, or a transcript's (SPEC 5.3)."""

from collections.abc import Callable
from typing import Any, NamedTuple

from p2p_dubito.core import bodies
from p2p_dubito.core.messages import Message
from p2p_dubito.core.referee import check_deal, check_end, check_play
from p2p_dubito.core.referee.votes import check_vote
from p2p_dubito.core.refusals import Refusal, require
from p2p_dubito.core.state import Effect, Phase, State
from p2p_dubito.crypto.errors import EncodingError, LengthError


class _Kind(NamedTuple):
    """A row of the table in SPEC 5.2: when a kind of message is due, its body, and its checks."""

    phase: Phase
    shape: type[bodies.Body]
    check: Callable[[State, int, Any], Effect]


def _unchanged(state: State) -> State:
    return state


def _assent(state: State, seat: int, body: bodies.Body) -> Effect:
    return _unchanged


KINDS = {
    "agree": _Kind("agree", bodies.Body, _assent),
    "commit": _Kind("commit", bodies.Commit, check_deal.check_commit),
    "shuffle": _Kind("shuffle", bodies.Cards, check_deal.check_shuffle),
    "reveal": _Kind("reveal", bodies.Reveal, check_deal.check_reveal),
    "deal": _Kind("deal", bodies.Deal, check_deal.check_deal),
    "play": _Kind("play", bodies.Play, check_play.check_play),
    "discard": _Kind("play", bodies.Discard, check_play.check_discard),
    "pass": _Kind("answer", bodies.Body, _assent),
    "doubt": _Kind("answer", bodies.Body, check_play.check_doubt),
    "open": _Kind("open", bodies.Open, check_play.check_open),
    "handover": _Kind("handover", bodies.Cards, check_play.check_handover),
    "mix": _Kind("mix", bodies.Cards, check_play.check_mix),
    "close": _Kind("close", bodies.Close, check_end.check_close),
    "disclose": _Kind("disclose", bodies.Disclose, check_end.check_disclose),
    "resume": _Kind("resume", bodies.Body, _assent),
}


def check(state: State, message: Message) -> Effect:
    """Judge an authentic message against the state that it names as its parent. Raises Refusal.

    The first check that fails gives the code, so their order is part of the protocol. Votes and leavings
    have their own (SPEC 7.1).
    """
    if message.kind == "vote":
        check_vote(state, message)
        return _unchanged
    require(message.position == state.position, "wrong-step")
    if message.kind == "leave":
        bodies.read(message.body, bodies.Body)
        return _unchanged
    if state.phase == "answer" and message.kind == "doubt":
        require(message.seat != state.dealt_board.turn, "own-doubt")
    require(message.seat in state.speakers, "out-of-turn")
    require(message.kind in KINDS and KINDS[message.kind].phase == state.phase, "wrong-kind")
    kind = KINDS[message.kind]
    try:
        return kind.check(state, message.seat, bodies.read(message.body, kind.shape))
    except LengthError:
        raise Refusal("bad-length") from None
    except EncodingError:
        raise Refusal("bad-encoding") from None
