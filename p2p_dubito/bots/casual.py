"""The easy and the normal bot. Like most people, they go by their hand and by what lies on the table."""

import math

from p2p_dubito.bots.baselines import Bot
from p2p_dubito.bots.odds import attention, fitting, of_rank, outlook, plausibility, spare_cards
from p2p_dubito.rules.cards import JOKER, rank_of
from p2p_dubito.rules.moves import Play
from p2p_dubito.rules.view import SeatView

_CALM = 0.9  # the share of plays that the normal bot expects to go undoubted
_LAST_BLUFF_SLIPS = 0.3  # how often a table of easy bots lets a last play go
_DARING = 0.4  # the chance of adding a false card while the pile is empty
_DASH = 0.7  # the chance of bluffing away all that stands before a true last play


class Easy(Bot):
    """Bluffs only when it must, with any card. Doubts on a whim, and often misses the obvious."""

    def doubt(self, view: SeatView) -> bool:
        board, claim = view.board, view.board.claim
        assert claim is not None
        rivals = len(board.active) - 1
        if not board.counts[claim.seat]:
            return self.rng.random() > math.pow(_LAST_BLUFF_SLIPS, 1 / rivals)
        chance = 0.5 if plausibility(view) == 0 else 0.15 * math.sqrt(claim.size) / rivals
        return self.rng.random() < chance * attention(board.plays)


class Normal(Bot):
    """Bluffs with cards it will not need soon, and slips in an extra one while the pile is small.

    Doubts a last play, usually the impossible, and now and then a claim that looks unlikely.
    """

    def lay(self, view: SeatView) -> Play:
        board, hand, rank = view.board, view.hand, self.best_rank(view)
        most = board.rules.set_size
        if len(fitting(hand, rank)) == len(hand) <= most:
            return Play(hand, rank)
        in_the_way = _in_the_way(view, rank)
        if 0 < len(in_the_way) < most and self.rng.random() < _DASH:
            return Play(in_the_way, rank)
        spare = spare_cards(view, rank, _CALM)
        cards = of_rank(hand, rank)
        if not cards:
            # The last joker is kept for a true last play.
            jokers = of_rank(hand, JOKER)
            if len(jokers) > 1:
                return Play(jokers[:1], rank)
            cards = [spare.pop(0)]
        daring = _DARING / (1 + board.pile_size / 8)
        while len(spare) > 1 and len(cards) < most // 2 and self.rng.random() < daring:
            cards.append(spare.pop(0))
        return Play(cards, rank)

    def doubt(self, view: SeatView) -> bool:
        board, claim = view.board, view.board.claim
        assert claim is not None
        plausible, left = plausibility(view), board.counts[claim.seat]
        if not left:
            return True
        if plausible == 0:
            return self.rng.random() < 0.9 * attention(board.plays)
        claimed = sum(earlier.size for earlier in board.pile if earlier.rank == claim.rank)
        if claimed + len(of_rank(view.hand, claim.rank)) > board.rules.set_size:
            suspicion = 0.8
        elif board.previous_rank is None:
            suspicion = 0.05  # who may choose any rank has no need to bluff
        else:
            # People bluff small, so one unlikely card says more than four do.
            suspicion = 0.5 * (1 - plausible) / claim.size / (1 + board.pile_size / 6)
        urgency = 2 if left <= 2 else 1
        return self.rng.random() < suspicion * urgency * attention(board.plays) / (len(board.active) - 1)


def _in_the_way(view: SeatView, claimed: str) -> list[str]:
    """The cards that must go now if the next turn is to end the game truthfully. Empty if it cannot."""
    rules = view.board.rules
    chances = outlook(rules, claimed, len(view.board.active), 1.0)
    due = [rank for rank, chance in zip(rules.pack.ranks, chances, strict=True) if chance == 1]
    rest = [card for card in view.hand if rank_of(card) not in (*due, JOKER)]
    return rest if len(rest) < len(view.hand) else []
