"""How likely chance alone is to stray so far: the tails of two distributions, and a test's result."""

import math
from collections.abc import Mapping

from msgspec import Struct

from p2p_dubito.i18n import Number, Phrase

LEAST_EXPECTED = 5  # in each cell, for the chi-squared distribution to be a good guide


class Test(Struct, frozen=True):
    """What one test found. `p` is None when there are fewer deals than it `needs`."""

    name: str
    statistic: Phrase
    p: float | None
    needs: int


def chi_squared_test(name: str, deals: int, pearson: float, things: int, freedom: int, needs: float) -> Test:
    # Each deal permutes `things`, so both margins are fixed and Pearson's sum runs high by n / (n - 1).
    value = pearson * (things - 1) / things
    p = chi_squared_tail(value, freedom) if deals >= needs else None
    statistic = Phrase("fairness.chi-squared", value=Number(value, ",.1f"), freedom=freedom)
    return Test(name, statistic, p, math.ceil(needs))


def pearson_of_draws(deck: Mapping[str, int], found: Mapping[str, int], deals: int, drawn: int) -> float:
    """Pearson's sum for how often each card was among `drawn` cards of a deal. `deck` gives its copies."""
    chance = drawn / sum(deck.values())
    expected = {card: deals * copies * chance for card, copies in deck.items()}
    return sum((found[card] - mean) ** 2 / (mean * (1 - chance)) for card, mean in expected.items())


def chi_squared_tail(value: float, freedom: int) -> float:
    """P(X ≥ value). With whole degrees of freedom it is a finite sum, taken in logarithms."""
    if value <= 0:
        return 1.0
    half, odd = value / 2, freedom % 2
    powers = (term + odd / 2 for term in range(freedom // 2))
    terms = (math.exp(power * math.log(half) - half - math.lgamma(power + 1)) for power in powers)
    return min(1.0, math.fsum(terms) + (math.erfc(math.sqrt(half)) if odd else 0))


def binomial_tail(count: int, trials: int, chance: float) -> float:
    """The chance of `count` or of anything further from the mean on the same side."""
    further = range(count, trials + 1) if count >= trials * chance else range(count, -1, -1)
    total = 0.0
    for hits in further:
        ways = math.lgamma(trials + 1) - math.lgamma(hits + 1) - math.lgamma(trials - hits + 1)
        term = math.exp(ways + hits * math.log(chance) + (trials - hits) * math.log1p(-chance))
        total += term
        if term <= total * 1e-15:
            break
    return min(1.0, total)
