"""What the hard bot counts and learns."""

import random

import pytest
from msgspec.structs import replace

from p2p_dubito.bots.counting import PILE
from p2p_dubito.bots.levels import make_bot
from p2p_dubito.bots.memory import Memory
from p2p_dubito.bots.odds import at_least, count_odds, of_rank
from p2p_dubito.rules import events as ev
from p2p_dubito.rules.board import Board
from p2p_dubito.rules.house import PRESETS
from p2p_dubito.rules.view import SeatView
from tests.support.local_games import ALL_RULES, LeakyGame

HAND = ("AC", "AD", "2C", "3C", "4C", "5C", "5D", "5H", "6C", "7C", "10C", "JC", "QC")
DEAL = Board.deal(PRESETS["classic"], range(4))


def view_after(*events, board=DEAL, hand=HAND):
    return SeatView(seat=0, hand=hand, board=board, history=(replace(DEAL.events[0], hand=HAND), *events))


def memory_of(view):
    memory = Memory(view)
    memory.read(view)
    return memory


def doubted(number, claimant, doubter, rank, card):
    truthful = card[:-1] == rank
    taker = doubter if truthful else claimant
    return (
        ev.Played(number, claimant, rank, 1),
        ev.Doubted(doubter, claimant),
        ev.Opened(number, claimant, doubter, rank, (card,), truthful, taker, 1),
        ev.Took(taker, 1),
    )


def test_the_arithmetic():
    assert at_least(1, 2, 2, 4) == pytest.approx(5 / 6)
    assert at_least(3, 10, 2, 39) == 0
    assert count_odds([1, 0.5, 0, 0.5]) == [0, 0.25, 0.5, 0.25]


def test_it_follows_its_own_cards_into_another_hand_and_doubts_on_that():
    fives = ("5C", "5D", "5H")
    seen = (
        ev.Played(1, 0, "5", 3, fives),
        ev.Doubted(2, 0),
        ev.Opened(1, 0, 2, "5", fives, True, 2, 3),
        ev.Took(2, 3),
    )
    hand = tuple(card for card in HAND if card not in fives)

    bot = make_bot("hard", rng=random.Random(0))

    def doubts(claimant):
        board = replace(DEAL, counts=(10, 13, 16, 13), turn=claimant, previous_rank="4")
        board = board.play(claimant, "5", 3)
        return bot.doubt(view_after(*seen, *board.events, board=board, hand=hand))

    # One bot answers both, so it must also notice that the history was rewritten.
    assert (doubts(1), doubts(2)) == (True, False)


def test_it_learns_who_bluffs():
    seen = [event for number in range(1, 5) for event in doubted(number, 1, 3, "9", "KS")]
    veteran = memory_of(view_after(*seen))
    assert veteran._habits[1].truth(0.7, 1) < 0.5 < veteran._habits[2].truth(0.7, 1)


def test_it_learns_who_doubts():
    seen = [event for number in range(1, 5) for event in doubted(number, 1, 3, "9", "KS")]
    memory = memory_of(view_after(*seen))
    assert memory.doubt_chance(2, "8", 1) < 0.1 < 0.5 < memory.doubt_chance(3, "8", 1)


@pytest.mark.parametrize("number", range(0, len(ALL_RULES), 3))
def test_its_count_stays_true_through_removals_and_dropped_moves(number):
    rules = ALL_RULES[number]
    game = LeakyGame(["hard", "random", "normal", "easy", "hard", "doubter", "normal"], rules, number)
    memory = Memory(game.view(0, game.board))
    for _ in game.steps(removals=0.04, most_plays=25):
        board = game.board
        memory.read(game.view(0, board))
        if 0 in board.active and any(isinstance(event, ev.Took | ev.PileLost) for event in board.events):
            assert memory.cards.sizes[:PILE] == list(board.counts)
            assert memory.cards.sizes[PILE] == 0
            held = [len(of_rank(game.hands[0], rank)) for rank in (*rules.pack.ranks, "JOKER")]
            assert memory.cards.expected(0) == pytest.approx(held)
