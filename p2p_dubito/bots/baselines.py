"""Four simple strategies to measure others against. None remembers anything."""

import random

from p2p_dubito.bots.masks import Style
from p2p_dubito.bots.odds import fitting, of_rank, plausibility
from p2p_dubito.bots.strategy import Strategy
from p2p_dubito.rules.moves import DiscardSet, Move, Play
from p2p_dubito.rules.view import SeatView


class Bot(Strategy):
    """A strategy that is handed its randomness, and discards a complete set as soon as it may."""

    def __init__(self, rng: random.Random, style: Style | None = None) -> None:
        self.rng, self.style = rng, style or Style()

    def play(self, view: SeatView) -> Move:
        sets = view.board.rules.complete_sets(view.hand)
        return DiscardSet(sets[0]) if sets else self.lay(view)

    def lay(self, view: SeatView) -> Play:
        """The largest true play, or else one card at random."""
        rank = self.best_rank(view)
        return Play(
            fitting(view.hand, rank)[: view.board.rules.set_size] or [self.rng.choice(view.hand)], rank
        )

    def best_rank(self, view: SeatView) -> str:
        """The allowed rank that the hand holds most of."""
        ranks = view.board.ranks_allowed
        return max(ranks, key=lambda rank: len(of_rank(view.hand, rank)) + self.rng.random())


class AtRandom(Bot):
    """Any cards under any allowed claim. Doubts one play in as many as there are seats."""

    def lay(self, view: SeatView) -> Play:
        count = self.rng.randint(1, min(len(view.hand), view.board.rules.set_size))
        return Play(self.rng.sample(view.hand, count), self.rng.choice(view.board.ranks_allowed))

    def doubt(self, view: SeatView) -> bool:
        return self.rng.random() < 1 / len(view.board.active)


class AlwaysDoubts(Bot):
    """Truthful when it can be. Doubts every play."""

    def doubt(self, view: SeatView) -> bool:
        return True


class Truthful(Bot):
    """Truthful when it can be. Doubts only what its own hand shows to be impossible."""

    def doubt(self, view: SeatView) -> bool:
        return plausibility(view) == 0


class Hypergeometric(Bot):
    """Truthful when it can be. Doubts a claim that a random hand would seldom fit."""

    threshold = 0.02

    def doubt(self, view: SeatView) -> bool:
        return plausibility(view) <= self.threshold


BASELINES: dict[str, type[Bot]] = {
    "random": AtRandom,
    "doubter": AlwaysDoubts,
    "truthful": Truthful,
    "hypergeometric": Hypergeometric,
}
