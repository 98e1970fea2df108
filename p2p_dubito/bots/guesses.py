"""The hard bot's two guesses: whether a claim is true, and whether its own claim would be doubted.

Each is a logistic regression on a few clues, which `weights` names and explains.
"""

import math
from collections.abc import Mapping

from p2p_dubito.bots.counting import JOKERS, PILE, Whereabouts
from p2p_dubito.bots.habits import Guess, Habits, Record
from p2p_dubito.bots.odds import joker_count
from p2p_dubito.bots.weights import WEIGHTS, chance_of, weigh
from p2p_dubito.rules import events as ev
from p2p_dubito.rules.house import Rules


def guess_truth(
    rules: Rules, cards: Whereabouts, habits: Habits, me: int, play: ev.Played, *, free: bool, gone: bool
) -> Guess:
    """That another seat's play, not yet counted in `cards`, is true. `gone`: its rank was discarded."""
    seat, rank, count = play.seat, rules.pack.ranks.index(play.rank), play.count
    jokers, mine = joker_count(rules), cards.traced[me]
    if count > (0 if gone else rules.set_size) + jokers - mine[rank] - mine[JOKERS]:
        return Guess(0.0, 0.0)
    holding = cards.holding(seat, rank) + [0.0] * count
    enough, single = sum(holding[count:]), count == 1
    one_short = math.log(holding[count - 1] + 0.02)
    wild = jokers and cards.traced[seat][JOKERS] + cards.untraced(JOKERS) * cards.shares(JOKERS)[seat]
    clues = {
        "always": 1,
        "single": single,
        "size": count / rules.set_size,
        "holds exactly": math.log(holding[count] + 0.02),
        "holds enough": math.log(enough + 0.005),
        "holds too few": math.log(1.02 - enough),
        "holds none": single * one_short,
        "holds one too few": (not single) * one_short,
        "free choice": free,
        "pile": math.log(1 + cards.sizes[PILE]),
        "nearly out": 1 / (1 + cards.sizes[seat] - count),
        "holds a joker": min(1.0, wild),
    }
    return _guess(WEIGHTS[rules.next_claim].truth, clues, habits.truthful[seat][not single])


def guess_doubt(
    rules: Rules,
    cards: Whereabouts,
    habits: Habits,
    *,
    seat: int,
    rank: int,
    count: int,
    shown: int,
    free: bool,
    pile: int,
    doubts: int,
    rivals: int,
) -> Guess:
    """That somebody doubts our claim, from `seat`. `shown` is how many of the rank they believe we hold."""
    short = is_short(cards, seat, rank, count)
    by_hand, by_count = _exposure(rules, cards, seat, rank, count) if short else (0.0, 0.0)
    readiness = math.log(habits.doubt_rate / (1 - habits.doubt_rate))
    clues = {
        "always": 1,
        "single": count == 1,
        "size": count / rules.set_size,
        "a hand disproves it": math.sqrt(by_hand),
        "a count disproves it": by_count,
        "false among known cards": short * doubts / (doubts + 4),
        "seen to hold it": min(1.0, shown / count),
        "pile": math.log(1 + pile),
        "nearly out": 1 / max(1, cards.sizes[seat] - count),
        "free choice": free,
        "rivals": math.log(rivals),
        "ready table": readiness,
        "ready table, disproved": readiness * by_hand,
    }
    return _guess(WEIGHTS[rules.next_claim].doubted, clues, habits.doubting_us[short])


def is_short(cards: Whereabouts, seat: int, rank: int, count: int) -> bool:
    """Whether our hand has too few cards to make the claim true."""
    return count > cards.traced[seat][rank] + cards.traced[seat][JOKERS]


def _exposure(rules: Rules, cards: Whereabouts, me: int, rank: int, count: int) -> tuple[float, float]:
    """The chances that one rival's hand shows the claim to be false, and that a count of the cards does."""
    allowed = rules.set_size + joker_count(rules) - count  # fitting cards that may lie elsewhere
    traced = [tally[rank] + tally[JOKERS] for tally in cards.traced]
    untraced, shares = round(cards.untraced(rank) + cards.untraced(JOKERS)), cards.shares(rank)
    by_hand = sum(
        math.comb(untraced, more) * shares[seat] ** more * (1 - shares[seat]) ** (untraced - more)
        for seat, known in enumerate(traced[:PILE])
        if seat != me
        for more in range(max(0, allowed + 1 - round(known)), untraced + 1)
    )
    return min(1.0, by_hand), min(1.0, max(0.0, sum(traced) - traced[me] - allowed))


def _guess(weights: Mapping[str, float], clues: Mapping[str, float], record: Record) -> Guess:
    typical = weigh(weights, clues)
    return Guess(chance_of(typical), chance_of(typical + weights["record"] * record.leaning))
