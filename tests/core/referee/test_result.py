"""Nothing that a loser does, or fails to do, takes a win away."""

import pytest

from p2p_dubito.audit.check import audit_transcript
from p2p_dubito.cheats.game import table
from p2p_dubito.core.referee.steps import open_epoch
from p2p_dubito.core.referee.votes import Ballot, Carried
from p2p_dubito.rules.moves import Play
from tests.vectors.vector import first_player


def verdict(game):
    report = audit_transcript(game.transcript())
    return report.verdict, report.culprit, report.winner


def test_a_true_last_play_wins_before_the_pile_is_handed_over():
    game = table()
    first, second, _ = game.order
    rank = game.hand(first)[0][:-1]
    for _ in range(3):
        game.move(Play(game.hand(first)[-4:], rank)).answer().step().answer().step().answer()
    game.move(game.truth()).doubt(second).step()
    assert (game.state.phase, game.state.dealt_board.winner) == ("close", first)


@pytest.mark.parametrize("phase", ["close", "disclose"])
def test_a_loser_who_falls_silent_cannot_veto_the_result(phase):
    game = table(phase)
    game.remove(silent=[game.order[1]]).run()
    assert verdict(game) == ("valid", None, first_player(game))
    assert len(audit_transcript(game.transcript()).hands) == 2


def test_a_result_stands_while_a_key_is_withheld():
    game = table("disclose")
    game.post(game.honest(game.order[0]), game.honest(game.order[1]))
    assert verdict(game) == ("unfinished", None, first_player(game))


@pytest.mark.parametrize("spoiler", ["a second answer", "a message out of turn"])
def test_a_result_stands_beside_later_evidence_about_an_earlier_step(spoiler):
    game = table()
    loser = game.order[1]
    late = game.say(loser, "pass") if spoiler == "a message out of turn" else game.step().say(loser, "doubt")
    game.run("disclose").ledger.add(late)
    assert verdict(game) == ("cheating", game.charter.names[loser], first_player(game))


def test_evidence_from_a_dropped_branch_does_not_take_the_result_out_of_the_transcript():
    game = table(players=4)
    dropped = game.fork().step()
    removed, late = game.turn, dropped.messages[-1]
    game.remove(silent=[removed]).run("disclose").post(late)
    assert game.ledger.add(dropped.say(removed, "doubt")) == []
    assert verdict(game.run()) == ("valid", None, game.charter.names[game.order[1]])


def test_a_refused_vote_on_a_dropped_branch_cannot_carry_and_replace_the_result():
    game = table(players=4)
    dropped = game.fork().step()
    removed, accomplice, late = game.turn, game.order[2], dropped.messages[-1]
    game.remove(silent=[removed]).run("disclose")
    countersigned = game.transcript()

    coup = dropped.vote(removed, [removed], epoch=5)
    echo = game.resigned(game.vote(accomplice, [removed], epoch=5), parent=bytes(32).hex())
    seized = open_epoch(dropped.state, Carried(Ballot.read(coup), (coup,)))
    for message in (coup, late, echo, game.seats[removed].routine(seized)):
        game.ledger.add(message)
    assert game.transcript().startswith(countersigned)


def test_a_finished_game_takes_no_more_messages():
    game = table("end")
    finished = game.transcript()
    assert game.ledger.add(game.say(0, "doubt")) == []
    assert game.transcript() == finished
