"""What a position is worth to the hard bot, from 0 to 1: roughly, its chance of going on to win."""

import math

from p2p_dubito.bots.counting import JOKERS, PILE, Tally, Whereabouts
from p2p_dubito.bots.odds import Forecast, allowed_after, forecast
from p2p_dubito.bots.weights import WEIGHTS, chance_of, weigh
from p2p_dubito.rules.view import SeatView

_SLIPS_THROUGH = 0.45  # the chance of shedding one more card by a bluff, on the way to a true last play
_FEW_RANKS = 4  # with more in hand, no plan to finish is worth making


class Position:
    """The table as one seat reads it now, and the worth of the hands that the seat may have next.

    Ranks are numbers, as in a `Tally`. `cards` does not yet count the board's open claim.
    """

    def __init__(self, view: SeatView, cards: Whereabouts, calm: float) -> None:
        self._board = board = view.board
        self._rules, self._cards, self._calm = board.rules, cards, calm
        self._weights = WEIGHTS[board.rules.next_claim].position
        self.rivals = board.after(view.seat)
        self.seats = len(self.rivals) + 1
        self.hand = cards.traced[view.seat]
        self.with_pile = [held + taken for held, taken in zip(self.hand, cards.expected(PILE), strict=True)]
        traced = {seat: cards.traced[seat][:JOKERS] for seat in self.rivals}
        if board.claim:
            rank = board.rules.pack.ranks.index(board.claim.rank)
            self.with_pile[rank] += board.claim.size
            traced[board.claim.seat][rank] = 0
        self._ranks_held = {seat: _ranks_among(traced[seat], board.counts[seat]) for seat in self.rivals}
        self._field = _field_of(self._ranks_held)

    def ranks_held(self, rival: int) -> float:
        """About how many different ranks a rival holds, which is how many turns they need at the least."""
        return self._ranks_held[rival]

    def forecast(self, last: int | None, plays: int) -> Forecast:
        return forecast(self._rules, last, plays, self.seats, self._calm)

    def after_doubt(self, doubted: int) -> int | None:
        """The rank that the next claim must follow."""
        return doubted if self._rules.after_doubt == "continue" else None

    def best_rank(self, hand: Tally, last: int | None) -> int:
        return max(allowed_after(self._rules, last), key=hand.__getitem__)

    def having_won_a_doubt(self, hand: Tally, doubted: int, taker: int) -> float:
        """A rival takes the pile, and we play at once."""
        last = self.after_doubt(doubted)
        rank = self.best_rank(hand, last)
        left = hand.copy()
        left[rank] = 0
        if not any(left[:JOKERS]):
            return 1.0
        traced = [a + b for a, b in zip(self._cards.traced[taker], self._cards.traced[PILE], strict=True)]
        burdened = _ranks_among(traced[:JOKERS], self._board.counts[taker] + self._board.pile_size)
        field = _field_of(self._ranks_held | {taker: burdened})
        if hand[rank]:
            return self.waiting(left, rank, self.seats, pile=hand[rank], field=field)
        return self.waiting(hand, last, 1, field=field)

    def having_lost_a_doubt(self, doubted: int, plays: int, on_turn: int | None = None) -> float:
        """We take the pile, and our turn is `plays` plays away."""
        return self.waiting(self.with_pile, self.after_doubt(doubted), plays, on_turn=on_turn)

    def waiting(
        self,
        hand: Tally,
        last: int | None,
        plays: int,
        *,
        pile: float = 0,
        on_turn: int | None = None,
        field: tuple[float, float] | None = None,
    ) -> float:
        """Our turn comes `plays` plays after a claim of `last`. The rival `on_turn` plays next, if known."""
        coming, jokers = self.forecast(last, plays), hand[JOKERS]
        complete = self._rules.set_size if self._rules.sets == "discard" else math.inf
        held = {rank: count for rank, count in enumerate(hand[:JOKERS]) if 0 < count < complete}
        if not held and not jokers:
            return 1.0
        ranks = lone = soon = next_turn = latest = 0.0
        for rank, count in held.items():
            # A fraction of a card is one that the pile may hold.
            present, useful = count if count < 1 else 1, coming.useful[rank]
            ranks += present
            soon += present * useful
            next_turn += present * coming.due[0][rank]
            if count < 1.5:
                lone += present
            if count > 0.5 and 1 - useful > latest:
                latest = 1 - useful
        cards, true_next = sum(held.values()), min(1.0, next_turn + jokers)
        near_the_end = ranks <= _FEW_RANKS and cards <= 2 * self._rules.set_size
        finish = _finish_chances(held, jokers, coming) if near_the_end else (0, 0, 0)
        leaders, rivals = field or self._field
        theirs = 0.0
        if on_turn is not None:
            theirs = max([self._cards.traced[on_turn][rank] for rank in allowed_after(self._rules, last)])
        clues = {
            "always": 1,
            "ranks, log": math.log(1 + ranks),
            "ranks": ranks / len(coming.useful),
            "cards": math.log(1 + cards),
            "ranks due soon": soon / (1 + ranks),
            "lone cards": lone / (1 + ranks),
            "latest rank": latest / (1 + ranks),
            "true next turn": true_next,
            "pile": math.log(1 + pile),
            "pile, forced to bluff": (1 - true_next) * math.log(1 + pile),
            "out in one turn": finish[0],
            "out in two turns": finish[1],
            "out in three turns": finish[2],
            "wait": plays / self.seats,
            "a joker": min(1.0, jokers),
            "jokers": jokers,
            "leading rivals": leaders,
            "rivals' ranks": rivals,
            "next player is safe": min(1.0, theirs),
        }
        return chance_of(weigh(self._weights, clues))


def _ranks_among(traced: Tally, cards: int) -> float:
    """About how many ranks a hand of this size holds, if its untraced cards are random."""
    known = sum([count if count < 1 else 1 for count in traced])
    untraced = max(0.0, cards - sum(traced))
    return min(cards, known + (len(traced) - known) * (1 - math.exp(-untraced / len(traced))))


def _field_of(ranks_held: dict[int, float]) -> tuple[float, float]:
    """Two measures of the rivals: one that those nearest to winning dominate, and an average."""
    turns = [1 + ranks for ranks in ranks_held.values()]
    return math.log(sum([each**-2 for each in turns])), math.log(math.prod(turns)) / len(turns)


def _finish_chances(held: dict[int, float], jokers: float, coming: Forecast) -> tuple[float, ...]:
    """For each of our next turns, the chance of the best plan to end on a true play just then.

    A plan keeps one rank, or a joker, for the end. Any other card must go before: truthfully if its rank
    falls due on an earlier turn, or else in a bluff. A turn with nothing true to play forces a bluff too.
    """
    total, unplayed, chances = sum(held.values()) + jokers, held, []
    for turn, due in enumerate(coming.due):
        cards = sum(unplayed.values())
        idle_turns = turn - (total - cards)
        endings = [(due[rank], cards - count) for rank, count in unplayed.items()]
        if jokers >= 0.5:
            endings.append((1.0, cards))
        plans = [
            chance * _SLIPS_THROUGH ** (to_bluff if to_bluff > idle_turns else idle_turns)
            for chance, to_bluff in endings
            if turn or to_bluff < 1e-6
        ]
        chances.append(max(plans, default=0.0))
        unplayed = {rank: count * (1 - due[rank]) for rank, count in unplayed.items()}
    return tuple(chances)
