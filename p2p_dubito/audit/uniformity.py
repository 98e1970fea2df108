"""Whether many deals at tables of one size look uniformly random."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec import Struct

from p2p_dubito.audit.deals import Deal
from p2p_dubito.audit.tails import binomial_tail, chi_squared_tail
from p2p_dubito.rules.cards import rank_of

FALSE_ALARMS = 0.01  # how often fair deals may be called biased, over all tests together

_LEAST_EXPECTED = 5  # in each cell, for the chi-squared distribution to be a good guide
_LEAST_FOR_NORMAL = 100  # deals, for their sum to be close to normal far into its tails

Conclusion = Literal["uniform", "biased", "too-few"]


class Test(Struct, frozen=True):
    """`p` is None when there are fewer deals than the test `needs`."""

    name: str
    statistic: str
    p: float | None
    needs: int


class Study(Struct, frozen=True, kw_only=True):
    """Seats and places in the turn order count from 0."""

    deals: int
    players: int
    each: int
    deck: dict[str, int]  # how many copies of each card
    seats: dict[str, list[int]]  # for each card, how often each seat was dealt it
    discards: dict[str, int]
    turns: list[list[int]]  # for each seat, how often it had each place
    tests: list[Test]

    @property
    def size(self) -> int:
        return sum(self.deck.values())

    @property
    def left_over(self) -> int:
        return self.size - self.players * self.each


def study(deck: Sequence[str], deals: Sequence[Deal]) -> Study:
    """`deck` lists every card, twins twice. There is at least one deal."""
    seats = range(len(deals[0].hands))
    held = Counter((card, seat) for deal in deals for seat in seats for card in deal.hands[seat])
    left = Counter(card for deal in deals for card in deal.discarded)
    turns = Counter(pair for deal in deals for pair in enumerate(deal.order))
    counts = Study(
        deals=len(deals),
        players=len(seats),
        each=len(deals[0].hands[0]),
        deck=dict(Counter(deck)),
        seats={card: [held[card, seat] for seat in seats] for card in deck},
        discards={card: left[card] for card in deck},
        turns=[[turns[place, seat] for place in seats] for seat in seats],
        tests=[],
    )
    counts.tests.extend([_card_by_seat(counts), _oddest_card(counts), _turn_order(counts)])
    counts.tests.extend([_discards(counts)] if counts.left_over else [])
    counts.tests.append(_ranks_together(counts, deck, deals))
    return counts


def threshold(studies: Iterable[Study]) -> float:
    """Bonferroni's rule, which holds however the tests depend on each other."""
    return FALSE_ALARMS / max(1, sum(test.p is not None for each in studies for test in each.tests))


def conclude(studies: Sequence[Study]) -> Conclusion:
    """One failed test is enough for "biased". "uniform" takes a table size with enough deals for all."""
    least = threshold(studies)
    if any(test.p is not None and test.p < least for each in studies for test in each.tests):
        return "biased"
    complete = any(all(test.p is not None for test in each.tests) for each in studies)
    return "uniform" if complete else "too-few"


def alarm_share(counts: Study, least: float) -> float | None:
    """In what share of these deals one seat would have to get one card for the oddest-card test to fail."""
    copies, chance = min(counts.deck.values()), counts.each / counts.size
    trials = counts.deals * copies
    shares = (
        hits / trials
        for hits in range(math.ceil(trials * chance), trials + 1)
        if binomial_tail(hits, trials, chance) * _chances_to_stray(counts) < least
    )
    return next(shares, None)


def _card_by_seat(counts: Study) -> Test:
    """Given how often a card was dealt at all, which the test of discards looks at."""
    share = counts.deals * counts.each / counts.size
    pearson = sum(
        (count - sum(row) / counts.players) ** 2 / (share * counts.deck[card])
        for card, row in counts.seats.items()
        for count in row
    )
    needs = _LEAST_EXPECTED * counts.size / (counts.each * min(counts.deck.values()))
    freedom = (len(counts.deck) - 1) * (counts.players - 1)
    return _chi_squared("card by seat", counts, pearson, counts.size, freedom, needs)


def _turn_order(counts: Study) -> Test:
    players, expected = counts.players, counts.deals / counts.players
    pearson = sum((count - expected) ** 2 / expected for row in counts.turns for count in row)
    return _chi_squared("turn order", counts, pearson, players, (players - 1) ** 2, _LEAST_EXPECTED * players)


def _discards(counts: Study) -> Test:
    chance = counts.left_over / counts.size
    expected = {card: counts.deals * copies * chance for card, copies in counts.deck.items()}
    pearson = sum(
        (counts.discards[card] - mean) ** 2 / (mean * (1 - chance)) for card, mean in expected.items()
    )
    needs = _LEAST_EXPECTED * counts.size / (counts.left_over * min(counts.deck.values()))
    return _chi_squared("discards", counts, pearson, counts.size, len(counts.deck) - 1, needs)


def _chi_squared(name: str, counts: Study, pearson: float, things: int, freedom: int, needs: float) -> Test:
    # Each deal permutes `things`, so both margins are fixed and Pearson's sum runs high by n / (n - 1).
    value = pearson * (things - 1) / things
    p = chi_squared_tail(value, freedom) if counts.deals >= needs else None
    return Test(name, f"chi-squared {value:,.1f} on {freedom} df", p, math.ceil(needs))


def _oddest_card(counts: Study) -> Test:
    """Finds one steered card, which a sum over all cards would drown. Sound for any number of deals."""
    # Twins vary a little less than a binomial, so for them the tail errs on the safe side.
    chance = counts.each / counts.size
    tail, card, seat, count = min(
        (binomial_tail(count, counts.deals * counts.deck[card], chance), card, seat, count)
        for card, row in counts.seats.items()
        for seat, count in enumerate(row)
    )
    expected = counts.deals * counts.deck[card] * chance
    statistic = f"{card} to seat {seat + 1}: {count:,} against {expected:,.1f}"
    return Test("oddest card", statistic, min(1.0, tail * _chances_to_stray(counts)), 1)


def _chances_to_stray(counts: Study) -> int:
    return 2 * len(counts.deck) * counts.players


def _ranks_together(counts: Study, deck: Sequence[str], deals: Sequence[Deal]) -> Test:
    """Pairs of one rank in one hand. A deck that is only cut passes the other tests, but not this."""
    found = sum(_same_rank(hand, 2) for deal in deals for hand in deal.hands) // 2
    size, each, players = counts.size, counts.each, counts.players

    def in_one_hand(cards: int) -> float:
        return players * math.perm(each, cards) / math.perm(size, cards)

    # Two pairs are the same pair, share a card, or have none in common.
    pairs, sharing = _same_rank(deck, 2) // 2, _same_rank(deck, 3)
    apart = in_one_hand(4) + players * (players - 1) * math.perm(each, 2) ** 2 / math.perm(size, 4)
    mean = pairs * in_one_hand(2)
    variance = mean + sharing * in_one_hand(3) + (pairs * (pairs - 1) - sharing) * apart - mean**2
    square = (found - counts.deals * mean) ** 2 / (counts.deals * variance)
    p = chi_squared_tail(square, 1) if counts.deals >= _LEAST_FOR_NORMAL else None
    statistic = f"{found:,} pairs against {counts.deals * mean:,.1f}"
    return Test("ranks together", statistic, p, _LEAST_FOR_NORMAL)


def _same_rank(cards: Iterable[str], many: int) -> int:
    """In how many ordered ways that many of these cards share a rank."""
    return sum(math.perm(count, many) for count in Counter(map(rank_of, cards)).values())
