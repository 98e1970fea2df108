"""The referee's checks of Close and Disclose (SPEC 6.4)."""

from msgspec.structs import replace

from p2p_dubito.core import bodies
from p2p_dubito.core.encoding import unhex
from p2p_dubito.core.faces import face
from p2p_dubito.core.refusals import require
from p2p_dubito.core.state import Effect, State
from p2p_dubito.crypto.commitments import card_preimage, card_salt, commit
from p2p_dubito.crypto.group import decode_scalar, public_key


def result(state: State) -> bodies.Close:
    assert state.outcome is not None
    if (board := state.board) is None:
        return bodies.Close(state.outcome, None, [], 0, 0)
    return bodies.Close(state.outcome, board.winner, list(board.places), board.plays, board.doubts)


def check_close(state: State, seat: int, body: bodies.Close) -> Effect:
    """SPEC 6.4, close."""
    require(body == result(state), "false-result")
    return lambda now: replace(now, countersigned=True)


def check_disclose(state: State, seat: int, body: bodies.Disclose) -> Effect:
    """SPEC 6.4, disclose. The secret also opens every commitment that no doubt did."""
    secret = decode_scalar(unhex(body.secret))
    require(public_key(secret) == state.card_keys[seat], "wrong-key")
    for laid in state.ever_played(seat):
        code, salt = face(state.rules, laid.card, secret), card_salt(laid.context, secret, laid.slot)
        preimage = card_preimage(laid.context, laid.slot, code, salt)
        require(commit(preimage) == laid.commitment, "false-commitment")
    return lambda now: replace(now, disclosed=(*now.disclosed, (seat, secret)))
