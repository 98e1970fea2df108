"""Tests that follow each name from seat to seat. A favoured player whose seat rotates passes all the others.

Each test reports the person who strays furthest, and multiplies their p by the number of people looked at.
So more people raise no more false alarms.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from p2p_dubito.audit.fairness.deals import Deal
from p2p_dubito.audit.fairness.tails import (
    LEAST_EXPECTED,
    Test,
    binomial_tail,
    chi_squared_test,
    pearson_of_draws,
)
from p2p_dubito.i18n import Number, Phrase


class _Person(NamedTuple):
    """How often one name was dealt each card, and had each place in the turn order."""

    name: str
    deals: int
    cards: Counter[str]
    places: Counter[int]


def tests_by_person(deck: Mapping[str, int], deals: Sequence[Deal]) -> Iterator[Test]:
    """`deck` gives the copies of each card. No test comes of a name that is in only one deal."""
    seats: dict[str, list[tuple[Deal, int]]] = defaultdict(list)
    for deal in deals:
        for seat, name in enumerate(deal.names):
            seats[name].append((deal, seat))
    people = [
        _Person(
            name,
            len(sat),
            Counter(card for deal, seat in sat for card in deal.hands[seat]),
            Counter(deal.order.index(seat) for deal, seat in sat),
        )
        for name, sat in seats.items()
        if len(sat) > 1
    ]
    if people:
        each, players = len(deals[0].hands[0]), len(deals[0].hands)
        yield _oddest_card(people, deck, each)
        yield _oddest_place(people, players)
        yield from _card_by_person(people, deck, each)


def _oddest_card(people: Sequence[_Person], deck: Mapping[str, int], each: int) -> Test:
    chance = each / sum(deck.values())
    tail, card, name, found, trials = min(
        (binomial_tail(one.cards[card], trials, chance), card, one.name, one.cards[card], trials)
        for one in people
        for card, copies in deck.items()
        for trials in [one.deals * copies]
    )
    due = Number(trials * chance, ",.1f")
    statistic = Phrase("fairness.to-person", card=card, name=name, found=Number(found), due=due)
    return Test("oddest card by person", statistic, min(1.0, tail * 2 * len(deck) * len(people)), 1)


def _oddest_place(people: Sequence[_Person], players: int) -> Test:
    tail, place, name, found, deals = min(
        (
            binomial_tail(one.places[place], one.deals, 1 / players),
            place,
            one.name,
            one.places[place],
            one.deals,
        )
        for one in people
        for place in range(players)
    )
    due = Number(deals / players, ",.1f")
    statistic = Phrase("fairness.place", name=name, place=place + 1, found=Number(found), due=due)
    return Test("turn order by person", statistic, min(1.0, tail * 2 * players * len(people)), 1)


def _card_by_person(people: Sequence[_Person], deck: Mapping[str, int], each: int) -> Iterator[Test]:
    """Finds a slight bias in many cards. It is left out until somebody has played enough deals."""
    size = sum(deck.values())
    needs = LEAST_EXPECTED * size / (each * min(deck.values()))
    found = []
    for one in people:
        pearson = pearson_of_draws(deck, one.cards, one.deals, each)
        test = chi_squared_test("card by person", one.deals, pearson, size, len(deck) - 1, needs)
        if test.p is not None:
            found.append((test.p, one.name, test))
    if found:
        p, name, test = min(found, key=lambda each: each[:2])
        statistic = Phrase("fairness.of-person", name=name, statistic=test.statistic)
        yield Test(test.name, statistic, min(1.0, p * len(found)), test.needs)
