"""How one player's results and hands compare with chance. Both figures are exact, for any number of games."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import takewhile
from typing import Literal, NamedTuple

from p2p_dubito.i18n import Number, Phrase
from p2p_dubito.rules.cards import rank_of
from p2p_dubito.rules.house import Rules

RECENT = 20  # games; an evening or two

_RARE = 0.01

Chances = Mapping[int, float]
"""The probability of each value of a count."""


class OwnGame(NamedTuple):
    """A game that somebody won, from one player's side. `hand` is as dealt, and empty if not disclosed."""

    rules: Rules
    players: int
    won: bool
    hand: Sequence[str]


def tell_luck(games: Sequence[OwnGame], newest: Literal["this", "last"]) -> list[Phrase]:
    """`games` are oldest first, and there is at least one. `newest` is what to call the last of them."""
    games = games[-RECENT:]
    return [
        *_results(games, newest),
        *_hands([game for game in games if game.hand]),
        Phrase("audit.luck.caution"),
    ]


def at_most_wins(games: Iterable[OwnGame], wins: int) -> float:
    """Among equals, each of n players wins one game in n."""
    return _at_most(wins, ({0: 1 - 1 / game.players, 1: 1 / game.players} for game in games))


@cache
def ranks_in_a_hand(rules: Rules, size: int) -> Chances:
    """How many different ranks a fair hand holds. Jokers count as one more rank."""
    ways = Counter({(0, 0): 1})  # by the cards taken so far, and the ranks among them
    for copies in Counter(map(rank_of, rules.cards())).values():
        before, ways = ways, Counter()
        for (cards, ranks), count in before.items():
            for taken in range(min(copies, size - cards) + 1):
                ways[cards + taken, ranks + (taken > 0)] += count * math.comb(copies, taken)
    hands = math.comb(len(rules.cards()), size)
    return {ranks: count / hands for (cards, ranks), count in ways.items() if cards == size}


def _results(games: Sequence[OwnGame], newest: str) -> Iterable[Phrase]:
    lost, wins = list(takewhile(lambda game: not game.won, reversed(games))), sum(game.won for game in games)
    if lost:
        yield Phrase(f"audit.luck.lost.{newest}", count=len(lost), often=_often(at_most_wins(lost, 0)))
    else:
        yield Phrase(f"audit.luck.won.{newest}")
    if wins and len(games) > 1:
        share = Number(sum(1 / game.players for game in games), ".1f")
        yield Phrase("audit.luck.record", games=len(games), wins=wins, share=share)


def _hands(games: Sequence[OwnGame]) -> Iterable[Phrase]:
    """No hand in Dubito is high or low. What helps is many ranks, each a turn without having to bluff."""
    if not games:
        return
    chances = [ranks_in_a_hand(game.rules, len(game.hand)) for game in games]
    held = sum(len(set(map(rank_of, game.hand))) for game in games)
    usual = sum(ranks * chance for each in chances for ranks, chance in each.items())
    fewer = held <= usual
    often = _often(_at_most(held, chances) if fewer else 1 - _at_most(held - 1, chances))
    yield Phrase(
        "audit.luck.hands",
        count=len(games),
        how_often=Phrase("audit.luck.fewer" if fewer else "audit.luck.more", often=often),
        held=Number(held / len(games), ".1f" if len(games) > 1 else ".0f"),
        usual=Number(usual / len(games), ".1f"),
    )


def _at_most(limit: int, counts: Iterable[Chances]) -> float:
    """The probability that independent counts add up to no more than `limit`."""
    sums: Chances = {0: 1.0}
    for count in counts:
        after: dict[int, float] = {}
        for total, chance in sums.items():
            for value, likely in count.items():
                after[total + value] = after.get(total + value, 0) + chance * likely
        sums = after
    return sum(chance for total, chance in sums.items() if total <= limit)


def _often(chance: float) -> Phrase:
    if chance < _RARE:
        return Phrase("audit.luck.rarely")
    return Phrase("audit.luck.often", percent=round(100 * chance))
