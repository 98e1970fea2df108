"""When a vote to go on without somebody is in order, and when it carries (SPEC 7.1 and 7.2)."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from p2p_dubito.core import bodies
from p2p_dubito.core.encoding import is_ascending
from p2p_dubito.core.messages import Message, Position
from p2p_dubito.core.refusals import Refusal, require
from p2p_dubito.core.state import State, Terms


class Ballot(NamedTuple):
    """A well-formed vote. Its epoch is the one that it would open."""

    message: Message
    terms: Terms
    head: Position

    @staticmethod
    def read(message: Message) -> "Ballot | None":
        if message.kind != "vote" or message.step != 0:
            return None
        try:
            body = bodies.read(message.body, bodies.Vote)
        except Refusal:
            return None
        return Ballot(message, Terms(body.survivors, body.leavers), body.head)


def is_majority(terms: Terms, members: Collection[int]) -> bool:
    """More than half of those who have not signed their own leaving."""
    return 2 * len(terms.survivors) > len(members) - len(terms.leavers)


def check_vote(state: State, message: Message) -> None:
    require(message.step == 0 and message.epoch > state.epoch, "wrong-step")
    require(state.phase != "end", "out-of-turn")
    body = bodies.read(message.body, bodies.Vote)
    survivors, leavers = body.survivors, body.leavers
    require(body.head == state.position, "bad-vote")
    require(is_ascending(survivors) and is_ascending(leavers), "bad-vote")
    require(message.seat in survivors and set(survivors) <= set(state.survivors), "bad-vote")
    require(set(leavers) <= set(state.members) - set(survivors), "bad-vote")
    require(is_majority(Terms(survivors, leavers), state.members), "no-majority")


class Carried(NamedTuple):
    """A vote that has carried. The new epoch starts from the parent of `base`, which has the highest head."""

    base: Ballot
    messages: tuple[Message, ...]  # the leavings, then the votes, each in seat order


def tally(terms: Terms, ballots: Mapping[int, Ballot], leavings: Mapping[int, Message]) -> Carried | None:
    """Whether these terms have carried, given one epoch's votes and all leavings by seat."""
    cast = [ballots[seat] for seat in terms.survivors if seat in ballots and ballots[seat].terms == terms]
    if not cast or len(cast) < len(terms.survivors):
        return None
    base = max(cast, key=lambda ballot: ballot.head)
    # A leaver may have signed as far as its own head, so the table must not start from before it.
    if not all(seat in leavings and leavings[seat].position <= base.head for seat in terms.leavers):
        return None
    return Carried(base, (*(leavings[seat] for seat in terms.leavers), *(ballot.message for ballot in cast)))
