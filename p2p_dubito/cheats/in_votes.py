"""Cheats with votes and leavings. They come early in the game, which keeps their vectors small."""

from collections.abc import Sequence

from p2p_dubito.cheats.cheat import Staged, cheat
from p2p_dubito.cheats.game import StagedGame, table
from p2p_dubito.core.messages import Message


def vote(
    seat: int, survivors: Sequence[int], leavers: Sequence[int] = (), players: int = 3, **envelope: int
) -> tuple[StagedGame, Message]:
    game = table("commit", players)
    return game, game.resigned(game.vote(seat, survivors, leavers), **envelope)


@cheat("no-majority")
def removal_by_one() -> Staged:
    """One seat of three votes the others out."""
    return vote(1, [1])


@cheat("no-majority")
def removal_by_half() -> Staged:
    """Two seats of four are no majority."""
    return vote(3, [2, 3], players=4)


@cheat("no-majority")
def removal_in_two_bites() -> Staged:
    """Three of five carry a vote, and before they resume one of them proposes two of the three."""
    game = table("commit", players=5)
    game.post(*(game.vote(seat, [0, 1, 2]) for seat in range(3)))
    return game, game.vote(1, [1, 2])


@cheat("bad-vote")
def vote_counts_a_seat_twice() -> Staged:
    """A majority made by naming oneself twice."""
    return vote(0, [0, 0])


@cheat("bad-vote")
def vote_counts_a_leaver_twice() -> Staged:
    """A majority made by naming a leaver twice."""
    return vote(0, [0], leavers=[1, 1])


@cheat("bad-vote")
def vote_names_a_stranger() -> Staged:
    """A survivor who has no seat."""
    return vote(2, [2, 3])


@cheat("bad-vote")
def vote_brings_back_a_seat() -> Staged:
    """A survivor whom the last vote left out."""
    game = table("commit")
    game.post(game.vote(0, [0, 1]), game.vote(1, [0, 1]))
    return game, game.vote(1, [1, 2])


@cheat("bad-vote")
def vote_without_its_author() -> Staged:
    """A voter who is not among their own survivors."""
    return vote(2, [0, 1])


@cheat("bad-vote")
def vote_with_a_surviving_leaver() -> Staged:
    """One seat both survives and leaves."""
    return vote(0, [0, 1], leavers=[1])


@cheat("bad-vote")
def vote_with_a_leaving_stranger() -> Staged:
    """A majority made of leavers who have no seat."""
    return vote(1, [1], leavers=[3, 4])


@cheat("bad-vote")
def vote_with_a_false_head() -> Staged:
    """A head that is not the position of the vote's parent."""
    game, message = vote(0, [0, 1])
    return game, game.forged(message, head=[0, 0])


@cheat("malformed")
def vote_with_half_a_head() -> Staged:
    """A head of one number."""
    game, message = vote(0, [0, 1])
    return game, game.forged(message, head=[0])


@cheat("wrong-step")
def vote_for_the_present_epoch() -> Staged:
    """A vote that would open the epoch it is cast in."""
    game = table("agree")
    return game, game.vote(1, [0, 1], epoch=0)


@cheat("wrong-step")
def vote_past_step_zero() -> Staged:
    """A vote numbered as step 1."""
    return vote(2, [1, 2], step=1)


@cheat("wrong-step")
def leaving_misnumbered() -> Staged:
    """A leaving that gives a later step than its parent's."""
    game = table("commit")
    return game, game.resigned(game.say(1, "leave"), step=9)


@cheat("malformed")
def leaving_with_a_body() -> Staged:
    """A leaving whose body is not empty."""
    game = table("commit")
    return game, game.forged(game.say(2, "leave"), because="supper")


@cheat("double-signed")
def two_votes_in_an_epoch() -> Staged:
    """A seat sides with each of the other two against the third."""
    game = table("commit")
    return game, game.vote(1, [1, 2]), game.vote(1, [0, 1])


@cheat("double-signed")
def two_leavings() -> Staged:
    """A seat leaves at two different steps."""
    game = table("agree")
    first = game.say(0, "leave")
    return game.step(), first, game.say(0, "leave")


@cheat("broken-promise")
def play_behind_a_vote() -> Staged:
    """A seat votes with its head at Agree, and also signs the Commit that follows."""
    game = table("agree")
    promise = game.vote(2, [1, 2])
    return game.step(), promise, game.honest(2)


@cheat("broken-promise")
def play_after_leaving() -> Staged:
    """A seat leaves at Agree, and also signs the Commit that follows."""
    game = table("agree")
    promise = game.say(1, "leave")
    return game.step(), game.honest(1), promise
