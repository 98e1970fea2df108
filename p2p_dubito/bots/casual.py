"""The easy and the normal bot. Like most people, they go by their hand and by what lies on the table."""

import math

from p2p_dubito.bots.baselines import Bot
from p2p_dubito.bots.odds import fitting, of_rank, plausibility, spare_cards
from p2p_dubito.rules.cards import JOKER
from p2p_dubito.rules.moves import Play
from p2p_dubito.rules.view import SeatView

_CALM = 0.9  # the share of plays that the normal bot expects to go undoubted


class Easy(Bot):
    """Bluffs only when it must, with any card. Doubts on a whim, and often misses the obvious."""

    def doubt(self, view: SeatView) -> bool:
        board, claim = view.board, view.board.claim
        assert claim is not None
        if not board.counts[claim.seat]:
            return self.rng.random() < 0.8
        if plausibility(view) == 0:
            return self.rng.random() < 0.5
        return self.rng.random() < 0.15 * math.sqrt(claim.size) / (len(board.active) - 1)


class Normal(Bot):
    """Bluffs with cards it will not need soon, and slips in an extra one while the pile is small.

    Doubts the impossible, a last play, and now and then a claim that looks unlikely.
    """

    def lay(self, view: SeatView) -> Play:
        board, hand, rank = view.board, view.hand, self.best_rank(view)
        if len(fitting(hand, rank)) == len(hand) <= board.rules.set_size:
            return Play(hand, rank)
        spare = spare_cards(view, rank, _CALM)
        cards = of_rank(hand, rank)
        if not cards:
            # The last joker is kept for a true last play.
            jokers = of_rank(hand, JOKER)
            if len(jokers) > 1:
                return Play(jokers[:1], rank)
            cards = [spare.pop(0)]
        daring = 0.5 / (1 + board.pile_size / 8)
        while len(spare) > 1 and len(cards) < board.rules.set_size // 2 and self.rng.random() < daring:
            cards.append(spare.pop(0))
        return Play(cards, rank)

    def doubt(self, view: SeatView) -> bool:
        board, claim = view.board, view.board.claim
        assert claim is not None
        plausible, left = plausibility(view), board.counts[claim.seat]
        if plausible == 0 or not left:
            return True
        # People bluff small, so one unlikely card says more than four do.
        suspicion = (1 - plausible) ** 2 / claim.size**2
        urgency = 2 if left <= 2 else 1
        return self.rng.random() < suspicion * urgency / (1 + board.pile_size / 6) / (len(board.active) - 1)
