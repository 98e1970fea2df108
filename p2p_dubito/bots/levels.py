"""The bots that a person can ask for."""

import random

from p2p_dubito.bots.strategy import Strategy, StrategyError
from p2p_dubito.rules.moves import DiscardSet, Move, Play
from p2p_dubito.rules.view import SeatView

LEVELS = ("easy", "normal", "hard")


class Normal(Strategy):
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng

    def play(self, view: SeatView) -> Move:
        rules = view.board.rules
        for rank in rules.complete_sets(view.hand):
            return DiscardSet(rank)
        true = {r: [c for c in view.hand if rules.is_true(r, [c])] for r in view.board.ranks_allowed}
        rank = max(true, key=lambda r: len(true[r]))
        return Play(true[rank][: rules.set_size] or [self.rng.choice(view.hand)], rank)

    def doubt(self, view: SeatView) -> bool:
        board, claim = view.board, view.board.claim
        assert claim is not None
        held = sum(card[:-1] == claim.rank for card in view.hand)
        impossible = held + claim.size > board.rules.set_size
        return impossible or not board.counts[claim.seat] or self.rng.random() < 0.05


def make_bot(level: str, rng: random.Random | None = None) -> Strategy:
    """A bot for one seat of one game. Without `rng`, nobody can predict its choices."""
    if level not in LEVELS:
        raise StrategyError(f"There is no bot level {level!r}. Choose from: {', '.join(LEVELS)}.")
    return Normal(rng or random.SystemRandom())
