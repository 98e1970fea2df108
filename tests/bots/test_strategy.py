"""The guard between a user's strategy and the table."""

import sys

import pytest

from p2p_dubito import DiscardSet, DubitoError, Play, Strategy, events, play_local
from p2p_dubito.bots.strategy import StrategyError, ask_move, load_strategy
from p2p_dubito.rules.house import PRESETS
from tests.support.local_games import LeakyGame


def first_card(view):
    return Play(view.hand[:1], view.board.ranks_allowed[0])


class Scripted(Strategy):
    def __init__(self, play=first_card, doubt=lambda view: False):
        self.on_play, self.on_doubt = play, doubt

    def play(self, view):
        return self.on_play(view)

    def doubt(self, view):
        return self.on_doubt(view)


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ({"play": lambda view: 1 / 0}, r"Scripted.play \(.*test_strategy.py, line \d+\) raised ZeroDivision"),
        ({"play": lambda view: sys.exit()}, "raised SystemExit"),
        ({"play": lambda view: None}, "returned None"),
        ({"play": lambda view: Play("5H", "5")}, "list of card codes"),
        ({"play": lambda view: Play(view.hand[:1], 5)}, "A rank is a string"),
        ({"play": lambda view: Play([], "5")}, "A play is 1 to 4 cards"),
        ({"play": lambda view: Play(["1X"], view.board.ranks_allowed[0])}, "You do not hold 1X"),
        ({"play": lambda view: DiscardSet("5")}, "keeps complete sets"),
        ({"doubt": lambda view: "yes"}, "Return True or False"),
        ({"doubt": lambda view: {}["\x1b[2J"]}, "Scripted.doubt .* raised KeyError"),
    ],
)
def test_a_failing_strategy_gets_a_clear_error(script, message):
    with pytest.raises(StrategyError, match=message) as caught:
        play_local([Scripted(**script), "easy", "easy"], seed=1)
    assert str(caught.value).isprintable()


def test_a_move_cannot_be_changed_once_it_is_checked():
    game = LeakyGame(["easy"] * 3, PRESETS["classic"], seed=1)
    view = game.view(game.board.turn, game.board)
    cards = [view.hand[0]]
    move = ask_move(Scripted(lambda view: Play(cards, "5")), view)
    cards.append("1X")
    assert move == Play(view.hand[:1], "5")


def test_a_strategy_sees_no_hidden_card_of_another_seat():
    game = LeakyGame(["normal"] * 4, PRESETS["classic"], seed=1)
    game.run()
    for seat, history in enumerate(game.histories):
        hidden = [event for event in history if isinstance(event, events.Played | events.Took)]
        assert all((event.cards is not None) == (event.seat == seat) for event in hidden)
        assert {type(event) for event in hidden} == {events.Played, events.Took}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([["easy"] * 2], "3 to 13 seats, not 2"),
        ([["easy"] * 14], "3 to 13 seats, not 14"),
        ([[Scripted, "easy", "easy"]], r"Pass MyBot\(\), not MyBot"),
        ([[Scripted()] * 3], "cannot play two seats"),
        ([["easy", "easy", "clever"]], "There is no strategy 'clever'"),
        ([["easy"] * 3, {"decks": 2}], "not a set of rules"),
    ],
)
def test_a_bad_table_is_refused(arguments, message):
    with pytest.raises(DubitoError, match=message):
        play_local(*arguments)


def test_a_seed_repeats_a_game():
    results = [play_local(["hard", "normal", "easy"], "italian", seed=seed) for seed in (1, 1, 2)]
    assert results[0] == results[1] != results[2]


@pytest.mark.parametrize(
    ("name", "source", "message"),
    [
        ("a/b:Bot", "", "Write module:Class"),
        ("absent:Bot", "", "There is no module absent"),
        ("mybot:Bot", "", "There is no Bot in"),
        ("mybot:Bot", "class Bot: pass", "subclass of p2p_dubito.Strategy"),
        ("mybot:Bot", "def (", "raised SyntaxError"),
        ("mybot:Bot", "import absent", r"mybot.py, line 1\) raised ModuleNotFoundError"),
        ("mybot:Bot", "from p2p_dubito import Strategy as Bot", "has no doubt and no play method"),
    ],
)
def test_a_strategy_that_cannot_be_loaded_says_why(write_bot, name, source, message):
    write_bot(source)
    with pytest.raises(StrategyError, match=message):
        load_strategy(name)
